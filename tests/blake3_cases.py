"""Random BLAKE3 jobs, for the firmware on the host and for the simulated SoC."""

from hashsoc.host import Job, Options


def random_size(chance, most_chunks):
    """Mostly at or beside the end of a block or of a chunk."""
    chunks = chance.choice([0, 0, 1, 2, chance.randrange(most_chunks)])
    return max(0, 1024 * chunks + 64 * chance.choice([0, 0, 1, 15]) + chance.choice([-1, 0, 1, 37]))


def random_options(chance):
    mode = chance.choice(
        [
            {},
            {"key": chance.randbytes(32)},
            {"customization": chance.randbytes(random_size(chance, 6))},
        ]
    )
    return mode | {"length": 8 * chance.choice([1, 20, 32, 32, 32, 33, 64, 200])}


def random_case(chance, hasher, engine, most_chunks):
    """A job, and the digest that the model `hasher` gives for it."""
    data, options = chance.randbytes(random_size(chance, most_chunks)), random_options(chance)
    job = Job("blake3", data, engine=engine, options=Options(**options))
    return job, hasher.digest(data, **options)

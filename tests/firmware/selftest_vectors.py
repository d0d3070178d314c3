"""Chooses the self-test's cases. `python -m tests.firmware.selftest_vectors` writes them anew."""

from hashsoc.gateware import catalogue
from hashsoc.gateware.family import Construction
from hashsoc.gateware.link.wire import Argument
from hashsoc.soc.firmware_tables import VECTORS
from tests.models import model
from tests.models.hmac import keyed_digest
from tests.support import pattern


def lengths(algorithm):
    """Empty, a partial byte, each side of where padding needs another block, and several blocks."""
    block_bits = 8 * algorithm.block_bytes
    fits = -algorithm.padding.least_bits % block_bits
    fits = fits or block_bits
    step = 8 if algorithm.takes.whole_bytes else 1
    return [0, 5 * step, fits, fits + step, 3 * block_bits + 11 * step]


def own_arguments(algorithm):
    """A case with all the arguments that the algorithm declares, and an unusual length."""
    if declared := algorithm.takes.arguments:
        size = min(
            max(20, sizes[0]) if sizes[-1] > 20 else sizes[-1] for sizes in declared.values()
        )
        options = {argument.name.lower(): size for argument in sorted(declared)}
        yield algorithm, 8 * algorithm.block_bytes + 72, options | {"length": 160}


def cases(core):
    """(algorithm, bits, options); an argument, such as a key, is given by its size."""
    for algorithm in core.algorithms:
        block = algorithm.block_bytes
        yield from ((algorithm, bits, {}) for bits in lengths(algorithm))
        if algorithm.construction == Construction.SPONGE:
            yield algorithm, 77, {"length": algorithm.digest_bits + 64}
        if algorithm.construction == Construction.UBI:
            yield algorithm, 8 * block + 3, {"key": 20, "length": 8 * block + 64}
            yield algorithm, 8 * block * 21 + 3, {"tree": (1, 2, 255), "length": 256}
        elif algorithm.chunks:
            yield algorithm, 8 * block + 72, {"key": 32, "length": 1048}
            yield algorithm, 8 * algorithm.chunks.size + 8, {"customization": 20}
            yield algorithm, 8 * algorithm.chunks.size * 6 + 24, {"length": 512}
        else:
            yield from own_arguments(algorithm)
    for algorithm in core.firmware_algorithms:
        yield from own_arguments(algorithm)
    if algorithm := next((a for a in core.algorithms if a.has_hmac), None):
        yield algorithm, 77, {"key": 20}


def arguments(options):
    return [name for name in options if name.upper() in Argument.__members__]


def answer(hash_model, bits, seed, options):
    """The pattern's digest, with arguments that are the start of the same pattern."""
    options = options | {name: pattern(seed, options[name]) for name in arguments(options)}
    return keyed_digest(hash_model, pattern(seed, bits // 8 + 1), bits, **options)


def vector_file(core):
    lines = ["# algorithm, bits, first byte of the pattern, bytes of key, tree, digest"]
    for algorithm, bits, options in cases(core):
        seed, tree = 77 * len(lines) % 256, ",".join(map(str, options.get("tree", (0, 0, 0))))
        digest = answer(model(algorithm.name), bits, seed, options).hex()
        names = arguments(options)
        key = [str(options[names[0]] if names else 0), *(names if names != ["key"] else [])]
        lines.append(f"{algorithm.name} {bits} {seed} {','.join(key)} {tree} {digest}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for core in catalogue.cores():
        (VECTORS / f"{core.name}.txt").write_text(vector_file(core))

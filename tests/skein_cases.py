"""Random Skein jobs, for any device and the model of its engines."""

from hashsoc.host import Job, Options

STRINGS = ("key", "person", "public_key", "key_id", "nonce")


def random_case(chance, name, model, engine, most_blocks):
    """A job, and its digest. Lengths gather at the edges of blocks and nodes."""
    block_bits = 8 * model.block_bytes
    blocks = chance.choice([0, 1, 2 ** chance.randrange(6), chance.randrange(most_blocks)])
    bits = max(
        0, blocks * block_bits + chance.choice([0, 0, -1, 1, -8, chance.randrange(block_bits)])
    )
    data = chance.randbytes(-(-bits // 8))
    options = {
        string: chance.randbytes(chance.choice([0, 1, model.block_bytes, 1500]))
        for string in STRINGS
        if chance.random() < 0.2
    }
    if chance.random() < 0.8:
        sizes = [1, 1, 2, 2, 3, 4, 7]
        options["tree"] = (
            chance.choice(sizes),
            chance.choice(sizes),
            chance.choice([2, 3, 4, 255]),
        )
    length = chance.choice([block_bits, 8, 13, 224, block_bits + 8, 3 * block_bits])
    named = name.replace(f"-{block_bits}", f"-{length}")
    job = Job(named, [data], bits, engine, options=Options(**options))
    return job, model.digest(data, bits, length, **options)


def check_shared_tree(device, chance, name, model, engine):
    """Subtrees by themselves, and then the tree from their values, give the digest of the whole."""
    level = chance.randint(1, 3)
    tree = (chance.randint(1, 2), chance.randint(1, 2), chance.choice([level + 1, level + 2, 255]))
    span = model.block_bytes << tree[0] + (level - 1) * tree[1]
    data = chance.randbytes(chance.randint(span // 2 + 1, chance.choice([1, 6]) * span))
    options = {"engine": engine, "tree": tree, "key": b"shared"}
    values = [
        device.new(name, data[at : at + span], subtree=(level, at), **options).digest()
        for at in range(0, len(data), span)
    ]
    digest = device.new(name, b"".join(values), values_of=level, **options).digest()
    assert digest == model.digest(data, tree=tree, key=b"shared")

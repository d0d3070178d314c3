"""Chooses the self-test's cases. `python -m tests.firmware.selftest_vectors` writes them anew."""

from hashsoc.gateware import catalogue
from hashsoc.gateware.family import Construction
from hashsoc.soc.firmware_tables import VECTORS
from tests.models import model
from tests.models.hmac import keyed_digest
from tests.support import pattern


def lengths(algorithm):
    """Empty, a partial byte, each side of where padding needs another block, and several blocks."""
    block_bits = 8 * algorithm.block_bytes
    fits = -algorithm.padding.least_bits % block_bits
    fits = fits or block_bits
    return [0, 5, fits, fits + 1, 3 * block_bits + 11]


def cases(core):
    """(algorithm, bits, options); a key is given by its size."""
    for algorithm in core.algorithms:
        block = algorithm.block_bytes
        yield from ((algorithm, bits, {}) for bits in lengths(algorithm))
        if algorithm.construction == Construction.SPONGE:
            yield algorithm, 77, {"length": algorithm.digest_bits + 64}
        if algorithm.construction == Construction.UBI:
            yield algorithm, 8 * block + 3, {"key": 20, "length": 8 * block + 64}
            yield algorithm, 8 * block * 21 + 3, {"tree": (1, 2, 255), "length": 256}
    if algorithm := next((a for a in core.algorithms if a.has_hmac), None):
        yield algorithm, 77, {"key": 20}


def answer(hash_model, bits, seed, options):
    """The pattern's digest, under a key that is the start of the same pattern."""
    options = options | ({"key": pattern(seed, options["key"])} if "key" in options else {})
    return keyed_digest(hash_model, pattern(seed, bits // 8 + 1), bits, **options)


def vector_file(core):
    lines = ["# algorithm, bits, first byte of the pattern, bytes of key, tree, digest"]
    for algorithm, bits, options in cases(core):
        seed, tree = 77 * len(lines) % 256, ",".join(map(str, options.get("tree", (0, 0, 0))))
        digest = answer(model(algorithm.name), bits, seed, options).hex()
        lines.append(f"{algorithm.name} {bits} {seed} {options.get('key', 0)} {tree} {digest}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for core in catalogue.cores():
        (VECTORS / f"{core.name}.txt").write_text(vector_file(core))

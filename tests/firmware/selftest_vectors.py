"""Chooses the self-test's cases. `python -m tests.firmware.selftest_vectors` writes them anew."""

from hashsoc.gateware import catalogue
from hashsoc.soc.firmware_tables import VECTORS
from tests.models import model
from tests.support import pattern


def lengths(algorithm):
    """Empty, a partial byte, each side of where padding needs another block, and several blocks."""
    block_bits = 8 * algorithm.block_bytes
    fits = -algorithm.padding.least_bits % block_bits
    fits = fits or block_bits
    return [0, 5, fits, fits + 1, 3 * block_bits + 11]


def vector_file(core):
    lines = ["# algorithm, bits, first byte of the pattern, digest"]
    for algorithm in core.algorithms:
        for bits in lengths(algorithm):
            seed = 77 * len(lines) % 256
            digest = model(algorithm.name).digest(pattern(seed, bits // 8 + 1), bits)
            lines.append(f"{algorithm.name} {bits} {seed} {digest.hex()}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for core in catalogue.cores():
        (VECTORS / f"{core.name}.txt").write_text(vector_file(core))

"""CRC-32 as Ethernet and zlib have it, over any number of bits at once."""

from migen import C, Mux

from hashsoc.gateware.logic import Value, xor

POLYNOMIAL = 0xEDB88320
INITIAL = 0xFFFFFFFF
RESIDUE = 0xDEBB20E3
"""The register after a message and its own CRC."""


def advance(value: Value, bits: int) -> Value:
    """The register, from zero, after taking `value` and then zeros: `bits` bits in all.

    The CRC is linear, so a word takes the register to `advance(crc, n) ^ advance(word, n)`.
    """
    terms = [POLYNOMIAL]
    for _ in range(bits - 1):
        terms.append(terms[-1] >> 1 ^ POLYNOMIAL * (terms[-1] & 1))
    return xor([Mux(value[i], C(terms[bits - 1 - i], 32), 0) for i in range(len(value))])

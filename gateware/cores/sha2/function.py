"""SHA-2's constants and its step, by the names of FIPS 180-4."""

from collections.abc import Sequence
from itertools import count, islice
from math import isqrt

from hashsoc.gateware.flow_hints import IN_CARRY
from hashsoc.gateware.logic import Logic, Value, ror, shr

ROTATIONS = {
    32: ((2, 13, 22), (6, 11, 25), (7, 18, 3), (17, 19, 10)),
    64: ((28, 34, 39), (14, 18, 41), (1, 8, 7), (19, 61, 6)),
}
"""The shift amounts of the two upper-case and the two lower-case sigma functions, by word size."""

PRIMES = list(islice((n for n in count(2) if all(n % d for d in range(2, isqrt(n) + 1))), 80))


def root_fraction(prime: int, degree: int, bits: int) -> int:
    """The first `bits` bits of the fractional part of a root."""
    root = 0
    for bit in reversed(range(bits + 5)):
        if (root | 1 << bit) ** degree <= prime << degree * bits:
            root |= 1 << bit
    return root % 2**bits


def _words(text: str) -> list[int]:
    return [int(word, 16) for word in text.split()]


IV = {
    "sha224": [root_fraction(p, 2, 64) % 2**32 for p in PRIMES[8:16]],
    "sha256": [root_fraction(p, 2, 32) for p in PRIMES[:8]],
    "sha384": [root_fraction(p, 2, 64) for p in PRIMES[8:16]],
    "sha512": [root_fraction(p, 2, 64) for p in PRIMES[:8]],
    "sha512-224": _words(
        "8c3d37c819544da2 73e1996689dcd4d6 1dfab7ae32ff9c82 679dd514582f9fcf "
        "0f6d2b697bd44da8 77e36f7304c48942 3f9d85a86a1d36c8 1112e6ad91d692a1"
    ),
    "sha512-256": _words(
        "22312194fc2bf72c 9f555fa3c84c64c2 2393b86b6f53b151 963877195940eabd "
        "96283ee2a88effe3 be5e1e2553863992 2b0199fc2c85b8aa 0eb72ddc81c52ca2"
    ),
}


def big_sigma(x: Value, amounts: tuple[int, int, int]) -> Value:
    return ror(x, amounts[0]) ^ ror(x, amounts[1]) ^ ror(x, amounts[2])


def small_sigma(x: Value, amounts: tuple[int, int, int]) -> Value:
    return ror(x, amounts[0]) ^ ror(x, amounts[1]) ^ shr(x, amounts[2])


def step(logic: Logic, v: Sequence[Value], kw: Value) -> list[Value]:
    """The working variables a to h after one step. `v` lacks h if that is part of `kw` already."""
    a, b, c, d, e, f, g, *h = v
    bits = len(a)
    sigma0, sigma1, _, _ = ROTATIONS[bits]

    def add(name: str, first: Value, *others: Value) -> Value:
        return logic.wire(name, sum(others, first), bits)

    ch = logic.wire(f"ch{IN_CARRY}", e & f ^ ~e & g, bits)
    maj = logic.wire(f"maj{IN_CARRY}", a & b ^ a & c ^ b & c, bits)
    t1 = add("t1", add("kw_ch", kw, ch), add("h_sigma", big_sigma(e, sigma1), *h))
    t2 = add("t2", big_sigma(a, sigma0), maj)
    return [add("new_a", t1, t2), a, b, c, add("new_e", d, t1), e, f, g]

"""The three layers of an Ascon round, for words that are Migen values or Python integers."""

from collections.abc import Callable

from hashsoc.gateware.families.ascon import ROUNDS
from hashsoc.gateware.logic import Value, ror

ONES = 2**64 - 1
CONSTANTS = [0xF0 - 0x0F * i for i in range(ROUNDS)]
ROTATIONS = ((19, 28), (61, 39), (1, 6), (10, 17), (7, 41))
IVS = {
    "ascon-hash256": 0x0000080100CC0002,
    "ascon-xof128": 0x0000080000CC0003,
    "ascon-cxof128": 0x0000080000CC0004,
}


def add_constant(s: list[Value], constant: Value) -> list[Value]:
    return [s[0], s[1], s[2] ^ constant, s[3], s[4]]


def substitute(s: list[Value]) -> list[Value]:
    """The S-box, in its algebraic normal form."""
    x0, x1, x2, x3, x4 = s
    return [
        (x4 & x1) ^ x3 ^ (x2 & x1) ^ x2 ^ (x1 & x0) ^ x1 ^ x0,
        x4 ^ (x3 & x2) ^ (x3 & x1) ^ x3 ^ (x2 & x1) ^ x2 ^ x1 ^ x0,
        (x4 & x3) ^ x4 ^ x2 ^ x1 ^ ONES,
        (x4 & x0) ^ x4 ^ (x3 & x0) ^ x3 ^ x2 ^ x1 ^ x0,
        (x4 & x1) ^ x4 ^ x3 ^ (x1 & x0) ^ x1,
    ]


def diffuse(s: list[Value], rotate: Callable[[Value, int], Value] = ror) -> list[Value]:
    return [x ^ rotate(x, a) ^ rotate(x, b) for x, (a, b) in zip(s, ROTATIONS, strict=True)]


def initial_state(name: str) -> list[int]:
    """The permutation of the algorithm's IV, with which every message starts."""
    s = [IVS[name], 0, 0, 0, 0]
    for constant in CONSTANTS:
        s = diffuse(substitute(add_constant(s, constant)), lambda x, n: (x << 64 | x) >> n & ONES)
    return s

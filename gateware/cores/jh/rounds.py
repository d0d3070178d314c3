"""JH's round function R_d, on Migen values or on integers, and the constants that follow from it.

This is the specification's grouped form, whose wiring is the same in every round, and not its
bit-sliced form. R_8 works on the state's 256 nibbles, and R_6 on the 64 of a round constant.

The layout differs from the specification's list of nibbles q_0 to q_255. A state is 16 words of 64
bits, so that a simulator handles 64 nibbles at once. The nibbles fall into four *groups*: the even
and the odd ones of the first half, then those of the second. A group is four words, one for each
bit of a nibble. With bits counted from the most significant, as the specification does:

    bit b of nibble q_(128 half + 2j + odd)  is  bit j of word 8 half + 4 odd + b

All masks and shifts are constant, so they synthesise to wires.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import isqrt

from hashsoc.gateware.families.jh import ROUNDS
from hashsoc.gateware.logic import Logic, Value, xor

GROUPING = [
    4 * plane + 2 * odd + half for half in range(2) for odd in range(2) for plane in range(4)
]
"""Which 64-bit word of H each word of the state is."""


def group(h: Sequence[Value]) -> list[Value]:
    """E_8's grouping of H into nibbles. In this layout it only reorders the 64-bit words."""
    return [h[i] for i in GROUPING]


def ungroup(state: Sequence[Value]) -> list[Value]:
    """E_8's de-grouping."""
    return [state[GROUPING.index(i)] for i in range(16)]


def runs(words: list[Value], length: int) -> list[list[Value]]:
    """Splits `words` into lists of `length`."""
    return [words[i : i + length] for i in range(0, len(words), length)]


def double(a: list[Value]) -> list[Value]:
    """Multiplies nibbles by 2 in GF(2^4), modulo x^4 + x + 1."""
    return [a[1], a[2], a[3] ^ a[0], a[0]]


@dataclass(frozen=True)
class Round:
    """R_8 if `bits` is 64, R_6 if it is 16. `logic` gets the wires; integers need none."""

    bits: int
    logic: Logic | None = None

    def __call__(self, state: list[Value], selectors: Sequence[Value]) -> list[Value]:
        """The round function R_d: S-boxes, linear transformation L, permutation P_d."""
        return self.permute(self.linear_transform(self.substitute(state, selectors)))

    def substitute(self, words: list[Value], selectors: Sequence[Value]) -> list[Value]:
        """The S-boxes: S0 where a nibble's selector bit is 0, else S1, as Boolean equations."""
        result = []
        for (x0, x1, x2, x3), c in zip(runs(words, 4), selectors, strict=True):
            x3 = ~x3
            x0 = self._word("s", x0 ^ c & ~x2)
            t = self._word("s", c ^ x0 & x1)
            x0 = self._word("s", x0 ^ x2 & x3)
            x3 = self._word("s", x3 ^ ~x1 & x2)
            x1 = self._word("s", x1 ^ x0 & x2)
            x2 = self._word("s", x2 ^ x0 & ~x3)
            x0 = self._word("s", x0 ^ (x1 | x3))
            result += [self._word("v", x) for x in (x0, x1 ^ t & x0, x2 ^ t, x3 ^ x1 & x2)]
        return result

    def linear_transform(self, words: list[Value]) -> list[Value]:
        """L, on each even nibble A and the odd nibble B after it: D = B + 2A, then C = A + 2D."""
        result = []
        for half in runs(words, 8):
            even, odd = runs(half, 4)
            odd = [self._word("w", a ^ b) for a, b in zip(odd, double(even), strict=True)]
            even = [self._word("w", a ^ b) for a, b in zip(even, double(odd), strict=True)]
            result += even + odd
        return result

    def permute(self, state: list[Value]) -> list[Value]:
        """The permutation P_d, with its three parts (pi, P' and phi) merged.

        Of each four nibbles, 0 and 3 go to the first half, and 2 and 1 to the second.
        """
        width = self.bits // 2
        low = 2**width - 1
        pairs = list(zip(*runs([self._unzip(word) for word in state], 8), strict=True))
        nibbles_0, nibbles_1 = runs([a & low << width | b >> width for a, b in pairs], 4)
        nibbles_2, nibbles_3 = runs([a << width | b & low for a, b in pairs], 4)
        return [self._word("q", word) for word in nibbles_0 + nibbles_3 + nibbles_2 + nibbles_1]

    def _unzip(self, word: Value) -> Value:
        """Every other bit, from the first; then the rest."""
        for step in (2**i for i in range(self.bits.bit_length() - 2)):
            rising = sum(1 << i for i in range(self.bits) if i // step % 4 == 1)
            staying = (2**self.bits - 1) ^ rising ^ rising << step
            moved = (word & rising) << step | word >> step & rising
            word = self._word("p", word & staying | moved)
        return word

    def _word(self, name: str, value: Value) -> Value:
        if self.logic is None:
            return value % 2**self.bits
        return self.logic.wire(name, value, self.bits)


def first_constant() -> list[int]:
    """C_0: the first 256 bits of the fraction of the square root of 2, laid out as 64 nibbles."""
    digits = f"{isqrt(2 << 512) % 2**256:0256b}"
    return [int(half[plane::8], 2) for half in (digits[:128], digits[128:]) for plane in range(8)]


def next_constant(constant: list[Value], logic: Logic | None = None) -> list[Value]:
    """C_(r+1) = R_6(C_r), with S0 for every nibble."""
    return Round(16, logic)(constant, [0] * 4)


def selectors_of(constant: list[Value]) -> list[Value]:
    """Bit i of a constant selects the S-box of nibble i: a word for each group of the state."""

    def interleave(words: list[Value]) -> Value:
        bits = [word >> i & 1 for i in range(16) for word in reversed(words)]
        return xor([bit << i for i, bit in enumerate(bits)])

    return [interleave(half[odd::2]) for half in runs(constant, 8) for odd in range(2)]


@cache
def round_selectors() -> list[list[int]]:
    constants = [first_constant()]
    while len(constants) < ROUNDS:
        constants.append(next_constant(constants[-1]))
    return [selectors_of(constant) for constant in constants]


@cache
def initial_value(digest_bits: int) -> list[int]:
    """H(0): the compression F_8 of a block of zeros, from an H that holds the digest's size."""
    state = group([digest_bits << 48] + [0] * 15)
    for selectors in round_selectors():
        state = Round(64)(state, selectors)
    return ungroup(state)

"""What BLAKE's specification fixes, whatever the architecture."""

from collections.abc import Mapping, Sequence

from migen import Mux

from hashsoc.gateware.core import Core
from hashsoc.gateware.cores.sha2.function import IV as SHA2_IV
from hashsoc.gateware.families.blake import ROUNDS
from hashsoc.gateware.family import Algorithm, Engine
from hashsoc.gateware.logic import Value, ror, split, swap_bytes

PI = (
    "243f6a8885a308d313198a2e03707344a4093822299f31d0082efa98ec4e6c89"
    "452821e638d01377be5466cf34e90c6cc0ac29b7c97c50dd3f84d5b5b5470917"
    "9216d5d98979fb1bd1310ba698dfb5ac2ffd72dbd01adfb7b8e1afed6a267e96"
    "ba7c9045f12c7f9924a19947b3916cf70801f2e2858efc16636920d871574e69"
)

SIGMA = (
    "0123456789abcdef",
    "ea489fd61c02b753",
    "b8c052fdae367194",
    "7931dcbe265a40f8",
    "905724afe1bc683d",
    "2c6a0b834d75fe19",
    "c51fed4a0763928b",
    "db7ec13950f4862a",
    "6fe9b308c2d714a5",
    "a2847615fb9e3cd0",
)

Rotations = tuple[tuple[int, int], tuple[int, int]]
ROTATIONS = {32: ((16, 8), (12, 7)), 64: ((32, 16), (25, 11))}
"""By word size: of d and of b, each in the first and in the second half of G."""


def word_bits(engine: Engine) -> int:
    return 8 * engine.block_bytes // 16


def constants(bits: int) -> list[int]:
    digits = bits // 4
    return [int(PI[digits * i : digits * (i + 1)], 16) for i in range(16)]


def initial_chain(algorithm: Algorithm) -> list[int]:
    return SHA2_IV[f"sha{algorithm.digest_bits}"]


def term_indices(round_number: int, g: int, half: int) -> tuple[int, int]:
    """The x and y of the term m[x] ^ k[y] that a half of G number `g` adds."""
    sigma = SIGMA[round_number % 10]
    return int(sigma[2 * g + half], 16), int(sigma[2 * g + 1 - half], 16)


def big_endian_words(data: Value, bits: int) -> list[Value]:
    return [swap_bytes(word) for word in split(data, bits)]


class Blake(Core):
    """The base of both kinds of core."""

    rounds_by_bits: Mapping[int, int] = ROUNDS
    rotations_by_bits: Mapping[int, Rotations] = ROTATIONS

    def __init__(self, engine: Engine, port_bits: int) -> None:
        super().__init__(engine, port_bits)
        self.bits = word_bits(engine)
        self.rounds, self.k = self.rounds_by_bits[self.bits], constants(self.bits)

    def half_g(
        self, words: Sequence[Value], term: Value, half: int | Value, cut: bool = False
    ) -> list[Value]:
        """Half 0 or 1 of G. With `cut`, registers stand between the sums of a and of c."""
        a, b, c, d = words
        of_d, of_b = self.rotations_by_bits[self.bits]

        a = self.wire("a", a + term + b, self.bits)
        d = self._rotate("d", d ^ a, of_d, half)
        if cut:
            a, b, c, d = (self.delay("cut", word) for word in (a, b, c, d))
        c = self.wire("c", c + d, self.bits)
        b = self._rotate("b", b ^ c, of_b, half)
        return [a, b, c, d]

    def counter_words(self, count: Value) -> list[Value]:
        """v12 to v15, as a compression starts."""
        t0, t1 = split(count, 32) if self.bits == 32 else (count, 0)
        return [t ^ k for t, k in zip((t0, t0, t1, t1), self.k[4:8], strict=True)]

    def _rotate(self, name: str, word: Value, amounts: Sequence[int], half: int | Value) -> Value:
        word = self.wire(f"{name}_mixed", word)
        if isinstance(half, int):
            return self.wire(name, ror(word, amounts[half]))
        return self.wire(name, Mux(half, ror(word, amounts[1]), ror(word, amounts[0])))

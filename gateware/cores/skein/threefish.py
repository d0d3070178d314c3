"""The steps of Threefish, Skein's block cipher, with its key schedule as two rings of words.

Each subkey rotates the rings by a word, so every adder always reads the same place in them. The XOR
of a whole ring does not change with that. So a ring need not be stored whole: `close_rings` can
work out its last word at any subkey, as the specification does at the first.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from migen import Array, Signal

from hashsoc.gateware.logic import Logic, Value, assign, lookup, registers, rol, xor

WORD = 64
SUBKEY_BITS = 5
ROUNDS_PER_SUBKEY = 4
KEY_PARITY = (0x1BD11BDAA9FC1A22, 0x5555555555555555)
"""By mode: the one difference between versions 1.3 and 1.2."""

ROTATIONS = {
    4: ((14, 16), (52, 57), (23, 40), (5, 37), (25, 33), (46, 12), (58, 22), (32, 32)),
    8: (
        (46, 36, 19, 37),
        (33, 27, 14, 42),
        (17, 49, 36, 39),
        (44, 9, 54, 56),
        (39, 30, 34, 24),
        (13, 50, 10, 17),
        (25, 29, 39, 43),
        (8, 35, 56, 22),
    ),
    16: (
        (24, 13, 8, 47, 8, 17, 22, 37),
        (38, 19, 10, 55, 49, 18, 23, 52),
        (33, 4, 51, 13, 34, 41, 59, 17),
        (5, 20, 48, 41, 47, 28, 16, 25),
        (41, 9, 37, 31, 12, 47, 44, 30),
        (16, 34, 56, 51, 4, 53, 42, 41),
        (31, 44, 47, 46, 19, 42, 44, 25),
        (9, 48, 35, 52, 23, 31, 37, 20),
    ),
}
"""By the number of words: a row for each round, modulo 8."""
PERMUTATIONS = {
    4: (0, 3, 2, 1),
    8: (2, 1, 4, 7, 6, 5, 0, 3),
    16: (0, 9, 2, 13, 6, 11, 4, 15, 10, 7, 12, 3, 14, 5, 8, 1),
}


def rotated(word: Value, words: int, j: int, rows: Sequence[int], select: Value) -> Value:
    """The second input of MIX number `j`, rotated as in round `rows[select]`."""
    turned = [rol(word, ROTATIONS[words][row][j]) for row in rows]
    return Array(turned)[select] if len(rows) > 1 else turned[0]


@dataclass(frozen=True)
class State:
    """One encryption in progress: its words, its key and tweak rings, and its next subkey."""

    v: list[Value]
    k: list[Value]
    t: list[Value]
    s: Value
    mode: Value

    @classmethod
    def registers(cls, name: str, words: int) -> "State":
        """They have no room for the last word of each ring."""
        return cls(
            registers(f"{name}_v", words, WORD),
            registers(f"{name}_k", words, WORD),
            registers(f"{name}_t", 2, WORD),
            Signal(SUBKEY_BITS, name=f"{name}_s", reset_less=True),
            Signal(name=f"{name}_mode", reset_less=True),
        )

    @property
    def schedule(self) -> list[Value]:
        return [*self.k, *self.t, self.s, self.mode]

    @property
    def values(self) -> list[Value]:
        return [*self.v, *self.schedule]

    def open_rings(self) -> "State":
        """Drops the last word of the key and of the tweak, which `close_rings` restores."""
        return replace(self, k=self.k[: len(self.v)], t=self.t[:2])

    def eq(self, other: "State") -> list[Value]:
        return assign(self.values, other.values)


class Threefish(Logic):
    """Each method builds the logic of one step."""

    def close_rings(self, state: State) -> State:
        """Appends the key's parity word and the third tweak word."""
        parity = self.wire("k_parity", xor([*state.k, lookup(KEY_PARITY, state.mode, WORD)]))
        return replace(state, k=[*state.k, parity], t=[*state.t, self.wire("t2", xor(state.t))])

    def add_subkey(self, state: State) -> State:
        """Adds subkey `s`, and rotates the rings to the next."""
        v, k, t, s = state.v, state.k, state.t, state.s
        n = len(v)
        tweaked = self.wires("subkey", [k[n - 3] + t[0], k[n - 2] + t[1], k[n - 1] + s], WORD)
        subkey = k[: n - 3] + tweaked
        return replace(
            state,
            v=self.wires("keyed", [v[i] + subkey[i] for i in range(n)], WORD),
            k=k[1:] + k[:1],
            t=t[1:] + t[:1],
            s=self.wire("s", s + 1, SUBKEY_BITS),
        )

    def round(self, state: State, rows: Sequence[int], select: Value = None) -> State:
        """A round with the rotations of `rows[select]`."""
        v, f = state.v, []
        for j in range(len(v) // 2):
            total = self.wire("sum", v[2 * j] + v[2 * j + 1], WORD)
            f += [total, self.wire("mixed", rotated(v[2 * j + 1], len(v), j, rows, select) ^ total)]
        return replace(state, v=[f[i] for i in PERMUTATIONS[len(v)]])

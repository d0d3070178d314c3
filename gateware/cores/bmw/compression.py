"""The formulas of the compression function, in the names of its specification."""

from collections.abc import Sequence

from hashsoc.gateware.cores.bmw.dataflow import GATE, Dataflow, Word
from hashsoc.gateware.logic import Value, rol, shl, shr

S_SHIFTS = ((1, 3), (1, 2), (2, 1), (2, 2))
S_ROTATIONS = {
    32: ((4, 19), (8, 23), (12, 25), (15, 29)),
    64: ((4, 37), (13, 43), (19, 53), (28, 59)),
}
R_ROTATIONS = {32: (3, 7, 13, 16, 19, 23, 27), 64: (5, 11, 27, 32, 37, 43, 53)}

W_OFFSETS = (5, 7, 10, 13, 14)
W_SIGNS = (
    *("+-+++", "+-++-", "++-++", "+-++-", "+--++", "+-+-+", "-+--+", "--+--"),
    *("+-+--", "++-+-", "+---+", "---++", "++--+", "+++++", "+-+--", "---++"),
)
"""W_j is the sum of the five X_(j + offset), with the signs of entry j."""

F2_SHIFTS = (
    *((5, -5, 8), (-7, 8, -6), (-5, 5, 6), (-1, 5, 4)),
    *((-3, 0, -3), (6, -6, -4), (-4, 6, -7), (-11, 2, -2)),
)
"""The shifts in f2 of XH, of Q_(16 + i) and of XL; to the left if positive."""


def k_constant(j: int, bits: int) -> int:
    return j * (2**bits // 3 >> 4) % 2**bits


def shift(word: Value, amount: int) -> Value:
    return shl(word, amount) if amount > 0 else shr(word, -amount)


def rotated_message(m: Sequence[Word]) -> list[Word]:
    """The words R_i, from which the A terms are made."""
    return [word.wired(rol, i + 1) for i, word in enumerate(m)]


class Compression(Dataflow):
    """Each method builds its formula once, and leaves to the caller how often it is used."""

    def s(self, i: int, word: Word) -> Word:
        def mix(x: Value) -> Value:
            if i >= 4:
                return shr(x, i - 3) ^ x
            (a, b), (c, d) = S_SHIFTS[i], S_ROTATIONS[self.bits][i]
            return shr(x, a) ^ shl(x, b) ^ rol(x, c) ^ rol(x, d)

        return self.apply(f"s{i}", GATE, mix, word)

    def a_term(self, j: int, r: Sequence[Word], h: Sequence[Word], k: Word) -> Word:
        rest = self.sum("a", [k], minus=[r[(j + 10) % 16]])
        total = self.sum("a", [r[j % 16], r[(j + 3) % 16], rest])
        return self.xor("a", [total, h[(j + 7) % 16]])

    def heavy_step(self, summed: Sequence[Word], newest: Sequence[Word]) -> Word:
        """expand1: Q_16 or Q_17. `summed` is A_j and the terms of the words before `newest`."""
        terms = [self.s((k + 1) % 4, q) for k, q in enumerate(newest, 16 - len(newest))]
        return self.sum("heavy", [*summed, *terms])

    def light_step(self, summed: Sequence[Word], window: Sequence[Word]) -> Word:
        """expand2: Q_j from the 16 before it. `summed` is A_j and the seven unrotated words."""
        rotated = [window[2 * k + 1].wired(rol, n) for k, n in enumerate(R_ROTATIONS[self.bits])]
        return self.sum("light", [*summed, *rotated, self.s(4, window[14]), self.s(5, window[15])])

    def f2(self, m: Sequence[Word], q: Sequence[Word]) -> list[Word]:
        xl = self.xor("xl", q[16:24])
        xh = self.xor("xh", [xl, *q[24:]])

        def term(*words: Word) -> Word:
            return self.xor("f2_term", words)

        h = []
        for i, (alpha, beta, _) in enumerate(F2_SHIFTS):
            left = term(xh.wired(shift, alpha), q[16 + i].wired(shift, beta), m[i])
            h.append(self.sum("new_h", [left, term(xl, q[24 + i], q[i])]))
        for i, (_, _, gamma) in enumerate(F2_SHIFTS):
            left = term(xh, q[24 + i], m[8 + i])
            right = term(xl.wired(shift, gamma), q[16 + (i - 1) % 8], q[8 + i])
            h.append(self.sum("new_h", [h[(i + 4) % 8].wired(rol, 9 + i), left, right]))
        return h

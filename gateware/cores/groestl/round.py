"""The round of Grøstl's P and Q: AddRoundConstant, SubBytes, ShiftBytes and MixBytes.

It differs from the specification in two ways.

- Layout. The specification fills its matrix column by column: A[i][j] is byte 8j + i. Here a state
  is eight bit planes (see `aes.py`), filled row by row: with C columns, bit b of A[i][j] is bit
  Ci + j of plane b.
- Order. ShiftBytes comes first, so that the other three steps work on each column alone. It
  commutes with SubBytes, and `round_constant` gives the constants in their shifted places.
"""

from collections.abc import Callable

from migen import C, Cat, Replicate

from hashsoc.gateware.cores.common.aes import Planes, Step, add, double, substitute
from hashsoc.gateware.logic import Value, gate, ror, split

ROWS = 8
P, Q = 0, 1

SHIFTS = {
    8: ((0, 1, 2, 3, 4, 5, 6, 7), (1, 3, 5, 7, 0, 2, 4, 6)),
    16: ((0, 1, 2, 3, 4, 5, 6, 11), (1, 3, 5, 11, 0, 2, 4, 6)),
}
"""ShiftBytes: the shift of each row in P and in Q, by the number of columns."""

CONSTANT_ROWS = (0, 7)
"""AddRoundConstant: the row to which P, and Q, add the numbers of the round and the column."""


def round_constant(which: int, r: int, column: int, columns: int) -> int:
    """16j ^ r, for the byte of P's or Q's constant row that ShiftBytes has moved to `column`."""
    j = (column + SHIFTS[columns][which][CONSTANT_ROWS[which]]) % columns
    return (16 * j) ^ r


def add_round_constant(x: Planes, is_q: Value, constants: Planes) -> Planes:
    """AddRoundConstant. P adds `constants` to row 0. Q adds them to row 7, and ff to every byte."""
    width = len(constants[0])
    between = C(0, (ROWS - 2) * width)
    return add(
        x,
        [Cat(gate(~is_q, row), between, gate(is_q, row)) for row in constants],
        [Replicate(is_q, ROWS * width)] * 8,
    )


def shift_bytes(x: Planes, which: int, direction: int = 1) -> Planes:
    """ShiftBytes of P or Q: A[i][j] = A[i][j + shift of row i]. `direction` -1 is the inverse."""
    columns = len(x[0]) // ROWS
    amounts = [direction * amount for amount in SHIFTS[columns][which]]
    return [Cat(map(ror, split(plane, columns), amounts)) for plane in x]


def mix_bytes(a: Planes, step: Step) -> Planes:
    """MixBytes: row i becomes the sum over k of b_k a_k, where a_k is row i + k.

    With b = (2, 2, 3, 4, 5, 3, 5, 7), that is `ones` + 2 (twos + 2 `fours`), for

        ones  = a_2 + a_4 + a_5 + a_6 + a_7
        twos  = a_0 + a_1 + a_2 + a_5 + a_7, which is `ones` of row i + 3
        fours = a_3 + a_4 + a_6 + a_7
    """
    width = len(a[0]) // ROWS

    def rows(planes: Planes, *offsets: int) -> Planes:
        """In each row i, the sum of the rows i + offset."""
        return add(*([ror(plane, k * width) for plane in planes] for k in offsets))

    fours = step("fours", rows(a, 3, 4, 6, 7))
    ones = step("ones", add(rows(fours, 1), rows(a, 0, 2, 6)))
    return add(ones, double(add(rows(ones, 3), double(fours))))


def round_on_columns(
    x: Planes,
    is_q: Value,
    constants: Planes,
    step: Step,
    sub_bytes: Callable[[Planes], Planes] | None = None,
) -> Planes:
    """AddRoundConstant, SubBytes and MixBytes, on any number of columns after ShiftBytes."""
    x = step("with_constants", add_round_constant(x, is_q, constants))
    x = sub_bytes(x) if sub_bytes else substitute(x, step)
    return step("mixed", mix_bytes(x, step))

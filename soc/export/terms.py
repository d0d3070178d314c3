"""Verilog expressions as text. Whatever a constant operand decides is worked out, not printed.

The operands of an operator must have the same width.
"""

import operator
from collections.abc import Sequence
from itertools import groupby

ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
BITWISE = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
COMPARISONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
COMPARISONS |= {">": operator.gt, ">=": operator.ge}


class Number(str):
    value: int
    bits: int


class Selection(str):
    """The bits `start` to `stop - 1` of a signal of `width` bits."""

    name: str
    width: int
    start: int
    stop: int


class Inverse(str):
    of: str


class Operation(str):
    """It needs parentheses when it is used as an operand."""

    op: str


def number(value: int, bits: int) -> Number:
    value %= 1 << bits
    text = Number(f"{bits}'d{value}" if value < 256 else f"{bits}'h{value:0{-(-bits // 4)}x}")
    text.value, text.bits = value, bits
    return text


def select(name: str, width: int, start: int, stop: int) -> Selection:
    part = f"[{stop - 1}:{start}]" if stop - start > 1 else f"[{start}]"
    text = Selection(name + part * ((start, stop) != (0, width)))
    text.name, text.width, text.start, text.stop = name, width, start, stop
    return text


def operation(op: str, text: str) -> Operation:
    result = Operation(text)
    result.op = op
    return result


def operand(text: str) -> str:
    return f"({text})" if isinstance(text, Operation) else text


def concatenate(parts: Sequence[str]) -> str:
    """`parts` are given least significant first."""
    joined: list[str] = []
    for part in parts:
        match joined[-1] if joined else None, part:
            case Number() as low, Number() as high:
                joined[-1] = number(low.value | high.value << low.bits, low.bits + high.bits)
            case Selection() as low, Selection() as high if (
                low.name == high.name and low.stop == high.start
            ):
                joined[-1] = select(low.name, low.width, low.start, high.stop)
            case _:
                joined.append(part)
    runs = [(part, len(list(run))) for part, run in groupby(reversed(joined))]
    texts = [part if count == 1 else f"{{{count}{{{part}}}}}" for part, count in runs]
    return texts[0] if len(texts) == 1 else f"{{{', '.join(texts)}}}"


def invert(text: str) -> str:
    if isinstance(text, Number):
        return number(~text.value, text.bits)
    if isinstance(text, Inverse):
        return text.of
    inverse = Inverse(f"~{operand(text)}")
    inverse.of = text
    return inverse


def is_not_zero(text: str, bits: int) -> str:
    return compare("!=", text, number(0, bits), bits)


def choose(condition: str, one: str, zero: str) -> str:
    if isinstance(condition, Number):
        return one if condition.value else zero
    if one == zero:
        return one
    if isinstance(condition, Inverse):
        return choose(condition.of, zero, one)
    if isinstance(one, Number) and one.bits == 1:
        return combine("|", condition, zero) if one.value else combine("&", invert(condition), zero)
    if isinstance(zero, Number) and zero.bits == 1:
        return combine("|", invert(condition), one) if zero.value else combine("&", condition, one)
    return operation("?", f"{operand(condition)} ? {operand(one)} : {operand(zero)}")


def combine(op: str, left: str, right: str) -> str:
    """For an operator of `ARITHMETIC` or `BITWISE`."""
    if isinstance(left, Number) and isinstance(right, Number):
        return number((ARITHMETIC | BITWISE)[op](left.value, right.value), left.bits)
    if left == right and op in "&|":
        return left
    for constant, other in [(right, left), (left, right)][: 1 if op == "-" else 2]:
        if not isinstance(constant, Number):
            continue
        if constant.value == 0:
            return constant if op in "&*" else other
        if constant.value == 2**constant.bits - 1 and op in BITWISE:
            return {"&": other, "|": constant, "^": invert(other)}[op]
    chained = isinstance(left, Operation) and left.op == op
    return operation(op, f"{left if chained else operand(left)} {op} {operand(right)}")


def compare(op: str, left: str, right: str, bits: int) -> str:
    def outcome(unknown: int) -> bool:
        sides = (side.value if isinstance(side, Number) else unknown for side in (left, right))
        return COMPARISONS[op](*sides)

    if constants := [side for side in (left, right) if isinstance(side, Number)]:
        outcomes = {outcome(unknown) for unknown in (0, constants[0].value, 2**bits - 1)}
        if len(outcomes) == 1:
            return number(outcomes.pop(), 1)
        if bits == 1:
            other = right if isinstance(left, Number) else left
            return other if outcome(1) else invert(other)
    return operation(op, f"{operand(left)} {op} {operand(right)}")

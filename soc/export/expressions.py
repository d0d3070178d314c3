"""Prints Migen's expressions as Verilog in which every operand has exactly the right width.

Migen relies on Verilog's implicit extension and truncation, which linters reject. This module
applies the same rules and writes the result explicitly, so the hardware is the same as in the SoC.
"""

from collections.abc import Callable, Sequence
from itertools import groupby

from migen import Cat, Constant, Replicate, Signal
from migen.fhdl.structure import _ArrayProxy, _Operator, _Slice

from hashsoc.gateware.logic import Value

BITWISE = {"&", "|", "^"}
ARITHMETIC = {"+", "-", "*"}
COMPARISONS = {"==", "!=", "<", "<=", ">", ">="}
SHIFTS = {"<<<": "<<", ">>>": ">>"}


class Operation(str):
    """Verilog text that needs parentheses when it is used as an operand."""


def operand(text: str) -> str:
    return f"({text})" if isinstance(text, Operation) else text


def number(value: int, bits: int) -> str:
    value %= 1 << bits
    return f"{bits}'d{value}" if value < 256 else f"{bits}'h{value:0{-(-bits // 4)}x}"


def select(name: str, width: int, start: int, stop: int) -> str:
    if stop - start == width:
        return name
    return f"{name}[{stop - 1}:{start}]" if stop - start > 1 else f"{name}[{start}]"


def concatenate(parts: Sequence[str]) -> str:
    """Returns a Verilog concatenation of `parts`, which are given least significant first."""
    runs = [(part, len(list(run))) for part, run in groupby(reversed(parts))]
    texts = [part if count == 1 else f"{{{count}{{{part}}}}}" for part, count in runs]
    return texts[0] if len(texts) == 1 else f"{{{', '.join(texts)}}}"


class Printer:
    """Prints expressions.

    `name(signal)` returns a signal's Verilog name, or None if nothing drives it. `wire(value,
    bits)` returns a new signal that holds an intermediate value.
    """

    def __init__(
        self, name: Callable[[Value], str | None], wire: Callable[[Value, int], Value]
    ) -> None:
        self.name, self.wire = name, wire
        self._widths: dict[int, tuple[Value, int]] = {}

    def width(self, node: Value) -> int:
        """Returns the width by Verilog's rules. Migen's `len` would give a sum one bit more."""
        if id(node) not in self._widths:
            self._widths[id(node)] = node, self._width(node)
        return self._widths[id(node)][1]

    def _width(self, node: Value) -> int:
        match node:
            case Cat():
                return sum(map(self.width, node.l))
            case Replicate():
                return node.n * self.width(node.v)
            case _Operator() if node.op in COMPARISONS:
                return 1
            case _Operator() if node.op in SHIFTS:
                return self.width(node.operands[0])
            case _Operator():
                return max(map(self.width, node.operands[-2:]))
        return len(node)

    def condition(self, node: Value) -> str:
        text = self.fit(node, self.width(node))
        return text if self.width(node) == 1 else Operation(f"|{operand(text)}")

    def fit(self, node: Value, bits: int) -> str:
        """Returns the Verilog for `node`, extended or truncated to `bits` bits."""
        return self._bits(node, 0, bits, whole=True)

    def _bits(self, node: Value, start: int, stop: int, whole: bool = False) -> str:
        """Returns the Verilog for the bits `start` to `stop - 1` of `node`.

        `whole` says that no other bits are needed. Otherwise a sum or shift gets its own wire, so
        that all its slices share one adder or shifter.
        """
        if isinstance(node, Constant):
            return number(node.value >> start, stop - start)
        if isinstance(node, _Operator) and node.op not in COMPARISONS:
            return self._operator(node, start, stop, whole)

        width = self.width(node)
        if start >= width:
            return number(0, stop - start)
        if stop > width:
            return concatenate([self._bits(node, start, width, whole), number(0, stop - width)])
        match node:
            case Signal() if not node.signed:
                name = self.name(node)
                if name is None:
                    return self._bits(node.reset, start, stop)
                return select(name, width, start, stop)
            case _Slice():
                return self._bits(node.value, node.start + start, node.start + stop)
            case _ArrayProxy():
                return self._bits(self.wire(node, width), start, stop)
            case Cat():
                return self._parts(node.l, start, stop, whole)
            case Replicate():
                return self._parts([node.v] * node.n, start, stop, whole)
            case _Operator():
                return self._comparison(node.op, *node.operands)
        raise NotImplementedError(f"no Verilog for {node!r}")

    def _parts(self, parts: Sequence[Value], start: int, stop: int, whole: bool) -> str:
        texts, at = [], 0
        for part in parts:
            low, high = max(start - at, 0), min(stop - at, self.width(part))
            if low < high:
                texts.append(self._bits(part, low, high, whole and low == 0))
            at += self.width(part)
            if at >= stop:
                break
        return concatenate(texts)

    def _comparison(self, op: str, left: Value, right: Value) -> str:
        if any(isinstance(side, Constant) and side.value < 0 for side in (left, right)):
            raise NotImplementedError("no Verilog for a signed comparison")
        bits = max(self.width(left), self.width(right))
        if isinstance(right, Constant):  # A linter objects to comparisons with one outcome.
            settled = {("<", 0): 0, (">=", 0): 1, (">", 2**bits - 1): 0, ("<=", 2**bits - 1): 1}
            if (op, right.value) in settled:
                return number(settled[op, right.value], 1)
        return Operation(f"{operand(self.fit(left, bits))} {op} {operand(self.fit(right, bits))}")

    def _operator(self, node: Value, start: int, stop: int, whole: bool) -> str:
        def side(value: Value) -> str:
            return operand(self._bits(value, start, stop, whole))

        match node.op, node.operands:
            case "~", [value]:
                text = side(value)
                return f"~({text})" if text.startswith("~") else f"~{text}"
            case "m", [choice, one, zero]:
                return Operation(f"{operand(self.condition(choice))} ? {side(one)} : {side(zero)}")
            case op, _ if op not in BITWISE and not (whole and stop >= self.width(node)):
                return self._bits(self.wire(node, max(stop, len(node))), start, stop)
            case op, [value, amount] if op in SHIFTS:
                distance = operand(self.fit(amount, self.width(amount)))
                return Operation(f"{side(value)} {SHIFTS[op]} {distance}")
            case op, [left, right] if op in BITWISE | ARITHMETIC:
                chained = isinstance(left, _Operator) and left.op == op
                first = self._bits(left, start, stop, whole) if chained else side(left)
                return Operation(f"{first} {op} {side(right)}")
        raise NotImplementedError(f"no Verilog for the operator {node.op}")

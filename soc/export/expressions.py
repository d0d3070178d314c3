"""Prints Migen's expressions as Verilog in which every operand has exactly the right width.

Migen relies on Verilog's implicit extension and truncation, which linters reject. This module
applies the same rules and writes the result explicitly, so the hardware is the same as in the SoC.
"""

from collections.abc import Callable, Sequence

from migen import Cat, Constant, Replicate, Signal
from migen.fhdl.structure import _ArrayProxy, _Operator, _Slice

from hashsoc.gateware.logic import Value
from hashsoc.soc.export import terms
from hashsoc.soc.export.terms import ARITHMETIC, BITWISE, COMPARISONS, concatenate, number, operand

SHIFTS = {"<<<": "<<", ">>>": ">>"}


class Printer:
    """Prints expressions.

    `read(signal, start, stop)` returns the Verilog for those bits of a signal. `wire(value, bits)`
    returns a signal that holds an intermediate value.
    """

    def __init__(
        self, read: Callable[[Value, int, int], str], wire: Callable[[Value, int], Value]
    ) -> None:
        self.read, self.wire = read, wire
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
        return terms.is_not_zero(self.fit(node, self.width(node)), self.width(node))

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
                return self.read(node, start, stop)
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
        return terms.compare(op, self.fit(left, bits), self.fit(right, bits), bits)

    def _operator(self, node: Value, start: int, stop: int, whole: bool) -> str:
        def side(value: Value) -> str:
            return self._bits(value, start, stop, whole)

        match node.op, node.operands:
            case "~", [value]:
                return terms.invert(side(value))
            case "m", [choice, one, zero]:
                return terms.choose(self.condition(choice), side(one), side(zero))
            case op, [left, right] if op in BITWISE or (op in ARITHMETIC and whole):
                return terms.combine(op, side(left), side(right))
            case "<<<", [value, Constant(value=distance)] if not isinstance(value, _Operator):
                zeros = [Constant(0, distance)] if distance else []
                return self._bits(Cat(*zeros, value), start, stop)
            case ">>>", [value, Constant(value=distance)] if not isinstance(value, _Operator):
                return self._bits(value, start + distance, stop + distance)
            case op, [value, amount] if op in SHIFTS and whole and self._is_exact(node, stop):
                distance = self.fit(amount, self.width(amount))
                if isinstance(distance, terms.Number) and not distance.value:
                    return side(value)
                text = f"{operand(side(value))} {SHIFTS[op]} {operand(distance)}"
                return terms.operation(op, text)
            case op, [_, _] if op in SHIFTS or op in ARITHMETIC:
                return self._bits(self.wire(node, max(stop, len(node))), start, stop)
        raise NotImplementedError(f"no Verilog for the operator {node.op}")

    def _is_exact(self, shift: Value, bits: int) -> bool:
        """Whether the low `bits` bits of the shifted value are enough for those of the result."""
        return shift.op == "<<<" or bits >= self.width(shift)

"""Small tools that let Migen read like a specification."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from migen import Array, C, Cat, If, Module, Replicate, Signal

Value: TypeAlias = Any
"""A Migen expression."""


class Logic(Module):
    """A module whose wires and registers have names, and widths that never grow."""

    def wire(self, name: str, value: Value, bits: int | None = None) -> Value:
        """Names `value`, cut to `bits`. Name what is used twice: Migen copies expressions."""
        signal = Signal(bits or len(value), name=name)
        self.comb += signal.eq(value)
        return signal

    def wires(self, name: str, values: Sequence[Value], bits: int | None = None) -> list[Value]:
        return [self.wire(f"{name}{i}", value, bits) for i, value in enumerate(values)]

    def of_lane(self, name: str, values: Iterable[Value], lane: Value) -> Value:
        """Names `values[lane]`. If there is only one value, `lane` is not read."""
        choices = Array(values)
        return self.wire(name, choices[lane] if len(choices) > 1 else choices[0])

    def delay(
        self, name: str, value: Value, bits: int | None = None, enable: Value = None
    ) -> Value:
        """`value` a cycle later, in a register without reset."""
        signal = Signal(bits or len(value), name=name, reset_less=True)
        self.sync += signal.eq(value) if enable is None else If(enable, signal.eq(value))
        return signal

    def delay_by(self, name: str, value: Value, cycles: int) -> Value:
        """`value` after `cycles` such registers."""
        for _ in range(cycles):
            value = self.delay(name, value)
        return value


def registers(name: str, count: int, bits: int) -> list[Value]:
    """Datapath registers, which need no reset."""
    return [Signal(bits, name=f"{name}{i}", reset_less=True) for i in range(count)]


def assign(targets: Sequence[Value], values: Sequence[Value]) -> list[Value]:
    return [target.eq(value) for target, value in zip(targets, values, strict=True)]


def index_bits(count: int) -> int:
    """The width of a signal that counts from 0 to `count` - 1."""
    return max(1, (count - 1).bit_length())


def below(value: Value, limit: int) -> Value:
    """`value < limit` in plain gates. Yosys would make a carry chain, of a LUT for each bit."""
    if limit >> len(value):
        return C(1)
    less = C(0)
    for i in range(len(value)):
        less = ~value[i] | less if limit >> i & 1 else ~value[i] & less
    return less


def lookup(table: Sequence[int], index: Value, bits: int | None = None) -> Value:
    """`table[index]`; past its end, the last entry."""
    bits = bits or index_bits(max(table) + 1)
    if len(set(table)) == 1:
        return C(table[0], bits)
    return Array(C(entry, bits) for entry in table)[index]


def pick(one_hot: Sequence[Value], values: Sequence[Value]) -> Value:
    """The value whose bit of `one_hot` is set. For many values it is shallower than an `Array`."""
    pairs = list(zip(one_hot, values, strict=True))
    return Cat(Cat(bit & value[i] for bit, value in pairs) != 0 for i in range(len(values[0])))


def split(value: Value, bits: int) -> list[Value]:
    """Words of `bits`, the least significant first."""
    return [value[i : i + bits] for i in range(0, len(value), bits)]


def swap_bytes(word: Value) -> Value:
    return Cat(*reversed(split(word, 8)))


def rol(word: Value, amount: int) -> Value:
    amount %= len(word)
    return Cat(word[-amount:], word[:-amount]) if amount else word


def ror(word: Value, amount: int) -> Value:
    return rol(word, -amount)


def shl(word: Value, amount: int) -> Value:
    return Cat(C(0, amount), word[:-amount]) if amount else word


def shr(word: Value, amount: int) -> Value:
    return Cat(word[amount:], C(0, amount)) if amount else word


def gate(enable: Value, word: Value) -> Value:
    """`word` if `enable` is set, else zero: an AND gate for each bit."""
    return word & Replicate(enable, len(word))


def xor(terms: Sequence[Value]) -> Value:
    """The XOR of all `terms`, as a balanced tree."""
    half = len(terms) // 2
    return xor(terms[:half]) ^ xor(terms[half:]) if half else terms[0]

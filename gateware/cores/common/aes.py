"""The field and the S-box of AES (NIST, FIPS 197), on many bytes at once.

Bytes are held as eight *planes*: plane b has bit b of every byte. One word-wide expression is then
a gate in each S-box, so a simulator computes 64 S-boxes as fast as one. Keep a state in planes
from round to round: converting is only wiring in an FPGA, but a simulator does it bit by bit.

The S-box has three forms, and `Pipeline` builds any of them. `substitute` inverts by way of the
subfield GF(16), which takes far fewer four-input LUTs than the table that `look_up` builds, and
leaves places for pipeline registers. The third form has that table in block RAM.
"""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from typing import TypeAlias

from migen import Cat, Memory, Mux
from migen.fhdl.specials import READ_FIRST

from hashsoc.gateware.family import SBox
from hashsoc.gateware.logic import Logic, Value, gate, xor

Planes: TypeAlias = list[Value]
"""Bit planes of equal width, from bit 0 up."""

Step: TypeAlias = Callable[[str, Planes], Planes]
"""Takes a step's name and its output, and returns that output as named wires or registers."""


def multiply(a: int, b: int) -> int:
    """In GF(256), modulo x^8 + x^4 + x^3 + x + 1."""
    product = 0
    for bit in reversed(range(8)):
        product = product << 1 ^ 0x11B * (product >> 7) ^ a * (b >> bit & 1)
    return product


def power(a: int, exponent: int) -> int:
    return reduce(multiply, [a] * exponent, 1)


def to_planes(data: Value, order: Sequence[int]) -> Planes:
    """Place i of each plane is from byte `order[i]` of `data`."""
    return [Cat(data[8 * byte + bit] for byte in order) for bit in range(8)]


def byte_at(planes: Planes, place: int) -> Value:
    return Cat(plane[place] for plane in planes)


def from_planes(planes: Planes) -> Value:
    """The bytes in the order of their places."""
    return Cat(byte_at(planes, place) for place in range(len(planes[0])))


def choose(condition: Value, yes: Planes, no: Planes) -> Planes:
    return [Mux(condition, a, b) for a, b in zip(yes, no, strict=True)]


def only_if(condition: Value, x: Planes) -> Planes:
    return [gate(condition, plane) for plane in x]


def add(*terms: Planes) -> Planes:
    return [xor(planes) for planes in zip(*terms, strict=True)]


def linear(function: Callable[[int], int], x: Planes) -> Planes:
    """A function that is linear over GF(2), and gives as many bits as it takes."""
    images = [function(1 << bit) for bit in range(len(x))]
    return [
        xor([plane for plane, image in zip(x, images, strict=True) if image >> bit & 1])
        for bit in range(len(x))
    ]


def double(x: Planes) -> Planes:
    return linear(lambda byte: multiply(byte, 2), x)


# Each byte is aY + bY^16 for one pair a, b of the subfield, whose elements are written as
# polynomials in W. Any W that generates it and any Y independent of Y^16 will do: of those
# with W^4 = W + 1, these need the fewest XORs.
W, Y = 0x5D, 0x64

_CONJUGATE = power(Y, 16)
_SCALE = power(Y ^ _CONJUGATE, 13)
"""1 / (Y + Y^16)^2"""
_SUBFIELD = [xor([power(W, i) * (nibble >> i & 1) for i in range(4)]) for nibble in range(16)]
_FROM_PAIR = [multiply(a, Y) ^ multiply(b, _CONJUGATE) for b in _SUBFIELD for a in _SUBFIELD]

STEPS = ("pair", "norm", "reciprocal", "inverse", "substituted")

RAM_BYTES = 2048
"""A whole block RAM. Yosys would make logic of a ROM that is only as large as the table."""


def substitute(x: Planes, step: Step) -> Planes:
    """The S-box, in its `STEPS`.

    Nothing bypasses a step, so any of them may end in a register.

    It inverts x in GF(256), written as a pair (a, b) over the subfield GF(16):

    1. The inverse is x^16 / x^17, and x^16 is the pair (b, a).
    2. x^17 lies in GF(16), where a reciprocal is cheap. `norm` is x^17 times `_SCALE`, which works
       out as ab + (a + b)^2 Y^17 `_SCALE`.
    3. The last linear step takes `_SCALE` out again, and applies AES's affine map.
    """
    pair = step("pair", linear(_FROM_PAIR.index, x))
    a, b = pair[:4], pair[4:]
    stage = step("norm", pair + add(_product(a, b), linear(_square, add(a, b))))
    stage = step("reciprocal", stage[:8] + _reciprocal(stage[8:]))
    a, b, reciprocal = stage[:4], stage[4:8], stage[8:]
    inverse = step("inverse", _product(b, reciprocal) + _product(a, reciprocal))
    y = linear(lambda pair: _diffuse(multiply(_FROM_PAIR[pair], _SCALE)), inverse)
    return step("substituted", [~y[bit] if 0x63 >> bit & 1 else y[bit] for bit in range(8)])


def _diffuse(byte: int) -> int:
    """The linear part of the S-box's affine map."""
    return xor([(byte << n | byte >> 8 - n) & 0xFF for n in range(5)])


def _square(nibble: int) -> int:
    """The square, times the norm's constant."""
    return _SUBFIELD.index(reduce(multiply, [_SUBFIELD[nibble]] * 2 + [Y, _CONJUGATE, _SCALE]))


def _product(a: Planes, b: Planes) -> Planes:
    """In the subfield: the sum of b W^i over the bits i of a."""

    def term(i: int) -> Planes:
        multiple = linear(lambda n: _SUBFIELD.index(multiply(_SUBFIELD[n], power(W, i))), b)
        return [a[i] & plane for plane in multiple]

    return add(*map(term, range(4)))


def _reciprocal(x: Planes) -> Planes:
    """In the subfield, with 0 for 0: each bit as a sum of products, which is one LUT."""
    table = [_SUBFIELD.index(power(element, 14)) for element in _SUBFIELD]
    terms: list[list[Value]] = [[] for _ in x]
    for chosen in range(1, 16):
        coefficients = xor([table[n] for n in range(16) if (n & chosen) == n])
        product = reduce(lambda p, q: p & q, [x[i] for i in range(4) if chosen >> i & 1])
        for bit in range(4):
            terms[bit] += [product] * (coefficients >> bit & 1)
    return [xor(products) for products in terms]


@cache
def sbox_table() -> list[int]:
    return [_diffuse(power(byte, 254)) ^ 0x63 for byte in range(256)]


def look_up(x: Planes, step: Step) -> Planes:
    """The S-box as its table: each bit is a tree of multiplexers, with equal branches shared."""
    odd = x[0]
    leaves = {(0, 0): odd & ~odd, (0, 1): odd, (1, 0): ~odd, (1, 1): odd | ~odd}

    @cache
    def select(entries: tuple[int, ...]) -> Value:
        if len(entries) == 2:
            return leaves[entries]
        half = len(entries) // 2
        bit, low, high = x[half.bit_length() - 1], entries[:half], entries[half:]
        return step("branch", [select(low) & ~bit | select(high) & bit])[0]

    return [select(tuple(entry >> bit & 1 for entry in sbox_table())) for bit in range(8)]


class Pipeline(Logic):
    """Builds a round's steps. A step gets one register after it for each time `cuts` names it."""

    def __init__(self, sbox: SBox, cuts: Sequence[str]) -> None:
        self.sbox, self.cuts = sbox, cuts

    def step(self, name: str, x: Planes) -> Planes:
        return self._after(self.cuts.count(name), name, x)

    def sub_bytes(self, x: Planes) -> Planes:
        """SubBytes. In each form, its latency is the number of `cuts` that name one of `STEPS`."""
        cycles = sum(map(self.cuts.count, STEPS))
        match self.sbox:
            case SBox.FIELD:
                return substitute(x, self.step)
            case SBox.TABLE:
                return self._after(cycles, "substituted", look_up(x, self.step))
            case SBox.RAM:
                return self._after(cycles - 1, "substituted", self._read(x))

    def _after(self, cycles: int, name: str, x: Planes) -> Planes:
        for _ in range(cycles):
            x = [self.delay(f"{name}{i}", plane) for i, plane in enumerate(x)]
        return x if cycles else self.wires(name, x)

    def _read(self, x: Planes) -> Planes:
        """A block RAM has two ports, so it serves two bytes."""
        entries = []
        for place in range(len(x[0])):
            if place % 2 == 0:
                memory = Memory(8, RAM_BYTES, init=sbox_table(), name="sbox")
                self.specials += memory
            port = memory.get_port(mode=READ_FIRST)
            self.specials += port
            self.comb += port.adr.eq(byte_at(x, place))
            entries.append(port.dat_r)
        return [Cat(entry[bit] for entry in entries) for bit in range(8)]

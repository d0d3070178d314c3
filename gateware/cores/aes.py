"""The field and the S-box of AES (NIST, FIPS 197), on many bytes at once.

Bytes are held as eight *planes*: plane b has bit b of every byte. One word-wide expression is then
a gate in each S-box, so a simulator does 64 S-boxes for the price of one. Keep a state in planes
from round to round: converting is only wiring in an FPGA, but a simulator does it bit by bit.

The S-box inverts by way of the subfield GF(16). That takes far fewer four-input LUTs than a table
of 256 bytes does, and leaves places for pipeline registers.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import TypeAlias

from migen import Cat

from hashsoc.gateware.logic import Value, xor

Planes: TypeAlias = list[Value]
"""Values of one width, the least significant bit's first."""

Step: TypeAlias = Callable[[str, Planes], Planes]
"""Given a step's name and its outcome, makes wires or registers of that."""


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


def substitute(x: Planes, step: Step) -> Planes:
    """The S-box, in the steps `pair`, `norm`, `reciprocal`, `inverse` and `substituted`.

    Nothing bypasses a step, so any of them may end in a register.

    The inverse of x is x^16 / x^17. The numerator is x with a and b exchanged. The denominator
    lies in the subfield; times `_SCALE`, it is the `norm` ab + (a + b)^2 Y^17 `_SCALE`.
    """
    pair = step("pair", linear(_FROM_PAIR.index, x))
    a, b = pair[:4], pair[4:]
    alive = step("norm", pair + add(_product(a, b), linear(_square, add(a, b))))
    alive = step("reciprocal", alive[:8] + _reciprocal(alive[8:]))
    a, b, reciprocal = alive[:4], alive[4:8], alive[8:]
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
        coefficients = xor([table[n] for n in range(16) if n & chosen == n])
        product = reduce(lambda p, q: p & q, [x[i] for i in range(4) if chosen >> i & 1])
        for bit in range(4):
            terms[bit] += [product] * (coefficients >> bit & 1)
    return [xor(products) for products in terms]

"""Pads a message of whole bytes that, with its padding, is one block."""

from migen import Array, Cat, Mux

from hashsoc.gateware.family import Algorithm, Engine
from hashsoc.gateware.logic import Logic, Value, index_bits, split


class ShortPadder(Logic):
    """`word` is word number `position` of the block, given that word's `data` in memory.

    The message has `size` bytes. `algorithm` is a place in the engine's `all_algorithms`; one whose
    length field counts blocks is not served. There is no register.
    """

    def __init__(
        self, engine: Engine, algorithm: Value, size: Value, position: Value, data: Value
    ) -> None:
        bits, padded = self.wire("message_bits", size << 3, 16), []
        shift = index_bits(len(data) // 8)
        for i, byte in enumerate(split(data, 8)):
            place = self.wire("place", (position << shift) | i, 8)
            paddings = [_padding_at(each, place, size, bits) for each in engine.all_algorithms]
            padded.append(
                self.wire("padded", Mux(place < size, byte, Array(paddings)[algorithm]), 8)
            )
        self.word = Cat(*padded)


def _padding_at(algorithm: Algorithm, place: Value, size: Value, bits: Value) -> Value:
    rule = algorithm.padding
    field = algorithm.block_bytes - rule.after_length - rule.length_bytes
    fixed = dict(enumerate(rule.constant, field - len(rule.constant)))
    length = range(field, field + rule.length_bytes)
    fixed |= zip(reversed(length) if rule.big_endian else length, split(bits, 8), strict=False)

    value = Mux(place == size, rule.marker_byte * rule.marks_whole_bytes, 0)
    for at, byte in fixed.items():
        value |= Mux(place == at, byte, 0)
    return value

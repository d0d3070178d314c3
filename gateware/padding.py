"""A description of how an algorithm pads its message."""

from dataclasses import dataclass
from enum import IntEnum


class BitOrder(IntEnum):
    """Where a last partial byte holds its bits, and where the padding goes on."""

    HIGH = 0
    """At the top; the padding follows below them."""
    LOW = 1
    """At the bottom; the padding follows above them (FIPS 202)."""
    HIGH_TO_LOW = 2
    """Given at the top, then shifted down and treated as `LOW` (the competition's Keccak)."""


@dataclass(frozen=True)
class Padding:
    """A padded message is: message, marker, the fewest zeros that complete a block, trailer."""

    marker: str = "1"
    """The bits that follow the message, in order: at most 8, and one in `HIGH` order."""
    marks_whole_bytes: bool = True
    """If not, only a partial byte gets the marker."""
    trailer_bits: int = 0
    """The least number of bits between the marker and the end of the last block."""
    constant: bytes = b""
    """ORed into the bytes just before the length field, or into the last bytes if there is none."""
    length_bytes: int = 0
    after_length: int = 0
    """Zero bytes between the length field and the end of the block."""
    big_endian: bool = True
    counts_blocks: bool = False
    """The length field holds the number of padded blocks, not of message bits."""
    order: BitOrder = BitOrder.HIGH

    @property
    def least_bits(self) -> int:
        return len(self.marker) * self.marks_whole_bytes + self.trailer_bits

    @property
    def marker_byte(self) -> int:
        """The first byte of padding after a message of whole bytes."""
        bits = self.marker.ljust(8, "0")
        return int(bits if self.order == BitOrder.HIGH else bits[::-1], 2)

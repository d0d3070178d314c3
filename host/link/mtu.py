"""Finds the frame size for a network path. The device drops IP fragments."""

from bisect import bisect_left
from collections.abc import Callable

from hashsoc.gateware.link import wire
from hashsoc.host.errors import UsageError

OVERHEAD_BYTES = 20 + 8 + wire.HEADER_BYTES + wire.CRC_BYTES
"""The bytes that IPv4, UDP and the frame's header and CRC add to a payload."""
MIN_MTU = 256
"""This is enough for any reply, and for one block of any algorithm."""


def payload_for(mtu: int) -> int:
    """Returns the largest payload that fits `mtu`. Payloads are padded to 4 bytes."""
    if mtu < MIN_MTU:
        raise UsageError(f"the MTU has to be at least {MIN_MTU} bytes")
    return min((mtu - OVERHEAD_BYTES) // 4 * 4, wire.MAX_PAYLOAD)


def find_payload(carries: Callable[[int], bool]) -> int:
    """Returns the largest payload that the path `carries`, to within 32 bytes."""
    if carries(wire.MAX_PAYLOAD):
        return wire.MAX_PAYLOAD
    sizes = range(payload_for(MIN_MTU) // 32 * 32, wire.MAX_PAYLOAD, 32)
    return sizes[bisect_left(sizes, True, lo=1, key=lambda size: not carries(size)) - 1]

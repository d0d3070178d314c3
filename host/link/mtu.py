"""Fitting frames to a network path. The device drops IP fragments, so a datagram has to fit."""

from bisect import bisect_left
from collections.abc import Callable

from hashsoc.gateware.link import wire
from hashsoc.host.errors import UsageError

OVERHEAD_BYTES = 20 + 8 + wire.HEADER_BYTES + wire.CRC_BYTES
"""Of IPv4, UDP and a frame."""
MIN_MTU = 256
"""Enough for any reply, and for one block of any algorithm."""


def payload_for(mtu: int) -> int:
    """The most payload in a frame, which is filled to a multiple of 4 bytes."""
    if mtu < MIN_MTU:
        raise UsageError(f"the MTU has to be at least {MIN_MTU} bytes")
    return min((mtu - OVERHEAD_BYTES) // 4 * 4, wire.MAX_PAYLOAD)


def find_payload(carries: Callable[[int], bool]) -> int:
    """The most payload that the path `carries`, to within 32 bytes."""
    if carries(wire.MAX_PAYLOAD):
        return wire.MAX_PAYLOAD
    sizes = range(payload_for(MIN_MTU) // 32 * 32, wire.MAX_PAYLOAD, 32)
    return sizes[bisect_left(sizes, True, lo=1, key=lambda size: not carries(size)) - 1]

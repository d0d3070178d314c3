"""Round-robin arbitration."""

from collections.abc import Sequence

from litex.soc.interconnect.stream import Endpoint
from migen import Array, C, Cat, If, Mux, Signal

from hashsoc.gateware.logic import Logic, Value, index_bits

CHAIN_LIMIT = 8
"""The most requesters for a priority chain. Beyond that it limits the clock, and a tree is used."""


class RoundRobin(Logic):
    """`turn` is the index of the requester that is granted.

    On `advance` it moves to the next bit of `requests` that is set. If no other is set, it stays.
    """

    def __init__(self, requests: Value) -> None:
        self.advance = Signal(name="advance")
        self.turn = Signal(index_bits(len(requests)), name="turn")
        search = self._chain if len(requests) <= CHAIN_LIMIT else self._tree
        self.sync += If(self.advance, *search(requests))

    def _chain(self, requests: Value) -> list[Value]:
        """The last assignment wins: the nearest requester after `turn`, or else the lowest."""
        turn, downwards = self.turn, range(len(requests) - 1, -1, -1)
        return [
            [If(requests[i], turn.eq(i)) for i in downwards],
            [If(requests[i] & (turn < i), turn.eq(i)) for i in downwards if i],
        ]

    def _tree(self, requests: Value) -> list[Value]:
        """The same choice, with a register that masks the requesters up to `turn`."""
        count = len(requests)
        mask = Signal(count, name="after_turn", reset=2**count - 2)
        later = self.wire("later", requests & mask)

        def grant(bits: Value) -> list[Value]:
            above_lowest = Cat(C(0), *(bits[:i] != 0 for i in range(1, count)))
            return [self.turn.eq(_lowest_set(list(bits))), mask.eq(above_lowest)]

        return [If(requests != 0, If(later != 0, grant(later)).Else(grant(requests)))]


def _lowest_set(bits: Sequence[Value], first: int = 0) -> Value:
    """The index, counted from `first`, of the lowest of `bits` that is set."""
    if len(bits) == 1:
        return C(first)
    half = 1 << index_bits(len(bits)) - 1
    low, high = bits[:half], bits[half:]
    return Mux(Cat(low) != 0, _lowest_set(low, first), _lowest_set(high, first + half))


class PacketMerger(Logic):
    """Merges streams round robin, a packet (up to `last`) at a time. `source` is registered."""

    def __init__(self, sinks: Sequence[Endpoint], source: Endpoint) -> None:
        requests = self.wire("requests", Cat(sink.valid for sink in sinks))
        self.submodules.order = order = RoundRobin(requests)

        def chosen(field: str) -> Value:
            return Array(getattr(sink, field) for sink in sinks)[order.turn]

        room = self.wire("room", ~source.valid | source.ready)
        valid = self.wire("valid", chosen("valid"))
        last = self.wire("last", chosen("last"))
        within_packet = Signal(name="within_packet")
        payload = [name for name, _ in source.description.payload_layout]

        self.comb += [sink.ready.eq(room & (order.turn == i)) for i, sink in enumerate(sinks)]
        self.comb += order.advance.eq(valid & last & room | ~valid & ~within_packet)
        self.sync += If(
            room,
            source.valid.eq(valid),
            If(
                valid,
                within_packet.eq(~last),
                source.last.eq(last),
                [getattr(source, name).eq(chosen(name)) for name in payload],
            ),
        )

"""Round-robin arbitration."""

from collections.abc import Sequence

from litex.soc.interconnect.stream import Endpoint
from migen import Array, Cat, If, Signal

from hashsoc.gateware.logic import Logic, Value, index_bits


class RoundRobin(Logic):
    """`turn` is the index of the requester that is granted.

    On `advance` it moves to the next bit of `requests` that is set. If no other is set, it stays.
    """

    def __init__(self, requests: Value) -> None:
        count = len(requests)
        self.advance = Signal(name="advance")
        self.turn = turn = Signal(index_bits(count), name="turn")

        # The last assignment wins: the nearest requester after `turn`, or else the lowest.
        downwards = range(count - 1, -1, -1)
        self.sync += If(
            self.advance,
            [If(requests[i], turn.eq(i)) for i in downwards],
            [If(requests[i] & (turn < i), turn.eq(i)) for i in downwards if i],
        )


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

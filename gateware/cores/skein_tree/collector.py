"""Collecting the results of nodes."""

from collections.abc import Sequence

from litex.soc.interconnect.stream import Endpoint, SyncFIFO
from migen import Array, If, Signal

from hashsoc.gateware.cores.skein import Tap
from hashsoc.gateware.cores.skein_tree.store import ROLE
from hashsoc.gateware.family import Engine
from hashsoc.gateware.lane_memory import LaneMemory
from hashsoc.gateware.logic import Logic, index_bits, lookup


class Collector(Logic):
    """Takes a ticket for each node that is about to end, and gives their results in that order.

    A tap cannot be stalled, so each lane has a place for one result, and `sink` refuses its next
    ticket until that is empty. An empty place follows the lane's chaining value, so that wiping
    the lane wipes it too.
    """

    def __init__(self, engine: Engine, taps: Sequence[Tap]) -> None:
        lanes, units = range(engine.lanes), engine.units
        ticket_layout = [*ROLE, ("lane", index_bits(engine.lanes))]
        self.sink = sink = Endpoint(ticket_layout, name="ticket")
        self.source = source = Endpoint([*ROLE, ("data", 8 * engine.block_bytes)], name="child")
        self.submodules.tickets = tickets = SyncFIFO(ticket_layout, max(2, engine.lanes))

        oldest = tickets.source
        owed = Array(Signal(name=f"owed{lane}") for lane in lanes)
        arrived = [Signal(name=f"arrived{lane}") for lane in lanes]
        unit = self.wire("oldest_unit", lookup([lane % units for lane in lanes], oldest.lane))
        place = self.wire("oldest_place", lookup([lane // units for lane in lanes], oldest.lane))

        results = []
        for i, tap in enumerate(taps):
            full = Array(arrived[i::units])[tap.lane]
            places = LaneMemory("node_results", len(tap.chain), engine.architecture.lanes)
            self.submodules += places
            places.write(tap.valid & ~full, tap.lane, tap.chain)
            self.sync += If(tap.valid & tap.marked, full.eq(1))
            results.append(places.read(place))

        self.comb += [
            sink.connect(tickets.sink, omit={"valid", "ready"}),
            sink.ready.eq(~owed[sink.lane]),
            tickets.sink.valid.eq(sink.valid & sink.ready),
            oldest.connect(source, omit={"valid", "ready", "lane"}),
            source.valid.eq(oldest.valid & Array(arrived)[oldest.lane]),
            source.data.eq(Array(results)[unit]),
            oldest.ready.eq(source.valid & source.ready),
        ]
        self.sync += [
            If(tickets.sink.valid, owed[sink.lane].eq(1)),
            If(oldest.ready, owed[oldest.lane].eq(0), Array(arrived)[oldest.lane].eq(0)),
        ]

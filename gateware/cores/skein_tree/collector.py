"""Collects the results of tree nodes from the lanes, and puts them in order."""

from collections.abc import Sequence

from litex.soc.interconnect.stream import Endpoint, SyncFIFO
from migen import Array, If, Signal

from hashsoc.gateware.cores.skein import Tap
from hashsoc.gateware.cores.skein_tree.store import ROLE
from hashsoc.gateware.family import Engine
from hashsoc.gateware.lane_memory import LaneMemory
from hashsoc.gateware.logic import Logic, index_bits, lookup


class Collector(Logic):
    """`sink` queues an entry for each node that is about to end. `source` keeps that order.

    A `Tap` has no back-pressure, so each lane has a buffer for one result, and `sink` refuses the
    lane's next entry until that is empty. An empty buffer keeps copying the lane's chaining value,
    so that wiping the lane wipes the buffer too.

    `source` must always be ready. Its wide multiplexers take their controls from registers.
    """

    def __init__(self, engine: Engine, taps: Sequence[Tap]) -> None:
        lanes, units = range(engine.lanes), engine.units
        entry_layout = [*ROLE, ("lane", index_bits(engine.lanes))]
        self.sink = sink = Endpoint(entry_layout, name="entry")
        self.source = source = Endpoint([*ROLE, ("data", 8 * engine.block_bytes)], name="child")
        self.submodules.order_queue = order_queue = SyncFIFO(entry_layout, max(2, engine.lanes))

        oldest = order_queue.source
        pending = Array(Signal(name=f"pending{lane}") for lane in lanes)
        arrived = [Signal(name=f"arrived{lane}") for lane in lanes]
        unit = self.delay("oldest_unit", lookup([lane % units for lane in lanes], oldest.lane))
        place = self.delay("oldest_place", lookup([lane // units for lane in lanes], oldest.lane))

        results = []
        for i, tap in enumerate(taps):
            full = Array(arrived[i::units])[tap.lane]
            buffers = LaneMemory("node_results", len(tap.chain), engine.architecture.lanes)
            self.submodules += buffers
            write = [tap.valid & ~full, tap.lane, tap.chain]
            if not buffers.single:  # A RAM's write enable has far to go, so it gets a register.
                write = [self.delay("collected", part) for part in write]
            buffers.write(*write)
            self.sync += If(tap.valid & tap.marked, full.eq(1))
            results.append(buffers.read(place))

        self.comb += [
            sink.connect(order_queue.sink, omit={"valid", "ready"}),
            sink.ready.eq(~pending[sink.lane]),
            order_queue.sink.valid.eq(sink.valid & sink.ready),
            source.data.eq(Array(results)[unit]),
            oldest.ready.eq(oldest.valid & Array(arrived)[oldest.lane]),
        ]
        self.sync += [
            source.valid.eq(oldest.ready),
            [getattr(source, name).eq(getattr(oldest, name)) for name, _ in ROLE],
            If(order_queue.sink.valid, pending[sink.lane].eq(1)),
            If(oldest.ready, pending[oldest.lane].eq(0), Array(arrived)[oldest.lane].eq(0)),
        ]

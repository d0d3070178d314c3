"""A timetable in which a lane goes on with its next block while its result is being sent."""

from litex.soc.interconnect.stream import Endpoint
from migen import Cat, If, Mux, Signal

from hashsoc.gateware.cores.common.timetable import Timetable
from hashsoc.gateware.lane_memory import LaneMemory
from hashsoc.gateware.logic import Value, gate, index_bits

RESULT_DEPTH = 16
"""Of a pipeline's result FIFO: as much as the smallest distributed RAM holds."""


class NonStopTimetable(Timetable):
    """In a tree, every ninth block or so gives a result. `Timetable` would lose a slot for each.

    Here results wait in a FIFO, which for one lane is a register. A lane stalls only if that is
    full. A pass takes a whole period.

    | port     | meaning                                                                    |
    |----------|----------------------------------------------------------------------------|
    | `value`  | in: in a lane's slot, the result of its latest block                       |
    | `result` | requests that the FIFO's oldest entry be sent; `oldest` is that entry      |
    """

    def _track_lanes(
        self, in_slot: Value, block: Endpoint, latency: int, final_passes: int
    ) -> None:
        start, end, lane = self.start, self.end, self.start.lane
        running, loading, due = map(self._each_lane, ("running", "loading", "due"))
        self.value, self.full = Signal(256, name="value"), Signal(name="results_full")
        stores = self.wire("stores", in_slot & due[lane] & ~self.full)
        if self.engine.lanes == 1:
            self._hold_result(stores)
        else:
            self._queue_results(stores, in_slot)

        self.comb += [
            [
                getattr(start, name).eq(getattr(block, name))
                for name in ("first", "last", "data", "count", "tweak", "load")
            ],
            start.valid.eq(block.ready),
            end.valid.eq(in_slot & running[lane]),
            end.load.eq(loading[lane]),
            [self.closing[i].eq(due[i] & self.full) for i in range(self.engine.lanes)],
        ]
        self.sync += [
            If(in_slot, running[lane].eq(start.valid)),
            If(stores, due[lane].eq(0)),
            If(start.valid, due[lane].eq(start.last), loading[lane].eq(start.load)),
        ]

    def _hold_result(self, stores: Value) -> None:
        self.oldest = self.delay("output", self.value, enable=stores)
        self.comb += self.result.valid.eq(self.full)
        self.sync += self.full.eq(stores | self.full & ~self.result.ready)

    def _queue_results(self, stores: Value, in_slot: Value) -> None:
        """Between the slots, entries that have been sent are cleared, so that no secret stays."""
        result, bits = self.result, index_bits(RESULT_DEPTH)
        written, sent, cleared = (Signal(bits + 1, name=n) for n in ("written", "sent", "cleared"))
        clears = self.wire("clears", ~in_slot & (cleared != sent))
        entry = self.wire("entry", gate(in_slot, Cat(self.value, self.start.lane)))
        self.submodules.fifo = fifo = LaneMemory("outputs", len(entry), RESULT_DEPTH)
        fifo.write(stores | clears, Mux(in_slot, written[:bits], cleared[:bits]), entry)

        self.oldest = Signal(len(self.value), name="output")
        self.comb += [
            Cat(self.oldest, result.lane).eq(fifo.read(sent[:bits])),
            result.valid.eq(written != sent),
            self.full.eq((written ^ cleared) == RESULT_DEPTH),
        ]
        self.sync += [
            If(stores, written.eq(written + 1)),
            If(result.valid & result.ready, sent.eq(sent + 1)),
            If(clears, cleared.eq(cleared + 1)),
        ]

"""The control of a core whose states recirculate in its pipeline, even while they are idle."""

from math import gcd

from litex.soc.interconnect.stream import Endpoint
from migen import If, Record

from hashsoc.gateware.cores.common.timetable import Timetable
from hashsoc.gateware.family import Engine
from hashsoc.gateware.logic import Logic, index_bits


def slot_spacing(engine: Engine) -> int:
    """Cycles from one lane's start slot to the next lane's, in a ring with a stage for each lane.

    The slots are spread over the period, so that one block buffer can feed all lanes. The spacing
    is coprime to the number of lanes, so that each lane gets a different stage.
    """
    lanes, period = engine.lanes, engine.cycles_per_block
    return next(gap for gap in range(period // lanes, 0, -1) if gcd(gap, lanes) == 1)


class RecirculatingControl(Logic):
    """For a ring with a stage for each lane, in which an idle state goes round unchanged.

    If the state is wide and the round is cheap, that bypass costs much less than keeping idle
    states in a `LaneMemory`. For each block, a state makes `steps` trips through the round logic.

    Control signals fan out to the whole state, so they are registered, and the datapath runs one
    cycle behind `times`. The *entry point* is where blocks are added to the ring.

    | signal     | meaning                                                                      |
    |------------|------------------------------------------------------------------------------|
    | `lane`     | whose state is at the entry point                                            |
    | `absorb`   | that state takes `times.start.data`, which is still in the block buffer      |
    | `first`    | that block starts a message                                                  |
    | `trips[k]` | of the state that was there k cycles ago: if it is `running`, and its `step` |
    """

    def __init__(self, engine: Engine, sink: Endpoint, steps: int) -> None:
        lanes, period, gap = engine.lanes, engine.cycles_per_block, slot_spacing(engine)
        if 8 * engine.block_bytes // len(sink.data) >= gap:
            raise ValueError(f"the port of {engine.name} is too narrow to feed its lanes")
        self.submodules.times = times = Timetable(engine, sink, [gap * i for i in range(lanes)])
        places = {gap * lane % lanes: lane for lane in range(lanes)}

        start = times.start
        self.absorb = self.delay("absorb", start.valid)
        self.first = self.delay("first", start.valid & start.first)
        arriving = times.table("arriving", [places[phase % lanes] for phase in range(period)])
        self.lane = self.delay("entry_lane", arriving)

        layout = [("running", 1), ("step", index_bits(steps + 1))]
        self.trips = trips = [Record(layout, name=f"trip{k}") for k in range(lanes + 1)]
        returning = trips[lanes - 1]
        begins = start.valid & ~start.load if engine.ctx else start.valid
        self.sync += [
            trips[0].running.eq(begins | returning.running & (returning.step != steps - 1)),
            trips[0].step.eq(returning.step + returning.running),
            If(start.valid, trips[0].step.eq(0)),
            [trips[k + 1].raw_bits().eq(trips[k].raw_bits()) for k in range(lanes)],
        ]

    def offer_results(self, port: Endpoint) -> None:
        """Lets `port` take one digest word each time the finished state passes the entry point."""
        result = self.times.result
        passing = self.wire("result_passing", result.lane == self.lane)
        self.comb += [
            result.connect(port, omit={"valid", "ready"}),
            port.valid.eq(result.valid & passing),
            result.ready.eq(port.ready & passing),
        ]

"""The control of a core whose states never leave its pipeline."""

from math import gcd

from litex.soc.interconnect.stream import Endpoint
from migen import If, Record

from hashsoc.gateware.cores.common.timetable import Timetable
from hashsoc.gateware.family import Engine
from hashsoc.gateware.logic import Logic, index_bits


def turn_gap(engine: Engine) -> int:
    """Cycles from one lane's turn to the next lane's, in a ring with a stage for each.

    Turns are spread out, so that one buffer feeds all, and each falls on a place of its own.
    """
    lanes, period = engine.lanes, engine.cycles_per_block
    return next(gap for gap in range(period // lanes, 0, -1) if gcd(gap, lanes) == 1)


class Carousel(Logic):
    """For a ring with a stage for each lane, in which a state waits by going round unchanged.

    Where the state is wide and the round is cheap, that bypass costs much less than parking
    states in a `LaneMemory`. A block sends its lane round for `steps` working trips.

    Orders fan out to the whole state, so the datapath runs a cycle behind `times`, on registers:
    `absorb` and `first` follow `times.start`, whose `data` is then still in the block buffer.
    That cycle is at the *gate*, where `lane` says whose state is passing. `trips[k]` tells whether
    the state that was at the gate k cycles ago is `running`, and which `step` it then began.
    """

    def __init__(self, engine: Engine, sink: Endpoint, steps: int) -> None:
        lanes, period, gap = engine.lanes, engine.cycles_per_block, turn_gap(engine)
        if 8 * engine.block_bytes // len(sink.data) >= gap:
            raise ValueError(f"the port of {engine.name} is too narrow for its turns")
        self.submodules.times = times = Timetable(engine, sink, [gap * i for i in range(lanes)])
        places = {gap * lane % lanes: lane for lane in range(lanes)}

        start = times.start
        self.absorb = self.delay("absorb", start.valid)
        self.first = self.delay("first", start.valid & start.first)
        arriving = times.table("arriving", [places[phase % lanes] for phase in range(period)])
        self.lane = self.delay("gate_lane", arriving)

        layout = [("running", 1), ("step", index_bits(steps + 1))]
        self.trips = trips = [Record(layout, name=f"trip{k}") for k in range(lanes + 1)]
        returning = trips[lanes - 1]
        self.sync += [
            trips[0].running.eq(start.valid | returning.running & (returning.step != steps - 1)),
            trips[0].step.eq(returning.step + returning.running),
            If(start.valid, trips[0].step.eq(0)),
            [trips[k + 1].raw_bits().eq(trips[k].raw_bits()) for k in range(lanes)],
        ]

    def offer_results(self, port: Endpoint) -> None:
        """Lets `port` take a word of a finished state each time that it passes the gate."""
        result = self.times.result
        passing = self.wire("result_passing", result.lane == self.lane)
        self.comb += [
            result.connect(port, omit={"valid", "ready"}),
            port.valid.eq(result.valid & passing),
            result.ready.eq(port.ready & passing),
        ]

"""The lane bookkeeping of every core whose compression takes a fixed time."""

from collections.abc import Sequence

from litex.soc.interconnect.stream import Endpoint
from migen import Array, Cat, If, Mux, Record, Signal

from hashsoc.gateware.arbiter import RoundRobin
from hashsoc.gateware.core import BlockBuffer, block_layout, mode_bits
from hashsoc.gateware.family import Engine
from hashsoc.gateware.lane_memory import LaneMemory
from hashsoc.gateware.logic import Logic, Value, index_bits, lookup


class Timetable(Logic):
    """Time is cut into periods of `cycles_per_block`. Lane i may start a pass at `starts[i]`.

    Whether or not a lane uses its turn, where it would be follows from `phase` alone, so the
    datapath's control is constant tables (`table`, `occupant`) and never stalls. A lone lane does
    not wait for a turn: `phase` rests at 0 until it starts.

    `start` describes the pass that begins in this cycle, if `valid`: a block with its side band,
    or, with `final`, one of the `final_passes` that follow a last block. `end` describes the pass
    that began `latency` cycles ago, at most a period. From the cycle after a message's last `end`,
    `result` asks for its digest to be sent; the lane starts nothing until that is done.

    A first block waits, and holds up the port, for any `initial_passes`. These start with `initial`
    set, and the earliest takes over the block's `first`.
    """

    def __init__(
        self,
        engine: Engine,
        sink: Endpoint,
        starts: Sequence[int] = (0,),
        latency: int | None = None,
        final_passes: int = 0,
        initial_passes: int = 0,
    ) -> None:
        self.engine, self.starts, self.period = engine, starts, engine.cycles_per_block
        self.phases = range(self.period)
        self.phase = Signal(index_bits(self.period), name="phase")
        flags = [("valid", 1), ("first", 1), ("last", 1), ("final", 1)]
        self.start = Record([*flags, *block_layout(engine, 8 * engine.block_bytes)], name="start")
        tags = [("lane", len(sink.lane)), ("mode", mode_bits(engine))]
        self.end = Record([("valid", 1), ("final", 1), ("load", 1), *tags], name="end")
        self.result = Endpoint(tags, name="finished")

        turn, lane = self.occupant(0)
        self.comb += self.start.lane.eq(lane)
        block = self._queue_blocks(sink)
        if initial_passes:
            block = self._put_ahead(block, initial_passes)
        self._keep_books(turn, block, latency or self.period, final_passes)
        self.resting = (self.phase == 0) & ~self.start.valid if engine.lanes == 1 else 0
        self.sync += self.phase.eq(
            Mux(self.resting | (self.phase == self.period - 1), 0, self.phase + 1)
        )

    def table(
        self, name: str, values: Sequence[int], bits: int | None = None, *, registered: bool = False
    ) -> Value:
        """A control signal equal to `values[phase]`; past the end of `values`, the last entry.

        With several lanes it is looked up a cycle early and comes from a register. `registered`
        asks for that with one lane too, for a signal with a high fan-out.
        """
        one_lane = self.engine.lanes == 1
        if not registered and (one_lane or len(set(values)) == 1):
            return self.wire(name, lookup(values, self.phase, bits))
        entries = [values[min((phase + 1) % self.period, len(values) - 1)] for phase in self.phases]
        bits = bits or index_bits(max(values) + 1)
        following = self.wire(f"next_{name}", lookup(entries, self.phase, bits))
        if one_lane and values[0] != entries[0]:
            following = Mux(self.resting, int(values[0]), following)
        signal = Signal(bits, name=name, reset=int(values[0]))
        self.sync += signal.eq(following)
        return signal

    def occupant(self, age: int) -> tuple[Value, Value]:
        """Whether some lane's turn was `age` cycles ago, and which lane's."""
        lanes = {(start + age) % self.period: lane for lane, start in enumerate(self.starts)}
        phases = self.phases
        return (
            self.table("turn", [int(phase in lanes) for phase in phases]),
            self.table(
                "turn_lane", [lanes.get(phase, 0) for phase in phases], index_bits(len(lanes))
            ),
        )

    def _queue_blocks(self, sink: Endpoint) -> Endpoint:
        """The block of the lane whose turn it is, if it has one."""
        self.submodules.buffer = BlockBuffer(self.engine, sink)
        gathered, lane = self.buffer.source, self.start.lane
        block = Endpoint(gathered.description, name="queued")

        turns = sorted(self.starts)
        gaps = [b - a for a, b in zip(turns, [*turns[1:], turns[0] + self.period], strict=True)]
        if len(turns) == 1 or (min(gaps) >= self.buffer.cycles and turns == list(self.starts)):
            self.comb += gathered.connect(block, omit={"valid"})
            self.comb += block.valid.eq(gathered.valid & (gathered.lane == lane))
            return block

        # Turns come faster than blocks, so each lane's next block has to wait in RAM.
        def contents(endpoint: Endpoint) -> Value:
            return Cat(endpoint.first, endpoint.last, endpoint.payload.raw_bits())

        waiting = Array(Signal(name=f"waiting{i}") for i in range(len(turns)))
        self.submodules.blocks = blocks = LaneMemory("blocks", len(contents(block)), len(turns))
        arrives = self.wire("arrives", gathered.valid & gathered.ready)
        blocks.write(arrives, gathered.lane, contents(gathered))
        self.comb += [
            gathered.ready.eq(~waiting[gathered.lane]),
            block.valid.eq(waiting[lane]),
            contents(block).eq(blocks.read(lane)),
        ]
        self.sync += If(block.ready, waiting[lane].eq(0)), If(arrives, waiting[gathered.lane].eq(1))
        return block

    def _put_ahead(self, queued: Endpoint, passes: int) -> Endpoint:
        """Repeats a first block, so that the books need not know of initial passes."""
        block = Endpoint(queued.description, name="repeated")
        done = Signal(max=passes + 1, name="initial_passes_done")
        self.initial = self.wire("initial", queued.first & (done != passes))
        self.comb += [
            queued.connect(block, omit={"ready", "first", "last"}),
            queued.ready.eq(block.ready & ~self.initial),
            block.first.eq(queued.first & (done == 0)),
            block.last.eq(queued.last & ~self.initial),
        ]
        self.sync += If(block.ready, done.eq(Mux(self.initial, done + 1, 0)))
        return block

    def _keep_books(self, turn: Value, block: Endpoint, latency: int, final_passes: int) -> None:
        start, end, result = self.start, self.end, self.result

        def each_lane(name: str, bits: int = 1) -> Value:
            return Array(Signal(bits, name=f"{name}{i}") for i in range(self.engine.lanes))

        running, closing, finished = map(each_lane, ("running", "closing", "finished"))
        in_final, loading = each_lane("in_final"), each_lane("loading")
        finals_due = each_lane("finals_due", index_bits(final_passes + 1))
        modes = each_lane("mode", len(start.mode))

        described = {"first", "last", *(name for name, _ in block.description.payload_layout)}
        self.comb += [
            [
                getattr(start, name).eq(getattr(block, name))
                for name in sorted(described - {"lane"})
            ],
            block.ready.eq(turn & block.valid & ~closing[start.lane]),
            start.final.eq(finals_due[start.lane] != 0 if final_passes else 0),
            start.valid.eq(block.ready | turn & start.final),
        ]
        if final_passes:
            self.comb += If(start.final, start.first.eq(0), start.mode.eq(modes[start.lane]))

        ending, lane = self.occupant(latency)
        self.submodules.order = order = RoundRobin(self.wire("finished", Cat(*finished)))
        self.comb += [
            end.valid.eq(ending & running[lane]),
            end.lane.eq(lane),
            end.mode.eq(modes[lane]),
            end.final.eq(in_final[lane]),
            end.load.eq(loading[lane]),
            result.valid.eq(finished[order.turn]),
            result.lane.eq(order.turn),
            result.mode.eq(modes[order.turn]),
            order.advance.eq(~result.valid),
        ]
        self.sync += [
            If(end.valid, running[lane].eq(0)),
            If(end.valid & closing[lane] & (finals_due[lane] == 0), finished[lane].eq(1)),
            If(result.valid & result.ready, finished[order.turn].eq(0), closing[order.turn].eq(0)),
            If(
                start.valid,
                running[start.lane].eq(1),
                in_final[start.lane].eq(start.final),
                If(start.final, finals_due[start.lane].eq(finals_due[start.lane] - 1)),
            ),
            If(
                block.ready,
                modes[start.lane].eq(block.mode),
                loading[start.lane].eq(getattr(block.payload, "load", 0)),
                If(block.last, closing[start.lane].eq(1), finals_due[start.lane].eq(final_passes)),
            ),
        ]

"""Static scheduling of lanes, for every core whose compression takes a fixed time."""

from collections.abc import Sequence

from litex.soc.interconnect.stream import Endpoint
from migen import Array, Cat, If, Mux, Record, Signal

from hashsoc.gateware.arbiter import RoundRobin
from hashsoc.gateware.core.block_buffer import BlockBuffer
from hashsoc.gateware.core.layouts import block_layout, mode_bits, request_layout
from hashsoc.gateware.family import Engine
from hashsoc.gateware.lane_memory import LaneMemory
from hashsoc.gateware.logic import Logic, Value, index_bits, lookup


class Timetable(Logic):
    """Gives each lane one *slot* in every period: the cycle in which it may start a pass.

    A *pass* is one run of the compression function. `phase` counts the cycles of a period, which
    has `cycles_per_block` of them, and lane i has its slot at phase `starts[i]`. So a lane's
    position in the datapath depends on `phase` alone: the control signals are constant tables
    (`table`, `slot`), and the datapath never stalls. A core with one lane does not wait for a slot:
    `phase` stays at 0, with `resting` set, until a block arrives.

    | port     | meaning                                                                       |
    |----------|-------------------------------------------------------------------------------|
    | `start`  | if `valid`, the pass that begins in this cycle: a block with its side band    |
    |          | or, with `final`, one of the `final_passes` that follow a last block          |
    | `end`    | the pass that began `latency` cycles ago, which is at most a period           |
    | `result` | requests a digest, from the cycle after its message's last `end`; the lane    |
    |          | starts nothing until `result.ready`                                           |

    A first block waits, and stalls `sink`, during any `initial_passes`, which compute the IV. These
    start with `initial` set, and the earliest of them has `first` in place of the block.
    A block with `save` has no final passes.

    `sink.ready` comes from a register: the buffer is told a cycle ahead if its block can leave.
    With `late_write`, a block that waits in RAM is written a cycle later, if the port has that
    cycle to spare. The RAM's write enable then comes from a register too.
    """

    def __init__(
        self,
        engine: Engine,
        sink: Endpoint,
        starts: Sequence[int] = (0,),
        latency: int | None = None,
        final_passes: int = 0,
        initial_passes: int = 0,
        *,
        late_write: bool = False,
    ) -> None:
        self.engine, self.starts, self.period = engine, starts, engine.cycles_per_block
        self.phases = range(self.period)
        self.phase = Signal(index_bits(self.period), name="phase")
        flags = [("valid", 1), ("first", 1), ("last", 1), ("final", 1)]
        self.start = Record([*flags, *block_layout(engine, 8 * engine.block_bytes)], name="start")
        tags = [("lane", len(sink.lane)), ("mode", mode_bits(engine))]
        self.end = Record([("valid", 1), ("final", 1), ("load", 1), *tags], name="end")
        self.result = Endpoint(request_layout(engine, len(sink.lane)), name="finished")

        in_slot, lane = self.slot(0)
        self.comb += self.start.lane.eq(lane)
        self.resting = (self.phase == 0) & ~self.start.valid if engine.lanes == 1 else 0
        self.closing = self._each_lane("closing")
        self.submodules.buffer = BlockBuffer(engine, sink, look_ahead=not initial_passes)
        block, startable = self._queue_blocks(in_slot, late_write)
        self.initial = self.start.first
        if initial_passes:
            block = self._replay_first_block(block, initial_passes)
        self.comb += block.ready.eq(block.valid & startable)
        self._track_lanes(in_slot, block, latency or self.period, final_passes)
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

    def slot(self, age: int) -> tuple[Value, Value]:
        """Whether the cycle `age` cycles ago was a lane's slot, and the number of that lane."""
        lanes = {(start + age) % self.period: lane for lane, start in enumerate(self.starts)}
        phases = self.phases
        return (
            self.table("in_slot", [int(phase in lanes) for phase in phases]),
            self.table(
                "slot_lane", [lanes.get(phase, 0) for phase in phases], index_bits(len(lanes))
            ),
        )

    def _each_lane(self, name: str, bits: int = 1) -> Value:
        return Array(Signal(bits, name=f"{name}{i}") for i in range(self.engine.lanes))

    def _queue_blocks(self, in_slot: Value, late_write: bool) -> tuple[Endpoint, Value]:
        """The next block of the lane whose slot it is, if it has one, and whether it can start."""
        buffer, gathered, lane = self.buffer, self.buffer.source, self.start.lane
        startable = in_slot & ~self.closing[lane]
        block = Endpoint(gathered.description, name="queued")

        slots = sorted(self.starts)
        gaps = [b - a for a, b in zip(slots, [*slots[1:], slots[0] + self.period], strict=True)]
        if len(slots) == 1 or (min(gaps) >= self.buffer.cycles and slots == list(self.starts)):
            if buffer.looks_ahead:
                self.comb += gathered.connect(block, omit={"ready"})
                self.comb += buffer.next_ready.eq(self._starts_next(buffer.next_lane, block))
                return block, gathered.ready
            self.comb += gathered.connect(block, omit={"valid"})
            self.comb += block.valid.eq(gathered.valid & (gathered.lane == lane))
            return block, startable

        # Slots come faster than blocks, so each lane's next block has to wait in RAM.
        def contents(endpoint: Endpoint) -> Value:
            return Cat(endpoint.first, endpoint.last, endpoint.payload.raw_bits())

        waiting = Array(Signal(name=f"waiting{i}") for i in range(len(slots)))
        self.submodules.blocks = blocks = LaneMemory("blocks", len(contents(block)), len(slots))
        arrives = self.wire("arrives", gathered.valid & gathered.ready)
        if late_write and not buffer.looks_ahead:
            taken, arrives = arrives, Signal(name="arrived")
            self.sync += arrives.eq(taken)
        blocks.write(arrives, gathered.lane, contents(gathered))
        self.comb += block.valid.eq(waiting[lane]), contents(block).eq(blocks.read(lane))
        if buffer.looks_ahead:
            freed = block.ready & (lane == buffer.next_lane)
            filled = arrives & (gathered.lane == buffer.next_lane)
            self.comb += buffer.next_ready.eq((~waiting[buffer.next_lane] | freed) & ~filled)
        else:
            self.comb += gathered.ready.eq(~waiting[gathered.lane])
        self.sync += If(block.ready, waiting[lane].eq(0)), If(arrives, waiting[gathered.lane].eq(1))
        return block, startable

    def _starts_next(self, lane: Value, block: Endpoint) -> Value:
        """Whether a block of `lane` could start in the next cycle."""
        in_slot, owner = self.slot(-1)
        released = self.result.valid & self.result.ready & (self.result.lane == owner)
        free = ~self.closing[owner] | released
        if self.period == 1:
            free &= ~(block.ready & block.last)
        return (in_slot | self.resting) & (lane == owner) & free

    def _replay_first_block(self, queued: Endpoint, passes: int) -> Endpoint:
        """Replays a first block once for each initial pass, so these look like ordinary passes."""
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

    def _track_lanes(
        self, in_slot: Value, block: Endpoint, latency: int, final_passes: int
    ) -> None:
        """Drives `start`, `end` and `result` from each lane's state.

        A lane is `running` during a pass, `closing` from its last block until its digest has been
        sent, and `finished` once that digest is ready.
        """
        start, end, result, each_lane = self.start, self.end, self.result, self._each_lane
        running, closing, finished = each_lane("running"), self.closing, each_lane("finished")
        in_final, loading = each_lane("in_final"), each_lane("loading")
        finals_due = each_lane("finals_due", index_bits(final_passes + 1))
        modes = each_lane("mode", len(start.mode))

        described = {"first", "last", *(name for name, _ in block.description.payload_layout)}
        self.comb += [
            [
                getattr(start, name).eq(getattr(block, name))
                for name in sorted(described - {"lane"})
            ],
            start.final.eq(finals_due[start.lane] != 0 if final_passes else 0),
            start.valid.eq(block.ready | in_slot & start.final),
        ]
        if final_passes:
            self.comb += If(start.final, start.first.eq(0), start.mode.eq(modes[start.lane]))

        ending, lane = self.slot(latency)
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
        if self.engine.ctx:
            saving = each_lane("saving")
            self.comb += result.save.eq(saving[order.turn]), If(start.final, start.load.eq(0))
            self.sync += If(
                block.ready,
                saving[start.lane].eq(block.save),
                If(block.save, finals_due[start.lane].eq(0)),
            )

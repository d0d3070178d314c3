"""The lanes of a SHA-256 pipeline: when a block may start, and the RAMs that hold their values.

A lane has no fixed slot, as it has in a `Timetable`. So the next block starts as soon as its own
lane is free, and the input buffer needs no RAM in which blocks wait.
"""

from litex.soc.interconnect.stream import Endpoint, SyncFIFO
from migen import Array, C, Cat, If, Mux, Record, Signal

from hashsoc.gateware.core.block_buffer import BlockBuffer
from hashsoc.gateware.core.layouts import request_layout
from hashsoc.gateware.cores.common.delay_line import DelayLine
from hashsoc.gateware.family import Engine
from hashsoc.gateware.flow_hints import UNCHECKED_RAM
from hashsoc.gateware.lane_memory import LaneMemory
from hashsoc.gateware.logic import Logic, Value, index_bits, pick

READ_CYCLES = 2
"""One for a block RAM, and one for its output register."""


class Lanes(Logic):
    """For a datapath that takes `cycles` from `entering` to `leaving`, and never stalls.

    | port           | time         | meaning                                                  |
    |----------------|--------------|----------------------------------------------------------|
    | `phase`        | 0            | counts the cycles from one start to the next; 0 at one   |
    | `block`        | 0            | the block that starts, if any does                       |
    | `chain`        | 2            | its lane's chaining value                                |
    | `entering`     | 3            | in: the value that the block starts from                 |
    | `load_leaves`  | 2 + `cycles` | it is a `load` block                                     |
    | `entered`      | 3 + `cycles` | `entering` again                                         |
    | `leaving`      | 3 + `cycles` | in: the lane's new chaining value                        |
    | `result`       |              | requests the digest or state that is in `result_value`   |

    A result waits in a RAM of its own. So only the lane's next `last` block waits for it to leave.
    """

    def __init__(self, engine: Engine, sink: Endpoint, cycles: int) -> None:
        self.engine, self.bits = engine, 8 * engine.core.state_bytes
        self.entering, self.leaving = (Signal(self.bits, name=n) for n in ("entering", "leaving"))
        self.running, self.owing = (
            Array(Signal(name=f"{name}{i}") for i in range(engine.lanes))
            for name in ("running", "owing")
        )
        # The units of `-parN` start in the same cycle, in which their shared port must not stall.
        self.submodules.buffer = buffer = BlockBuffer(engine, sink, look_ahead=True, busy_port=True)
        self.block = block = buffer.source
        self.request = request_layout(engine, len(sink.lane))
        entry, end = READ_CYCLES + 1, READ_CYCLES + 1 + cycles
        tags = self._follow(self._start(sink), [entry, *range(end - READ_CYCLES, end + 2)])
        stored, value = tags[end + 1], self.delay("new_chain", self.leaving)

        chains = self._ram("chains", stored.valid, stored.lane, value)
        self.chain = self._read("chain", chains, block.lane)
        held = self._ram("held", tags[entry].valid, tags[entry].lane, self.entering)
        self.entered = self._read("entered", held, tags[end - READ_CYCLES].lane)
        if engine.ctx:
            before = tags[end - 2]
            self.load_leaves = self.delay("load_leaves", before.valid & before.load)
        self._queue_results(stored, value)

        freed = tags[end]
        self.sync += [
            If(freed.valid, self.running[freed.lane].eq(0)),
            If(self.starts, self.running[block.lane].eq(1)),
            If(self.starts & block.last, self.owing[block.lane].eq(1)),
        ]

    def _start(self, sink: Endpoint) -> Value:
        """Returns a strobe for each block that leaves the buffer."""
        buffer, block = self.buffer, self.block
        interval = self.engine.cycles_per_block // self.engine.lanes
        self.phase = Signal(index_bits(interval), name="phase") if interval > 1 else C(0)
        if interval > 1:
            self.sync += self.phase.eq(self.phase + 1)
        self.starts = self.wire("starts", block.valid & block.ready)

        def is_free(lane: Value, last: Value) -> Value:
            pairs = zip(self.running, self.owing, strict=True)
            blocked = [running | last & owing for running, owing in pairs]
            return ~pick([lane == i for i in range(len(blocked))], blocked)

        # `ready` has a very high fan-out, so it chooses last, between two look-ups.
        arriving = is_free(sink.lane, sink.last) & ~(block.valid & (block.lane == sink.lane))
        free = Mux(sink.ready, arriving, is_free(block.lane, block.last))
        self.comb += buffer.next_ready.eq((self.phase == interval - 1) & free)
        return self.starts

    def _follow(self, starts: Value, times: list[int]) -> dict[int, Record]:
        """The side band of the block that is at each of `times`, and whether there is one."""
        layout = [*self.request, ("last", 1), *[("load", 1)] * self.engine.ctx]
        fields = self.wire("tag", Cat(getattr(self.block, name) for name, _ in layout))
        self.submodules.tags = line = DelayLine("tag", fields, 0)
        started = Signal(max(times), name="started")
        self.sync += started.eq(Cat(starts, started))
        tags = {time: Record([("valid", 1), *layout], name=f"tag{time}") for time in times}
        for time, tag in tags.items():
            self.comb += tag.raw_bits().eq(Cat(started[time - 1], line.at(time)))
        return tags

    def _ram(self, name: str, write: Value, lane: Value, value: Value) -> LaneMemory:
        ram = LaneMemory(name + UNCHECKED_RAM, self.bits, self.engine.lanes)
        self.submodules += ram
        ram.write(write, lane, value)
        return ram

    def _read(self, name: str, ram: LaneMemory, lane: Value, enable: Value = None) -> Value:
        return self.delay(name, self.delay(name, ram.read(lane), enable=enable), enable=enable)

    def _queue_results(self, stored: Record, value: Value) -> None:
        """The queue has room for every lane, and each owes one result at most."""
        finished = self.wire("finished", stored.valid & stored.last)
        depth = 1 << index_bits(self.engine.lanes)
        self.submodules.queue = queue = SyncFIFO(self.request, depth, buffered=True)
        self.result = result = Endpoint(self.request, name="finished")
        oldest, reading = queue.source, Endpoint(self.request, name="reading")
        advance = self.wire("advance", ~result.valid | result.ready)
        self.comb += [
            queue.sink.valid.eq(finished),
            [getattr(queue.sink, name).eq(getattr(stored, name)) for name, _ in self.request],
            oldest.ready.eq(advance),
        ]
        self.sync += [
            If(advance, oldest.connect(reading, omit={"ready"})),
            If(advance, reading.connect(result, omit={"ready"})),
            If(reading.valid & advance, self.owing[reading.lane].eq(0)),
        ]
        results = self._ram("results", finished, stored.lane, value)
        self.result_value = self._read("result_value", results, oldest.lane, advance)

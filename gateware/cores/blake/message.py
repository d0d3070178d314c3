"""Where blocks wait while they are compressed, and the terms m[x] ^ k[y] made of them.

Every half-G needs another word of the block in every cycle. A copy of the block in distributed
RAM gives it for a fraction of the LUTs of a multiplexer, as long as that RAM is small.
"""

from collections.abc import Sequence

from litex.soc.interconnect.stream import Endpoint
from migen import Array, C, Cat, If, Mux, Signal

from hashsoc.gateware.cores.blake.function import big_endian_words, constants, word_bits
from hashsoc.gateware.cores.common.timetable import Timetable
from hashsoc.gateware.family import Engine
from hashsoc.gateware.lane_memory import LaneMemory
from hashsoc.gateware.logic import (
    Logic,
    Value,
    assign,
    gate,
    index_bits,
    lookup,
    registers,
    swap_bytes,
)

MOST_BANKS = 4
"""The most RAM banks, of 16 words each, behind one read port. Multiplexers beat any more."""
MOST_READERS = 8
"""The most read ports of one RAM. With 16, Yosys uses flip-flops and twice the LUTs or more."""


class Message(Logic):
    """Takes blocks from `sink` and starts them by `times`, the lanes in consecutive cycles.

    There are as many stages as lanes. A block that starts in cycle 0 is asked for the terms of
    its pass p through stage s in cycle p * stages + s, and they are ready in the next.
    """

    def __init__(self, engine: Engine, sink: Endpoint) -> None:
        self.bits, self.stages = word_bits(engine), engine.lanes
        self.submodules.times = Timetable(engine, sink, range(engine.lanes))
        self.may_start, _ = self.times.slot(0)

    def passes(self, stage: int) -> Value:
        """The number of the pass that is in `stage`, to give to `term` as its `number`."""
        if self.stages == 1:
            return self.times.phase
        # A pipeline never stops, so look two cycles ahead: for this register and `_table`'s.
        ages = self._ages(stage - 2)
        return self.delay("pass", self.times.table("pass", [age // self.stages for age in ages]))

    def term(self, stage: int, number: Value, indices: Sequence[tuple[int, int]]) -> Value:
        """A register that takes m[x] ^ k[y], where x, y = `indices[number]`."""
        xs, ys = zip(*indices, strict=True)
        k = self.wire("k", lookup(constants(self.bits), self._table("y", ys, number), self.bits))
        return self.delay("term", self._word(stage, number, xs) ^ k)

    def little_endian_word(self, stage: int, number: Value, xs: Sequence[int]) -> Value:
        """For BLAKE2: a register that takes m[x] alone, where x = `xs[number]`."""
        return swap_bytes(self.delay("term", self._word(stage, number, xs)))

    def salt(self) -> list[Value]:
        """The salt of the lane that may start in this cycle; zeros without `-salt`."""
        if not self.times.engine.salt:
            return [C(0, self.bits)] * 4
        start = self.times.start
        self.submodules.salts = salts = LaneMemory("salts", 4 * self.bits, self.stages)
        salts.write(start.valid & start.load, start.lane, start.data[: 4 * self.bits])
        return self.wires("salt", big_endian_words(salts.read(start.lane), self.bits))

    def _word(self, stage: int, number: Value, xs: Sequence[int]) -> Value:
        raise NotImplementedError

    def _ages(self, stage: int) -> list[int]:
        """By phase: pass * stages + lane, of the block that a stage is about to get."""
        return [(phase - stage) % self.times.period for phase in range(self.times.period)]

    def _table(self, name: str, values: Sequence[int], number: Value) -> Value:
        keep = self.wire if self.stages == 1 else self.delay
        return keep(name, lookup(values, number), 4)


class InRegisters(Message):
    """The block moves through the stages with its state. A term selects among the words it uses."""

    def __init__(self, engine: Engine, sink: Endpoint) -> None:
        super().__init__(engine, sink)
        self.arriving = self.wires("arriving", big_endian_words(self.times.start.data, self.bits))
        self.ring = [registers(f"m{stage}_", 16, self.bits) for stage in range(self.stages)]
        self.sync += [assign(words, self.ring[i - 1]) for i, words in enumerate(self.ring)]
        self.sync += If(self.may_start, assign(self.ring[0], self.arriving))

    def _word(self, stage: int, number: Value, xs: Sequence[int]) -> Value:
        needed = sorted(set(xs))
        choice = self._table("choice", [needed.index(x) for x in xs], number)
        word = self.wire("m", Array(self.ring[stage - 1][x] for x in needed)[choice])
        return Mux(self.may_start, self.arriving[xs[0]], word) if stage == 0 else word


class InRam(Message):
    """Each lane has two slots: one in use, and a spare that takes the next block from the port.

    The timetable gets the same words, but only the side band and the salt are read from it.
    """

    ram: LaneMemory

    def __init__(self, engine: Engine, sink: Endpoint) -> None:
        admitted = Endpoint(sink.description, name="admitted")
        super().__init__(engine, admitted)
        start = self.times.start
        self.rows = 16 * self.bits // len(sink.data)
        self.submodules.ram = LaneMemory("message", len(sink.data), 2 * self.rows * self.stages)
        self.spare, filled = self._flags("spare"), self._flags("filled")
        self.lanes = [
            self.times.table("lane", [age % self.stages for age in self._ages(stage)])
            for stage in range(self.stages)
        ]

        stale, clearing, cleared_lane, cleared_row = self._clear_spares()
        room = self.wire("room", ~filled[sink.lane] & ~stale)
        taken = self.wire("taken", sink.valid & sink.ready)
        row = Signal(index_bits(self.rows), name="row")
        self.comb += [
            sink.connect(admitted, omit={"valid", "ready"}),
            admitted.valid.eq(sink.valid & room),
            sink.ready.eq(admitted.ready & room),
        ]
        self.sync += [
            If(taken, row.eq(row + 1), If(row == self.rows - 1, filled[sink.lane].eq(1))),
            If(
                start.valid,
                filled[start.lane].eq(0),
                self.spare[start.lane].eq(~self.spare[start.lane]),
            ),
        ]

        lane = self.wire("written_lane", Mux(clearing, cleared_lane, sink.lane))
        address = self._address(Mux(clearing, cleared_row, row), self.spare[lane], lane)
        self.writing, self.readers = (taken | clearing, address, gate(~clearing, sink.data)), 0
        self.ram.write(*self.writing)

    def _clear_spares(self) -> tuple[Value, Value, Value, Value]:
        """Zeros the spare slot after a `last` block, so that a message of one block wipes both.

        Returns whether any lane waits for that, whether a row is cleared now, its lane and the row.
        """
        start, stale = self.times.start, self._flags("stale")
        lane = Signal(index_bits(self.stages), name="cleared_lane")
        row = Signal(index_bits(self.rows), name="cleared_row")
        clearing = self.wire("clearing", stale[lane])
        self.sync += [
            If(clearing, row.eq(row + 1), If(row == self.rows - 1, stale[lane].eq(0))),
            If(~clearing, lane.eq(lane + 1 & self.stages - 1)),
            If(start.valid & start.last, stale[start.lane].eq(1)),
        ]
        return Cat(*stale) != 0, clearing, lane, row

    def _word(self, stage: int, number: Value, xs: Sequence[int]) -> Value:
        x, lane = self._table("x", xs, number), self.lanes[stage]
        # In its first cycle, a block is still in the spare slot.
        slot = ~self.spare[lane] ^ (self.may_start if stage == 0 else 0)
        within_row = 4 - index_bits(self.rows)
        row = self._ram().read(self._address(x[within_row:], slot, lane))
        words = self.wires("row_word", big_endian_words(row, self.bits))
        return Array(words)[x[:within_row]] if within_row else words[0]

    def _ram(self) -> LaneMemory:
        """A copy of the message RAM that has a free read port."""
        if self.readers and self.readers % MOST_READERS == 0:
            self.ram = LaneMemory("message", self.ram.store.width, self.ram.store.depth)
            self.submodules += self.ram
            self.ram.write(*self.writing)
        self.readers += 1
        return self.ram

    def _address(self, row: Value, slot: Value, lane: Value) -> Value:
        return Cat(self.wire("row", row), self.wire("slot", slot, 1), lane)

    def _flags(self, name: str) -> Value:
        return Array(Signal(name=f"{name}{lane}") for lane in range(self.stages))


def smallest_message(engine: Engine, sink: Endpoint) -> Message:
    banks = max(2 * engine.lanes, len(sink.data) // word_bits(engine))
    return (InRam if banks <= MOST_BANKS else InRegisters)(engine, sink)

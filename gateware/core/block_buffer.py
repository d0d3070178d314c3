"""The input stage that most cores share."""

from litex.soc.interconnect.stream import Endpoint
from migen import Cat, If, Mux, Signal

from hashsoc.gateware.core.layouts import block_layout, final_word, side_layout
from hashsoc.gateware.family import Engine
from hashsoc.gateware.logic import Logic, Value, index_bits, registers

MOST_DECODED = 16
"""With more words than this, decoding their index would limit the clock."""


class BlockBuffer(Logic):
    """Gathers words into a block. Past the end of a short block, `data` is zero.

    `cycles` is the least time from one of the longest blocks to the next. Unless the core needs
    every cycle of its port, `data` stays valid for one cycle after the block has been taken.

    If the core does need every cycle, `sink.ready` depends on `source.ready`. A core that offers to
    `look_ahead` avoids that. Then `looks_ahead` is set, and the buffer drives both from a register.
    The core drives `next_ready`: whether it would take a block of `next_lane` in the next cycle.
    `busy_port` makes the buffer act as if the core needed every cycle.
    """

    def __init__(
        self, engine: Engine, sink: Endpoint, look_ahead: bool = False, busy_port: bool = False
    ) -> None:
        self.source = source = Endpoint(block_layout(engine, 8 * engine.block_bytes), name="block")

        port_bits = len(sink.data)
        words = registers("buffer", len(source.data) // port_bits, port_bits)
        shortest = min(8 * a.block_bytes for a in engine.algorithms) // port_bits
        index = Signal(index_bits(len(words)), name="word_index")
        taken = self.wire("word_taken", sink.valid & sink.ready)
        side_band = ["first", "last", *(name for name, _ in side_layout(engine))]

        # Taking a word in the cycle in which the block leaves lengthens the path of `ready`.
        # So only a core that needs every cycle of its port does that.
        busy_port |= (len(words) + 1) * engine.lanes > engine.cycles_per_block
        self.cycles = len(words) + (not busy_port)
        self.looks_ahead = look_ahead and busy_port
        complete = index == final_word(engine, port_bits, sink.mode)
        due = self._due(index, len(words), taken, complete)
        if self.looks_ahead:
            ready = self._register_ready(sink, taken & complete)
        else:
            ready = ~source.valid | source.ready if busy_port else ~source.valid
        self.comb += sink.ready.eq(ready), source.data.eq(Cat(*words))
        self.sync += [
            If(source.ready, source.valid.eq(0)),
            If(
                taken,
                index.eq(index + 1),
                If(complete, index.eq(0), source.valid.eq(1)),
            ),
            If(
                sink.ready,
                [getattr(source, name).eq(getattr(sink, name)) for name in side_band],
                [If(is_due, word.eq(sink.data)) for is_due, word in zip(due, words, strict=True)],
            ),
        ]
        if words[shortest:]:
            self.sync += If(due[1], [word.eq(0) for word in words[shortest:]])

    def _due(self, index: Value, count: int, taken: Value, complete: Value) -> list[Value]:
        """A bit for each word, set if that comes next. For many words, each is a register."""
        if count <= MOST_DECODED:
            return [index == i for i in range(count)]
        due = Signal(count, name="word_due", reset=1)
        self.sync += If(taken, due.eq(Mux(complete, 1, due << 1)))
        return list(due)

    def _register_ready(self, sink: Endpoint, fills: Value) -> Value:
        """Returns a register that is set while the buffer has no whole block, or gives it up."""
        room = Signal(name="room", reset=1)
        self.next_lane = self.wire("next_lane", Mux(room, sink.lane, self.source.lane))
        self.next_ready = Signal(name="next_ready")
        self.comb += self.source.ready.eq(room)
        self.sync += room.eq(room & ~fills | self.next_ready)
        return room

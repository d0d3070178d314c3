"""More results of an extendable output, for a `-pad` engine with `Engine.xof`."""

from migen import Array, Cat, If, Mux, Signal

from hashsoc.gateware.arbiter import RoundRobin
from hashsoc.gateware.core import Core
from hashsoc.gateware.core.layouts import final_word
from hashsoc.gateware.families.blake3 import CHUNK_BYTES, Tweak
from hashsoc.gateware.lane_memory import LaneMemory
from hashsoc.gateware.logic import Value, index_bits


class Squeezer(Core):
    """`inner`, with blocks that ask for a lane's next result put between those from `sink`.

    These have a bit for each lane:

    | signal    | meaning                                                                  |
    |-----------|--------------------------------------------------------------------------|
    | `ended`   | out, for a cycle: the core has taken all of the lane's message           |
    | `wanted`  | in: one more result, from `ended` until the lane's next message          |
    | `granted` | out, for a cycle: that result will come, after those asked for before it |
    """

    def __init__(self, inner: Core) -> None:
        engine, blocks = inner.engine, inner.sink
        super().__init__(engine, len(blocks.data), len(inner.source.data))
        self.submodules.inner = inner
        sink, lanes = self.sink, range(engine.lanes)
        self.wanted = Signal(engine.lanes, name="wanted")
        self.submodules.order = order = RoundRobin(self.wanted)

        self.squeezing = squeezing = Signal(name="squeezing")
        self.word = Signal(index_bits(8 * engine.block_bytes // len(blocks.data)), name="word")
        sent = self.wire("sent", blocks.valid & blocks.ready)
        final = self.wire("final", self.word == final_word(engine, len(blocks.data), blocks.mode))
        self.block_sent = block_sent = self.wire("block_sent", sent & final)
        due = self.wire("due", Array(self.wanted)[order.turn])
        between = Mux(sink.valid, block_sent, self.word == 0)
        starts = self.wire("starts", ~squeezing & due & between)
        self.sync += [
            If(sent, self.word.eq(Mux(final, 0, self.word + 1))),
            If(starts, squeezing.eq(1)).Elif(block_sent, squeezing.eq(0)),
        ]

        fields, is_root = self._repeated_root() if engine.chunks else self._zeros()
        fields |= {"valid": 1, "lane": order.turn, "first": 0, "last": 1}
        self.comb += [
            sink.connect(blocks, omit={"ready"}),
            If(squeezing, [getattr(blocks, name).eq(value) for name, value in fields.items()]),
            sink.ready.eq(blocks.ready & ~squeezing),
            order.advance.eq(Mux(squeezing, block_sent, ~due)),
            inner.source.connect(self.source),
        ]
        ends = self.wire("ends", block_sent & ~squeezing & sink.last & is_root)
        self.ended = self.wire("ended", Cat(ends & (sink.lane == i) for i in lanes))
        self.granted = self.wire("granted", Cat(starts & (order.turn == i) for i in lanes))

    def _zeros(self) -> tuple[dict[str, Value], Value]:
        """A sponge absorbs zeros. Returns their fields, and whether `last` ends a message."""
        self.submodules.modes = modes = LaneMemory("mode", len(self.sink.mode), self.engine.lanes)
        modes.write(self.sink.valid & self.sink.ready, self.sink.lane, self.sink.mode)
        return {"data": 0, "mode": modes.read(self.order.turn)}, 1

    def _repeated_root(self) -> tuple[dict[str, Value], Value]:
        """BLAKE3 repeats its last block: for the upper half, and then with the next counter."""
        sink, blocks, lanes = self.sink, self.inner.sink, self.engine.lanes
        words = 8 * self.engine.block_bytes // len(sink.data)
        place = (
            Cat(self.word[: (words - 1).bit_length()], blocks.lane) if words > 1 else blocks.lane
        )
        self.submodules.roots = roots = LaneMemory("root", len(sink.data), lanes * words)
        roots.write(sink.valid & sink.ready, place, sink.data)

        self.submodules.counts = counts = LaneMemory("root_count", len(sink.count), lanes)
        self.submodules.tweaks = tweaks = LaneMemory("root_tweak", len(sink.tweak), lanes)
        empty = self.wire("empty", blocks.count == 0)
        upper = self.wire("upper", (blocks.tweak & Tweak.UPPER_HALF.value) != 0)
        count = (blocks.count | empty) + Mux(upper, 8 * CHUNK_BYTES, 0)
        tweak = blocks.tweak ^ Tweak.UPPER_HALF.value | Mux(empty, Tweak.EMPTY.value, 0)
        counts.write(self.block_sent, blocks.lane, count)
        tweaks.write(self.block_sent, blocks.lane, tweak)
        fields = {"data": roots.read(place), "load": 0}
        fields |= {"count": counts.read(blocks.lane), "tweak": tweaks.read(blocks.lane)}
        return fields, (sink.tweak & Tweak.ROOT.value) != 0

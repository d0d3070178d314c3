"""For a stream with `--xof`: each message gets as many bytes as it asks for."""

from litex.soc.interconnect.stream import Endpoint, SyncFIFO
from migen import Array, Cat, If, Mux, Signal

from hashsoc.gateware.bus.hasher import Hasher
from hashsoc.gateware.bus.selection import Selection
from hashsoc.gateware.core.layouts import RESULT_BITS
from hashsoc.gateware.logic import Logic, Value, below, gate, index_bits, lookup, split

LENGTH_BITS = 16
WORD_BITS = 64
"""The widest word of output. Every sponge's rate is a multiple of it."""


class SizedOutputs(Logic):
    """A `Hasher` whose `sink` has `output_bytes`, and whose `source` has a `keep` bit a byte.

    A lane takes its next message when this one's output has left. The lanes' words may alternate.
    Keccak stands still while it sends, so it sends wide beats into a FIFO and goes on.
    """

    def __init__(self, selection: Selection, width: int) -> None:
        self.selection = selection
        wide = 4 * min(max(width, RESULT_BITS), WORD_BITS)
        result_bits = RESULT_BITS if selection.engine.core.front_end else wide
        self.submodules.hasher = hasher = Hasher(selection, width, result_bits)
        layout = [*hasher.sink.description.payload_layout, ("output_bytes", LENGTH_BITS)]
        self.sink = sink = Endpoint(layout, name="sized")
        self.lanes = [_Lane(selection) for _ in range(selection.engine.lanes)]
        for number, lane in enumerate(self.lanes):
            setattr(self.submodules, f"lane{number}", lane)

        results = hasher.source
        if len(results.data) > RESULT_BITS:
            depth = 1 << index_bits(-(-8 * max(selection.result_bytes) // len(results.data)))
            self.submodules.results = fifo = SyncFIFO(results.description, depth)
            self.comb += results.connect(fifo.sink)
            results = fifo.source
        self._cut(results, min(width, WORD_BITS, len(results.data)))

        closed = self._of_lane("closed", sink.lane)
        usual = lookup([offer.digest_bits // 8 for offer in selection.offers], sink.algorithm)
        size = self.wire("size", Mux(sink.output_bytes == 0, usual, sink.output_bytes))
        self.comb += [
            sink.connect(hasher.sink, omit={"valid", "ready", "output_bytes"}),
            hasher.sink.valid.eq(sink.valid & ~closed),
            sink.ready.eq(hasher.sink.ready & ~closed),
            hasher.squeezer.wanted.eq(Cat(lane.wants for lane in self.lanes)),
        ]
        for number, lane in enumerate(self.lanes):
            lane.take(sink, self._is(sink.lane, number), size)
            lane.ask(hasher.squeezer.ended[number], hasher.squeezer.granted[number])

    def _is(self, lane: Value, number: int) -> Value:
        return lane == number if self.lanes[1:] else 1

    def _of_lane(self, name: str, lane: Value) -> Value:
        return self.of_lane(name, (getattr(each, name) for each in self.lanes), lane)

    def _cut(self, results: Endpoint, bits: int) -> None:
        """Sends the beats of `results` as words of `bits`, and drops those past the end."""
        size, parts = bits // 8, split(results.data, bits)
        layout = [("data", bits), ("keep", size), ("lane", len(results.lane))]
        self.source = source = Endpoint(layout, name="output")
        left = self._of_lane("left", results.lane)
        algorithm = self._of_lane("algorithm", results.lane)

        part = Signal(index_bits(len(parts)), name="part")
        finals = [(-(-count // size) - 1) % len(parts) for count in self.selection.result_bytes]
        final = Mux(results.last, lookup(finals, algorithm), len(parts) - 1)
        word = split(self.wire("word", Array(parts)[part]), 8)
        has_room = source.ready & (source.last | (part == final))
        self.comb += [
            source.valid.eq(results.valid & (left != 0)),
            source.last.eq(below(left, size + 1)),
            source.lane.eq(results.lane),
            source.keep.eq(Cat(~below(left, i + 1) for i in range(size))),
            source.data.eq(Cat(gate(source.keep[i], byte) for i, byte in enumerate(word))),
            results.ready.eq(has_room | (left == 0)),
        ]
        sent = self.wire("sent", source.valid & source.ready)
        spent = self.wire("spent", results.valid & results.ready & results.last & source.last)
        rest = self.wire("rest", Mux(source.last, 0, left - size), LENGTH_BITS)
        if parts[1:]:
            self.sync += If(sent, part.eq(Mux(results.ready, 0, part + 1)))
        for number, lane in enumerate(self.lanes):
            here = self._is(results.lane, number)
            lane.give(sent & here, rest, spent & here)


class _Lane(Logic):
    """`left` counts the bytes to send. `ahead` counts those from the latest result asked for on."""

    def __init__(self, selection: Selection) -> None:
        self.started, self.closed, self.ended = (
            Signal(name=name) for name in ("started", "closed", "ended")
        )
        self.left, self.ahead = (Signal(LENGTH_BITS, name=name) for name in ("left", "ahead"))
        self.algorithm = Signal(index_bits(len(selection.offers)), name="algorithm")
        self.result_bytes = self.wire(
            "result_bytes", lookup(selection.result_bytes, self.algorithm)
        )
        self.wants = self.wire("wants", self.ended & (self.ahead > self.result_bytes))

    def take(self, sink: Endpoint, here: Value, size: Value) -> None:
        first = self.left.eq(size), self.ahead.eq(size), self.algorithm.eq(sink.algorithm)
        self.sync += If(
            sink.valid & sink.ready & here,
            If(~self.started, *first),
            self.started.eq(~sink.last),
            self.closed.eq(sink.last),
        )

    def ask(self, ended: Value, granted: Value) -> None:
        self.sync += If(ended, self.ended.eq(1))
        self.sync += If(granted, self.ahead.eq(self.ahead - self.result_bytes))

    def give(self, sent: Value, rest: Value, spent: Value) -> None:
        self.sync += If(sent, self.left.eq(rest)), If(spent, self.closed.eq(0), self.ended.eq(0))

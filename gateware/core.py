"""The one interface of every core, and the input and output stages that most cores share.

`sink` takes blocks as words, the message's first byte in the low bits of the first word. The
words of one block are never interleaved with another's.

| field   | valid with     | meaning                                                          |
|---------|----------------|------------------------------------------------------------------|
| `data`  | every word     | padded message                                                   |
| `lane`  | every word     | which of the messages in flight                                  |
| `mode`  | every word     | the algorithm, and with it the size of the block                 |
| `first` | the last word  | the block starts a message; the lane's earlier one is aborted    |
| `last`  | the last word  | give a result after this block                                   |
| `count` | the last word  | message bits to the end of this block, or 0 if it holds none     |
| `tweak` | the last word  | defined by the family, such as Skein's block type                |
| `load`  | the last word  | the block is a chaining value or salt for the blocks that follow |
| `save`  | the last word  | with `last`: do not finalise; the result is the lane's state     |

The last four exist where the family's `SideBand` asks for them. `source` gives each result as an
unbroken run of 32-bit words in the digest's byte order, with `lane`, and `last` on the final one.

Either side may stall for any time. A core takes the next block while it works on this one.

Aborting and wiping cost no logic: a `first` block aborts, and a message of zeros overwrites
whatever the lane held.

With `-ctx`, a saved state has `state_bytes`, in a form that only this architecture and mode can
load. It goes back into any lane as that lane's next `Engine.load_blocks` blocks, filled up with any
bytes, with `load` set and `first` and `last` clear. The block after them goes on with the message.
A lane also keeps the state that it saves. Only a reset or a `first` block may cut a load short.

With `-pad`, `sink` takes unpadded messages instead; see `gateware/pad/__init__.py`.
"""

from collections.abc import Callable, Sequence

from litex.soc.interconnect.stream import Endpoint
from migen import Array, Cat, If, Mux, Signal

from hashsoc.gateware.family import Algorithm, Engine
from hashsoc.gateware.logic import Logic, Value, index_bits, lookup, registers, split
from hashsoc.gateware.pipelined_mux import PipelinedMux

RESULT_BITS = 32
COUNT_BITS = 64

Layout = list[tuple[str, int]]
StateOrder = Callable[[Algorithm], Sequence[int]]
"""The numbers of a state's 32-bit words, in the order in which they are saved."""


def mode_bits(engine: Engine) -> int:
    return index_bits(max(algorithm.mode for algorithm in engine.algorithms) + 1)


def side_layout(engine: Engine) -> Layout:
    """The fields beside `data`, except `first` and `last`, which every LiteX endpoint has."""
    fields = {
        "lane": index_bits(engine.lanes),
        "mode": mode_bits(engine),
        "count": COUNT_BITS * engine.side_band.count,
        "tweak": engine.side_band.tweak_bits,
        "load": int(engine.side_band.load),
        "save": int(engine.side_band.save),
    }
    return [(name, bits) for name, bits in fields.items() if bits]


def block_layout(engine: Engine, bits: int) -> Layout:
    return [("data", bits), *side_layout(engine)]


def digest_words_bits(engine: Engine) -> int:
    return index_bits(max(a.digest_bits for a in engine.algorithms) // RESULT_BITS + 1)


def message_layout(engine: Engine, bits: int) -> Layout:
    """Words that are not yet padded; see `gateware/pad/__init__.py`."""
    calls_are_made = engine.pad and engine.chains_calls
    fields = {
        "data": bits,
        "lane": index_bits(engine.lanes),
        "algorithm": index_bits(len(engine.algorithms)),
        "bits": index_bits(bits + 1),
        "tweak": 0 if calls_are_made else engine.side_band.tweak_bits,
        "load": 0 if calls_are_made else int(engine.side_band.load),
        "digest_words": digest_words_bits(engine) if calls_are_made else 0,
    }
    if engine.pad and engine.core.front_end:
        fields |= {"tweak": 0, "load": 0, **engine.core.front_end_fields}
    return [(name, width) for name, width in fields.items() if width]


def result_layout(lanes: int) -> Layout:
    return [("data", RESULT_BITS), ("lane", index_bits(lanes))]


def request_layout(engine: Engine, lane_bits: int) -> Layout:
    """What a `ResultPort` is told about the result to send."""
    return [("lane", lane_bits), ("mode", mode_bits(engine)), *[("save", 1)] * engine.ctx]


def by_mode(engine: Engine, values: Sequence[int], mode: Value, bits: int | None = None) -> Value:
    """Of `values`, one for each of the engine's algorithms, the one that `mode` selects."""
    table = {a.mode: value for a, value in zip(engine.algorithms, values, strict=True)}
    return lookup([table.get(i, values[0]) for i in range(max(table) + 1)], mode, bits)


def final_word(engine: Engine, port_bits: int, mode: Value) -> Value:
    """The index of a block's last word."""
    return by_mode(engine, [8 * a.block_bytes // port_bits - 1 for a in engine.algorithms], mode)


class Core(Logic):
    """The base of every core: `sink` and `source`, as the module describes them."""

    def __init__(self, engine: Engine, port_bits: int) -> None:
        self.engine = engine
        layout = message_layout if engine.pad else block_layout
        self.sink = Endpoint(layout(engine, port_bits), name="sink")
        self.source = Endpoint(result_layout(engine.lanes), name="source")

    def gather_blocks(self) -> Endpoint:
        """`sink` as a stream of whole blocks."""
        self.submodules.blocks = BlockBuffer(self.engine, self.sink)
        return self.blocks.source

    def send_results(
        self, value: Value, from_end: bool = False, order: StateOrder | None = None
    ) -> Endpoint:
        """Adds a `ResultPort` for the start, or the end, of `value`. Returns the port's `sink`."""
        self.submodules.results = ResultPort(self.engine, value, self.source, from_end, order=order)
        return self.results.sink


class BlockBuffer(Logic):
    """Gathers words into a block. Past the end of a short block, `data` is zero.

    `cycles` is the least time from one of the longest blocks to the next. Unless the core needs
    every cycle of its port, `data` stays valid for one cycle after the block has been taken.

    If the core does need every cycle, `sink.ready` depends on `source.ready`. A core that offers to
    `look_ahead` avoids that. Then `looks_ahead` is set, and the buffer drives both from a register.
    The core drives `next_ready`: whether it would take a block of `next_lane` in the next cycle.
    """

    def __init__(self, engine: Engine, sink: Endpoint, look_ahead: bool = False) -> None:
        self.source = source = Endpoint(block_layout(engine, 8 * engine.block_bytes), name="block")

        port_bits = len(sink.data)
        words = registers("buffer", len(source.data) // port_bits, port_bits)
        shortest = min(8 * a.block_bytes for a in engine.algorithms) // port_bits
        index = Signal(index_bits(len(words)), name="word_index")
        taken = self.wire("word_taken", sink.valid & sink.ready)
        side_band = ["first", "last", *(name for name, _ in side_layout(engine))]

        # Taking a word in the cycle in which the block leaves lengthens the path of `ready`.
        # So only a core that needs every cycle of its port does that.
        busy_port = (len(words) + 1) * engine.lanes > engine.cycles_per_block
        self.cycles = len(words) + (not busy_port)
        self.looks_ahead = look_ahead and busy_port
        complete = index == final_word(engine, port_bits, sink.mode)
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
                If(index == 0, [word.eq(0) for word in words[shortest:]]),
                [If(index == i, word.eq(sink.data)) for i, word in enumerate(words)],
            ),
        ]

    def _register_ready(self, sink: Endpoint, fills: Value) -> Value:
        """Returns a register that is set while the buffer has no whole block, or gives it up."""
        room = Signal(name="room", reset=1)
        self.next_lane = self.wire("next_lane", Mux(room, sink.lane, self.source.lane))
        self.next_ready = Signal(name="next_ready")
        self.comb += self.source.ready.eq(room)
        self.sync += room.eq(room & ~fills | self.next_ready)
        return room


class ResultPort(Logic):
    """Sends the digest in `value` to `source` word by word, and then sets `sink.ready`.

    Until then, `value` must hold the digest in every cycle with `sink.valid`. Only word number
    `index` is read in a cycle, so a core may fetch just that word from a RAM.

    With `-ctx`, `value` is the whole state. With `sink.save` all of it is sent, in any `order`.
    """

    def __init__(
        self,
        engine: Engine,
        value: Value,
        source: Endpoint,
        from_end: bool,
        *,
        wide: bool = False,
        order: StateOrder | None = None,
    ) -> None:
        self.sink = sink = Endpoint(request_layout(engine, len(source.lane)), name="result")
        self.source = source

        finals = [a.digest_bits // RESULT_BITS - 1 for a in engine.algorithms]
        words = split(self.wire("result_value", value), RESULT_BITS)
        count = 8 * engine.core.state_bytes // RESULT_BITS if engine.ctx else max(finals) + 1
        words = words[-count:] if from_end else words[:count]
        self.index = sent = Signal(index_bits(len(words)), name="result_index")
        if from_end:
            skipped = by_mode(engine, [count - 1 - final for final in finals], sink.mode)
            self.index = self.wire("result_position", sent + skipped, len(sent))
        final = sent == by_mode(engine, finals, sink.mode)
        if engine.ctx:
            final = Mux(sink.save, sent == count - 1, final)
            position = self._saved_position(engine, order, sent) if order else sent
            self.index = self.wire("word_position", Mux(sink.save, position, self.index), len(sent))
        advance = self.wire("result_advance", ~source.valid | source.ready)
        (self._send_pipelined if wide else self._send_directly)(words, sent, final, advance)

    @classmethod
    def wide(
        cls, engine: Engine, value: Value, source: Endpoint, order: StateOrder | None = None
    ) -> "ResultPort":
        """For a digest of very many words: smaller and faster, with two more cycles of latency.

        It serves one lane only. All of `value`, and `sink.valid`, must stay until `sink.ready`.
        """
        return cls(engine, value, source, from_end=False, wide=True, order=order)

    def _saved_position(self, engine: Engine, order: StateOrder, sent: Value) -> Value:
        table = [0] * 2 ** (len(sent) + len(self.sink.mode))
        for algorithm in engine.algorithms:
            for i, position in enumerate(order(algorithm), algorithm.mode << len(sent)):
                table[i] = position
        return lookup(table, Cat(sent, self.sink.mode))

    def _send_directly(self, words: list[Value], sent: Value, final: Value, advance: Value) -> None:
        sink, source, final = self.sink, self.source, self.wire("result_final", final)
        self.comb += sink.ready.eq(advance & final)
        self.sync += If(
            advance,
            source.valid.eq(sink.valid),
            If(
                sink.valid,
                source.data.eq(Array(words)[self.index]),
                source.lane.eq(sink.lane),
                source.last.eq(final),
                sent.eq(sent + 1),
                If(final, sent.eq(0)),
            ),
        )

    def _send_pipelined(
        self, words: list[Value], sent: Value, final: Value, advance: Value
    ) -> None:
        sink, source, final = self.sink, self.source, self.delay("final", final, enable=advance)
        self.submodules.mux = mux = PipelinedMux(words, self.index, advance)
        decoded, selected = Signal(name="decoded"), Signal(name="selected")
        requested = self.wire("requested", sink.valid & ~(decoded & final))
        self.comb += sink.ready.eq(advance & decoded & final)
        self.sync += If(
            advance,
            sent.eq(Mux(requested, sent + 1, 0)),
            decoded.eq(requested),
            selected.eq(decoded),
            source.valid.eq(selected),
            source.data.eq(mux.word),
            source.last.eq(self.delay("selected_final", final, enable=advance)),
        )

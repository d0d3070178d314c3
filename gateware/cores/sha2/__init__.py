"""SHA-2, a step in each cycle and one more cycle for the final addition.

Three stages follow one another: the schedule makes W, the next adds K, the third does the step.
Blocks wait in a small RAM, from which the schedule takes a word at a time. The next block
fills each row as soon as it has been read.

A message starts while the digest before it is sent: the working variables take the IV at once, and
the chaining value takes it afterwards. The first eight steps of a `load` block shift its words into
the working variables, also while a digest is sent. They are then added to a cleared chaining value.
"""

from litex.soc.interconnect import stream
from migen import Array, C, Cat, If, Mux, Signal

from hashsoc.gateware.core import Core
from hashsoc.gateware.core.layouts import RESULT_BITS, by_mode, side_layout
from hashsoc.gateware.cores.sha2.function import (
    IV,
    PRIMES,
    ROTATIONS,
    root_fraction,
    small_sigma,
    step,
)
from hashsoc.gateware.family import Algorithm, Engine
from hashsoc.gateware.logic import Value, assign, lookup, registers, split, swap_bytes


class Sha2(Core):
    def __init__(self, engine: Engine, port_bits: int, word_bits: int) -> None:
        super().__init__(engine, port_bits)
        self.bits = word_bits
        steps = engine.cycles_per_block - 1
        chain = registers("h", 8, word_bits)
        state = Cat(swap_bytes(word) for word in chain)
        result = self.send_results(state, order=self._state_order)

        t, mode = Signal(max=steps, name="t"), Signal(len(result.mode), name="mode")
        busy, last, closing = (Signal(name=n) for n in ("busy", "last", "closing"))
        loading = Signal(name="loading") if engine.ctx else C(0)
        iv_due = Signal(name="iv_due")
        # If the digest before is still in `chain` half way through a first block, that waits.
        # So does a `load` block, after 12 of its 16 words.
        waits = iv_due & t[5] | loading & closing & t[3] & t[2]
        running = self.wire("running", busy & ~waits, 1)
        reading = self.wire("reading", busy & (t < 16))
        block, word = self._queue(reading & running, t)

        loaded = self.wire("loaded", loading & (t[:4] == 15))
        ending = self.wire("ending", busy & (t == steps - 1) | loaded)
        ended = self._later("ended", ending & last, 1)
        needs_no_chain = block.first | block.load if engine.ctx else block.first
        start = self.wire("start", block.valid & ~busy & ~ended & (needs_no_chain | ~closing))
        self.comb += block.ready.eq(start)
        self.sync += [
            If(running, t.eq(t + 1)),
            If(~closing, iv_due.eq(0)),
            If(ending, busy.eq(0), t.eq(0), closing.eq(last), result.mode.eq(mode)),
            If(start, assign([busy, last, mode, iv_due], [1, block.last, block.mode, block.first])),
        ]

        w = self._schedule(word, reading, running)
        k = lookup([root_fraction(p, 3, word_bits) for p in PRIMES[:steps]], t, word_bits)
        kw = self.delay("kw", w[15] + self.delay("k", k), word_bits)

        # The same events, as they reach the third stage.
        initialise = self._later("initialise", start & block.first, 2)
        restart = self._later("restart", iv_due & ~closing, 1)
        stepping = self._later("step", running & ~(loading & t[3]), 2)
        finish = self._later("finish", ending, 3)
        finished = self._later("finished", ended, 2)

        v = registers("v", 8, word_bits)
        ivs = zip(*(IV[algorithm.name] for algorithm in engine.algorithms), strict=True)
        iv = [by_mode(engine, words, mode, word_bits) for words in ivs]
        from_iv = self.wire("from_iv", initialise | restart)
        following = self.wires(
            "following", [Mux(from_iv, iv[i], chain[i] + v[i]) for i in range(8)], word_bits
        )
        self.sync += [
            If(stepping, assign(v, step(self, v, kw))),
            If(initialise | finish, assign(v, following)),
            If(restart | finish, assign(chain, following)),
            If(finished, result.valid.eq(1)),
            If(result.valid & result.ready, result.valid.eq(0), closing.eq(0)),
        ]
        if engine.ctx:
            save, shift = Signal(name="save"), self._later("shift", reading & loading & ~t[3], 2)
            self.sync += [
                If(start, loading.eq(block.load), save.eq(block.save)),
                If(ending, result.save.eq(save)),
                If(shift, v[0].eq(w[14]), v[4].eq(v[3])),
                If(self._later("clear", loaded, 1), [h.eq(0) for h in chain]),
            ]

    def _state_order(self, _: Algorithm) -> list[int]:
        """H7 comes first, as the word that is loaded first is shifted furthest."""
        parts = self.bits // RESULT_BITS
        return [parts * word + part for word in reversed(range(8)) for part in range(parts)]

    def _schedule(self, word: Value, reading: Value, running: Value) -> list[Value]:
        _, _, sigma0, sigma1 = ROTATIONS[self.bits]
        w = registers("w", 16, self.bits)
        expanded = small_sigma(w[14], sigma1) + w[9] + small_sigma(w[1], sigma0) + w[0]
        self.sync += If(running, assign(w, [*w[1:], Mux(reading, word, expanded)]))
        return w

    def _queue(self, reading: Value, t: Value) -> tuple[stream.Endpoint, Value]:
        """The side band of the next block, once that has arrived, and word `t` of this one."""
        sink = self.sink
        per_row = len(sink.data) // self.bits
        rows = 16 // per_row
        layout = [(name, bits) for name, bits in side_layout(self.engine) if name != "lane"]
        block = stream.Endpoint(layout, name="block")
        side_band = ["first", "last", *(name for name, _ in layout)]
        self.submodules.rows = queue = stream.SyncFIFO([("data", len(sink.data))], rows)
        arrived = Signal(max=rows, name="arrived")

        self.comb += [
            sink.ready.eq(~block.valid & queue.sink.ready),
            queue.sink.valid.eq(sink.valid & sink.ready),
            queue.sink.data.eq(sink.data),
            queue.source.ready.eq(reading & ((t & (per_row - 1)) == per_row - 1)),
        ]
        self.sync += [
            If(block.ready, block.valid.eq(0)),
            If(queue.sink.valid, arrived.eq(arrived + 1)),
            If(
                queue.sink.valid & (arrived == rows - 1),
                block.valid.eq(1),
                [getattr(block, name).eq(getattr(sink, name)) for name in side_band],
            ),
        ]
        words = Array(split(queue.source.data, self.bits))
        return block, swap_bytes(self.wire("word", words[t & (per_row - 1)]))

    def _later(self, name: str, strobe: Value, cycles: int) -> Value:
        line = Signal(cycles, name=name)
        self.sync += line.eq(Cat(strobe, line))
        return line[-1]

"""A result port for a result of very many words, where the multiplexer is worth some care."""

from functools import reduce
from operator import or_

from litex.soc.interconnect.stream import Endpoint
from migen import If, Mux, Signal

from hashsoc.gateware.core import RESULT_BITS, by_mode, mode_bits
from hashsoc.gateware.family import Engine
from hashsoc.gateware.logic import Logic, Value, index_bits, lookup, split

PAIRS = 3
"""Of words in a group, and so the depth of its logic."""


class WideResultPort(Logic):
    """As `ResultPort` for one lane, two cycles later, at little over half a LUT for each bit.

    Each group of words has a register, which is zero unless it holds the word to send.
    """

    def __init__(self, engine: Engine, value: Value, source: Endpoint) -> None:
        self.sink = sink = Endpoint([("mode", mode_bits(engine))], name="result")
        finals = [a.digest_bits // RESULT_BITS - 1 for a in engine.algorithms]
        words = split(self.wire("result_value", value), RESULT_BITS)[: max(finals) + 1]
        index = Signal(index_bits(len(words)), name="result_index")
        advance = self.wire("result_advance", ~source.valid | source.ready)

        def later(name: str, value: Value) -> Value:
            return self.delay(name, value, enable=advance)

        def at(name: str, step: int, count: int, place: int) -> Value:
            return later(
                name, lookup([i // step % count == place for i in range(len(words))], index)
            )

        odd = later("odd", index[0])
        pairs = [at("pair", 2, PAIRS, k) for k in range(PAIRS)]
        groups: list[Value] = []
        for start in range(0, len(words), 2 * PAIRS):
            word = self._choose(words[start : start + 2 * PAIRS], pairs, odd)
            chosen = at("group_chosen", 2 * PAIRS, len(words), len(groups))
            groups.append(later("group", Mux(chosen, word, 0)))

        choosing, grouped = Signal(name="choosing"), Signal(name="grouped")
        final = later("final", index == by_mode(engine, finals, sink.mode))
        asking = self.wire("asking", sink.valid & ~(choosing & final))
        self.comb += sink.ready.eq(advance & choosing & final)
        self.sync += If(
            advance,
            index.eq(Mux(asking, index + 1, 0)),
            choosing.eq(asking),
            grouped.eq(choosing),
            source.valid.eq(grouped),
            source.data.eq(reduce(or_, groups)),
            source.last.eq(later("grouped_final", final)),
        )

    def _choose(self, words: list[Value], pairs: list[Value], odd: Value) -> Value:
        """A LUT a pair. Each bit is `odd` until the chosen pair, where it picks one of the two."""
        word = Mux(odd, 2**RESULT_BITS - 1, 0)
        for chosen, low, high in zip(pairs, words[::2], words[1::2], strict=False):
            word = self.wire("choice", Mux(chosen, word & high | ~word & low, word), RESULT_BITS)
        return word

"""`-pad` for Ascon: the common padder, and the blocks that go before a message of Ascon-CXOF128.

`customization_bits` is read with the first word that such a message offers. If it is not 0, the
words up to the next `last` are the customisation string, of that length, and the message follows.
"""

from dataclasses import replace
from enum import IntEnum

from migen import Array, Case, Cat, If, Mux, Signal

from hashsoc.gateware.core import Core
from hashsoc.gateware.family import Construction, Engine, SideBand
from hashsoc.gateware.logic import lookup
from hashsoc.gateware.pad.padder import Padder


class Part(IntEnum):
    """What a lane gives to the padder next. The length and the string are padded as one."""

    LENGTH = 0
    EMPTY_STRING = 1
    STRING = 2
    MESSAGE = 3


class FrontEnd(Core):
    def __init__(self, engine: Engine, port_bits: int, inner: Core) -> None:
        super().__init__(engine, port_bits)
        self.submodules.inner = inner
        # Two bits of tweak pass the padder: that a word is not `first`, and that it is not `last`.
        tweaked = replace(inner.engine.core, side_band=SideBand(tweak_bits=2))
        self.submodules.padder = padder = Padder(replace(inner.engine, core=tweaked), port_bits)
        sink, strings, padded = self.sink, padder.sink, padder.source

        kinds = [int(a.construction == Construction.CXOF) for a in engine.algorithms]
        customized = self.wire("customized", lookup(kinds, sink.algorithm))
        parts = Array(Signal(2, name=f"part{lane}") for lane in range(engine.lanes))
        part = self.wire("part", Mux(customized, parts[sink.lane], Part.MESSAGE))
        is_message = self.wire("is_message", part == Part.MESSAGE)
        self.comb += [
            sink.connect(strings, omit={"customization_bits"}),
            strings.tweak.eq(Cat(customized & is_message, ~is_message)),
            If(part == Part.LENGTH, strings.data.eq(sink.customization_bits), strings.last.eq(0)),
            If(part == Part.EMPTY_STRING, strings.bits.eq(0), strings.last.eq(1)),
            If(part < Part.STRING, sink.ready.eq(0)),
            padded.connect(inner.sink, omit={"tweak", "first", "last"}),
            inner.sink.first.eq(padded.first & ~padded.tweak[0]),
            inner.sink.last.eq(padded.last & ~padded.tweak[1]),
            inner.source.connect(self.source),
        ]

        following = parts[sink.lane].eq
        string = Mux(sink.customization_bits == 0, Part.EMPTY_STRING, Part.STRING)
        steps = {
            Part.LENGTH: following(string),
            Part.MESSAGE: If(strings.last, following(Part.LENGTH)),
            "default": If(strings.last, following(Part.MESSAGE)),
        }
        self.sync += If(strings.valid & strings.ready, Case(part, steps))

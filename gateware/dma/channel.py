"""One port of an engine, with its share of the DMA and the crossings between its three clocks."""

from dataclasses import dataclass

from litex.soc.interconnect import stream
from migen import Cat, ClockDomainsRenamer, If, Record, Signal
from migen.genlib.cdc import MultiReg

from hashsoc.gateware.core import Core
from hashsoc.gateware.crossing import crossing
from hashsoc.gateware.dma.checksum import Checksum, ParityCheck, completion_layout
from hashsoc.gateware.dma.descriptor import QUEUE_DEPTH, common_layout
from hashsoc.gateware.dma.fetcher import Fetcher
from hashsoc.gateware.dma.fifos import Crossing
from hashsoc.gateware.dma.pipeline import Credits, Pipeline, Stage, fields_of
from hashsoc.gateware.dma.results import RESULT_STAGES, ResultWriter
from hashsoc.gateware.dma.walker import Walker
from hashsoc.gateware.logic import Logic
from hashsoc.gateware.parity import parity

FIFO_DEPTH = 16
"""Of the FIFOs to and from the engine: more words than pass while a credit makes its round trip."""


@dataclass(frozen=True)
class Slot:
    """A core, and the clock domain that it is to run in."""

    core: Core
    domain: str


class _Tap(Pipeline):
    """`word` is a copy of what the core took from `words` in the cycle before."""

    def __init__(self, words: stream.Endpoint) -> None:
        self.word = self.stage("port", words.valid, fields_of(words))
        self.word.valid = Signal(name="port_taken")
        self.sync += self.word.valid.eq(words.valid & words.ready)


class Channel(Logic):
    """| port          | domain | meaning                                                         |
    |---------------|--------|-----------------------------------------------------------------|
    | `descriptors` | sys    | in; a lane must never have more than `QUEUE_DEPTH` unfinished   |
    | `completions` | sys    | out: a descriptor has been read                                 |
    | `beats`       | sys    | out: writes of results                                          |
    | `fault`       | sys    | a check has failed; it is set no later than either of those     |
    | `request`     | dma    | to the `Banks`, whose `row` has the word `READ_LATENCY` later   |
    | `block_read`  | dma    | strobe, for the counters; `stalled` is set while the FIFO is full |
    """

    def __init__(self, slot: Slot, address_bits: int, row: Record, batches: bool = True) -> None:
        core, port_bits = slot.core, len(slot.core.sink.data)
        self.domain, self.lanes = slot.domain, core.engine.lanes
        self.in_engine, in_dma = ClockDomainsRenamer(slot.domain), ClockDomainsRenamer("dma")
        self.submodules.core = self.in_engine(core)
        self.submodules.walker = in_dma(Walker(core.engine, port_bits, address_bits, batches))
        self.submodules.fetcher = in_dma(Fetcher(self.walker.commands, port_bits, row))
        self.request = self.fetcher.request

        self._send_descriptors(address_bits)
        self._return_results(self._feed_core())

    def _send_descriptors(self, address_bits: int) -> None:
        """The sums that the walker needs are made here, in the slower clock."""
        self.descriptors = given = stream.Endpoint(common_layout(self.lanes, address_bits))
        layout = self.walker.sink.description.payload_layout
        self.submodules.descriptor_fifo = fifo = Crossing("descriptor", layout, "sys", "dma", 4)
        values = fields_of(given) | {
            "last_byte": given.size - 1,
            "start": -given.head,
            "head_end": given.chain + given.head,
        }
        fields = fields_of(fifo.sink)
        stored = [field for name, field in fields.items() if name not in ("lane", "parity")]
        self.comb += [
            given.connect(fifo.sink, keep={"valid", "ready"}),
            [field.eq(values[name]) for name, field in fields.items() if name != "parity"],
            If(given.valid, fifo.sink.parity.eq(parity(*stored))),
            fifo.source.connect(self.walker.sink),
        ]

    def _feed_core(self) -> Stage:
        commands, fetched, sink = self.walker.source, self.fetcher.source, self.core.sink
        layout = fetched.description.payload_layout
        fifo = Crossing("word", layout, "dma", self.domain, FIFO_DEPTH, credits=True)
        self.submodules.word_fifo = fifo
        words = fifo.source
        sent = self.wire("sent", commands.valid & commands.ready)
        self.submodules.word_credits = credits = Credits(
            FIFO_DEPTH - 1, sent, "dma", fifo.read.ce, self.domain
        )
        self.comb += [
            self.fetcher.room.eq(credits.room),
            fetched.connect(fifo.sink, omit={"ready"}),
            words.connect(sink, keep={"valid", "ready", *fields_of(sink)}),
        ]
        self.stalled = self.wire("stalled", commands.valid & ~credits.room)
        self.block_read = self.wire("block_read", fetched.valid & fetched.block_ends)
        self.submodules.tap = self.in_engine(_Tap(words))
        return self.tap.word

    def _return_results(self, word: Stage) -> None:
        core = self.core
        self.submodules.parity_check = check = self.in_engine(ParityCheck(word))
        self.submodules.checksum = checksum = self.in_engine(Checksum(self.lanes, word, word.data))
        self.submodules.writer = writer = self.in_engine(
            ResultWriter(core.engine, word, core.source)
        )

        layout = [*completion_layout(self.lanes), ("fault", 1)]
        completions = crossing(layout, self.domain, "sys", QUEUE_DEPTH * self.lanes)
        layout = [*writer.source.description.payload_layout, ("fault", 1)]
        beats = crossing(layout, self.domain, "sys", FIFO_DEPTH)
        self.submodules.completion_fifo, self.submodules.beat_fifo = completions, beats
        self.completions, self.beats = completions.source, beats.source

        taken = self.wire("beat_taken", beats.source.valid & beats.source.ready)
        self.submodules.beat_credits = credits = Credits(
            FIFO_DEPTH - RESULT_STAGES - 1, writer.source.valid, self.domain, taken, "sys"
        )
        faulty = Signal(name="faulty")
        lost = completions.sink.valid & ~completions.sink.ready
        sync = getattr(self.sync, self.domain)
        sync += If(check.bad | writer.bad | lost, faulty.eq(1))
        self.comb += core.source.ready.eq(credits.room)
        for source, fifo in ((checksum.source, completions), (writer.source, beats)):
            self.comb += source.connect(fifo.sink, omit={"ready"}), fifo.sink.fault.eq(faulty)
        # Each event carries the flag, so it cannot overtake it. The flag also crosses by itself,
        # as the damage may be such that no event follows.
        crossed = Signal(name="fault_crossed")
        self.specials += MultiReg(faulty, crossed)
        flagged = Cat(output.valid & output.fault for output in (self.completions, self.beats))
        self.fault = self.wire("fault", crossed | (flagged != 0))

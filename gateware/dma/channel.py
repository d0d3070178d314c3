"""One engine with its share of the DMA."""

from dataclasses import dataclass

from migen import Array, ClockDomainsRenamer, Record, Signal

from hashsoc.gateware.core import Core, block_layout, result_layout, side_layout
from hashsoc.gateware.crossing import EventCounter, crossing
from hashsoc.gateware.dma.checksum import Checksum, receipt_layout
from hashsoc.gateware.dma.descriptor import QUEUE_DEPTH
from hashsoc.gateware.dma.walker import Walker
from hashsoc.gateware.logic import Logic, Value, index_bits, split

FIFO_DEPTH = 16
"""Words on their way to the engine: more than are read while a credit makes its round trip."""


@dataclass(frozen=True)
class Slot:
    """A core, and the clock domain that it is to run in."""

    core: Core
    domain: str


class Channel(Logic):
    """`descriptors` come from `sys`; `receipts` and `results` go back there. The rest is in `dma`.

    The channel raises `request` only when the engine has room for the word, so a slow engine
    never holds up the buffer. `row` must show the row at `address` two cycles after `grant`.
    """

    def __init__(self, slot: Slot, address_bits: int, row: Value) -> None:
        core, engine, port_bits = slot.core, slot.core.engine, len(slot.core.sink.data)
        in_dma = ClockDomainsRenamer("dma")
        self.submodules.core = ClockDomainsRenamer(slot.domain)(core)
        self.submodules.walker = walker = in_dma(Walker(engine, port_bits, address_bits))
        read = walker.source

        descriptors = crossing(walker.sink.description.payload_layout, "sys", "dma")
        words = crossing(
            block_layout(engine, port_bits), "dma", slot.domain, FIFO_DEPTH, buffered=True
        )
        results = crossing(result_layout(engine.lanes), slot.domain, "sys", 16)
        receipts = crossing(receipt_layout(engine.lanes), "dma", "sys", QUEUE_DEPTH * engine.lanes)
        self.submodules += descriptors, words, results, receipts
        self.descriptors = descriptors.sink
        self.results, self.receipts = results.source, receipts.source

        credit_bits = index_bits(FIFO_DEPTH) + 1
        taken = words.source.valid & words.source.ready
        self.submodules.taken = EventCounter(taken, credit_bits, slot.domain, "dma")
        granted = Signal(credit_bits, name="granted")
        room = self.wire("room", granted ^ self.taken.count != FIFO_DEPTH)

        self.address = read.address
        self.request = self.wire("request", read.valid & room)
        self.stalled = self.wire("stalled", read.valid & ~room)
        self.grant = Signal(name="grant")
        self.block_read = self.wire("block_read", self.grant & read.block_ends)
        self.sync.dma += granted.eq(granted + self.grant)

        arrived = self._delayed(self._delayed(read, self.grant))
        shift, columns = index_bits(port_bits // 8), split(row, port_bits)
        column = arrived.address[shift:] & len(columns) - 1
        data = self.wire("data", Array(columns)[column])
        self.submodules.checksum = in_dma(Checksum(engine.lanes, arrived, data))

        side_band = ["valid", "first", "last", *(name for name, _ in side_layout(engine))]
        self.comb += [
            descriptors.source.connect(walker.sink),
            read.ready.eq(self.grant),
            words.sink.data.eq(data),
            [getattr(words.sink, name).eq(getattr(arrived, name)) for name in side_band],
            words.source.connect(core.sink),
            core.source.connect(results.sink),
            self.checksum.source.connect(receipts.sink),
        ]

    def _delayed(self, read: Record, valid: Value = None) -> Record:
        layout = [("first", 1), ("last", 1), *self.walker.source.description.payload_layout]
        later = Record([("valid", 1), *layout], name="reading")
        self.sync.dma += later.valid.eq(read.valid if valid is None else valid)
        self.sync.dma += [getattr(later, name).eq(getattr(read, name)) for name, _ in layout]
        return later

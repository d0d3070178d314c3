"""The proof of what the DMA read: a length and a CRC-32 for each descriptor."""

from litex.soc.interconnect.stream import Endpoint
from migen import Cat, If, Mux, Record

from hashsoc.gateware import crc
from hashsoc.gateware.core import Layout
from hashsoc.gateware.dma.descriptor import SIZE_BITS, LaneStore
from hashsoc.gateware.logic import Logic, Value, gate, index_bits, split


def receipt_layout(lanes: int) -> Layout:
    return [("lane", index_bits(lanes)), ("length", SIZE_BITS), ("checksum", 32)]


class Checksum(Logic):
    """Watches `data` go by, described by `read`, and never stalls it; nor can `source` stall.

    The CRC covers the message's whole bytes, filled with zeros to the end of their last word.
    """

    def __init__(self, lanes: int, read: Record, data: Value) -> None:
        self.source = source = Endpoint(receipt_layout(lanes), name="receipt")

        masked = [gate(read.message_bytes > i, byte) for i, byte in enumerate(split(data, 8))]
        message = self.delay("message", Cat(*masked), enable=read.valid)
        masking = self._follow(read)
        term = self.delay("term", crc.advance(message, len(data)), 32, enable=masking.valid)
        word = self._follow(masking)

        self.submodules.crcs = crcs = LaneStore("crcs", 32, lanes, word.lane)
        self.submodules.lengths = lengths = LaneStore("lengths", SIZE_BITS, lanes, word.lane)
        before = self.wire("crc_before", Mux(word.opens, crc.INITIAL, crcs.value), 32)
        after = crc.advance(before, len(data)) ^ term
        self.comb += [
            crcs.next.eq(before),
            If(word.valid & (word.message_bytes != 0), crcs.next.eq(after)),
            lengths.next.eq(gate(~word.opens, lengths.value) + word.message_bytes),
            crcs.write.eq(word.valid),
            lengths.write.eq(word.valid),
        ]
        self.sync += [
            source.valid.eq(word.valid & word.closes),
            source.lane.eq(word.lane),
            source.length.eq(lengths.next),
            source.checksum.eq(~crcs.next),
        ]

    def _follow(self, word: Record) -> Record:
        names = ("valid", "lane", "message_bytes", "opens", "closes")
        later = Record([(name, len(getattr(word, name))) for name in names], name="summing")
        self.sync += [getattr(later, name).eq(getattr(word, name)) for name in names]
        return later

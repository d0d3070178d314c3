"""The DMA without its registers: descriptors in, results and events out."""

from collections.abc import Sequence
from itertools import accumulate

from litex.soc.interconnect.stream import Endpoint
from migen import Array, Cat, ClockDomainsRenamer, If, Mux, Signal

from hashsoc.gateware.arbiter import PacketMerger, RoundRobin
from hashsoc.gateware.buffer import write_layout
from hashsoc.gateware.core import COUNT_BITS, Layout, result_layout
from hashsoc.gateware.dma.channel import Channel, Slot
from hashsoc.gateware.dma.checksum import receipt_layout
from hashsoc.gateware.dma.descriptor import RING_BITS, SIZE_BITS, LaneQueues
from hashsoc.gateware.logic import Logic, index_bits


class Datapath(Logic):
    """Lanes are numbered through all the engines.

    Every descriptor gives an event, its receipt, once it has been read. One marked `last` gives a
    second, with `result` set, once its result has gone out through `writes`.
    """

    def __init__(self, slots: Sequence[Slot], address_bits: int, row_bits: int) -> None:
        self.firsts = [0, *accumulate(slot.core.engine.lanes for slot in slots)]
        self.lanes = lanes = self.firsts.pop()
        self.descriptors = Endpoint(self._descriptor_layout(address_bits), name="descriptor")
        self.events = Endpoint([("result", 1), *receipt_layout(lanes)], name="event")
        self.writes = Endpoint(write_layout(address_bits), name="result_write")
        self.read = Signal(name="read")
        self.row_address = Signal(address_bits, name="row_address")
        self.row = Signal(row_bits, name="row")

        row = Signal(row_bits, name="row_held", reset_less=True)
        self.sync.dma += row.eq(self.row)
        self.channels = [Channel(slot, address_bits, row) for slot in slots]
        for i, channel in enumerate(self.channels):
            setattr(self.submodules, f"channel{i}", channel)

        self._deal_descriptors()
        self._share_buffer()
        receipts = self._numbered([c.receipts for c in self.channels], self.events)
        self.comb += [receipt.last.eq(1) for receipt in receipts]
        self.submodules.event_merger = PacketMerger([self._store_results(), *receipts], self.events)

    def _descriptor_layout(self, address_bits: int) -> Layout:
        return [
            ("lane", index_bits(self.lanes)),
            *((name, address_bits) for name in ("address", "chain", "result")),
            ("ring", RING_BITS),
            ("size", SIZE_BITS),
            ("bits", SIZE_BITS + 3),
            ("mode", 4),
            ("load", 1),
            ("count", COUNT_BITS),
            ("tweak", 32),
        ]

    def _deal_descriptors(self) -> None:
        descriptor = self.descriptors
        for channel, first in zip(self.channels, self.firsts, strict=True):
            sink, end = channel.descriptors, first + channel.core.engine.lanes
            fields = {"first", "last", *(name for name, _ in sink.description.payload_layout)}
            self.comb += [
                descriptor.connect(sink, keep=fields - {"lane"}),
                sink.lane.eq(descriptor.lane - first),
                If(
                    (descriptor.lane >= first) & (descriptor.lane < end),
                    descriptor.connect(sink, keep={"valid", "ready"}),
                ),
            ]

    def _share_buffer(self) -> None:
        requests = self.wire("requests", Cat(channel.request for channel in self.channels))
        self.submodules.order = order = ClockDomainsRenamer("dma")(RoundRobin(requests))
        self.comb += [
            order.advance.eq(1),
            self.read.eq(Array(requests)[order.turn]),
            self.row_address.eq(Array(channel.address for channel in self.channels)[order.turn]),
            [c.grant.eq(c.request & (order.turn == i)) for i, c in enumerate(self.channels)],
        ]

    def _numbered(self, streams: Sequence[Endpoint], like: Endpoint) -> list[Endpoint]:
        """The channels' streams, with their lanes numbered through all the engines."""
        numbered = [Endpoint(like.description, name="numbered") for _ in streams]
        for stream, result, first in zip(streams, numbered, self.firsts, strict=True):
            self.comb += stream.connect(result, omit={"lane"}), result.lane.eq(stream.lane + first)
        return numbered

    def _store_results(self) -> Endpoint:
        """Writes each result where its descriptor asked. Returns the events that say so."""
        descriptor, writes = self.descriptors, self.writes
        words = Endpoint(result_layout(self.lanes), name="result_word")
        results = self._numbered([channel.results for channel in self.channels], words)
        self.submodules.result_merger = PacketMerger(results, words)
        places = self.submodules.places = LaneQueues([("address", len(writes.address))], self.lanes)
        stored = Endpoint(self.events.description, name="stored")
        offset = Signal(8, name="result_offset")
        written = self.wire("written", writes.valid & writes.ready)

        self.comb += [
            places.sink.valid.eq(descriptor.valid & descriptor.ready & descriptor.last),
            places.sink.lane.eq(descriptor.lane),
            places.sink.address.eq(descriptor.result),
            places.lane.eq(words.lane),
            places.pop.eq(written & words.last),
            writes.valid.eq(words.valid & ~stored.valid),
            writes.address.eq(places.head.address + offset),
            writes.data.eq(words.data),
            words.ready.eq(written),
            stored.result.eq(1),
            stored.last.eq(1),
        ]
        self.sync += [
            If(stored.ready, stored.valid.eq(0)),
            If(written, offset.eq(Mux(words.last, 0, offset + 4))),
            If(places.pop, stored.valid.eq(1), stored.lane.eq(words.lane)),
        ]
        return stored

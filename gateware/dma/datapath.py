"""The DMA without its registers: descriptors and batches in, result writes and events out."""

from collections.abc import Sequence
from itertools import accumulate

from litex.soc.interconnect.stream import Endpoint
from migen import Cat, ClockDomainsRenamer, If, Signal

from hashsoc.gateware.arbiter import PacketMerger
from hashsoc.gateware.buffer import MessageBuffer, pair_layout
from hashsoc.gateware.dma.banks import Banks
from hashsoc.gateware.dma.batch import Sequencer
from hashsoc.gateware.dma.channel import Channel, Slot
from hashsoc.gateware.dma.checksum import completion_layout
from hashsoc.gateware.dma.descriptor import Tag, common_layout
from hashsoc.gateware.dma.pipeline import fields_of
from hashsoc.gateware.dma.results import beat_layout, control_fields
from hashsoc.gateware.logic import Logic, Value, assign, index_bits
from hashsoc.gateware.parity import parity


class Datapath(Logic):
    """Lanes are numbered through all the channels. `banks` is in `dma`, and the rest in `sys`.

    Each of `descriptors` gives an event once it has been read, unless it is tagged `SILENT`. One
    marked `last` gives another, with `result` set, once its result has gone out through `writes`.
    A group of batches, which enter at `sequencer.sink`, gives one event with `batch` set.

    `fault` is set by any failed check, before the event of the work that it concerns, and stays
    set until a reset. `outside_fault` sets it too.
    """

    def __init__(
        self,
        slots: Sequence[Slot],
        address_bits: int,
        row_bits: int,
        banks: int = 1,
        batches: bool = True,
    ) -> None:
        self.firsts = [0, *accumulate(slot.core.engine.lanes for slot in slots)]
        self.lanes = lanes = self.firsts.pop()
        self.descriptors = Endpoint(common_layout(lanes, address_bits), name="descriptor")
        kinds = [("result", 1), ("batch", 1)]
        self.events = Endpoint([*kinds, *completion_layout(lanes)], name="event")
        self.writes = Endpoint(pair_layout(address_bits), name="result_write")
        self.fault, self.outside_fault = Signal(name="fault"), Signal(name="outside_fault")

        self.submodules.banks = ClockDomainsRenamer("dma")(Banks(address_bits, row_bits, banks))
        self.channels = [Channel(slot, address_bits, self.banks.row, batches) for slot in slots]
        for i, channel in enumerate(self.channels):
            setattr(self.submodules, f"channel{i}", channel)
        self.banks.serve([channel.request for channel in self.channels])

        read = Endpoint(completion_layout(lanes), name="read")
        self._merge([channel.completions for channel in self.channels], read)
        stored = self._store_results(address_bits)
        faults = Cat(self.outside_fault, *(channel.fault for channel in self.channels))
        self.sync += If(faults != 0, self.fault.eq(1))

        sources, events = [self.descriptors], {"read": read, "result": stored}
        if batches:
            events["read"], read = self._divide(read, wanted=~read.tag[Tag.SILENT])
            events["result"], stored = self._divide(stored, wanted=1)
            self.submodules.sequencer = Sequencer(lanes, address_bits, read, stored)
            sources.append(self.sequencer.descriptors)
            events["batch"] = self.sequencer.events
        self._deal_descriptors(sources)
        self._report(events)

    def connect(self, buffer: MessageBuffer) -> list[Value]:
        banks = self.banks
        return [
            self.writes.connect(buffer.results),
            buffer.reads.eq(banks.reads),
            *assign(buffer.addresses, banks.addresses),
            banks.stored.eq(buffer.row),
            banks.stored_parities.eq(buffer.row_parities),
        ]

    def _deal_descriptors(self, sources: Sequence[Endpoint]) -> None:
        """The first of `sources` has priority. One that names no lane sets `fault`."""
        chosen = Endpoint(self.descriptors.description, name="chosen")
        choice = sources[-1].connect(chosen)
        for source in sources[:-1]:
            choice = If(source.valid, source.connect(chosen)).Else(choice)
        self.comb += choice, chosen.ready.eq(1)
        self.sync += If(chosen.valid & (chosen.lane >= self.lanes), self.fault.eq(1))
        for channel, first in zip(self.channels, self.firsts, strict=True):
            sink = channel.descriptors
            self.comb += [
                chosen.connect(sink, omit={"valid", "ready", "lane"}),
                sink.lane.eq(chosen.lane - first),
                If(
                    (chosen.lane >= first) & (chosen.lane < first + channel.lanes),
                    chosen.connect(sink, keep={"valid", "ready"}),
                ),
            ]

    def _merge(self, streams: Sequence[Endpoint], merged: Endpoint) -> None:
        """Merges the channels' streams, and numbers their lanes through all the channels."""
        numbered = [Endpoint(merged.description, name="numbered") for _ in streams]
        for stream, result, first in zip(streams, numbered, self.firsts, strict=True):
            self.comb += [
                stream.connect(result, omit={"lane", "last", "fault"}),
                result.lane.eq(stream.lane + first),
                result.last.eq(1),
            ]
        self.submodules += PacketMerger(numbered, merged)

    def _store_results(self, address_bits: int) -> Endpoint:
        """Passes the channels' beats to `writes`. Returns an event for each stored result."""
        for source in (channel.beats for channel in self.channels):
            damaged = parity(source.parity, *control_fields(source))
            self.sync += If(source.valid, If(damaged, self.fault.eq(1)))
        beats = Endpoint(beat_layout(self.lanes, address_bits), name="merged_beat")
        self._merge([channel.beats for channel in self.channels], beats)

        stored = Endpoint([("lane", index_bits(self.lanes)), ("tag", len(Tag))], name="stored")
        room = self.wire("room", ~(beats.done & stored.valid))
        self.comb += [
            beats.connect(self.writes, keep=set(fields_of(self.writes))),
            # After a fault, an address may be wrong, so nothing more is written.
            self.writes.valid.eq(beats.valid & room & ~self.fault),
            beats.ready.eq(self.writes.ready & room),
        ]
        self.sync += [
            If(stored.ready, stored.valid.eq(0)),
            If(
                beats.valid & beats.ready & beats.done,
                stored.valid.eq(1),
                stored.lane.eq(beats.lane),
                stored.tag.eq(beats.tag),
            ),
        ]
        return stored

    def _divide(self, events: Endpoint, wanted: Value) -> tuple[Endpoint, Endpoint]:
        """Returns the events for the CPU, and those for the sequencer, which takes them at once."""
        single, batched = (Endpoint(events.description, name=n) for n in ("single", "batched"))
        of_batch = events.tag[Tag.BATCH]
        self.comb += [
            [events.connect(each, omit={"valid", "ready"}) for each in (single, batched)],
            single.valid.eq(events.valid & ~of_batch & wanted),
            batched.valid.eq(events.valid & of_batch),
            events.ready.eq(~single.valid | single.ready),
        ]
        return single, batched

    def _report(self, streams: dict[str, Endpoint]) -> None:
        events = [Endpoint(self.events.description, name=f"{kind}_event") for kind in streams]
        for (kind, stream), event in zip(streams.items(), events, strict=True):
            self.comb += [
                stream.connect(event, omit={"last"}),
                event.last.eq(1),
                event.result.eq(kind == "result"),
                event.batch.eq(kind == "batch"),
            ]
        self.submodules.event_merger = PacketMerger(events, self.events)

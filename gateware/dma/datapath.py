"""The DMA without its registers: descriptors and batches in, result writes and events out."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from litex.soc.interconnect.stream import Endpoint, SyncFIFO
from migen import Array, Cat, ClockDomainsRenamer, If, Mux, Replicate, Signal

from hashsoc.gateware.arbiter import PacketMerger
from hashsoc.gateware.buffer import MessageBuffer
from hashsoc.gateware.core.layouts import by_mode
from hashsoc.gateware.dma.banks import Banks
from hashsoc.gateware.dma.batch import Sequencer
from hashsoc.gateware.dma.channel import Channel
from hashsoc.gateware.dma.checksum import Checksum, completion_layout, report_layout
from hashsoc.gateware.dma.descriptor import MANY_LANES, Tag, common_layout, is_sponge
from hashsoc.gateware.dma.fifos import DEPTH
from hashsoc.gateware.dma.pipeline import fields_of
from hashsoc.gateware.dma.port import Port, Slot
from hashsoc.gateware.dma.results import ResultWriter
from hashsoc.gateware.logic import Logic, Value, assign, index_bits, lookup


class Datapath(Logic):
    """Lanes are numbered through all the `slots`. Everything that it offers is in `sys`.

    Each of `descriptors` gives an event once it has been read, unless it is tagged `SILENT`. One
    marked `last` gives another, with `result` set, once its result is in the buffer.
    A group of batches, which enter at `sequencer.sink`, gives one event with `batch` set.

    `fault` is set by any failed check, before the result that it concerns is reported, and stays
    set until a reset. `outside_fault` sets it too.
    """

    def __init__(
        self, slots: Sequence[Slot], address_bits: int, row_bits: int, banks: int, batches: bool
    ) -> None:
        firsts = list(accumulate((slot.core.engine.lanes for slot in slots), initial=0))
        self.lanes = lanes = firsts[-1]
        self.port_lanes = [range(*pair) for pair in pairwise(firsts)]
        self.descriptors = Endpoint(common_layout(lanes, address_bits), name="descriptor")
        self.chosen = Endpoint(self.descriptors.description, name="chosen")
        self.fault, self.outside_fault = Signal(name="fault"), Signal(name="outside_fault")

        self.submodules.banks = ClockDomainsRenamer("dma")(Banks(address_bits, row_bits, banks))
        self._add_channels(slots, address_bits, batches)
        self._add_writer(address_bits, batches)
        faults = [part.fault for part in (*self.channels, *self.ports)]
        faults += [self.outside_fault, self.writer.bad]
        faults.append(self.chosen.valid & (self.chosen.lane >= lanes))
        self.sync += If(Cat(faults) != 0, self.fault.eq(1))

        read, stored = self.checksum.source, self.writer.stored
        events = {"read": read, "result": stored}
        if batches:
            events["read"], read = self._split_batch_events(read)
            events["result"], stored = self._split_batch_events(stored)
            self.submodules.sequencer = Sequencer(lanes, address_bits, read, stored)
            events["batch"] = self.sequencer.events
            self._choose_descriptor(self.descriptors, self.sequencer.descriptors)
        else:
            self.comb += self.descriptors.connect(self.chosen)
        self._queue_events(events)

    def connect(self, buffer: MessageBuffer) -> list[Value]:
        return [
            self.writer.writes.connect(buffer.results),
            *assign(buffer.addresses, self.banks.addresses),
            self.banks.row.data.eq(buffer.row),
            self.banks.row.parities.eq(buffer.row_parities),
        ]

    def _choose_descriptor(self, single: Endpoint, batched: Endpoint) -> None:
        """The CPU's goes first."""
        chosen = self.chosen
        fields = [source.connect(chosen, omit={"valid", "ready"}) for source in (single, batched)]
        many, writer = self.lanes >= MANY_LANES, self.writer
        self.comb += [
            If(single.valid, fields[0]).Else(fields[1]),
            self.sequencer.unfinished.eq(
                writer.owed_by(batched.lane) if many else writer.unfinished
            ),
            chosen.valid.eq(single.valid | batched.valid),
            single.ready.eq(chosen.ready),
            batched.ready.eq(chosen.ready & ~single.valid),
        ]

    def _add_channels(self, slots: Sequence[Slot], address_bits: int, batches: bool) -> None:
        """Routes each descriptor to its channel, and the channels' reports to the checksum."""
        ports: dict[int, Port] = {}
        self.channels, reports, chosen = [], [], self.chosen
        self.comb += chosen.ready.eq(1)
        for number in sorted({slot.channel for slot in slots}):
            members = [i for i, slot in enumerate(slots) if slot.channel == number]
            channel = Channel([slots[i] for i in members], address_bits, self.banks.row, batches)
            setattr(self.submodules, f"channel{number}", channel)
            self.channels.append(channel)
            ports |= dict(zip(members, channel.ports, strict=True))

            lanes = [lane for i in members for lane in self.port_lanes[i]]
            every, sink = range(2 ** len(chosen.lane)), channel.descriptors
            own = lookup([lanes.index(i) if i in lanes else 0 for i in every], chosen.lane)
            is_own = lookup([int(i in lanes) for i in every], chosen.lane)
            reports.append(report := Endpoint(report_layout(self.lanes), name="report"))
            self.comb += [
                chosen.connect(sink, omit={"valid", "ready", "lane"}),
                sink.lane.eq(own),
                If(is_own, chosen.connect(sink, keep={"valid", "ready"})),
                channel.reports.connect(report, omit={"lane", "last"}),
                report.lane.eq(lookup(lanes, channel.reports.lane)),
            ]
        self.ports = [ports[i] for i in range(len(slots))]
        self.banks.serve([channel.request for channel in self.channels])
        merged = Endpoint(report_layout(self.lanes), name="merged_report")
        self._merge(reports, merged)
        self.submodules.checksum = Checksum(self.lanes, merged)

    def _add_writer(self, address_bits: int, batches: bool) -> None:
        ports = list(zip(self.ports, self.port_lanes, strict=True))
        words = [len(port.results.data) // 32 for port, lanes in ports for _ in lanes]
        sponges = [i for port, lanes in ports for i in lanes if batches and is_sponge(port.engine)]
        self.submodules.writer = writer = ResultWriter(words, address_bits, sponges)

        beats, finals, chosen = [], [], self.chosen
        for port, lanes in ports:
            beats.append(beat := Endpoint(writer.beats.description, name="port_beat"))
            given, engine = port.results, port.engine
            copies = len(beat.data) // len(given.data)
            self.comb += [
                given.connect(beat, keep={"valid", "ready", "position", "ends"}),
                beat.data.eq(Replicate(given.data, copies)),
                beat.parities.eq(Replicate(given.parities, copies)),
                beat.lane.eq(given.lane + lanes.start),
            ]
            final = by_mode(
                engine, [a.digest_bits // 32 - 1 for a in engine.algorithms], chosen.mode
            )
            if engine.side_band.save:
                final = Mux(chosen.save, engine.core.state_bytes // 4 - 1, final)
            finals += [self.wire("final_word", final)] * len(lanes)
        self._merge(beats, writer.beats)

        request = writer.requests
        self.comb += [
            chosen.connect(request, keep={"lane", "tag"}),
            request.valid.eq(chosen.valid & chosen.ready & chosen.last),
            request.address.eq(chosen.result[2:]),
            request.final.eq(Array(finals)[chosen.lane]),
            request.keep.eq(Mux(chosen.keep == 0, request.final, chosen.keep - 1)),
            writer.fault.eq(self.fault),
        ]

    def _merge(self, streams: Sequence[Endpoint], merged: Endpoint) -> None:
        """A beat at a time, so that a stream that hangs holds up no other."""
        self.comb += [stream.last.eq(1) for stream in streams]
        if len(streams) == 1:
            self.comb += streams[0].connect(merged)
        else:
            self.submodules += PacketMerger(streams, merged)

    def _split_batch_events(self, events: Endpoint) -> tuple[Endpoint, Endpoint]:
        """Returns the events for the CPU, and those for the sequencer, which takes them at once."""
        single, batched = (Endpoint(events.description, name=n) for n in ("single", "batched"))
        of_batch = events.tag[Tag.BATCH]
        self.comb += [
            [events.connect(each, omit={"valid", "ready"}) for each in (single, batched)],
            single.valid.eq(events.valid & ~of_batch),
            batched.valid.eq(events.valid & of_batch),
            events.ready.eq(of_batch | single.ready),
        ]
        return single, batched

    def _queue_events(self, streams: dict[str, Endpoint]) -> None:
        """The FIFO has room for a completion of each of the CPU's two descriptors on every lane."""
        layout = [("result", 1), ("batch", 1), *completion_layout(self.lanes)]
        depth = max(DEPTH, 1 << index_bits(2 * self.lanes))
        self.submodules.event_fifo = fifo = SyncFIFO(layout, depth, buffered=depth > 2 * DEPTH)
        self.events, sink = fifo.source, fifo.sink

        choice: list[Value] = []
        self.comb += streams["read"].connect(sink, keep={"length", "checksum"})
        for kind, stream in streams.items():
            fields = fields_of(stream).keys() - {"tag", "first", "last"}
            taken = stream.connect(sink, keep={"valid", "ready", *fields})
            kinds = [sink.result.eq(kind == "result"), sink.batch.eq(kind == "batch")]
            choice = [If(stream.valid, taken, kinds).Else(choice)]
        self.comb += choice

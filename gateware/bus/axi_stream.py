"""A core on AXI4-Stream: a packet in is a message, and a packet out is its digest."""

from functools import reduce
from operator import or_

from litex.soc.interconnect.stream import Converter, Endpoint
from migen import C, Cat, If, Mux, Replicate, Signal

from hashsoc.gateware.arbiter import PacketMerger
from hashsoc.gateware.bus.hasher import BusCore, Hasher, registered
from hashsoc.gateware.bus.selection import Selection
from hashsoc.gateware.bus.sized_outputs import SizedOutputs
from hashsoc.gateware.bus.wiper import Wiper
from hashsoc.gateware.logic import Logic, Value, gate, index_bits, lookup

WIDTHS = (8, 16, 32, 64, 128, 256, 512)
PENDING_BITS = 2
"""A lane takes the end of a message while it owes fewer than 3 digests."""


class AxiStream(BusCore):
    """No output depends on an input in the same cycle."""

    standard = "AXI4-Stream"

    def __init__(self, selection: Selection, width: int) -> None:
        super().__init__()
        self.lanes, self.wiping = selection.engine.lanes, Signal(name="wiping")
        hasher = SizedOutputs(selection, width) if selection.xof else Hasher(selection, width)
        self.submodules.hasher = hasher
        beat = registered(self, "received", self._slave(hasher.sink, len(selection.offers)))
        self.submodules.faults = faults = _Faults(beat, hasher, selection)
        self._master(hasher.source, faults.void, width, selection)
        self.submodules.wiper = Wiper([module for _, module in self._submodules], self.wiping)

    def _slave(self, like: Endpoint, algorithms: int) -> Endpoint:
        """Adds the `s_axis` ports. Returns their beats, with `tkeep` counted and checked."""
        beat = Endpoint([*like.description.payload_layout, ("malformed", 1)], name="s_axis")
        count = len(beat.data) // 8
        self.input("s_axis_tdata", beat.data, "The message, its first byte in the low bits.")
        keep = self.input(
            "s_axis_tkeep",
            Signal(count),
            "All ones or all zeros. With `tlast`, any number of the low bytes.",
        )
        self.input("s_axis_tlast", beat.last, "The beat ends its message.")
        if self.lanes > 1:
            self.input("s_axis_tid", beat.lane, f"The lane, from 0 to {self.lanes - 1}.")
        if algorithms > 1:
            meaning = "The algorithm's number. Read with a message's first beat."
            self.input("s_axis_tuser", beat.algorithm, meaning)
        if hasattr(beat.payload, "output_bytes"):
            meaning = (
                "The output's length, or 0 for the digest's. Read with a message's first beat."
            )
            self.input("output_bytes", beat.output_bytes, meaning)
        self.input("s_axis_tvalid", beat.valid, "The beat is valid.")
        self.output("s_axis_tready", beat.ready & ~self.wiping, "The core takes the beat.")

        above = self.wire("keep_above", keep >> 1, count)
        top = self.wire("keep_top", keep & ~above)
        size = reduce(or_, (gate(top[i], C(i + 1, len(beat.size))) for i in range(count)))
        has_gap = self.wire("keep_has_gap", (above & ~keep) != 0)
        self.comb += [
            beat.malformed.eq(has_gap | keep[0] & ~keep[-1] & ~beat.last),
            beat.size.eq(Mux(beat.malformed, 0, size)),
        ]
        return beat

    def _master(self, words: Endpoint, void: Value, width: int, selection: Selection) -> None:
        """Adds the `m_axis` ports."""
        count = max(width // len(words.data), 1)
        if selection.xof and self.lanes > 1 and count > 1:
            packed = self._pack_each_lane(words, void, count)
        else:
            count = count if selection.xof else min(count, max(selection.digest_words))
            self.submodules.packer = _Packer(words, void, count)
            packed = self.packer.source
        beat, repeats = packed, len(packed.data) // 8 // len(packed.keep)
        keep = Cat(Replicate(bit, repeats) for bit in packed.keep)
        if width < len(packed.data):
            self.submodules.splitter = splitter = Converter(len(packed.data), width)
            self.comb += beat.connect(splitter.sink, omit={"keep", "lane"})
            beat = splitter.source
        data = self.wire("digest_data", beat.data, width)
        self.output("m_axis_tdata", data, "The digest, its first byte in the low bits.")
        self.output(
            "m_axis_tkeep",
            self.wire("digest_keep", keep, width // 8),
            "The bytes that are digest. The others are 0.",
        )
        self.output("m_axis_tlast", beat.last, "The beat ends its digest.")
        if self.lanes > 1:
            self.output("m_axis_tid", packed.lane, "The lane that the digest belongs to.")
        self.output("m_axis_tvalid", beat.valid, "The beat is valid.")
        self.input("m_axis_tready", beat.ready, "The receiver takes the beat.")

    def _pack_each_lane(self, words: Endpoint, void: Value, count: int) -> Endpoint:
        """Lanes take turns within a beat's words, so each has a packer, and beats are merged."""
        beats = []
        for lane in range(self.lanes):
            own = Endpoint(words.description, name=f"lane{lane}_words")
            setattr(self.submodules, f"packer{lane}", packer := _Packer(own, void, count))
            layout = [*packer.source.description.payload_layout, ("ends", 1)]
            beats.append(beat := Endpoint(layout, name=f"lane{lane}_beat"))
            self.comb += [
                words.connect(own, omit={"valid", "ready"}),
                If(words.lane == lane, own.valid.eq(words.valid), words.ready.eq(own.ready)),
                packer.source.connect(beat, omit={"last"}),
                beat.ends.eq(packer.source.last),
                beat.last.eq(1),
            ]
        merged, packed = Endpoint(layout, name="merged"), Endpoint(layout[:-1], name="packed")
        self.submodules.merger = PacketMerger(beats, merged)
        self.comb += merged.connect(packed, omit={"ends", "last"}), packed.last.eq(merged.ends)
        return packed


class _Faults(Logic):
    """Passes beats to `hasher`, and sets `void` during the digest of a malformed message.

    The last beat of such a message waits until its lane owes no other digest. So the lane's next
    digest is the one to void. A beat for a lane that does not exist is dropped.
    """

    def __init__(self, beat: Endpoint, hasher: Logic, selection: Selection) -> None:
        sink, digest, lanes = hasher.sink, hasher.source, selection.engine.lanes

        def each_lane(name: str, bits: int = 1) -> list[Value]:
            return [Signal(bits, name=f"{name}{lane}") for lane in range(lanes)]

        started, faulty, voids = each_lane("started"), each_lane("faulty"), each_lane("void")
        pending = each_lane("pending", PENDING_BITS)
        unknown = _outside(beat.algorithm, len(selection.offers))
        unknown = self.wire("not_offered", unknown | _has_wrong_length(beat, selection))
        fault = beat.malformed | Mux(
            self.of_lane("started", started, beat.lane),
            self.of_lane("faulty", faulty, beat.lane),
            unknown,
        )
        fault, owed = self.wire("fault", fault), self.of_lane("digests_owed", pending, beat.lane)
        waits = self.wire("waits", beat.last & Mux(fault, owed != 0, owed == 2**PENDING_BITS - 1))
        dropped = self.wire("dropped", _outside(beat.lane, lanes))
        self.void = self.of_lane("void", voids, digest.lane)
        self.comb += [
            beat.connect(sink, omit={"valid", "ready", "malformed", "algorithm"}),
            sink.algorithm.eq(Mux(unknown, 0, beat.algorithm)),
            sink.valid.eq(beat.valid & ~waits & ~dropped),
            beat.ready.eq(sink.ready & ~waits | dropped),
        ]
        if selection.xof:
            self.comb += If(unknown, sink.output_bytes.eq(0))
        for lane in range(lanes):
            taken = sink.valid & sink.ready & ((beat.lane == lane) if lanes > 1 else 1)
            taken = self.wire(f"taken{lane}", taken)
            sent = digest.valid & digest.ready & digest.last
            sent = self.wire(f"sent{lane}", sent & (digest.lane == lane) if lanes > 1 else sent)
            self.sync += [
                pending[lane].eq(pending[lane] + (taken & beat.last) - sent),
                If(taken, started[lane].eq(~beat.last), faulty[lane].eq(fault)),
                If(taken & beat.last & fault, voids[lane].eq(1)).Elif(sent, voids[lane].eq(0)),
            ]


class _Packer(Logic):
    """Gathers up to `count` words of a digest into a beat.

    `source.keep` gathers `words.keep`, or has a bit a word if there is none.
    """

    def __init__(self, words: Endpoint, void: Value, count: int) -> None:
        bits, keep = len(words.data), getattr(words.payload, "keep", C(1))
        layout = [("data", count * bits), ("keep", count * len(keep)), ("lane", len(words.lane))]
        self.source = source = Endpoint(layout, name="packed")
        index = Signal(index_bits(count), name="index")
        full = self.wire("full", words.last | (index == count - 1))
        taken = self.wire("taken", words.valid & words.ready)
        self.comb += words.ready.eq(~source.valid | source.ready)
        self.sync += [
            If(words.ready, source.valid.eq(words.valid & full)),
            If(
                taken,
                index.eq(Mux(full, 0, index + 1)),
                source.last.eq(words.last),
                source.lane.eq(words.lane),
            ),
        ]
        for i in range(count):
            word = Signal(bits + len(keep), name=f"word{i}")
            clears = void | (index == 0) if i else void
            self.sync += If(taken & clears, word.eq(0)).Elif(
                taken & (index == i), word.eq(Cat(words.data, keep))
            )
            self.comb += source.data[i * bits :][:bits].eq(word[:bits])
            self.comb += source.keep[i * len(keep) :][: len(keep)].eq(word[bits:])


def _has_wrong_length(beat: Endpoint, selection: Selection) -> Value:
    """Whether a hash of fixed length is asked for another."""
    fixed = [0 if offer.extendable else offer.digest_bits // 8 for offer in selection.offers]
    if not selection.xof or not any(fixed):
        return C(0)
    size = lookup(fixed, beat.algorithm)
    return (size != 0) & (beat.output_bytes != 0) & (beat.output_bytes != size)


def _outside(number: Value, count: int) -> Value:
    return number >= count if 1 < count < 2 ** len(number) else C(0)

"""Matches the cores' results with the descriptors that asked for them, and writes them."""

from collections.abc import Sequence

from litex.soc.interconnect.stream import Endpoint
from migen import Array, C, Cat, If, Memory, Mux, Record, Replicate, Signal

from hashsoc.gateware.buffer import words_layout
from hashsoc.gateware.core.layouts import Layout
from hashsoc.gateware.dma.descriptor import KEEP_BITS, QUEUE_DEPTH, Tag, event_layout
from hashsoc.gateware.dma.pipeline import LaneCounters, LaneStore, fields_of
from hashsoc.gateware.logic import Logic, Value, gate, index_bits, lookup, pick, split
from hashsoc.gateware.parity import parity
from hashsoc.gateware.result_width import RESULT_WIDTHS

WIDEST_WORDS = max(RESULT_WIDTHS) // 32
POSITION_BITS = 6
"""One result has up to 64 words of 32 bits."""


def beat_layout(lanes: int, bits: int) -> Layout:
    """A part of a result. A narrower port's is repeated to fill `data`."""
    place = [("lane", index_bits(lanes)), ("position", POSITION_BITS), ("ends", 1)]
    return [("data", bits), ("parities", bits // 8), *place]


class ResultWriter(Logic):
    """`beat_words` gives the words in a beat of each lane. All counts and addresses are of words.

    | port         | meaning                                                                       |
    |--------------|-------------------------------------------------------------------------------|
    | `requests`   | in, never stalled: write the words up to `keep` of a lane's next results at   |
    |              | `address`. Each result has the words up to `final`.                           |
    | `unfinished` | how many requests `requests.lane` has; one more than `QUEUE_DEPTH` is `bad`   |
    | `beats`      | in: one in every cycle, or a word in every cycle if its address is unaligned  |
    | `writes`     | out, to the buffer; never beyond `keep`, and none after the input `fault`     |
    | `stored`     | out: a request's last word has been written                                   |
    | `bad`        | strobe, before the write: a result that nobody asked for or that has the      |
    |              | wrong length, or a request that was damaged or lost                           |

    Only the lanes in `sponges` give several results for one request.
    """

    def __init__(
        self, beat_words: Sequence[int], address_bits: int, sponges: Sequence[int]
    ) -> None:
        lanes, bits = len(beat_words), 32 * max(beat_words)
        self.lanes, self.fault = lanes, Signal(name="fault")
        keep_bits = KEEP_BITS if sponges else POSITION_BITS
        fields = [("address", address_bits - 2), ("final", POSITION_BITS), ("keep", keep_bits)]
        self.requests = Endpoint([*event_layout(lanes), *fields], name="request")
        self.beats = Endpoint(beat_layout(lanes, bits), name="beat")
        self.writes = Endpoint(words_layout(address_bits, bits), name="result_write")
        self.stored = Endpoint(event_layout(lanes), name="stored")

        at, done = Endpoint(self.beats.description, name="matched"), Signal(name="done")
        request, asked, lost = self._match(at, done)
        earlier = self._count_squeezed(at, request, done, sponges) if sponges else C(0)
        mask = self.wire("beat_mask", lookup([words - 1 for words in beat_words], at.lane))
        damaged = ~asked | parity(*request.flatten())
        misshapen = at.ends != ((at.position | mask) >= request.final)
        self.bad = self.wire("bad_result", lost | at.valid & (damaged | misshapen))
        reached = self.wire("reached", earlier + request.final) >= request.keep if sponges else 1
        self.comb += done.eq(at.ends & asked & reached)
        self._write(at, request, earlier, mask, done)

    def _match(self, at: Endpoint, done: Value) -> tuple[Record, Value, Value]:
        """Loads `at` with a beat. Returns its request, whether it has one, and a lost request."""
        given, beats, bits = self.requests, self.beats, index_bits(QUEUE_DEPTH) + 1
        pushed = LaneCounters("pushed", bits, self.lanes, given.lane, given.valid)
        popped = LaneCounters("popped", bits, self.lanes, at.lane, at.valid & at.ready & done)
        self.submodules.pushed, self.submodules.popped = pushed, popped
        self.unfinished = self.wire("unfinished", pushed.value - popped.counts[given.lane], bits)
        oldest = self.wire("oldest", popped.counts[beats.lane])

        layout = given.description.payload_layout[1:]
        fields = [getattr(given, name) for name, _ in layout]
        request = Record([*layout, ("parity", 1)], name="asked_for", reset_less=True)
        memory = Memory(len(request), QUEUE_DEPTH * self.lanes, name="request_ram")
        asking = memory.get_port(write_capable=True, async_read=True)
        reading = memory.get_port(async_read=True)
        self.specials += memory, asking, reading
        # A result's last beat changes which request is the oldest, so the lane's next one waits.
        waits = at.valid & at.ends & (at.lane == beats.lane)
        free, asked = self.wire("free", ~at.valid | at.ready), Signal(name="asked")
        self.comb += [
            asking.we.eq(given.valid),
            asking.adr.eq(Cat(pushed.value[:-1], given.lane)),
            asking.dat_w.eq(Cat(*fields, parity(*fields))),
            reading.adr.eq(Cat(oldest[:-1], beats.lane)),
            beats.ready.eq(free & ~waits),
        ]
        self.sync += If(
            free,
            at.valid.eq(beats.valid & ~waits),
            [field.eq(getattr(beats, name)) for name, field in fields_of(at).items()],
            request.raw_bits().eq(reading.dat_r),
            asked.eq(pushed.counts[beats.lane] != oldest),
        )
        return request, asked, given.valid & self.unfinished[-1]

    def owed_by(self, lane: Value) -> Value:
        """`unfinished` for any lane, rounded down to an even number, through fewer gates."""
        owed = []
        for pushed, popped in zip(self.pushed.counts, self.popped.counts, strict=True):
            borrow, bits = C(0), []
            for i in range(len(pushed)):
                bits.append(pushed[i] ^ popped[i] ^ borrow)
                borrow = ~pushed[i] & popped[i] | ~(pushed[i] ^ popped[i]) & borrow
            owed.append(self.wire("owed", Cat(bits[1:])))
        return Cat(C(0), pick([lane == i for i in range(self.lanes)], owed))

    def _count_squeezed(
        self, at: Endpoint, request: Record, done: Value, sponges: Sequence[int]
    ) -> Value:
        """Returns the words of the request's earlier results."""
        self.submodules.counts = counts = LaneStore("squeezed", KEEP_BITS, self.lanes, at.lane)
        flags = {lane: Signal(name=f"squeezing{lane}") for lane in sponges}
        squeezing = Array(flags.get(lane, C(0)) for lane in range(self.lanes))[at.lane]
        earlier = self.wire("earlier", Mux(squeezing, counts.value, 0), KEEP_BITS)
        self.comb += counts.write.eq(at.valid & at.ready & at.ends)
        self.comb += counts.next.eq(earlier + request.final + 1)
        self.sync += [If(counts.write & (at.lane == i), f.eq(~done)) for i, f in flags.items()]
        return earlier

    def _write(
        self, at: Endpoint, request: Record, earlier: Value, mask: Value, done: Value
    ) -> None:
        write, stored, words = self.writes, self.stored, len(self.writes.enables)
        part = Signal(index_bits(words), name="part") if words > 1 else C(0)
        position = self.wire("position", at.position | part)
        offset = self.wire("offset", earlier + position, len(request.keep) + 1)
        address = self.wire("address", request.address + offset, len(request.address))
        aligned = self.wire("aligned", ((request.address + earlier) & mask) == 0)
        spread = self.wire("spread", gate(aligned, mask))
        to_final, to_keep = (
            self.wire(name, end - start, len(offset) + 1)
            for name, end, start in (
                ("to_final", request.final, position),
                ("to_keep", request.keep, offset),
            )
        )

        def is_written(column: int) -> Value:
            here = (((address ^ column) & (words - 1)) | spread) == spread
            wanted = [~left[-1] & (left >= (spread & column)) for left in (to_final, to_keep)]
            return here & wanted[0] & wanted[1]

        held = Endpoint([*event_layout(self.lanes), ("done", 1)], name="held")
        free = self.wire("free", ~held.valid | held.ready)
        has_words = self.wire("has_words", write.enables != 0)  # Else the CPU may have the buffer.
        event_waits = stored.valid
        if words == WIDEST_WORDS:  # A digest may end in every cycle. A batch's events never stall.
            event_waits &= ~stored.tag[Tag.BATCH]
        self.comb += [
            at.ready.eq(free & (aligned | (part == mask))),
            held.ready.eq((write.ready | ~has_words) & ~(held.done & event_waits)),
            # After a fault, an address may be wrong, so nothing more is written.
            write.valid.eq(held.valid & has_words & ~(held.done & event_waits) & ~self.fault),
        ]
        self.sync += [
            If(stored.ready, stored.valid.eq(0)),
            If(held.valid & held.ready & held.done, held.connect(stored, omit={"ready", "done"})),
            If(free, held.valid.eq(at.valid)),
            If(
                free & at.valid,
                held.lane.eq(at.lane),
                held.tag.eq(request.tag),
                held.done.eq(done & at.ready),
                write.address.eq(address << 2),
                write.enables.eq(Cat(map(is_written, range(words)))),
                [
                    target.eq(
                        Mux(aligned, value, Replicate(Array(split(value, size))[part], words))
                    )
                    for target, value, size in (
                        (write.data, at.data, 32),
                        (write.parities, at.parities, 4),
                    )
                ],
                part.eq(Mux(at.ready, 0, part + 1)) if words > 1 else [],
            ),
        ]

"""Sends a pipeline's chaining values from its RAM."""

from litex.soc.interconnect.stream import Endpoint, SyncFIFO
from migen import Array, Cat, If, Signal

from hashsoc.gateware.logic import Logic, Value, index_bits, split

READ_CYCLES = 2
"""From a request to its value: the RAM's address and its output both have a register."""


class ResultReader(Logic):
    """Reads a beat of the `finished` lane in each cycle in which the RAM's port is `free`.

    `stored` is the value of the lane that was asked for `READ_CYCLES` earlier. Its bits lie all
    over the core, so the multiplexer has registers and never stalls: a beat is read only if it
    will have room in a queue. That queue holds one result, so the next result wipes it.
    """

    def __init__(self, finished: Endpoint, free: Value, stored: Value, source: Endpoint) -> None:
        words = split(stored, len(source.data))
        beats = len(words)  # A power of two.
        self.submodules.queue = queue = SyncFIFO(source.description, beats, buffered=True)

        active, beat = Signal(name="active"), Signal(index_bits(beats), name="beat")
        unsent = Signal(beats.bit_length(), name="unsent")
        reads = self.wire("reads", active & free & ~unsent[-1])
        final = self.wire("final", beat == beats - 1)
        self.comb += finished.ready.eq(reads & final), queue.source.connect(source)
        self.sync += [
            active.eq(finished.valid & ~finished.ready),
            If(reads, beat.eq(beat + 1), If(final, beat.eq(0))),
            unsent.eq(unsent + reads - (source.valid & source.ready)),
        ]

        index, cycles = self.delay_by("index", beat, READ_CYCLES), READ_CYCLES
        while len(words) > 1:
            groups = max(1, len(words) // 4)
            select = index[groups.bit_length() - 1 : index_bits(len(words))]
            words = [self.delay("chosen", Array(words[i::groups])[select]) for i in range(groups)]
            index, cycles = self.delay("index", index), cycles + 1

        on_the_way = Signal(cycles, name="on_the_way")
        self.sync += on_the_way.eq(Cat(reads, on_the_way))
        self.comb += [
            queue.sink.valid.eq(on_the_way[-1]),
            queue.sink.data.eq(words[0]),
            queue.sink.lane.eq(self.delay_by("lane", finished.lane, cycles)),
            queue.sink.last.eq(self.delay_by("last", final, cycles)),
        ]

"""The one descriptor format, and the queues in which descriptors wait."""

from litex.soc.interconnect.stream import Endpoint
from migen import Array, Cat, If, Memory, Record, Signal

from hashsoc.gateware.core import COUNT_BITS, Layout, mode_bits
from hashsoc.gateware.family import Engine
from hashsoc.gateware.lane_memory import LaneMemory
from hashsoc.gateware.logic import Logic, Value, index_bits

SIZE_BITS = 21
"""A descriptor covers less than 2 MiB."""
RING_BITS = 5
QUEUE_DEPTH = 2
"""Descriptors of one lane: the one being read, and the next."""


def descriptor_layout(engine: Engine, address_bits: int) -> Layout:
    """What a channel keeps of a descriptor, beside `first` and `last`; see `Dma` for meanings."""
    fields = {
        "address": address_bits,
        "ring": RING_BITS,
        "size": SIZE_BITS,
        "bits": SIZE_BITS + 3,
        "mode": mode_bits(engine),
        "count": COUNT_BITS * engine.side_band.count,
        "tweak": engine.side_band.tweak_bits,
        "load": int(engine.side_band.load),
        "chain": address_bits * engine.side_band.load,
    }
    return [(name, bits) for name, bits in fields.items() if bits]


class LaneStore(Logic):
    """A value for each lane, in distributed RAM: `value` is that of `lane`, at once."""

    def __init__(self, name: str, bits: int, lanes: int, lane: Value) -> None:
        self.submodules.memory = LaneMemory(name, bits, max(lanes, 2))
        port = self.memory.port(lane, write_capable=True)
        self.value, self.next, self.write = port.dat_r, port.dat_w, port.we


class LaneQueues(Logic):
    """A queue of `QUEUE_DEPTH` entries for each lane, all in one RAM.

    `head` is the oldest entry of `lane` and `pop` removes it. `filled` has a bit for each lane.
    `sink` is always ready, and drops what a full queue cannot hold: the firmware counts.
    """

    def __init__(self, layout: Layout, lanes: int) -> None:
        self.sink = sink = Endpoint([("lane", index_bits(lanes)), *layout], name="push")
        self.lane = Signal(index_bits(lanes), name="queue_lane")
        self.head = head = Record([("first", 1), ("last", 1), *layout], name="head")
        self.pop = Signal(name="pop")

        memory = Memory(len(head), QUEUE_DEPTH * lanes, name="queues")
        write, read = memory.get_port(write_capable=True), memory.get_port(async_read=True)
        self.specials += memory, write, read

        slot_bits = index_bits(QUEUE_DEPTH)
        pushed = [Signal(slot_bits + 1, name=f"pushed{i}") for i in range(lanes)]
        popped = [Signal(slot_bits + 1, name=f"popped{i}") for i in range(lanes)]
        pairs = list(zip(pushed, popped, strict=True))
        self.filled = self.wire("filled", Cat(a != b for a, b in pairs))
        full = Array(a ^ b == QUEUE_DEPTH for a, b in pairs)[sink.lane]

        self.comb += [
            sink.ready.eq(1),
            write.we.eq(sink.valid & ~full),
            write.adr.eq(Cat(Array(a[:slot_bits] for a in pushed)[sink.lane], sink.lane)),
            write.dat_w.eq(Cat(getattr(sink, name) for name, _ in head.layout)),
            read.adr.eq(Cat(Array(b[:slot_bits] for b in popped)[self.lane], self.lane)),
            head.raw_bits().eq(read.dat_r),
        ]
        for i, (a, b) in enumerate(pairs):
            self.sync += [
                If(write.we & (sink.lane == i), a.eq(a + 1)),
                If(self.pop & (self.lane == i), b.eq(b + 1)),
            ]

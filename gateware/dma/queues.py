"""The queues in which descriptors wait for the walker, and cross into its clock."""

from litex.soc.interconnect.stream import Endpoint
from migen import Cat, If, Memory, Record, Signal

from hashsoc.gateware.core.layouts import Layout
from hashsoc.gateware.dma.descriptor import MANY_LANES, QUEUE_DEPTH
from hashsoc.gateware.dma.fifos import DEPTH
from hashsoc.gateware.dma.pipeline import LaneCounters
from hashsoc.gateware.logic import Logic, index_bits


class LaneQueues(Logic):
    """A queue of `QUEUE_DEPTH` entries for each lane, all in one RAM that is written in `sys`.

    | port             | domain   | meaning                                                      |
    |------------------|----------|--------------------------------------------------------------|
    | `write`, `entry` | sys      | in: stores an entry of the lane `write.lane`                 |
    | `arrival`        | `reader` | in: the same strobe and lane, once they have crossed         |
    | `filled`         | `reader` | for each lane, whether it has an entry                       |
    | `oldest`         | `reader` | for each lane, the slot of its oldest entry                  |
    | `lane`, `slot`   | `reader` | in: the entry that `head` shows in the same cycle            |
    | `pop`            | `reader` | in: removes the oldest entry of `pop.lane`, which has one    |
    | `overflowed`     | `reader` | an entry has overwritten another; it stays set until a reset |

    If `in_block_ram`, synthesis may put the RAM and two registers after `head` into a block RAM.
    """

    def __init__(self, layout: Layout, lanes: int, reader: str) -> None:
        lane_bits, slot_bits = index_bits(lanes), index_bits(QUEUE_DEPTH)
        self.write, self.arrival, self.pop = (
            Endpoint([("lane", lane_bits)], name=name) for name in ("write", "arrival", "pop")
        )
        self.entry, self.head = Record(layout, name="entry"), Record(layout, name="head")
        self.lane, self.slot = Signal(lane_bits, name="lane"), Signal(slot_bits, name="slot")
        self.overflowed = Signal(name="overflowed")
        self.in_block_ram = QUEUE_DEPTH * lanes > DEPTH

        write = self.write
        self.submodules.free = LaneCounters("free_slot", slot_bits, lanes, write.lane, write.valid)
        memory = Memory(len(self.head), QUEUE_DEPTH * lanes, name="descriptor_ram")
        writing = memory.get_port(write_capable=True, async_read=True)
        reading = memory.get_port(async_read=True)
        self.specials += memory, writing, reading
        self.comb += [
            writing.we.eq(write.valid),
            writing.adr.eq(Cat(self.free.value, write.lane)),
            writing.dat_w.eq(self.entry.raw_bits()),
            reading.adr.eq(Cat(self.slot, self.lane)),
            self.head.raw_bits().eq(reading.dat_r),
        ]

        levels = [
            Signal(QUEUE_DEPTH, name=f"level{i}") for i in range(lanes)
        ]  # A 1 for each entry.
        self.filled = [level[0] for level in levels]
        self.oldest = [Signal(slot_bits, name=f"oldest{i}") for i in range(lanes)]
        sync = getattr(self.sync, reader)
        for i, (level, oldest) in enumerate(zip(levels, self.oldest, strict=True)):
            push, pop = (end.valid & (end.lane == i) for end in (self.arrival, self.pop))
            sync += [
                If(push & ~pop, level.eq(Cat(1, level))),
                If(pop & ~push, level.eq(level[1:])),
                If(pop, oldest.eq(oldest + 1)),
                [If(push & level[-1], self.overflowed.eq(1))] * (lanes < MANY_LANES),
            ]
        if lanes >= MANY_LANES:  # One level of gates for each lane, and then a tree.
            arrival, full = self.arrival, Cat(level[-1] for level in levels)
            pushed = Cat(arrival.valid & (arrival.lane == i) for i in range(lanes))
            sync += If((pushed & full) != 0, self.overflowed.eq(1))

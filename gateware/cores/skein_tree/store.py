"""The RAM in which blocks wait until they make up a whole tree node."""

from litex.soc.interconnect.stream import Endpoint, SyncFIFO
from migen import READ_FIRST, C, Cat, If, Memory, Mux, Record, Signal

from hashsoc.gateware.core.layouts import COUNT_BITS, Layout
from hashsoc.gateware.families.skein import TREE_LEVELS, TREE_MAX_FANOUT, TREE_MAX_LEAF
from hashsoc.gateware.family import Engine
from hashsoc.gateware.lane_memory import LaneMemory
from hashsoc.gateware.logic import Logic, Value, gate, index_bits

INDEX_BITS = max(TREE_MAX_LEAF, TREE_MAX_FANOUT)
"""The width of a block's index within its node."""

CARRY = 0
"""The address of a capped root's chaining value. Its slot holds no node."""

ROLE: Layout = [("level", index_bits(TREE_LEVELS + 2)), ("closing", 1), ("root", 1), ("pauses", 1)]
"""What becomes of a node's result. A `closing` node is the last of its level."""


class NodeStore(Logic):
    """Cuts each level's blocks into nodes, and offers a node once it is whole.

    A level's blocks come in order: the message from `leaves`, the results of the level below from
    `results`. Each node has a slot of the RAM, so memory grows with the height and the lanes only.
    A *capped* root is one at the height limit Ym, which may have any number of children. It is cut
    into pieces of a node's size: one that `pauses` passes its result to the next, which `resumes`.

    | port      | meaning                                                                      |
    |-----------|------------------------------------------------------------------------------|
    | `shape`   | Yl, Yf and Ym                                                                |
    | `nodes`   | whole nodes: a role, a `slot`, and the index of the `final` block in it      |
    | `port`    | reads a block and its `count`, at the address `Cat(index, slot)`             |
    | `freed`   | takes back a slot that has been read; always ready                           |
    | `carried` | a strobe: the result of a piece that `pauses` has reached `CARRY`            |
    | `at_rest` | every whole node has given its result                                        |
    | `wipe`    | hold it until `wiped`, to clear the RAM and begin anew                       |

    A result ends one node and completes at most one, so results never add to the nodes in flight
    and are always taken. Only `leaves` has to wait for room, and the tree cannot deadlock.
    """

    def __init__(self, engine: Engine, results: Endpoint) -> None:
        bits = 8 * engine.block_bytes
        # For each lane, one node being hashed and one waiting; 4 more cover the loop's latency.
        self.most_in_flight = 2 * engine.lanes + 4
        # Each level above the leaves also has a slot that it is filling, and CARRY has one.
        self.slots = self.most_in_flight + TREE_LEVELS
        slot = [("slot", index_bits(self.slots))]
        node = [*ROLE, *slot, ("final", INDEX_BITS), ("short", 1), ("resumes", 1)]

        # The output register also gives a node's last block the time to reach the RAM.
        self.submodules.whole = SyncFIFO(node, self.most_in_flight, buffered=True)
        self.submodules.free = SyncFIFO(slot, self.slots)
        self.specials.ram = Memory(bits + COUNT_BITS, self.slots << INDEX_BITS, name="nodes")
        self.specials.port = self.ram.get_port(has_re=True, mode=READ_FIRST)

        self.shape = Record([("leaf", 8), ("fanout", 8), ("height", 8)], name="shape")
        self.leaves = Endpoint([("data", bits), ("count", COUNT_BITS)], name="leaves")
        self.nodes, self.freed = self.whole.source, self.free.sink
        self.carried, self.at_rest = Signal(name="carried"), Signal(name="at_rest")
        self.wipe, self.wiped = Signal(name="wipe"), Signal(name="wiped")

        block = self._admit(results)
        self._write(block, *self._place(block))

    def _admit(self, results: Endpoint) -> Record:
        """The block to be stored, with the level that it enters and the role of its child node."""
        leaves = self.leaves
        layout = [("valid", 1), *ROLE, ("data", len(leaves.data)), ("count", COUNT_BITS)]
        block = Record(layout, name="entering")
        block.data.reset_less = block.count.reset_less = True
        in_flight = Signal(index_bits(self.most_in_flight + 1), name="in_flight")
        room = self.wire("leaf_room", in_flight < self.most_in_flight - 1)  # Less one in `block`.
        takes_leaf = self.wire("takes_leaf", leaves.valid & leaves.ready)

        self.comb += [
            results.ready.eq(1),
            leaves.ready.eq(room & ~results.valid),
            self.at_rest.eq((in_flight == 0) & ~block.valid),
        ]
        self.sync += [
            in_flight.eq(in_flight + self.whole.sink.valid - (block.valid & (block.level != 1))),
            block.valid.eq(results.valid | takes_leaf),
            block.level.eq(Mux(results.valid, results.level + 1, 1)),
            block.closing.eq(Mux(results.valid, results.closing, leaves.last)),
            block.root.eq(results.valid & results.root),
            block.pauses.eq(results.valid & results.pauses),
            If(self.wipe, block.data.eq(0), block.count.eq(0)).Else(
                block.data.eq(Mux(results.valid, results.data, leaves.data)),
                block.count.eq(leaves.count),
            ),
        ]
        return block

    def _place(self, block: Record) -> tuple[Value, Value, Value]:
        """Adds `block` to its level's node. Returns whether it does, its address and its count."""
        shift = index_bits(len(block.data))
        layout = [("slot", len(self.freed.slot)), ("blocks", COUNT_BITS - shift), ("wide", 1)]
        before, after = Record(layout, name="level"), Record(layout, name="grown")
        self.submodules.levels = levels = LaneMemory("levels", len(before), TREE_LEVELS + 1)
        height = Signal(len(block.level), name="height")

        joins = self.wire("joins", block.valid & ~block.root & ~block.pauses)
        is_leaf = self.wire("is_leaf", block.level == 1)
        capped = self.wire("capped", block.level == self.shape.height)
        size = self.wire("node_size", Mux(is_leaf, self.shape.leaf, self.shape.fanout))
        mask = self.wire("index_mask", Cat(1, *(size > i for i in range(1, INDEX_BITS))))
        index = self.wire("block_index", before.blocks & mask, INDEX_BITS)
        fills = self.wire("fills", index == mask)

        node = self.whole.sink
        levels.write(joins, block.level, after.raw_bits())
        self.sync += If(joins & (block.level > height), height.eq(block.level))
        self.sync += If(self.wipe, height.eq(0))
        self.comb += [
            before.raw_bits().eq(gate(block.level <= height, levels.read(block.level))),
            after.slot.eq(Mux(index == 0, self._allocate(joins & (index == 0)), before.slot)),
            after.blocks.eq(before.blocks + 1),
            after.wide.eq(before.wide | fills),  # Any further block is not in the first node.
            node.valid.eq(joins & (fills | block.closing)),
            node.level.eq(block.level),
            node.closing.eq(block.closing),
            node.root.eq(block.closing & (capped | ~before.wide)),
            node.pauses.eq(capped & ~block.closing),
            node.resumes.eq(capped & before.wide),
            node.slot.eq(after.slot),
            node.final.eq(index),
            node.short.eq(~fills),
        ]
        count = Mux(is_leaf, block.count, Cat(C(0, shift), after.blocks))
        return joins, Cat(index, after.slot), count

    def _allocate(self, takes: Value) -> Value:
        """A slot: a freed one if possible, so that few need wiping."""
        free = self.free.source
        self.highest = Signal(len(free.slot), reset=self.slots - 1, name="highest_slot")
        self.comb += free.ready.eq(takes | self.wipe)
        self.sync += If(takes & ~free.valid, self.highest.eq(self.highest + 1))
        self.sync += If(self.wiped, self.highest.eq(0))
        return self.wire("spare_slot", Mux(free.valid, free.slot, self.highest + 1), len(free.slot))

    def _write(self, block: Record, joins: Value, address: Value, count: Value) -> None:
        self.specials.writer = writer = self.ram.get_port(write_capable=True, async_read=True)
        sweep = Signal(len(writer.adr), name="sweep")
        zeroed = Signal(name="zeroed")  # Whether `block` has been cleared.
        carries = self.wire("carries", block.valid & block.pauses)
        self.sync += [
            self.carried.eq(carries),
            zeroed.eq(self.wipe & ~self.wiped),
            sweep.eq(Mux(zeroed & ~self.wiped, sweep + 1, 0)),
        ]
        self.comb += [
            self.wiped.eq(sweep == Cat(C(2**INDEX_BITS - 1), self.highest)),
            writer.we.eq(self.delay("writes", joins | carries | zeroed)),
            writer.adr.eq(self.delay("address", Mux(joins, address, Mux(zeroed, sweep, CARRY)))),
            writer.dat_w.eq(self.delay("written", Cat(block.data, count))),
        ]

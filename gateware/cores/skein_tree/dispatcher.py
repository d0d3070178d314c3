"""Dispatches tree nodes to lanes."""

from litex.soc.interconnect.stream import Endpoint
from migen import Array, Cat, If, Mux, Record, Signal

from hashsoc.gateware.core.layouts import block_layout, mode_bits
from hashsoc.gateware.cores.skein_tree.store import CARRY, INDEX_BITS, ROLE, NodeStore
from hashsoc.gateware.families.skein import Tweak
from hashsoc.gateware.family import Engine
from hashsoc.gateware.lane_memory import LaneMemory
from hashsoc.gateware.logic import Logic, index_bits

MESSAGE_TYPE = 48


class Dispatcher(Logic):
    """Visits the lanes round robin. A busy lane gets its next block, a free one a new node.

    `tickets` is the `Collector`'s order queue, which gets an entry with each node's last block. No
    busy lane is ever skipped, so nodes of one size end in the order in which they began. Three
    kinds of node wait before they begin:

    - a short node, until all lanes are free, so that it overtakes none;
    - the root, for lane 0;
    - a piece of a capped root, for the result of the piece before, which it then loads.

    Block RAMs are slow and lie far apart, so their address and their output each have a register.
    """

    def __init__(self, engine: Engine, store: NodeStore, tickets: Endpoint) -> None:
        self.source = source = Endpoint(
            block_layout(engine, 8 * engine.block_bytes), name="dispatched"
        )
        self.mode = Signal(mode_bits(engine), name="tree_mode")

        lanes, waiting, order_queue = engine.lanes, store.nodes, tickets
        lane = Signal(index_bits(lanes), name="dispatch_lane")
        busy = Array(Signal(name=f"has_node{i}") for i in range(lanes))
        carry_due = Signal(name="carry_due")

        any_busy = self.wire("any_node", Cat(*busy) != 0)
        any_work = self.wire("any_work", any_busy | waiting.valid)
        goes_on = self.wire("node_goes_on", busy[lane])
        held = waiting.short & any_busy | waiting.root & (lane != 0) | waiting.resumes & carry_due
        wants = self.wire("lane_wants", goes_on | waiting.valid & ~held)

        node = Record(waiting.description.payload_layout, name="node")
        index = Signal(INDEX_BITS, name="node_index")
        loads = self.wire("node_loads", node.resumes & ~goes_on)
        opens = self.wire("node_opens", ~node.resumes & ~goes_on)
        ends = self.wire("node_ends", ~loads & (index == node.final))
        room = self.wire("dispatch_room", ~source.valid | source.ready)
        sends = self.wire("dispatches", wants & room & (~ends | order_queue.ready))

        job = Cat(node.raw_bits(), index)
        self.submodules.jobs = jobs = LaneMemory("jobs", len(job), lanes)
        jobs.write(sends, lane, Cat(node.raw_bits(), Mux(loads, index, index + 1)))
        side_band = [("valid", 1), ("first", 1), ("last", 1), ("load", 1)]
        side_band += [("lane", len(source.lane)), ("tweak", len(source.tweak))]
        asked, read = Record(side_band, name="asked"), Record(side_band, name="read")
        address = Signal(len(store.port.adr), name="node_address")
        fetched = self.delay("fetched", store.port.dat_r, enable=room)
        self.comb += [
            job.eq(Mux(goes_on, jobs.read(lane), waiting.payload.raw_bits())),
            waiting.ready.eq(sends & ~goes_on),
            store.port.re.eq(room),
            store.port.adr.eq(address),
            Cat(source.data, source.count).eq(fetched),
            source.mode.eq(self.mode),
            store.freed.valid.eq(room & asked.valid & asked.tweak[Tweak.TO_TAP]),
            store.freed.slot.eq(address[INDEX_BITS:]),
            order_queue.valid.eq(sends & ends),
            order_queue.lane.eq(lane),
            [getattr(order_queue, name).eq(getattr(node, name)) for name, _ in ROLE],
        ]
        self.sync += [
            If(sends | ~wants & any_work, lane.eq(Mux(lane == lanes - 1, 0, lane + 1))),
            If(store.carried, carry_due.eq(0)),
            If(waiting.ready & waiting.pauses, carry_due.eq(1)),
            If(
                room,
                asked.valid.eq(sends),
                read.raw_bits().eq(asked.raw_bits()),
                [getattr(source, name).eq(getattr(read, name)) for name, _ in side_band],
            ),
            # While the store is wiped, its port follows the first address to be cleared.
            If(store.wipe, address.eq(CARRY)),
            If(
                sends,
                address.eq(Mux(loads, CARRY, Cat(index, node.slot))),
                busy[lane].eq(~ends),
                asked.lane.eq(lane),
                asked.load.eq(loads),
                asked.first.eq(opens),
                asked.last.eq(ends & node.root),
                asked.tweak.eq(
                    node.level << Tweak.LEVEL
                    | node.pauses << Tweak.PAUSE
                    | MESSAGE_TYPE << Tweak.TYPE
                    | opens << Tweak.FROM_ORIGIN
                    | ends << Tweak.TO_TAP
                ),
            ),
        ]

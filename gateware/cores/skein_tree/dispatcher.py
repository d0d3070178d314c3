"""Dealing nodes to lanes."""

from litex.soc.interconnect.stream import Endpoint
from migen import Array, Cat, If, Mux, Record, Signal

from hashsoc.gateware.core import block_layout, mode_bits
from hashsoc.gateware.cores.skein_tree.store import CARRY, INDEX_BITS, ROLE, NodeStore
from hashsoc.gateware.families.skein import Tweak
from hashsoc.gateware.family import Engine
from hashsoc.gateware.lane_memory import LaneMemory
from hashsoc.gateware.logic import Logic, index_bits

MESSAGE_TYPE = 48


class Dealer(Logic):
    """Visits the lanes in turn. Each gets a block of its node, and a free one takes the next node.

    No lane with a node is ever passed over, so nodes of one size end in the order in which they
    began, and that is the order of their `tickets`. Three kinds of node wait before they begin:
    a short one until it cannot overtake any, the root for lane 0, and a piece of a capped root for
    the result of the piece before, which it then loads.
    """

    def __init__(self, engine: Engine, store: NodeStore, tickets: Endpoint) -> None:
        self.source = source = Endpoint(block_layout(engine, 8 * engine.block_bytes), name="dealt")
        self.mode = Signal(mode_bits(engine), name="tree_mode")

        lanes, waiting = engine.lanes, store.nodes
        turn = Signal(index_bits(lanes), name="deal_turn")
        busy = Array(Signal(name=f"has_node{i}") for i in range(lanes))
        carry_due = Signal(name="carry_due")

        any_busy = self.wire("any_node", Cat(*busy) != 0)
        any_work = self.wire("any_work", any_busy | waiting.valid)
        goes_on = self.wire("node_goes_on", busy[turn])
        held = waiting.short & any_busy | waiting.root & (turn != 0) | waiting.resumes & carry_due
        wants = self.wire("lane_wants", goes_on | waiting.valid & ~held)

        node = Record(waiting.description.payload_layout, name="node")
        index = Signal(INDEX_BITS, name="node_index")
        loads = self.wire("node_loads", node.resumes & ~goes_on)
        opens = self.wire("node_opens", ~node.resumes & ~goes_on)
        ends = self.wire("node_ends", ~loads & (index == node.final))
        room = self.wire("deal_room", ~source.valid | source.ready)
        sends = self.wire("deals", wants & room & (~ends | tickets.ready))

        job = Cat(node.raw_bits(), index)
        self.submodules.jobs = jobs = LaneMemory("jobs", len(job), lanes)
        jobs.write(sends, turn, Cat(node.raw_bits(), Mux(loads, index, index + 1)))
        self.comb += [
            job.eq(Mux(goes_on, jobs.read(turn), waiting.payload.raw_bits())),
            waiting.ready.eq(sends & ~goes_on),
            # While the store is wiped, its port follows the first address to be cleared.
            store.port.re.eq(room & any_work | store.wipe),
            store.port.adr.eq(Mux(loads | store.wipe, CARRY, Cat(index, node.slot))),
            Cat(source.data, source.count).eq(store.port.dat_r),
            source.mode.eq(self.mode),
            store.freed.valid.eq(sends & ends),
            store.freed.slot.eq(node.slot),
            tickets.valid.eq(sends & ends),
            tickets.lane.eq(turn),
            [getattr(tickets, name).eq(getattr(node, name)) for name, _ in ROLE],
        ]
        self.sync += [
            If(sends | ~wants & any_work, turn.eq(Mux(turn == lanes - 1, 0, turn + 1))),
            If(store.carried, carry_due.eq(0)),
            If(waiting.ready & waiting.pauses, carry_due.eq(1)),
            If(room, source.valid.eq(sends)),
            If(
                sends,
                busy[turn].eq(~ends),
                source.lane.eq(turn),
                source.load.eq(loads),
                source.first.eq(opens),
                source.last.eq(ends & node.root),
                source.tweak.eq(
                    node.level << Tweak.LEVEL
                    | node.pauses << Tweak.PAUSE
                    | MESSAGE_TYPE << Tweak.TYPE
                    | opens << Tweak.FROM_ORIGIN
                    | ends << Tweak.TO_TAP
                ),
            ),
        ]

"""BLAKE3's plain hashing: the chunks of a message, its stack of chaining values, and their parents.

Each lane hashes a message of its own. After every second chunk, the lane's input waits while the
parents that are due go through the core. They enter it between the blocks of other lanes.
"""

from litex.soc.interconnect.stream import Endpoint
from migen import FSM, READ_FIRST, Array, Cat, If, Memory, Mux, NextState, Signal

from hashsoc.gateware.arbiter import RoundRobin
from hashsoc.gateware.core import Core
from hashsoc.gateware.core.layouts import RESULT_BITS
from hashsoc.gateware.families.blake3 import BLOCK_BYTES, CHUNK_BYTES, LEVELS, VALUE_BYTES, Tweak
from hashsoc.gateware.family import Engine
from hashsoc.gateware.logic import Logic, Value, gate, index_bits
from hashsoc.gateware.pad.padder import Padder

DEPTH_BITS = index_bits(LEVELS + 2)
"""The stack has a value for each level at most, and that of the newest chunk."""
VALUE_WORDS = 8 * VALUE_BYTES // RESULT_BITS
DIGESTS_BITS = 4
"""A lane of a core has room for fewer than 16 messages of one block."""


class FrontEnd(Core):
    """`-pad`, with the ports that `gateware/pad/__init__.py` describes."""

    def __init__(self, engine: Engine, port_bits: int, inner: Core) -> None:
        super().__init__(engine, port_bits)
        self.submodules.inner = inner
        self.submodules.padder = padder = Padder(inner.engine, port_bits)
        self.submodules.tree = Tree(engine, padder.source, inner.sink, inner.source, self.source)
        if engine.xof:
            self.comb += self.tree.repeated.eq(inner.granted)
        self.comb += self.sink.connect(padder.sink)


class Tree(Logic):
    """Stands between a `Padder` and the core, on both of the core's streams.

    | port      | meaning                                                       |
    |-----------|---------------------------------------------------------------|
    | `padded`  | in: messages, filled with zeros to whole blocks, with `count` |
    | `blocks`  | to the core: those blocks as chunks, and parents between them |
    | `results` | from the core                                                 |
    | `digests` | out: the results of roots                                     |

    `repeated` has a strobe for each lane: its root goes through the core once more.
    """

    def __init__(
        self,
        engine: Engine,
        padded: Endpoint,
        blocks: Endpoint,
        results: Endpoint,
        digests: Endpoint,
    ) -> None:
        self.lanes, self.repeated = range(engine.lanes), Signal(engine.lanes, name="repeated")
        self.depth = self._each_lane("depth", DEPTH_BITS)  # Counts the values still in the core.
        self.stored = self._each_lane("stored", DEPTH_BITS)
        self.merges = self._each_lane("merges_due", DEPTH_BITS)
        self.ended = self._each_lane("ended")
        self.stack = Memory(RESULT_BITS, VALUE_WORDS * engine.lanes << DEPTH_BITS, name="stack")
        self.specials += self.stack

        # A lane with parents due has no other result to wait for once its stack is complete.
        due = Cat((self.merges[i] != 0) & (self.stored[i] == self.depth[i]) for i in self.lanes)
        self.due = self.wire("parents_due", due)
        self.submodules.order = RoundRobin(self.due)
        self.word = Signal(index_bits(8 * BLOCK_BYTES // len(blocks.data)), name="word")
        sent = self.wire("sent", blocks.valid & blocks.ready)
        final = self.wire("final", self.word == 8 * BLOCK_BYTES // len(blocks.data) - 1)
        self.block_sent = self.wire("block_sent", sent & final)
        self.sync += If(sent, self.word.eq(Mux(final, 0, self.word + 1)))

        self.submodules.fsm = FSM("MESSAGE")
        self._send_chunks(padded, blocks)
        self._send_parents(blocks)
        self._take_results(blocks, results, digests)

    def _each_lane(self, name: str, bits: int = 1) -> Value:
        return Array(Signal(bits, name=f"{name}{i}") for i in self.lanes)

    def _send_chunks(self, padded: Endpoint, blocks: Endpoint) -> None:
        """Chunk number n, from 1, completes as many subtrees as n has trailing zeros."""
        lane, within = padded.lane, self._each_lane("within_chunk")
        offset, number = padded.count[: index_bits(8 * CHUNK_BYTES)], padded.count[-LEVELS:]
        zeros = Signal(DEPTH_BITS, name="trailing_zeros")
        self.comb += [If(number[i], zeros.eq(i)) for i in reversed(range(LEVELS))]

        depth = self.wire("lane_depth", self.depth[lane])
        ends = self.wire("chunk_ends", padded.last | (offset == 0))
        is_root = self.wire("chunk_is_root", padded.last & (depth == 0))
        yields = self.wire("yields", (self.word == 0) & (self.due != 0))
        going = self.wire("going", (self.merges[lane] == 0) & ~yields)
        self.fsm.act(
            "MESSAGE",
            padded.connect(blocks, keep={"data", "lane", "count"}),
            blocks.valid.eq(padded.valid & going),
            padded.ready.eq(blocks.ready & going),
            blocks.first.eq(~within[lane]),
            blocks.last.eq(ends),
            blocks.tweak.eq(Tweak.CHUNK_END.value | Mux(is_root, Tweak.ROOT.value, 0)),
            self.order.advance.eq(~self._due_in_turn()),
            If(yields & self._due_in_turn(), NextState("READ")),
        )
        self.sync += If(
            self.fsm.ongoing("MESSAGE") & self.block_sent,
            within[lane].eq(~ends),
            If(
                ends & ~is_root,
                self.depth[lane].eq(depth + 1),
                self.merges[lane].eq(Mux(padded.last, depth, zeros)),
                self.ended[lane].eq(padded.last),
            ),
        )

    def _due_in_turn(self) -> Value:
        return Array(self.due)[self.order.turn]

    def _send_parents(self, blocks: Endpoint) -> None:
        """The two values at the top of the stack are the block. They are read a word a cycle."""
        lane = self.order.turn
        depth = self.wire("parent_depth", self.depth[lane])
        is_root = self.wire("parent_is_root", self.ended[lane] & (depth == 2))
        port = self.stack.get_port(has_re=True, mode=READ_FIRST)
        self.specials += port

        per_word = len(blocks.data) // RESULT_BITS
        index = Signal(index_bits(2 * VALUE_WORDS), name="parent_index")
        entry = self.wire("entry", depth - 2 + index[-1], DEPTH_BITS)
        self.comb += port.adr.eq(Cat(index[:-1], entry, lane))
        earlier = Signal(len(blocks.data) - RESULT_BITS, name="parent_words", reset_less=True)
        word = self.wire("parent_word", Cat(earlier, port.dat_r))
        self.sync += If(port.re, earlier.eq(word[RESULT_BITS:]), index.eq(index + 1))

        filled = index[: index_bits(per_word)] == per_word - 1
        self.fsm.act("READ", port.re.eq(1), If(filled, NextState("PARENT")))
        self.fsm.act(
            "PARENT",
            blocks.valid.eq(1),
            blocks.data.eq(word),
            blocks.lane.eq(lane),
            blocks.first.eq(1),
            blocks.last.eq(1),
            blocks.count.eq(8 * BLOCK_BYTES),
            blocks.tweak.eq(Tweak.PARENT.value | Mux(is_root, Tweak.ROOT.value, 0)),
            If(self.block_sent, NextState("MESSAGE")).Elif(
                blocks.ready, port.re.eq(1), NextState("READ")
            ),
        )
        self.sync += If(
            self.fsm.ongoing("PARENT") & self.block_sent,
            self.stored[lane].eq(depth - 2),
            self.depth[lane].eq(gate(~is_root, self.wire("merged", depth - 1, DEPTH_BITS))),
            self.merges[lane].eq(self.merges[lane] - 1),
        )

    def _take_results(self, blocks: Endpoint, results: Endpoint, digests: Endpoint) -> None:
        """A root is sent only when its lane owes no chaining value, so digests come first."""
        owed = self._each_lane("digests_due", DIGESTS_BITS)
        is_digest = self.wire("is_digest", owed[results.lane] != 0)
        port = self.stack.get_port(write_capable=True, mode=READ_FIRST)
        self.specials += port
        index = Signal(index_bits(VALUE_WORDS), name="result_index")
        stored = self.wire("lane_stored", self.stored[results.lane])
        self.comb += [
            results.connect(digests, omit={"valid", "ready"}),
            digests.valid.eq(results.valid & is_digest),
            results.ready.eq(digests.ready | ~is_digest),
            port.we.eq(results.valid & ~is_digest),
            port.adr.eq(Cat(index, stored, results.lane)),
            port.dat_w.eq(results.data),
        ]
        rooted = self.wire("rooted", self.block_sent & ((blocks.tweak & Tweak.ROOT.value) != 0))
        given = self.wire("given", digests.valid & digests.ready & digests.last)
        more = [rooted & (blocks.lane == i) | self.repeated[i] for i in self.lanes]
        self.sync += [
            If(port.we, index.eq(index + 1)),
            If(port.we & results.last, self.stored[results.lane].eq(stored + 1)),
            [
                count.eq(count + more[i] - (given & (results.lane == i)))
                for i, count in enumerate(owed)
            ],
        ]

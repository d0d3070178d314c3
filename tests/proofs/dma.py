"""The DMA reads and writes where its descriptors say, and nowhere else."""

from types import SimpleNamespace

from litex.soc.interconnect.stream import Endpoint
from migen import Array, C, Cat, If, Mux, Record, Signal

from hashsoc.gateware.buffer import write_layout
from hashsoc.gateware.core import result_layout
from hashsoc.gateware.dma import datapath, descriptor, walker
from hashsoc.gateware.dma.descriptor import QUEUE_DEPTH, SIZE_BITS
from hashsoc.gateware.family import Algorithm, Architecture, CoreType, Engine, SideBand
from hashsoc.gateware.padding import Padding
from tests.proofs.prover import Proof, inner
from tests.proofs.turns import claim_fairness

LANES = 3
ADDRESS_BITS = 10
WORD_BYTES = 8
BLOCK_WORDS = (2, 4)
"""Of each mode."""


def queue_state(proof, queues, lane):
    """How many entries the lane has, and the address of the oldest."""
    pushed, popped = inner(queues, f"pushed{lane}"), inner(queues, f"popped{lane}")
    count = proof.wire("count", pushed - popped, len(pushed))
    proof.lemma(count <= QUEUE_DEPTH)
    return count, proof.wire("front", Cat(popped[0], C(lane, 2)))


class LaneQueues(Proof):
    """Each lane gives what it took, once and in order, if only filled lanes are popped."""

    module = descriptor
    mutations = (("sink.valid & ~full", "sink.valid"), ("(self.lane == i)", "(self.lane >= i)"))

    def watch(self, module):
        self.submodules.queues = queues = module.LaneQueues([("data", 4)], LANES)
        sink, wanted = queues.sink, Signal(name="wanted")
        self.comb += queues.pop.eq(
            wanted & (queues.lane < LANES) & Array(queues.filled)[queues.lane]
        )
        for lane in range(LANES):
            count = Signal(2, name="entries")
            oldest, newest = Signal(6, name="oldest"), Signal(6, name="newest")
            push = self.wire("push", sink.valid & (sink.lane == lane) & (count < QUEUE_DEPTH))
            pop = self.wire("popping", queues.pop & (queues.lane == lane))
            entry = Cat(sink.first, sink.last, sink.data)
            self.sync += [
                count.eq(count + push - pop),
                If(pop, oldest.eq(newest)),
                If(push, If(count == pop, oldest.eq(entry)).Else(newest.eq(entry))),
            ]
            self.claim(queues.filled[lane] == (count != 0))
            self.claim(queues.head.raw_bits() == oldest, when=(queues.lane == lane) & (count != 0))

            real_count, front = queue_state(self, queues, lane)
            self.lemma(real_count == count)
            self.lemma(self.peek(queues, front) == oldest, when=count != 0)
            self.lemma(self.peek(queues, front ^ 1) == newest, when=count == 2)


class Walker(Proof):
    """For any descriptors at all, each lane gets its chain block and then its words, in order."""

    module = walker
    mutations = (
        ("at.address & ~ring | moved & ring", "moved"),  # Leaves the ring.
        ("at.ring > i", "at.ring >= i"),
        ("at.chain + in_bytes(at.word)", "at.chain + in_bytes(at.word + 1)"),
        ("following >= head.size", "following > head.size"),  # Reads a block too many.
        ("offsets.write.eq(moving)", "offsets.write.eq(active)"),  # Loses words when stalled.
        ("~active | moving & block_ends", "~active"),  # Starves the other lanes.
    )

    def watch(self, module):
        algorithms = tuple(
            Algorithm(f"probe{mode}", mode, 32, words * WORD_BYTES, Padding())
            for mode, words in enumerate(BLOCK_WORDS)
        )
        core = CoreType("probe", "", algorithms, (), "", SideBand(load=True))
        engine = Engine(core, Architecture("x1", 1, 50, LANES))
        self.submodules.walker = design = module.Walker(engine, 8 * WORD_BYTES, ADDRESS_BITS)
        source, turn = design.source, design.order.turn
        self.advance = self.wire("has_room", ~source.valid | source.ready)

        # What each lane is due next; that of the lane in turn must come out two stages later.
        dues = [self._follow(design, lane) for lane in range(LANES)]
        due = Array(due.raw_bits() for due in dues)[turn]
        middle, out = Record(dues[0].layout, name="middle"), Record(dues[0].layout, name="out")
        self.sync += If(
            self.advance, middle.raw_bits().eq(due), out.raw_bits().eq(middle.raw_bits())
        )
        self._claim_word(source, out)
        self.lemma(inner(design, "at_valid") == middle.valid)
        for name in ("lane", "address", "ring", "chain", "offset", "word", "load", "closes"):
            self.lemma(inner(design, f"at_{name}") == getattr(middle, name), when=middle.valid)
        self.lemma(middle.within, when=middle.valid)

        # A turn is one block, and a lane with nothing to read passes at once.
        ends = Array(~due.valid | self.advance & due.block_ends for due in dues)[turn]
        self.claim(design.order.advance == self.wire("turn_ends", ends, 1))
        claim_fairness(self, design.queues.filled, turn, design.order.advance)

    def _follow(self, design, lane):
        queues, in_turn = design.queues, design.order.turn == lane
        head = Record(queues.head.layout, name="oldest")
        self.comb += head.raw_bits().eq(self.peek(queues, queue_state(self, queues, lane)[1]))

        chained = Signal(3, name="chained")  # Words given of the chain block,
        given = Signal(SIZE_BITS - 3, name="given")  # and of the rest.
        started = Signal(name="started")
        block = self.wire("block", Array(BLOCK_WORDS)[head.mode], 3)
        final = self.wire("final", block - 1, 2)
        load = self.wire("in_chain", head.load & (chained != block))
        word = self.wire("in_block", Mux(load, chained, given & final), 2)
        words = head.size[3:]
        whole_blocks = self.wire("whole_blocks", (words != 0) & ((words & final) == 0))
        after = self.wire("after", given + 1, len(given))
        values = {
            "valid": queues.filled[lane],
            "lane": C(lane, 2),
            **{name: getattr(head, name) for name in ("address", "ring", "chain")},
            "offset": given,
            "word": word,
            "load": load,
            "block_ends": word == final,
            "closes": ~load & (word == final) & (after >= words),
            "within": (word < block) & (~whole_blocks | (given < words)),
        }
        due = Record([(name, len(value)) for name, value in values.items()], name="due")
        self.comb += [getattr(due, name).eq(value) for name, value in values.items()]

        moves = self.wire("moves", due.valid & in_turn & self.advance)
        self.sync += If(
            moves,
            If(load, chained.eq(chained + 1)).Else(given.eq(after), started.eq(1)),
            If(due.closes, chained.eq(0), given.eq(0), started.eq(0)),
        )
        self.claim(queues.pop == (moves & due.closes), when=in_turn)

        begun = inner(design, f"begun{lane}")
        self.lemma(~started & (chained == 0), when=~due.valid)
        self.lemma(given == 0, when=~started)
        self.lemma(~load, when=started)
        self.lemma(chained <= Mux(head.load, block, 0))
        self.lemma(due.within)
        self.lemma(begun == (started | (chained == block)))
        self.lemma(self.peek(design.offsets.memory, lane) == given, when=begun)
        self.lemma(word == Mux(in_turn, inner(design, "word"), 0))
        return due

    def _claim_word(self, source, due):
        self.claim(source.valid == due.valid)
        for name in ("lane", "load", "closes"):
            self.claim(getattr(source, name) == getattr(due, name), when=due.valid)
        self.claim(due.within, when=due.valid)

        in_chain = self.wire("chain_word", due.chain + due.word * WORD_BYTES, ADDRESS_BITS)
        self.claim(source.address == in_chain, when=due.valid & due.load)
        unwrapped = self.wire("unwrapped", due.address + due.offset * WORD_BYTES, ADDRESS_BITS)
        for bit in range(ADDRESS_BITS):
            # The bits above the ring's are the descriptor's own: the word lies in its ring.
            expected = Mux(due.ring > bit, unwrapped[bit], due.address[bit])
            self.claim(source.address[bit] == expected, when=due.valid & ~due.load)


class Results(Proof):
    """Word n of a result goes to its lane's oldest place plus 4n; one event follows the last."""

    module = datapath
    mutations = (
        ("Mux(words.last, 0, offset + 4)", "offset + 4"),
        ("written & words.last", "written"),
        ("words.valid & ~stored.valid", "words.valid"),  # Loses an event.
    )

    def watch(self, module):
        class Storing(module.Datapath):
            """The part of the datapath that stores results, for engines of two lanes and one."""

            def __init__(self):
                self.firsts, self.lanes = [0, 2], LANES
                self.descriptors = Endpoint(
                    self._descriptor_layout(ADDRESS_BITS), name="descriptor"
                )
                self.events = Endpoint([("result", 1), ("lane", 2)], name="event")
                self.writes = Endpoint(write_layout(ADDRESS_BITS), name="write")
                results = [Endpoint(result_layout(n), name=f"from{n}") for n in (2, 1)]
                self.channels = [SimpleNamespace(results=stream) for stream in results]
                self.stored = self._store_results()

        self.submodules.design = design = Storing()
        writes, places, stored, asked = (
            design.writes,
            design.places,
            design.stored,
            design.descriptors,
        )
        word = SimpleNamespace(
            valid=inner(design, "result_word_valid"),
            ready=inner(design, "result_word_ready"),
            last=inner(design, "result_word_last"),
            lane=places.lane,
        )
        written = self.wire("stores", writes.valid & writes.ready)
        ends = self.wire("ends", written & word.last)
        count, owed, lane = Signal(6, name="count"), Signal(name="owed"), Signal(2, name="whose")
        self.sync += [
            If(written, count.eq(Mux(word.last, 0, count + 1))),
            If(stored.ready, owed.eq(0)),
            If(ends, owed.eq(1), lane.eq(word.lane)),
        ]
        self.claim(places.sink.valid == (asked.valid & asked.ready & asked.last))
        self.claim((places.sink.lane == asked.lane) & (places.sink.address == asked.result))
        self.claim(written == (word.valid & word.ready))
        place = self.wire("place", places.head.address + 4 * count, ADDRESS_BITS)
        self.claim(writes.address == place, when=writes.valid)
        self.claim(places.pop == ends)
        self.claim(~owed | stored.ready, when=ends)
        self.claim(stored.valid == owed)
        self.claim(stored.lane == lane, when=owed)
        self.lemma(inner(design, "result_offset") == Cat(C(0, 2), count))

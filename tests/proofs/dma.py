"""The DMA reads and writes where its descriptors say, and nowhere else."""

from itertools import combinations
from unittest.mock import patch

from migen import Array, C, Cat, If, Mux, Signal

from hashsoc.gateware.dma import banks, descriptor, queues, results, walker
from hashsoc.gateware.dma.descriptor import QUEUE_DEPTH
from hashsoc.gateware.family import (
    Algorithm,
    Architecture,
    Construction,
    CoreType,
    Engine,
    SideBand,
)
from hashsoc.gateware.padding import Padding
from tests.proofs.prover import Proof, inner

LANES = 3
ADDRESS_BITS, SIZE_BITS, HEAD_BITS = 6, 5, 4


def probe(lanes):
    """A sponge with blocks of two words."""
    algorithm = Algorithm("probe", 0, 32, 8, Padding(), construction=Construction.SPONGE)
    core = CoreType("probe", "", (algorithm,), (), "", SideBand(load=True))
    return Engine(core, Architecture("x1", 1, 50, lanes))


def any_constant(proof, name, bits):
    """Has the value of a free input in the first cycle, and keeps it."""
    free, kept, later = Signal(bits, name=name), Signal(bits, name="kept"), Signal(name="later")
    value = proof.wire("constant", Mux(later, kept, free), bits)
    proof.sync += kept.eq(value), later.eq(1)
    return value


class LaneQueues(Proof):
    """Each lane gives what it took, once and in order, until it says that it has overflowed."""

    module = queues
    mutations = (
        ("Cat(self.free.value, write.lane)", "Cat(self.free.value, self.lane)"),
        ("(end.lane == i)", "(end.lane >= i)"),
        ("If(pop & ~push, ", "If(pop, "),
        ("If(pop, oldest", "If(pop & ~push, oldest"),
        ("level[-1], self.overflowed.eq(1)", "level[-1], self.overflowed.eq(0)"),
    )

    def watch(self, module):
        self.submodules.design = design = module.LaneQueues([("data", 1)], LANES, "sys")
        write, dropped, wanted = design.write, Signal(name="dropped"), Signal(name="wanted")
        for port in (write.lane, design.pop.lane):
            free = Signal(2, name="any_lane")
            self.comb += port.eq(Mux(free < LANES, free, 0))
        self.comb += [
            write.connect(design.arrival, omit={"ready"}),
            design.slot.eq(Array(design.oldest)[design.lane]),
            design.pop.valid.eq(wanted & Array(design.filled)[design.pop.lane]),
        ]
        self.claim(design.overflowed == dropped)
        sound = dropped == 0
        for lane in range(LANES):
            count = Signal(3, name="entries")
            held = [Signal(name="held") for _ in range(QUEUE_DEPTH)]
            push = self.wire("push", write.valid & (write.lane == lane))
            pop = self.wire("popping", design.pop.valid & (design.pop.lane == lane))
            self.sync += [
                count.eq(count + push - pop),
                If(push & (count == QUEUE_DEPTH), dropped.eq(1)),
                If(pop, Cat(held).eq(Cat(held[1:]))),
                [
                    If(push & (count == i + pop), h.eq(design.entry.data))
                    for i, h in enumerate(held)
                ],
            ]
            self.claim(design.filled[lane] == (count != 0), when=sound)
            self.claim(
                design.head.data == held[0], when=sound & (design.lane == lane) & (count != 0)
            )

            oldest, level = design.oldest[lane], inner(design, f"level{lane}")
            self.lemma(self.wire("count", design.free.counts[lane] - oldest, 2) == count[:2], sound)
            self.lemma(level == Cat(count > i for i in range(QUEUE_DEPTH)), sound)
            self.lemma(count <= QUEUE_DEPTH, sound)
            for i, place in enumerate(held):
                address = Cat(self.wire("slot", oldest + i, 2), C(lane, 2))
                self.lemma(self.peek(design, address) == place, when=sound & (count > i))


class ManyLaneQueues(LaneQueues):
    """The same, with the form of `overflowed` that many lanes get."""

    mutations = (("(pushed & full) != 0", "full != 0"), ("Cat(level[-1] for", "Cat(level[0] for"))

    def watch(self, module):
        with patch.object(module, "MANY_LANES", LANES):
            super().watch(module)


class Banks(Proof):
    """A wanted bank serves exactly one channel, at that channel's address. None waits for long."""

    module = banks
    mutations = (
        ("b_first.eq(a.grant)", "b_first.eq(0)"),  # Starves.
        ("a.valid & same & ~b_first", "0"),  # Grants a bank twice.
        ("b.valid & same & b_first", "b.valid & b_first"),  # Leaves a bank idle.
        ("gate(g[i], a)", "gate(g[0], a)"),
    )

    def watch(self, module):
        self.submodules.design = design = module.Banks(ADDRESS_BITS, 64, 2)
        requests = [module.request_record(ADDRESS_BITS) for _ in range(3)]
        design.serve(requests)
        for bank, address in enumerate(design.addresses):
            here = [request.address[2] == bank for request in requests]
            wanted = Cat(r.valid & h for r, h in zip(requests, here, strict=True)) != 0
            grants = [r.grant & h for r, h in zip(requests, here, strict=True)]
            self.claim(self.wire("grants", sum(grants), 2) == wanted)
            granted = sum(Mux(g, r.address, 0) for r, g in zip(requests, grants, strict=True))
            due = self.wire("due", granted, ADDRESS_BITS)
            due = self.delay("due", self.delay("due", due))
            self.claim(address == due)

        ahead = {}  # Whether the second of a pair goes before the first.
        for i, j in combinations(range(3), 2):
            ahead[i, j] = inner(design, f"second_first{i}_{j}")
            ahead[j, i] = self.wire("ahead", ~ahead[i, j], 1)
        self.lemma((ahead[0, 1] != ahead[1, 2]) | (ahead[1, 2] != ahead[2, 0]))
        for i, request in enumerate(requests):
            waited = Signal(2, name="waited")
            self.sync += waited.eq(Mux(request.valid & ~request.grant, waited + 1, 0))
            self.claim(request.valid, when=request.grant)
            self.claim(waited <= 2)
            before = sum(ahead[i, j] for j in range(3) if j != i)
            self.lemma(self.wire("at_worst", waited + before, 3) <= 2)


class Walker(Proof):
    """Each descriptor gives its head, its body and any zeros, each word once and at its address.

    A lane gets any one descriptor of up to 2 blocks and a head, at any times and up to 4 times.
    """

    module, bound, port_lanes = walker, 14, (2,)
    mutations = (
        ("at.address & ~at.ring | at.moved & at.ring", "at.moved"),  # Leaves the ring.
        ("[self.shift :],", "[self.shift - 1 :],"),
        ("Mux(in_head, at.head_end, at.tail)", "at.tail"),
        ('at.valid & ~of_block("past", at.past_end)', "at.valid"),  # Reads a block too many.
        ("at.offset < whole_words", "at.offset <= whole_words"),  # Reads past the message.
        ("Mux(at.opens, start, offsets.value + 1)", "Mux(at.opening, start, offsets.value + 1)"),
        ("at.offset > at.body_final", "at.offset >= at.body_final"),  # Blanks the body's end.
    )

    def watch(self, module):
        engines = list(map(probe, self.port_lanes))
        with (
            patch.multiple(descriptor, SIZE_BITS=SIZE_BITS, HEAD_BITS=HEAD_BITS),
            patch.multiple(module, SIZE_BITS=SIZE_BITS),
        ):
            widths = descriptor.queued_widths(engines, 32, ADDRESS_BITS, batches=True)
            self.submodules.queues = given = queues.LaneQueues(descriptor.present(widths), 2, "sys")
            self.submodules.walker = self.design = module.Walker(given, widths, engines, 32)
        write, pushing = given.write, Signal(name="pushing")
        command = self.design.commands.sink
        fields = [self._follow(command, i, write.valid & (write.lane == i)) for i in range(2)]
        self.comb += [
            getattr(given.entry, name).eq(Array(f.get(name, C(0)) for f in fields)[write.lane])
            for name, _ in given.entry.layout
        ]
        self.comb += write.valid.eq(pushing & Array(f["room"] for f in fields)[write.lane])
        self.comb += write.connect(given.arrival, omit={"ready"})

    def _follow(self, command, lane, pushed):
        """Returns the fields of the lane's descriptor. Addresses and sizes count words."""
        bits = ADDRESS_BITS - 2
        address, chain, tail = (any_constant(self, n, bits) for n in ("address", "chain", "tail"))
        ring, length = any_constant(self, "ring", 3), any_constant(self, "length", 4)
        head, long, apart, squeezes = (
            any_constant(self, name, 1) for name in ("head", "long", "apart", "squeezes")
        )
        size, head_words = Mux(long, 4, 2), Mux(head, 2, 0)
        body = self.wire("body", Mux(squeezes, 2, size))

        given, open_ = Signal(3, name="words_given"), Signal(3, name="unfinished")
        now = self.wire("now", command.valid & (command.lane == lane))
        closes = self.wire("closes", given + 1 == head_words + size)
        self.sync += [
            If(now, given.eq(Mux(closes, 0, given + 1))),
            open_.eq(open_ + pushed - (now & closes)),
        ]
        offset, in_head = self.wire("offset", given - head_words, 3), given < head_words
        mask = self.wire("mask", Array((2**i - 1) >> 2 for i in range(8))[ring], bits)
        in_ring = self.wire("in_ring", address & ~mask | address + offset & mask, bits)
        in_tail, byte = self.wire("in_tail", tail + offset, bits), Cat(C(0, 2), offset, C(0))
        due = Mux(in_head, chain + given, Mux(apart & (byte >= length), in_tail, in_ring))
        split = self.wire("split", ~in_head & apart & (byte < length) & (length < byte + 4), 1)
        blank = self.wire("blank", ~in_head & (offset >= body), 1)
        last = self.wire("last", ~in_head & (offset + 1 >= body) & offset[0], 1)
        self.claim(open_ != 0, when=now)
        self.claim(command.address == self.wire("due", due, bits), when=now)
        self.claim((command.closes == closes) & (command.split == split), when=now)
        self.claim((command.blank == blank) & (command.last == last), when=now)
        self.claim(command.opens == (given == 0), when=now)
        self.claim(command.tail == in_tail, when=now & split)
        return {
            **{"address": address, "ring": ring, "tail": tail, "apart": apart, "last": C(1)},
            "tag": C(1 << descriptor.Tag.CHECKED),
            "final": size - 1,
            "body_final": body - 1,
            "bits": Cat(C(0, 3), length),
            "start": Mux(head, 2 ** (HEAD_BITS - 1) - 2, 0),
            "head_end": chain + head_words,
            "room": open_ < QUEUE_DEPTH,
        }


class SharedWalker(Walker):
    """The same for two ports. Each word has had room reserved in its port, and keeps it."""

    bound, port_lanes = 15, (1, 1)
    mutations = (
        ("held[at.port]", "held[0]"),
        ("port.picked & credit.room", "port.picked"),
        ("(dropped.port == i)", "(dropped.port != i)"),
    )

    def watch(self, module):
        super().watch(module)
        command = self.design.commands.sink
        for port, credit in enumerate(self.design.credits):
            reserved = Signal(5, name="reserved")
            used = self.wire("used", command.valid & (command.lane == port))
            self.sync += reserved.eq(reserved + credit.reserve - credit.refund - used)
            self.claim(credit.room, when=credit.reserve)
            self.claim(reserved != 0, when=used | credit.refund)


class ResultWriter(Proof):
    """Whatever the cores give, a word is written only in its place, and a request is reported only
    once all its words are. Sound cores get no fault.

    Lane 0 is a sponge with beats of a word, and lane 1 has beats of two. Results have 3 words.
    Each lane asks for any one number of words, in turn at any one address and at the next.
    """

    module, bound = results, 10
    mutations = (
        ("~asked | parity", "parity"),
        ("(damaged | misshapen)", "damaged"),
        ("wanted[0] & wanted[1]", "wanted[0]"),
        ("earlier + request.final + 1", "earlier + request.final"),
        ("at.valid & at.ends & (at.lane == beats.lane)", "C(0)"),
        ("free & (aligned | (part == mask))", "free"),
    )

    def watch(self, module):
        with patch.multiple(module, KEEP_BITS=4, POSITION_BITS=3):
            self.submodules.writer = writer = module.ResultWriter([1, 2], ADDRESS_BITS, [0])
        request, beat, write, stored = writer.requests, writer.beats, writer.writes, writer.stored
        places = Array(any_constant(self, "place", 3) for _ in range(2))
        keeps = Array([any_constant(self, "keep", 2), 2 * any_constant(self, "keep", 1)])
        odd_asked, odd_given = (Array(Signal(name="odd") for _ in range(2)) for _ in range(2))
        self.comb += [
            request.address.eq(places[request.lane] + odd_asked[request.lane]),
            request.keep.eq(keeps[request.lane]),
            request.final.eq(2),
        ]
        self.sync += If(writer.bad, writer.fault.eq(1))

        # Each word holds its lane, its number and its request's turn, which show where it belongs.
        misused, numbers, positions = Signal(name="misused"), Array(), Array()
        for lane, size in enumerate((1, 2)):
            earlier, position, owed = (Signal(3, name=n) for n in ("earlier", "position", "owed"))
            asks = self.wire("asks", request.valid & (request.lane == lane))
            gives = self.wire("gives", beat.valid & beat.ready & (beat.lane == lane))
            done = self.wire("done", gives & beat.ends & (earlier + 2 >= keeps[lane]))
            wrong = gives & ((owed == 0) | (beat.ends != (position == 2)))
            self.sync += [
                If(gives, position.eq(Mux(beat.ends, 0, position + size))),
                If(gives & beat.ends, earlier.eq(Mux(done, 0, earlier + 3))),
                owed.eq(owed + asks - done),
                odd_asked[lane].eq(odd_asked[lane] ^ asks),
                odd_given[lane].eq(odd_given[lane] ^ done),
                If(wrong | asks & (owed == QUEUE_DEPTH - 1), misused.eq(1)),
            ]
            numbers.append(earlier + position)
            positions.append(position)

            written, whole = Signal(4, name="written"), Signal(3, name="whole")
            mine = [write.enables[i] & (write.data[32 * i] == lane) for i in range(2)]
            count = self.wire("count", Mux(write.valid & write.ready, sum(mine), 0), 2)
            reported = self.wire(
                "reported", stored.valid & (stored.lane == lane) & ~writer.fault, 1
            )
            leaves = reported & stored.ready
            self.sync += written.eq(written + count - Mux(leaves, keeps[lane] + 1, 0))
            self.sync += whole.eq(whole + (done & ~wrong) - leaves)
            self.claim((written > keeps[lane]) & (whole != 0), when=reported)

        words = [self.wire("number", numbers[beat.lane] + (beat.lane & i), 4) for i in range(2)]
        # The fourth word of lane 1's last beat belongs to no result.
        spare = self.wire("spare", beat.lane & (positions[1] == 2))
        self.comb += beat.position.eq(positions[beat.lane])
        odd = self.wire("turn", odd_given[beat.lane], 1)
        first, second = Cat(beat.lane, words[0], C(0), odd), Cat(beat.lane, words[1], spare, odd)
        self.comb += beat.data.eq(Cat(first, C(0, 32 - len(first)), second))
        for i in range(2):
            lane, number = write.data[32 * i], write.data[32 * i + 1 :][:5]
            place = places[lane] + write.data[32 * i + 6]
            right = Cat(C(i, 1), write.address[3:]) == place + number
            self.claim(right & (number <= keeps[lane]), when=write.valid & write.enables[i])
        self.claim(misused, when=writer.fault)

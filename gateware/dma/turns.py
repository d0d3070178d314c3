"""The walker's first stage, which decides whose word comes next."""

from migen import Array, C, Cat, If, Mux, Signal

from hashsoc.gateware.arbiter import RoundRobin
from hashsoc.gateware.dma.pipeline import Pipeline
from hashsoc.gateware.dma.queues import LaneQueues
from hashsoc.gateware.logic import index_bits, pick

SHORT_BLOCK_WORDS = 8
"""A turn of no more words than this is over about as soon as a descriptor's end is known."""


class Rotation(Pipeline):
    """Like `Turns`, for many lanes with blocks of one word, and a port with a channel of its own.

    It visits every lane, also an empty one. That needs no search, and it costs no throughput: the
    port can give each lane a block in the time that a block takes.
    """

    def __init__(self, queues: LaneQueues, lanes: int) -> None:
        self.going = going = Signal(name="going")
        self.picked = C(1)
        lane, pop = Signal(len(queues.pop.lane), name="lane"), queues.pop
        visited = [Signal(name=f"visited{i}", reset=i == 0) for i in range(lanes)]
        begun = [Signal(name=f"begun{i}") for i in range(lanes)]
        self.sync += If(going, lane.eq(Mux(lane == lanes - 1, 0, lane + 1)))
        for i in range(lanes):
            self.sync += [
                If(going, visited[i].eq(lane == (i - 1) % lanes)),
                If(going & visited[i] & queues.filled[i], begun[i].eq(1)),
                If(pop.valid & (pop.lane == i), begun[i].eq(0)),
            ]
        fields = {"lane": lane, "word": C(0), "opening": C(1), "opens": ~pick(visited, begun)}
        fields |= {"live": pick(visited, queues.filled), "slot": pick(visited, queues.oldest)}
        self.selected = self.stage("select", going, fields)


class Turns(Pipeline):
    """Gives the `lanes` of one port a turn each in rotation, of as many `words` as a block has.

    While `picked`, the input `going` takes a word, which is in the stage `selected` a cycle later.
    That is `live` if the lane had a descriptor when its turn began, and `slot` says where.
    """

    def __init__(self, queues: LaneQueues, lanes: range, words: int) -> None:
        self.going = going = Signal(name="going")
        self.picked = Signal(name="picked")
        filled, pop = [queues.filled[i] for i in lanes], queues.pop

        waiting = Signal(len(lanes), name="waiting")
        self.submodules.order = order = RoundRobin(waiting)
        lane = self.wire("lane", order.turn + lanes.start, len(pop.lane))
        word = Signal(index_bits(words), name="word")
        opening, ending = Signal(name="opening", reset=1), Signal(name="ending", reset=words == 1)
        self.comb += order.advance.eq(~self.picked | going & ending)
        self.sync += [
            waiting.eq(Cat(filled)),
            If(order.advance, self.picked.eq(waiting != 0)),
            If(going, word.eq(Mux(ending, 0, word + 1)), opening.eq(ending)),
            If(going & (words > 1), ending.eq(word == words - 2)),
        ]
        if words > SHORT_BLOCK_WORDS:
            # The rest of the turn would be dropped.
            popped = self.delay("popped", pop.valid & (pop.lane == lane))
            self.sync += If(popped & ~opening, ending.eq(1)), If(going & ending, ending.eq(0))

        sampling = self.wire("sampling", going & opening)
        begun = [Signal(name=f"begun{i}") for i in lanes]
        for i, flag in enumerate(begun):
            self.sync += [
                If(sampling & (order.turn == i) & filled[i], flag.eq(1)),
                If(pop.valid & (pop.lane == lanes[i]), flag.eq(0)),
            ]
        opens = opening & ~Array(begun)[order.turn]
        fields = {"lane": lane, "word": word, "opening": opening, "opens": opens}
        self.selected = selected = self.stage("select", going, fields)
        slots = Array(queues.oldest[i] for i in lanes)
        selected.live = self.delay("live", Array(filled)[order.turn], enable=sampling)
        selected.slot = self.delay("slot", slots[order.turn], enable=sampling)

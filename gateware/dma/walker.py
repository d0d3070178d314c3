"""From one engine's descriptors to the addresses and side band of its words."""

from litex.soc.interconnect.stream import Endpoint
from migen import Array, C, Cat, If, Mux, Record, Signal

from hashsoc.gateware.arbiter import RoundRobin
from hashsoc.gateware.core import Layout, final_word, side_layout
from hashsoc.gateware.dma.descriptor import SIZE_BITS, LaneQueues, LaneStore, descriptor_layout
from hashsoc.gateware.family import Engine
from hashsoc.gateware.logic import Logic, Value, gate, index_bits


def read_layout(engine: Engine, port_bits: int, address_bits: int) -> Layout:
    return [
        ("address", address_bits),
        ("message_bytes", index_bits(port_bits // 8 + 1)),  # Of this word; the rest is padding.
        ("block_ends", 1),
        ("opens", 1),  # The descriptor's first word,
        ("closes", 1),  # and its last.
        *side_layout(engine),
    ]


class Walker(Logic):
    """Gives a word in every cycle: a block from each lane that has a descriptor, in turn.

    The lanes of an engine work at one pace, so by the time a lane's turn comes again it has room.
    Only the offset of each lane is state; all else follows from it and the descriptor.
    """

    def __init__(self, engine: Engine, port_bits: int, address_bits: int) -> None:
        self.engine, self.port_bits = engine, port_bits
        self.shift = index_bits(port_bits // 8)
        self.submodules.queues = LaneQueues(descriptor_layout(engine, address_bits), engine.lanes)
        self.sink = self.queues.sink
        self.source = Endpoint(read_layout(engine, port_bits, address_bits), name="read")

        advance = self.wire("advance", ~self.source.valid | self.source.ready)
        self._describe(self._walk(advance), advance)

    def _walk(self, advance: Value) -> Record:
        """The first stage: which lane, and how far into its descriptor, in words."""
        engine, queues, head = self.engine, self.queues, self.queues.head
        self.submodules.order = order = RoundRobin(queues.filled)
        lane = order.turn
        offset_bits = SIZE_BITS - self.shift
        self.submodules.offsets = offsets = LaneStore("offsets", offset_bits, engine.lanes, lane)
        begun = [Signal(name=f"begun{i}") for i in range(engine.lanes)]

        active = self.wire("active", Array(queues.filled)[lane])
        moving = self.wire("moving", active & advance)
        fresh = self.wire("fresh", ~Array(begun)[lane])
        loading = self.wire("loading", head.load & fresh if engine.side_band.load else C(0))
        offset = self.wire("offset", gate(~fresh, offsets.value))
        following = self.wire("following", offset + 1, offset_bits)
        word = Signal(index_bits(8 * engine.block_bytes // self.port_bits), name="word")
        block_ends = self.wire("block_ends", word == final_word(engine, self.port_bits, head.mode))
        closes = self.wire("closes", block_ends & ~loading & (following >= head.size[self.shift :]))

        self.comb += [
            queues.lane.eq(lane),
            queues.pop.eq(moving & closes),
            order.advance.eq(~active | moving & block_ends),
            offsets.next.eq(gate(~loading, following)),
            offsets.write.eq(moving),
        ]
        self.sync += If(
            moving,
            word.eq(Mux(block_ends, 0, word + 1)),
            If(~loading | block_ends, Array(begun)[lane].eq(~closes)),
        )

        values = {name: getattr(head, name) for name, _ in head.layout}
        values |= {"lane": lane, "offset": offset, "word": word, "load": loading}
        values |= {"block_ends": block_ends, "closes": closes}
        position = Record([("valid", 1), *((n, len(v)) for n, v in values.items())], name="at")
        self.sync += If(
            advance,
            position.valid.eq(active),
            [getattr(position, name).eq(value) for name, value in values.items()],
        )
        return position

    def _describe(self, at: Record, advance: Value) -> None:
        """The second stage: where that word lies, and what goes with it."""
        source, side_band, shift = self.source, self.engine.side_band, self.shift

        def in_bytes(words: Value) -> Value:
            return Cat(C(0, shift), words)

        ring = self.wire("ring_mask", Cat(at.ring > i for i in range(len(at.address))))
        moved = self.wire("moved", at.address + in_bytes(at.offset), len(at.address))
        whole_words, odd_bytes = at.bits[3 + shift :], at.bits[3 : 3 + shift]
        within_message = self.wire("within_message", at.offset < whole_words)

        fields = [
            source.valid.eq(at.valid),
            source.address.eq(at.address & ~ring | moved & ring),
            source.message_bytes.eq(
                Mux(within_message, 1 << shift, gate(at.offset == whole_words, odd_bytes))
            ),
            source.block_ends.eq(at.block_ends),
            source.opens.eq(at.offset == 0),
            source.closes.eq(at.closes),
            source.lane.eq(at.lane),
            source.mode.eq(at.mode),
            source.first.eq(at.first & (at.offset == at.word)),
            source.last.eq(at.last & at.closes),
        ]
        if side_band.count:
            start = self.wire("block_start", at.offset - at.word, len(at.offset))
            end = self.wire("word_end", at.offset + 1, len(at.offset))
            through = Mux(within_message, Cat(C(0, 3), in_bytes(end)), at.bits)
            holds_message = at.bits > Cat(C(0, 3), in_bytes(start))
            fields.append(source.count.eq(Mux(holds_message, at.count + through, 0)))
        if side_band.tweak_bits:
            fields.append(source.tweak.eq(at.tweak))
        if side_band.load:
            chain = [source.address.eq(at.chain + in_bytes(at.word)), source.message_bytes.eq(0)]
            fields += [source.load.eq(at.load), If(at.load, chain, source.first.eq(0))]
        self.sync += If(advance, fields)

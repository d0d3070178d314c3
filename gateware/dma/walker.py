"""Turns one channel's descriptors into read commands: an address and a side band for each word.

It gives a word in every cycle. No stage ever stalls; the first starts a word only if the command
FIFO will have room for it.

| stage     | does                                                                     |
|-----------|--------------------------------------------------------------------------|
| select    | picks the port and the lane, and notes which descriptor is the oldest    |
| fetch     | reads that descriptor                                                    |
| step      | advances the lane's offset, the only state that a descriptor needs       |
| compare   | compares the offset with the descriptor's limits, and adds up addresses  |
| choose    | picks head, body or tail, and pops a descriptor after its last word      |
| count     | adds up the message bits, for cores that take them                       |

A descriptor is popped five to seven cycles after its last word was selected. A block that was
started in the meantime lies past the descriptor's end, and is dropped in `choose`.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from migen import Array, C, Cat, If, Mux, Record, Replicate, Signal

from hashsoc.gateware.arbiter import RoundRobin
from hashsoc.gateware.core.layouts import COUNT_BITS, final_word
from hashsoc.gateware.dma.descriptor import MANY_LANES, SIZE_BITS, Tag, present
from hashsoc.gateware.dma.fifos import DEPTH, CommandFifo
from hashsoc.gateware.dma.pipeline import LaneStore, Pipeline, Stage, fields_of
from hashsoc.gateware.dma.queues import LaneQueues
from hashsoc.gateware.dma.turns import Rotation, Turns
from hashsoc.gateware.family import Engine
from hashsoc.gateware.logic import Value, gate, index_bits
from hashsoc.gateware.parity import parity, partial_parities

READ_FIELDS = ("address", "tail", "split", "checked", "reports")
"""The fields of a command that decide its reads."""


def command_widths(widths: dict[str, int], lanes: int, port_bits: int) -> dict[str, int]:
    return {name: widths[name] for name in ("mode", "count", "tweak", "load", "save")} | {
        "address": widths["address"],
        "split": widths["apart"],  # The word's bytes after the message come from a second read,
        "tail": widths["tail"],  # at this address.
        "blank": int(widths["body_final"] > 0),  # The word is zeros, whatever is read.
        "message_bytes": index_bits(port_bits // 8 + 1),  # Of this word; the rest is padding.
        "checked": 1,  # They go into a CRC,
        "opens": 1,  # which starts here.
        "closes": 1,  # The descriptor's last word.
        "reports": 1,  # One of these three matters to the checksum.
        "block_ends": 1,
        "lane": index_bits(lanes),
        "tag": Tag.GROUP + 1,
        "parity": 1,
    }


class Walker(Pipeline):
    """Descriptors come from `queues`, and commands leave from the FIFO `commands`.

    There is a port for each of `engines`. If there are several, none may hold up the FIFO, so the
    walker reserves each word's place in its port: `credits` are as in a `Crossing`.
    `bad` is a strobe for a descriptor with bad parity.
    """

    def __init__(
        self, queues: LaneQueues, widths: dict[str, int], engines: Sequence[Engine], port_bits: int
    ) -> None:
        self.queues, self.widths, self.engines, self.port_bits = queues, widths, engines, port_bits
        self.shift, self.lanes = index_bits(port_bits // 8), sum(e.lanes for e in engines)
        layout = present(command_widths(widths, self.lanes, port_bits))
        self.submodules.commands = CommandFifo(layout, READ_FIELDS)
        self.room = Signal(name="room")
        credit = [("room", 1), ("reserve", 1), ("refund", 1)]
        self.credits = [Record(credit, name="credit") for _ in engines]

        selected = self._select()
        chosen = self._choose(self._compare(self._step(self._fetch(selected))))
        self._queue(self._count(chosen) if widths["count"] else chosen)
        self._reserve_room(selected, chosen.valid)

    def _select(self) -> Stage:
        """Several ports take a word each in rotation."""
        firsts = pairwise(accumulate((engine.lanes for engine in self.engines), initial=0))
        words = [8 * engine.block_bytes // self.port_bits for engine in self.engines]
        ports: list[Rotation | Turns]
        if words == [1] and MANY_LANES <= self.lanes <= self.engines[0].cycles_per_block:
            ports = [Rotation(self.queues, self.lanes)]
        else:
            turns = zip(firsts, words, strict=True)
            ports = [Turns(self.queues, range(*lanes), count) for lanes, count in turns]
        self.submodules += ports
        if len(ports) == 1:
            self.comb += ports[0].going.eq(ports[0].picked & self.room)
            self.started = ports[0].selected.valid
            return Stage(**vars(ports[0].selected), port=C(0))

        pairs = list(zip(ports, self.credits, strict=True))
        ready = self.wire("ready", Cat(port.picked & credit.room for port, credit in pairs))
        self.submodules.order = order = RoundRobin(ready)
        self.comb += order.advance.eq(self.room)
        for i, (port, credit) in enumerate(pairs):
            self.comb += port.going.eq(ready[i] & self.room & (order.turn == i))
            self.comb += credit.reserve.eq(port.going)
        turn, stages = self.delay("port", order.turn), [vars(port.selected) for port in ports]
        fields = {name: Array(stage[name] for stage in stages)[turn] for name in stages[0]}
        self.started = self.wire("started", fields["valid"])
        return self.stage("merge", self.started, fields | {"port": turn})

    def _fetch(self, at: Stage) -> Stage:
        queues = self.queues
        self.comb += queues.lane.eq(at.lane), queues.slot.eq(at.slot)
        stored = {name: getattr(queues.head, name) for name, _ in queues.head.layout}
        position = {
            name: getattr(at, name) for name in ("port", "lane", "word", "opening", "opens")
        }
        fetched = self.stage("fetch", at.valid & at.live, position)
        stored = {name: self.delay(f"fetch_{name}", value) for name, value in stored.items()}
        if queues.in_block_ram:
            fetched = self.stage("hold", fetched.valid, vars(fetched))
            stored = {name: self.delay(f"hold_{name}", value) for name, value in stored.items()}

        bits = partial_parities(*stored.values())
        check = self.stage("check", fetched.valid & fetched.opening, {"parities": bits})
        self.bad = self.wire("bad", check.valid & parity(check.parities))
        return Stage(**dict.fromkeys(self.widths, C(0)) | stored | vars(fetched))

    def _step(self, at: Stage) -> Stage:
        """The offset counts words. It is negative in the head, and has a spare bit past the end."""
        bits = SIZE_BITS - self.shift + 2
        self.submodules.offsets = offsets = LaneStore("offsets", bits, self.lanes, at.lane)
        start = self.wire("start", Cat(at.start, Replicate(at.start[-1], bits)), bits)
        offset = self.wire("offset", Mux(at.opens, start, offsets.value + 1), bits)
        finals = Array(final_word(engine, self.port_bits, at.mode) for engine in self.engines)
        final = self.wire("final", finals[at.port])
        in_block = self.wire("in_block", at.valid & (at.word <= final))
        self.comb += offsets.next.eq(offset), offsets.write.eq(in_block)
        further = {"offset": offset, "block_ends": at.word == final}
        return self.stage("step", in_block, vars(at) | further)

    def _compare(self, at: Stage) -> Stage:
        bits, in_head, whole_words = len(at.address), at.offset[-1], at.bits[3 + self.shift :]
        elsewhere = Mux(in_head, at.head_end, at.tail) + at.offset
        further = {
            "in_head": in_head,
            "past_end": ~in_head & (at.offset > at.final),
            "closes": at.offset == at.final,
            "starts_body": at.offset == 0,
            "whole": at.offset < whole_words,
            "partial": at.offset == whole_words,
            "moved": self.wire("moved", at.address + at.offset, bits),
            "elsewhere": self.wire("elsewhere", elsewhere, bits),
            "ring": self.ones("ring_mask", at.ring, self.shift + bits)[self.shift :],
            "following": self.wire("following", at.offset + 1, len(whole_words)),
        }
        further["ends_body"], further["blank"] = further["closes"], C(0)
        if self.widths["body_final"]:
            further["ends_body"] = at.offset == at.body_final
            further["blank"] = ~in_head & (at.offset > at.body_final)
        return self.stage("compare", at.valid, vars(at) | further)

    def _choose(self, at: Stage) -> Stage:
        def of_block(name: str, value: Value) -> Value:
            """`value` as it was at the first word of this port's block."""
            opening = at.valid & at.opening
            ports = range(len(self.engines))
            held = Array(self.delay(name, value, enable=opening & (at.port == i)) for i in ports)
            return Mux(at.opening, value, held[at.port])

        shift, checked = self.shift, at.tag[Tag.CHECKED]
        odd_bytes = at.bits[3 : 3 + shift]
        has_bytes = self.wire("has_bytes", at.whole | at.partial & (odd_bytes != 0))
        in_body = ~at.in_head & (has_bytes | ~at.apart)
        has_message = at.in_head | at.whole | at.partial & (at.bits[: 3 + shift] != 0)
        through = Mux(at.whole, Cat(C(0, 3 + shift), at.following), at.bits)
        fields = {
            "address": Mux(in_body, at.address & ~at.ring | at.moved & at.ring, at.elsewhere),
            "tail": at.elsewhere,
            "split": at.apart & at.partial & has_bytes,
            "message_bytes": Mux(at.whole, 1 << shift, gate(at.partial, odd_bytes)),
            "checked": checked & has_bytes,
            "opens": at.opens | ~checked,
            "reports": checked & (at.opens | has_bytes) | at.closes & ~at.tag[Tag.SILENT],
            "tag": at.tag[: Tag.GROUP + 1],
            "first": at.first & of_block("first", Mux(at.load, at.starts_body, at.opens)),
            "last": at.last & (at.ends_body | at.blank & at.block_ends),
            "save": at.save & at.closes,
            "load": at.load & at.in_head,
            "through": gate(~at.in_head, self.wire("through", through)),
            "has_message": of_block("has_message", has_message),
        }
        chosen = self.stage("choose", at.valid & ~of_block("past", at.past_end), vars(at) | fields)
        self.comb += self.queues.pop.valid.eq(chosen.valid & chosen.closes)
        self.comb += self.queues.pop.lane.eq(chosen.lane)
        return chosen

    def _count(self, at: Stage) -> Stage:
        """Two stages, a half of the sum in each. A block with no message bits has the count 0."""
        half = COUNT_BITS // 2
        low = self.wire("count_low", at.count[:half] + at.through, half + 1)
        at = self.stage("add", at.valid, vars(at) | {"low": low})
        count = self.wire("count", Cat(at.low[:half], at.count[half:] + at.low[half]), COUNT_BITS)
        counted = self.stage("count", at.valid, vars(at) | {"count": count})
        self.sync += If(~at.has_message, counted.count.eq(0))
        return counted

    def _queue(self, at: Stage) -> None:
        sink = self.commands.sink
        fields = {
            name: self.wire(name, getattr(at, name), len(field))
            for name, field in fields_of(sink).items()
            if name != "parity"
        }
        parities = partial_parities(*fields.values())
        command = self.stage("command", at.valid, fields | {"parities": parities})
        self.comb += [
            [getattr(sink, name).eq(getattr(command, name)) for name in fields],
            sink.parity.eq(parity(command.parities)),
            sink.valid.eq(command.valid),
        ]

    def _reserve_room(self, selected: Stage, chosen: Value) -> None:
        """Counts the words that are in the stages or in the FIFO."""
        word = Stage(valid=selected.valid, port=selected.port)
        for number in range(4 + self.queues.in_block_ram):
            word = self.stage(f"tracked{number}", word.valid, vars(word))
        dropped = self.stage("dropped", word.valid & ~chosen, vars(word))
        self.comb += [
            credit.refund.eq(dropped.valid & (dropped.port == i))
            for i, credit in enumerate(self.credits)
        ]
        reserved = Signal(max=DEPTH + 2, name="reserved")
        self.sync += [
            reserved.eq(reserved + self.started - dropped.valid - self.commands.taken),
            # Up to three more words are selected before `room` falls.
            self.room.eq(reserved < DEPTH - 2),
        ]

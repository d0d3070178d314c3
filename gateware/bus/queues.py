"""A byte queue for each lane, between a bus of any width and the port of a `-pad` engine.

The queues lift two rules of that port. Lanes may take turns after any beat, as the engine gets a
lane's words only when a whole block is there. A message may end with an empty beat, as a word is
held back until it is known whether it is the last.
"""

from collections.abc import Sequence

from litex.soc.interconnect.stream import Endpoint
from migen import Array, Cat, If, Mux, Signal

from hashsoc.gateware.arbiter import RoundRobin
from hashsoc.gateware.core.layouts import Layout
from hashsoc.gateware.lane_memory import LaneMemory
from hashsoc.gateware.logic import Logic, Value, gate, index_bits, lookup, split


def beat_layout(bits: int, lanes: int, algorithms: int) -> Layout:
    """`size` counts the bytes of `data`, from the low end. Without `last`, it is all or none."""
    return [
        ("data", bits),
        ("size", index_bits(bits // 8 + 1)),
        ("lane", index_bits(lanes)),
        ("algorithm", index_bits(algorithms)),
    ]


class InputQueues(Logic):
    """Takes beats at `sink`, and gives words at `source`. Both have `beat_layout`.

    `block_bytes` has an entry for each algorithm; a message's first beat selects one. `source.size`
    is valid with `last` only. A lane takes its next message when this one has left its queue.
    """

    def __init__(
        self, beat_bits: int, word_bits: int, lanes: int, block_bytes: Sequence[int]
    ) -> None:
        self.sink = sink = Endpoint(beat_layout(beat_bits, lanes, len(block_bytes)), name="beat")
        self.source = source = Endpoint(
            beat_layout(word_bits, lanes, len(block_bytes)), name="word"
        )
        beat, word = beat_bits // 8, word_bits // 8
        burst = max(block_bytes) if lanes > 1 else word
        # With less, a queue could not take a beat in every cycle in which it gives a word.
        capacity = 1 << index_bits(max(2 * burst, burst + beat + min(beat, word)))

        queues = [_Queue(sink, capacity, word, burst) for _ in range(lanes)]
        for lane, queue in enumerate(queues):
            setattr(self.submodules, f"lane{lane}", queue)

        def of_lane(lane: Value, name: str) -> Value:
            return self.of_lane(f"lane_{name}", (getattr(queue, name) for queue in queues), lane)

        pushed = self.wire("pushed", sink.valid & sink.ready)
        popped = self.wire("popped", source.valid & source.ready)
        for lane, queue in enumerate(queues):
            self.comb += [
                queue.push.eq(pushed & (sink.lane == lane) if lanes > 1 else pushed),
                queue.pop.eq(popped & (source.lane == lane) if lanes > 1 else popped),
            ]
        self.comb += [
            sink.ready.eq(of_lane(sink.lane, "has_room")),
            source.last.eq(of_lane(source.lane, "at_end")),
            source.size.eq(of_lane(source.lane, "level")),
            source.algorithm.eq(of_lane(source.lane, "algorithm") if block_bytes[1:] else 0),
        ]
        if lanes > 1:
            self._take_turns(Cat(q.has_burst for q in queues), [n // word for n in block_bytes])
        else:
            self.comb += source.valid.eq(queues[0].has_burst)

        write, read = of_lane(sink.lane, "write_index"), of_lane(source.lane, "read_index")
        if lanes > 1:
            write, read = Cat(write, sink.lane), Cat(read, source.lane)
        self._store(pushed, write, read, lanes * capacity // max(beat, word))

    def _take_turns(self, requests: Value, block_words: Sequence[int]) -> None:
        """Serves the lanes round robin, a block at a time."""
        source, requests = self.source, self.wire("requests", requests)
        self.submodules.order = order = RoundRobin(requests)
        sent = Signal(index_bits(max(block_words)), name="words_sent")
        final = lookup([words - 1 for words in block_words], source.algorithm)
        ends = self.wire("ends_block", source.last | (sent == final))
        self.comb += [
            source.lane.eq(order.turn),
            source.valid.eq((sent != 0) | Array(split(requests, 1))[order.turn]),
            order.advance.eq(~source.valid | source.ready & ends),
        ]
        self.sync += If(source.valid & source.ready, sent.eq(Mux(ends, 0, sent + 1)))

    def _store(self, enable: Value, write: Value, read: Value, rows: int) -> None:
        """A row of RAM is as wide as the wider port, and has a bank for each beat."""
        beat_bits, word_bits = len(self.sink.data), len(self.source.data)
        banks, words = max(word_bits // beat_bits, 1), max(beat_bits // word_bits, 1)
        bank_bits, part_bits = banks.bit_length() - 1, words.bit_length() - 1
        row = []
        for i in range(banks):
            bank = LaneMemory(f"queue_bank{i}", beat_bits, rows)
            setattr(self.submodules, f"bank{i}", bank)
            chosen = enable & (write[:bank_bits] == i) if bank_bits else enable
            bank.write(chosen, write[bank_bits:], self.sink.data)
            row.append(bank.read(read[part_bits:]))
        parts = split(Cat(*row), word_bits)
        self.comb += self.source.data.eq(Array(parts)[read[:part_bits]] if part_bits else parts[0])


class _Queue(Logic):
    """The counters of one lane's ring of `capacity` bytes. Every message starts at index 0."""

    def __init__(self, sink: Endpoint, capacity: int, word: int, burst: int) -> None:
        beat = len(sink.data) // 8
        self.push, self.pop = Signal(name="push"), Signal(name="pop")
        self.level = level = Signal(index_bits(capacity + 1), name="level")
        self.write_index = Signal(index_bits(capacity // beat), name="write_index")
        self.read_index = Signal(index_bits(capacity // word), name="read_index")
        self.algorithm = Signal(len(sink.algorithm), name="algorithm")
        started, ended = Signal(name="started"), Signal(name="ended")

        self.has_room = self.wire("has_room", ~ended & ~_exceeds(level, capacity - beat))
        self.has_burst = self.wire("has_burst", ended | _exceeds(level, burst))
        self.at_end = self.wire("at_end", ended & ~_exceeds(level, word))
        self.sync += [
            level.eq(level + gate(self.push, sink.size) - Mux(self.pop, word, 0)),
            If(
                self.push,
                If(sink.size[-1], self.write_index.eq(self.write_index + 1)),
                If(~started, self.algorithm.eq(sink.algorithm)),
                started.eq(1),
                ended.eq(sink.last),
            ),
            If(self.pop, self.read_index.eq(self.read_index + 1)),
            If(
                self.pop & self.at_end,
                [s.eq(0) for s in (level, self.write_index, self.read_index, started, ended)],
            ),
        ]


def _exceeds(value: Value, limit: int) -> Value:
    """`value > limit` as plain gates, which need no carry chain."""
    result = None
    for i in range(len(value)):
        if not limit >> i & 1:
            result = value[i] if result is None else value[i] | result
        elif result is not None:
            result = value[i] & result
    return result

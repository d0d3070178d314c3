"""BLAKE3's compression, with the state looping through one, two or four layers of four half-Gs.

A block starts from the IV if it is `first`, and else from its lane's chaining value: the result of
the block before, or the first 32 bytes of a `load` block. So a key is a `load` block in place of
`first`. The other inputs of the compression come from the side band:

| input            | is                                                                           |
|------------------|------------------------------------------------------------------------------|
| counter          | the number of the chunk that holds the last of `count` bits                  |
| length           | the bytes of this block within `count`; 0 if `count` is 0, or with `EMPTY`   |
| CHUNK_START      | set if `count` ends in a chunk's first block, unless the tweak has `PARENT`  |
| CHUNK_END, ROOT  | from the tweak, in a `last` block only                                       |
| the other flags  | from the tweak                                                               |

A parent has the `count` 512. Block t of a long output is the root again, with t chunks more in its
`count`. A result has 32 bytes, so that takes two compressions, the second with `UPPER_HALF`.
"""

from migen import C, Cat, If, Mux

from hashsoc.gateware.cores.blake.function import Blake
from hashsoc.gateware.cores.blake.ring import exchange
from hashsoc.gateware.cores.blake3.timetable import NonStopTimetable
from hashsoc.gateware.cores.sha2.function import IV as SHA2_IV
from hashsoc.gateware.families.blake3 import BLOCK_BYTES, CHUNK_BYTES, Tweak
from hashsoc.gateware.family import Engine
from hashsoc.gateware.lane_memory import LaneMemory
from hashsoc.gateware.logic import Value, assign, gate, index_bits, registers, split

IV = SHA2_IV["sha256"]
PERMUTATION = (2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8)
"""Of the message's words, from one round to the next."""


class Blake3(Blake):
    """Registers cut the loop into one stage for each lane. A block moves with its state."""

    def __init__(self, engine: Engine, port_bits: int, layers: int) -> None:
        super().__init__(engine, port_bits)
        self.submodules.times = times = NonStopTimetable(engine, self.sink, range(engine.lanes))
        self.layers, self.stages = layers, engine.lanes
        self.may_start, _ = times.slot(0)
        # Which part of a round a folded core is at. Such a core has one lane.
        self.folds = folds = 4 // layers
        steps = [(phase - 1) % folds for phase in times.phases]
        self.step = times.table("step", steps, registered=folds > 1)

        v, m = registers("v", 16, 32), registers("m", 16, 32)
        next_v, next_m = self._layers(v, m)
        # In a pipeline, `v` holds another lane by then, so a finished state needs a register.
        finished = v if self.stages == 1 else [self.delay("final", word) for word in next_v]
        self.sync += If(
            self.may_start,
            assign(v, [*self._chain(finished), *IV[:4], *self._last_row()]),
            assign(m, split(times.start.data, 32)),
        ).Else(
            assign(v, next_v),
            If(self.step == folds - 1, assign(m, [next_m[i] for i in PERMUTATION])),
        )

    def _layers(self, v: list[Value], m: list[Value]) -> tuple[list[Value], list[Value]]:
        for layer in range(self.layers):
            if layer and layer * self.stages % self.layers == 0:
                v = [self.delay(f"layer{layer}_v{i}", word) for i, word in enumerate(v)]
                m = [self.delay(f"layer{layer}_m{i}", word) for i, word in enumerate(m)]
            half = layer % 2 if self.layers > 1 else self.step[0]
            columns = [self.half_g(v[j::4], self._term(m, layer, j), half) for j in range(4)]
            v = [column[row] for row in range(4) for column in columns]
            if self.layers == 1:
                v = [Mux(half, moved, word) for moved, word in zip(exchange(v), v, strict=True)]
            elif half:
                v = exchange(v)
        return v, m

    def _term(self, m: list[Value], layer: int, column: int) -> Value:
        """The word that a half-G adds. `exchange` has put diagonal -j in column j."""
        words = [
            m[2 * (4 + -column % 4 if n & 2 else column) + n % 2]
            for n in range(layer, 4, self.layers)
        ]
        for bit in range(self.folds // 2):
            words = [Mux(self.step[bit], words[i + 1], words[i]) for i in range(0, len(words), 2)]
        return self.wire("term", words[0])

    def _last_row(self) -> list[Value]:
        """v12 to v15 as a compression starts: the counter, the block's length and the flags."""
        start = self.times.start
        counted = self.wire("counted", start.count != 0)
        last_bit = self.wire("last_bit", start.count - counted, len(start.count))
        last_byte = last_bit[3:]
        in_block, in_chunk = index_bits(BLOCK_BYTES), index_bits(CHUNK_BYTES)

        filled = self.wire("filled", counted & ((start.tweak & Tweak.EMPTY.value) == 0))
        length = gate(filled, self.wire("length", last_byte[:in_block] + 1, in_block + 1))
        starts = (last_byte[in_block:in_chunk] == 0) & ((start.tweak & Tweak.PARENT.value) == 0)
        passed = ~(Tweak.EMPTY | Tweak.UPPER_HALF)
        early = passed & ~(Tweak.CHUNK_END | Tweak.ROOT)
        flags = (start.tweak & Mux(start.last, passed.value, early.value)) | starts
        return [*split(last_byte[in_chunk:], 32), length, self.wire("flags", flags, len(Tweak))]

    def _chain(self, v: list[Value]) -> list[Value]:
        """Ends the block that left `v`, if there is one. Gives the next block's chaining value."""
        times, lanes = self.times, self.engine.lanes
        start, end = times.start, times.end
        self.submodules.chains = chains = LaneMemory("h", 256, lanes)
        self.submodules.halves = halves = LaneMemory("upper_half", 1, lanes)
        halves.write(start.valid, start.lane, (start.tweak & Tweak.UPPER_HALF.value) != 0)

        ends = self.wire("ends", end.valid & ~end.load)
        lower = self.wire("lower", ends & ~halves.read(start.lane))
        old = split(chains.read(start.lane), 32)
        out = self.wires("out", [Mux(lower, v[i], old[i]) ^ gate(ends, v[i + 8]) for i in range(8)])
        self.comb += times.value.eq(Cat(*out))
        self.comb += times.result.connect(self.send_results(times.oldest))

        first = self.wire("first", start.valid & start.first)
        load = self.wire("load", start.valid & start.load)
        given = split(start.data, 32)
        kept = self._for_repeated_root(out) if self.engine.xof else out
        h = self.wires(
            "h", [Mux(load, given[i], Mux(first, C(IV[i], 32), kept[i])) for i in range(8)]
        )
        chains.write(self.may_start, start.lane, Cat(*h))
        if self.engine.xof:
            is_root = start.last & ((start.tweak & Tweak.ROOT.value) != 0)
            self.starts.write(start.valid, start.lane, Cat(*h, is_root))
        return h

    def _for_repeated_root(self, out: list[Value]) -> list[Value]:
        """A block that follows a root starts from the chaining value that the root did."""
        start = self.times.start
        self.submodules.starts = LaneMemory("started_from", 256 + 1, self.engine.lanes)
        *earlier, was_root = split(self.starts.read(start.lane), 32)
        repeats = self.wire("repeats", start.valid & was_root)
        return [Mux(repeats, before, after) for before, after in zip(earlier, out, strict=True)]

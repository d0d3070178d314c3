"""Skein's compression, H = E(H, T, M) ^ M, as a loop of `unrolled` rounds in `stages` stages.

The loop starts at a register that stands just before a subkey addition. A block takes one cycle to
enter it, and then goes round. What is left is the last subkey and the feed-forward:

- A core with one lane does these on the loop's own adders, as its next block enters.
- In a pipeline other lanes keep those adders busy, so it has more adders and one more cycle.
  Its loop is a `Ring`.

Position is the count in bytes, rounded up. The `tweak` side band gives TreeLevel and Type. A block
starts from its lane's chaining value even if it is `first`; only a `load` block replaces that.
With `-ctx` that value is the saved state, and `save` acts as `Tweak.PAUSE` does.
"""

from dataclasses import replace

from litex.soc.interconnect.stream import Endpoint
from migen import C, Cat, If, Mux, Record, Signal

from hashsoc.gateware.core import Core
from hashsoc.gateware.core.layouts import result_layout
from hashsoc.gateware.cores.common.timetable import Timetable
from hashsoc.gateware.cores.skein.results import ResultReader
from hashsoc.gateware.cores.skein.ring import Ring
from hashsoc.gateware.cores.skein.threefish import (
    ROUNDS_PER_SUBKEY,
    SUBKEY_BITS,
    WORD,
    State,
    Threefish,
)
from hashsoc.gateware.families.skein import Tweak
from hashsoc.gateware.family import Engine
from hashsoc.gateware.lane_memory import LaneMemory
from hashsoc.gateware.logic import Value, assign, index_bits, split

FLAGS_AT = 48
"""Below this bit, the tweak's second word is zero."""


class Tap(Record):
    """A full-width port on which a unit and the `-tree` controller exchange chaining values.

    A block with `Tweak.FROM_ORIGIN` starts from `origin`. While `valid`, `chain` is the chaining
    value of `lane`; it is `marked` for one cycle after a block with `Tweak.TO_TAP`.
    """

    def __init__(self, bits: int, lanes: int) -> None:
        tags = [("valid", 1), ("marked", 1), ("lane", index_bits(lanes))]
        super().__init__([("origin", bits), ("chain", bits), *tags], name="tap")


def tweak_words(core: Core, block: Value) -> list[Value]:
    """Threefish's t0 and t1, from a block's side band."""
    bit_pad = core.wire("bit_pad", block.count[:3] != 0)
    position = core.wire("position", block.count[3:] + bit_pad, WORD)
    return [position, Cat(C(0, FLAGS_AT), tweak_flags(core, block, bit_pad))]


def tweak_flags(core: Core, block: Value, bit_pad: Value) -> Value:
    """The bits of t1 from `FLAGS_AT` up."""
    level = block.tweak[Tweak.LEVEL : Tweak.PAUSE]
    kind = block.tweak[Tweak.TYPE : Tweak.FROM_ORIGIN]
    last = block.last | block.tweak[Tweak.TO_TAP] if core.engine.tree else block.last
    final = last & ~block.tweak[Tweak.PAUSE]
    if core.engine.ctx:
        final &= ~block.save
    return Cat(level, bit_pad, kind, block.first, final)


class Skein(Core):
    def __init__(self, engine: Engine, port_bits: int, unrolled: int, stages: int) -> None:
        super().__init__(engine, port_bits)
        self.unrolled, self.stages = unrolled, stages
        self.bits = 8 * engine.block_bytes
        if engine.tree:
            self.tap = Tap(self.bits, stages)
        if stages == 1:
            self.submodules.cipher = Threefish()
            self.head = State.registers("head", self.bits // WORD)
            self.keyed = self.cipher.add_subkey(self.cipher.close_rings(self.head))
            self._one_lane()
        else:
            self._pipeline()

    def _one_lane(self) -> None:
        """Between blocks the registers hold, and the adders' outputs give the chaining value.

        A `load` takes a single cycle: it clears what is added, so the feed-forward alone is left.
        The block after it must still be gathered, which takes a cycle for each word of the port.
        """
        head, block = self.head, self.gather_blocks()
        passes = self.engine.cycles_per_block - 1
        count = Signal(index_bits(passes), name="passes_done")
        resting, closing = Signal(name="resting", reset=1), Signal(name="closing")
        taken = self.wire("taken", block.valid & block.ready)
        message = self.delay("message", block.data, enable=taken)

        chain = [v ^ m for v, m in zip(self.keyed.v, split(message, WORD), strict=True)]
        looped = self._one_round(count) if self.unrolled == 1 else self._rounds()
        following = self._enter(resting, block, chain, looped)
        # When idle, `following.k` is `chain`. Using it lets the XOR share the multiplexer's LUT.
        result = self._hold_results(self.tap.chain if self.engine.tree else Cat(*following.k))

        self.comb += [
            result.valid.eq(resting & closing),
            block.ready.eq(resting & (~closing | result.ready)),
        ]
        self.sync += [
            If(~resting | taken, head.eq(following)),
            If(taken & block.load, [value.eq(0) for value in head.values]),
            If(result.valid & result.ready, closing.eq(0)),
            If(taken, resting.eq(block.load), closing.eq(block.last)),
            count.eq(Mux(resting, 0, count + 1)),
            If(count == passes - 1, resting.eq(1)),
        ]
        if self.unrolled == 1:
            no_subkey_next = ~resting & (count[:2] != ROUNDS_PER_SUBKEY - 1)
            self.sync += If(no_subkey_next, [value.eq(0) for value in head.schedule])
        if self.engine.tree:
            tap = self.tap
            self.comb += tap.valid.eq(resting), tap.chain.eq(Cat(*chain))
            self.sync += If(resting, tap.marked.eq(taken & block.tweak[Tweak.TO_TAP]))

    def _pipeline(self) -> None:
        """Each step has a cycle of its own, counted here from a lane's slot.

        | cycle | the block that starts            | the block before it                      |
        |-------|----------------------------------|------------------------------------------|
        | 0     | is read from the `Timetable`     | has its last round                       |
        | 1     | gets its tweak added             | gets its last subkey; `kept` is read     |
        | 2     | enters; `kept` is written        | gives the chaining value                 |

        `kept` holds a lane's block while that is encrypted, and its chaining value otherwise. So
        the chaining value is always `kept` XOR the ciphertext, which is zero if there is none.
        """
        lanes, period = self.stages, self.engine.cycles_per_block
        # If the period is not a multiple of the stages, a lane restarts in another lane's stage.
        # That stage is free only if the lanes start in consecutive cycles.
        spacing = 1 if period % lanes else period // lanes
        starts = [lane * spacing for lane in range(lanes)]
        self.submodules.times = times = Timetable(self.engine, self.sink, starts, late_write=True)
        self.submodules.kept = kept = LaneMemory("kept", self.bits, lanes)
        start, end = times.start, times.end

        in_slot, _ = times.slot(0)
        read_lane = self.delay("read_lane", Mux(in_slot, start.lane, times.result.lane))
        stored = self.delay("stored", kept.read(read_lane))
        self.source = Endpoint(result_layout(lanes, self.engine.result_bits), name="source")
        self.submodules.results = ResultReader(times.result, ~in_slot, stored, self.source)

        encrypted = Signal(self.bits, name="encrypted", reset_less=True)
        chain = self.wire("chain", encrypted ^ stored)
        message, fresh = self._prepare(start, chain)
        self.submodules.ring = ring = Ring(self.unrolled, lanes, times.slot(1)[0], fresh)
        no_ciphertext = self.delay("no_ciphertext", ~end.valid | end.load)
        self.sync += encrypted.eq(Mux(no_ciphertext, 0, Cat(*ring.encrypted)))
        kept.write(*times.slot(2), Mux(self.delay_by("starts", start.valid, 2), message, chain))

        if self.engine.tree:
            self.submodules.marks = marks = LaneMemory("marks", 1, lanes)
            marks.write(start.valid, start.lane, start.tweak[Tweak.TO_TAP])
            ended = Signal(3, name="ended")
            self.sync += ended.eq(Cat(end.valid, ended))
            self.comb += [
                self.tap.valid.eq(ended[-1]),
                self.tap.lane.eq(times.slot(3)[1]),
                self.tap.marked.eq(self.delay_by("marked", marks.read(end.lane), 3)),
                self.tap.chain.eq(self.delay("tapped", chain)),
            ]

    def _prepare(self, block: Value, chain: Value) -> tuple[Value, State]:
        """Two cycles later: the block, and the `Ring`'s `fresh`, whose key is `chain` or G."""
        data = self.delay("block", block.data)
        whole_bytes = self.delay("whole_bytes", block.count[3:])
        bit_pad = self.delay("bit_pad", block.count[:3] != 0)
        flags = self.delay("flags", tweak_flags(self, block, block.count[:3] != 0))

        *_, under_t0, under_t1, _ = split(data, WORD)
        # The extra low bit makes `bit_pad` the adder's carry input.
        with_t0 = self.wire("with_t0", Cat(1, under_t0) + Cat(bit_pad, whole_bytes), WORD + 1)[1:]
        with_flags = self.wire("with_flags", under_t1[FLAGS_AT:] + flags, len(flags))
        message = self.delay("message", data)
        v = split(message, WORD)
        v[-3] = self.delay("tweaked0", with_t0)
        v[-2] = Cat(v[-2][:FLAGS_AT], self.delay("tweaked1", with_flags))
        t0 = self.delay("position", whole_bytes + bit_pad, WORD)
        t1 = Cat(C(0, FLAGS_AT), self.delay("flags", flags))

        if self.engine.tree:
            from_origin = self.delay_by("from_origin", block.tweak[Tweak.FROM_ORIGIN], 2)
            chain = self.wire("opening", Mux(from_origin, self.tap.origin, chain))
        mode = self.delay_by("mode", block.mode, 2)
        return message, State(v, split(chain, WORD), [t0, t1], C(0, SUBKEY_BITS), mode)

    def _rounds(self) -> State:
        """The loop after its first subkey."""
        cipher, state = self.cipher, self.keyed
        for d in range(self.unrolled):
            if d and d % ROUNDS_PER_SUBKEY == 0:
                state = cipher.add_subkey(state)
            state = cipher.round(state, range(d, 8, self.unrolled), select=~state.s[0])
        return state

    def _one_round(self, d: Value) -> State:
        """Round `d`. Three rounds in four add zero, while the schedule waits in other registers.

        Clearing a register costs no logic, where gating the subkey would cost a LUT a bit.
        """
        state = self.cipher.round(self.keyed, range(8), select=d[:3]).open_rings()
        waiting = replace(State.registers("waiting", len(state.v)), v=state.v)
        self.sync += If(d[:2] == 0, assign(waiting.schedule, state.schedule))
        return waiting

    def _enter(self, entering: Value, block: Value, chain: list[Value], looped: State) -> State:
        """What the loop starts with next: a new block, or what has just come round."""
        if self.engine.tree:
            opening = Mux(block.tweak[Tweak.FROM_ORIGIN], self.tap.origin, Cat(*chain))
            chain = split(self.wire("opening", opening), WORD)
        fresh = State(
            split(block.data, WORD), chain, tweak_words(self, block), C(0, SUBKEY_BITS), block.mode
        )
        chosen = State.registers("next", len(chain))
        pairs = zip(fresh.values, looped.open_rings().values, strict=True)
        self.comb += assign(chosen.values, [Mux(entering, new, old) for new, old in pairs])
        return chosen

    def _hold_results(self, chain: Value) -> Endpoint:
        """Takes a copy of `chain` in one cycle, so its lane can go on while the copy is sent."""
        copy = Signal(self.bits, name="result", reset_less=True)
        sending = self.send_results(copy)
        offered = Endpoint(sending.description, name="offered")
        self.comb += offered.ready.eq(~sending.valid)
        self.sync += [
            If(sending.ready, sending.valid.eq(0)),
            If(
                offered.valid & offered.ready,
                sending.valid.eq(1),
                sending.lane.eq(offered.lane),
                copy.eq(chain),
            ),
        ]
        return offered

"""SHA-256 as a pipeline with one step in each stage: `xK-pplN`, for K steps.

With K = 64 it takes a block in every cycle. With fewer, the stages form a ring, and a block goes
round it 64 / K times. The ring has an odd number of stages, so a block that enters every 64 / K
cycles never meets one that is going round.

Times count cycles from the one in which a block leaves the input buffer:

| time         | what happens                                                      |
|--------------|-------------------------------------------------------------------|
| 0 to 2       | the lane's chaining value is read, and chosen among IV and `load` |
| 3 + t        | W_t is in its register, and h + K_t + W_t is added                |
| 4 + t        | step t                                                            |
| 4 + K        | the next pass begins, as at time 3; or after the last pass:       |
|              | the chaining value is added, and a cycle later it is stored       |
"""

from migen import C, Cat, If, Mux

from hashsoc.gateware.core import Core
from hashsoc.gateware.core.layouts import by_mode
from hashsoc.gateware.cores.common.delay_line import DelayLine
from hashsoc.gateware.cores.sha2.function import (
    IV,
    PRIMES,
    ROTATIONS,
    root_fraction,
    small_sigma,
    step,
)
from hashsoc.gateware.cores.sha2.lanes import READ_CYCLES, Lanes
from hashsoc.gateware.family import Engine
from hashsoc.gateware.flow_hints import IN_CARRY
from hashsoc.gateware.logic import (
    Value,
    assign,
    index_bits,
    lookup,
    registers,
    shl,
    split,
    swap_bytes,
)

BITS, STEPS = 32, 64
ENTRY = READ_CYCLES + 1
K = [root_fraction(prime, 3, BITS) for prime in PRIMES[:STEPS]]


class Pipelined(Core):
    def __init__(self, engine: Engine, port_bits: int, steps: int) -> None:
        super().__init__(engine, port_bits)
        self.steps, self.passes, self.stages = steps, STEPS // steps, steps + 1
        self.submodules.lanes = lanes = Lanes(engine, self.sink, self.passes * self.stages)
        digest = Cat(swap_bytes(word) for word in split(lanes.result_value, BITS))
        self.comb += lanes.result.connect(self.send_results(digest))

        words = split(lanes.block.data, BITS)
        message = [self._line("m", swap_bytes(word), 0) for word in words]
        self.pass_number = self._count_passes()
        entering = self._entering(message)
        v = self._ring(entering, self._schedule(message))
        self.comb += lanes.entering.eq(Cat(*entering))
        before = split(lanes.entered, BITS)
        sums = self.wires("sum", [h + x for h, x in zip(before, v, strict=True)], BITS)
        self.comb += lanes.leaving.eq(Cat(*sums))

    def _line(self, name: str, value: Value, time: int) -> DelayLine:
        self.submodules += (line := DelayLine(name, value, time))
        return line

    def _count_passes(self) -> list[Value]:
        """For each time from 0, the pass of the block that is there. A new block's is 0."""
        times = range(ENTRY + max(self.steps, 16))
        if self.passes == 1:
            return [C(0) for _ in times]
        by_phase = {number * self.stages % self.passes: number for number in range(self.passes)}
        table = [by_phase[phase] for phase in range(self.passes)]
        first = self.wire("pass", lookup(table, self.lanes.phase, index_bits(self.passes)))
        line = self._line("pass", first, 0)
        return [line.at(time) for time in times]

    def _entering(self, message: list[DelayLine]) -> list[Value]:
        """The chaining value that the block starts from, at time `ENTRY`."""
        lanes, engine = self.lanes, self.engine
        first, mode = (
            self._line(name, getattr(lanes.block, name), 0).at(READ_CYCLES - 1)
            for name in ("first", "mode")
        )
        # Two signals choose among four values, so each bit takes one LUT.
        load = self._line("load", lanes.block.load, 0).at(READ_CYCLES - 1) if engine.ctx else 0
        from_iv, which = self.delay("from_iv", first), self.delay("which", Mux(first, mode, load))
        entering = []
        for i, stored in enumerate(split(lanes.chain, BITS)):
            iv = by_mode(engine, [IV[a.name][i] for a in engine.algorithms], which, BITS)
            given = Mux(which, message[i].at(READ_CYCLES), stored) if engine.ctx else stored
            entering.append(self.delay("entering", Mux(from_iv, iv, given), BITS))
        return entering

    def _schedule(self, message: list[DelayLine]) -> list[Value]:
        """W_t of this pass, each at time `ENTRY` + t. A ring also makes 16 for the next pass."""
        _, _, sigma0, sigma1 = ROTATIONS[BITS]
        ring = self.passes > 1
        heads = registers("head", 16, BITS) if ring else None
        w = [
            self._line("w", heads[t] if heads else message[t].at(ENTRY + t), ENTRY + t)
            for t in range(16)
        ]

        def add(name: str, time: int, x: Value, y: Value) -> DelayLine:
            return self._line(name, self.wire(name, x + y, BITS), time)

        # Each term joins the sum when it exists, so that only the partial sum has to wait.
        for t in range(16, self.steps + 16 * ring):
            early, middle, late = (ENTRY + t - age for age in (15, 6, 1))
            x = add("w_early", early, w[t - 16].at(early), small_sigma(w[t - 15].at(early), sigma0))
            x = add("w_middle", middle, x.at(middle), w[t - 7].at(middle))
            w.append(add("w", late, x.at(late), small_sigma(w[t - 2].at(late), sigma1)))

        for t, head in enumerate(heads or ()):
            time = ENTRY + t - 1
            following = w[self.steps + t].at(time + self.stages)
            self.sync += head.eq(Mux(self._is_new(time), message[t].at(time), following))
        return [w[t].at(ENTRY + t) for t in range(self.steps)]

    def _is_new(self, time: int) -> Value:
        return self.delay("is_new", self.pass_number[time - 1] == 0)

    def _ring(self, entering: list[Value], w: list[Value]) -> list[Value]:
        """Returns the registers after the last step."""
        v = leaving = registers("last_v", 8, BITS)
        if self.passes == 1:
            v = entering
        else:
            is_new = self._is_new(ENTRY)
            v = self.wires("v", [Mux(is_new, *pair) for pair in zip(entering, v, strict=True)])
        for t in range(self.steps):
            hkw = self.delay("hkw", self._add_constant(t, v[7], w[t]), BITS)
            v = step(self, [self.delay(n, x) for n, x in zip("abcdefg", v, strict=False)], hkw)
        self.sync += assign(leaving, v)
        if self.engine.ctx:  # A `load` block adds nothing to the value that it brought.
            self.sync += If(self.lanes.load_leaves, [word.eq(0) for word in leaving])
        return leaving

    def _add_constant(self, t: int, h: Value, w: Value) -> Value:
        """h + W + K. If K is the same in every pass, one carry chain adds all three."""
        if self.passes > 1:
            k = lookup(K[t :: self.steps], self.pass_number[ENTRY + t], BITS)
            return self.wire("hw", h + w, BITS) + self.wire("k", k)
        k = C(K[t], BITS)
        carries = self.wire("carries", h & w | k & (h | w))
        return self.wire(f"hkw{IN_CARRY}", h ^ w ^ k) + self.wire("carried", shl(carries, 1))

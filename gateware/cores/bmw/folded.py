"""The compression a few words of Q at a time: `f32h` and `f4h-ppl4`.

| unit   | does                                                 | `f32h` | `f4h-ppl4`        |
|--------|------------------------------------------------------|--------|-------------------|
| rings  | load X, R and H                                      | 0      | 0                 |
| f0     | Q_0 to Q_15 and the A terms, as the rings rotate     | 1-16   | 1-5               |
| totals | the heavy steps, and the light steps' running sums   | 2-17   | 3-7               |
| loops  | the light steps, on a window of Q that slides        | 18-31  | 8-11, then 12-14  |
| f2     | all of it, from words that have waited in RAM        | 32     | 15                |

The figures are cycles. No unit works on a block for longer than the interval between lanes, so
each can have a different lane's. The rings need no selectors, because every W_j and A_j takes its
operands at the same distances from j.

A stream is a list of columns; column i gives words i, i + len(stream) and so on, one in each cycle.
Such a cycle is a *beat*. Heavy and light steps are the specification's expand1 and expand2.
"""

from collections.abc import Sequence
from dataclasses import replace

from migen import Array, If, Replicate

from hashsoc.gateware.cores.bmw.chaining import Chaining
from hashsoc.gateware.cores.bmw.compression import W_OFFSETS, W_SIGNS, k_constant, rotated_message
from hashsoc.gateware.cores.bmw.dataflow import GATE, Word
from hashsoc.gateware.family import Engine
from hashsoc.gateware.logic import Value, assign, gate, index_bits, registers


def words_of(stream: Sequence[Word]) -> list[Word]:
    beats = range(16 // len(stream))
    return [replace(column, cycle=column.cycle + beat) for beat in beats for column in stream]


class Folded(Chaining):
    """Each of `loops` is the light steps that it does in a cycle, and for how many cycles."""

    def __init__(
        self, engine: Engine, port_bits: int, words_per_cycle: int, loops: Sequence[tuple[int, int]]
    ) -> None:
        self.width, self.loops = words_per_cycle, loops
        self.slack = int(engine.lanes > 1)  # One lane has no cycles to spare for registers.
        super().__init__(engine, port_bits)

    def compress(self, m: list[Word], h: list[Word]) -> list[Word]:
        flow, columns = self.flow, range(self.width)
        x = self._ring("x", [flow.xor("x", pair) for pair in zip(m, h, strict=True)])
        r, h = self._ring("r", rotated_message(m)), self._ring("h", h)

        m = words_of([flow.xor("message", [x[i], h[i]]) for i in columns])
        a = words_of([flow.a_term(i, r, h, self._k(i)) for i in columns])
        stream = [self._f0(i, x, h) for i in columns]
        early = words_of(stream)

        heavy, sums = self._totals([flow.later(column, 1) for column in stream], a)
        window, a = [*early[2:], *heavy], a[2:]
        for steps, cycles in self.loops:
            window, sums = self._loop(window, sums, a[: steps * cycles], steps)
            a = a[steps * cycles :]
        return flow.f2(m, [*early, *window])

    def _ring(self, name: str, words: Sequence[Word]) -> list[Word]:
        """Holds `words` in cycle 1, and then rotates by `width` words in every cycle."""
        ring = registers(f"{name}_ring", 16, self.bits)
        loading, _ = self.times.slot(0)
        loaded = [self.flow.at(word, 0) for word in words]
        rotated = ring[self.width :] + ring[: self.width]
        self.sync += If(loading, assign(ring, loaded)).Else(assign(ring, rotated))
        return [Word(register, 1) for register in ring]

    def _k(self, column: int) -> Word:
        constants = [k_constant(j, self.bits) for j in range(16 + column, 32, self.width)]
        return Word(self._control("k", 1, constants, self.bits), 1)

    def _f0(self, column: int, x: list[Word], h: list[Word]) -> Word:
        """A term is subtracted by adding its complement, and one."""
        flow, rows = self.flow, W_SIGNS[column :: self.width]
        terms = [Word(self._control("ones", 1, [row.count("-") for row in rows], self.bits), 1)]
        for i, offset in enumerate(W_OFFSETS):
            minus = self._control("minus", 1, [int(row[i] == "-") for row in rows], 1)
            mask = Word(Replicate(minus, self.bits), 1)
            terms.append(flow.xor("signed", [x[(column + offset) % 16], mask]))
        w = flow.later(flow.sum("w", terms), self.slack)
        mixed = self._mix(w, [j % 5 for j in range(column, 16, self.width)])
        return flow.sum("q", [mixed, h[column + 1]])

    def _totals(self, q: list[Word], a: list[Word]) -> tuple[list[Word], list[Word]]:
        """Q_16 and Q_17, and the sums of the unrotated words of steps 18 and 19."""

        def total(chosen: range, functions: Sequence[int] = ()) -> Word:
            terms = []
            for i, column in enumerate(q):
                wanted = [int(j in chosen) for j in range(i, 16, self.width)]
                if any(wanted):
                    term = self._mix(column, functions[i :: self.width]) if functions else column
                    terms.append(self._only(term, wanted))
            return self._accumulate(terms)

        flow = self.flow
        q16 = flow.heavy_step([a[0], total(range(16), [1, 2, 3, 0] * 4)], [])
        q17 = flow.heavy_step([a[1], total(range(1, 16), [0, 1, 2, 3] * 4)], [q16])
        return [q16, q17], [total(range(2, 16, 2)), total(range(3, 16, 2))]

    def _accumulate(self, stream: list[Word]) -> Word:
        beats, cycle = 16 // self.width, stream[0].cycle
        (before,) = registers("accumulator", 1, self.bits)
        carried = self._only(Word(before, cycle), [0] + [1] * (beats - 1))
        total = self.flow.sum("total", [carried, *stream])
        self.sync += before.eq(total.signal)
        if self.slack:
            return Word(before, cycle + beats)
        return replace(total, cycle=cycle + beats - 1)

    def _loop(
        self, window: list[Word], sums: list[Word], a: list[Word], steps: int
    ) -> tuple[list[Word], list[Word]]:
        """A light step for each of `a`. Returns the window and the running sums after them."""
        flow, given, cycles = self.flow, [*window, *sums], len(a) // steps
        loading = max(word.cycle for word in given)
        state = registers("window", 16, self.bits) + registers("unrotated", 2, self.bits)
        held = [Word(register, loading + 1) for register in state]

        window, sums = held[:16], held[16:]
        for step in range(steps):
            due = [flow.at(word, loading + beat) for beat, word in enumerate(a[step::steps])]
            a_term = flow.later(self._choose("a", loading, due), 1)
            following = flow.sum("unrotated", [sums[0], window[14]], minus=[window[0]])
            window = [*window[1:], flow.light_step([a_term, sums[0]], window)]
            sums = [sums[1], following]

        load = self._control("load", loading, [1], 1)
        self.sync += If(load, assign(state, [flow.at(word, loading) for word in given])).Else(
            assign(state, [word.signal for word in [*window, *sums]])
        )
        if cycles < self.interval:
            after = [replace(word, cycle=loading + cycles + 1) for word in held]
        else:  # The next lane is loaded in place of the last cycle's results.
            after = [replace(word, cycle=loading + cycles) for word in [*window, *sums]]
        return after[:16], after[16:]

    def _mix(self, column: Word, functions: Sequence[int]) -> Word:
        """s_i of the column, with i from `functions` in turn."""
        mixed = {i: self.flow.s(i, column).signal for i in sorted(set(functions))}
        return self._choose("mixed", column.cycle, [mixed[i] for i in functions])

    def _only(self, column: Word, wanted: Sequence[int]) -> Word:
        """The column, with zeros in the beats that are not wanted."""
        if all(wanted):
            return column
        keep = self._control("keep", column.cycle, wanted, 1)
        return self.flow.apply("kept", GATE, lambda value: gate(keep, value), column)

    def _choose(self, name: str, cycle: int, signals: Sequence[Value]) -> Word:
        """`signals` in turn, from `cycle` on."""
        inputs = {signal: i for i, signal in enumerate(dict.fromkeys(signals))}
        if len(inputs) == 1:
            return Word(signals[0], cycle, GATE)
        choices = [inputs[signal] for signal in signals]
        choice = self._control(f"{name}_choice", cycle, choices, index_bits(len(inputs)))
        return Word(self.wire(name, Array(inputs)[choice]), cycle, 2 * GATE)

    def _control(self, name: str, cycle: int, values: Sequence[int], bits: int) -> Value:
        """A register that shows `values` in turn from `cycle` on, and otherwise 0."""
        by_phase = {(cycle - 1 + beat) % self.interval: value for beat, value in enumerate(values)}
        table = [by_phase.get(phase % self.interval, 0) for phase in range(self.times.period)]
        return self.delay(name, self.times.table(f"next_{name}", table, bits))

"""Arithmetic on words that carry their timing, so that pipeline registers are placed by rule."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from operator import add, sub

from migen import READ_FIRST, Constant, Memory, Mux, Signal

from hashsoc.gateware.logic import Logic, Value, index_bits, xor

GATE, ADDER = 1, 2
"""Rough delays: of a LUT, and of a carry chain."""
LUT_INPUTS = 4
RAM_WAIT = 5
"""A delay of this many cycles or more is built as RAM, not as registers."""


@dataclass(frozen=True, eq=False)
class Word:
    """`signal` holds it in `cycle`, after `delay` of logic. `wiring` is a shift or a rotation."""

    signal: Value
    cycle: int = 0
    delay: int = 0
    wiring: Callable[[Value], Value] = lambda value: value

    def wired(self, shift: Callable[[Value, int], Value], amount: int) -> "Word":
        """The word shifted or rotated. That is only wiring, so it shares the word's registers."""
        return replace(self, wiring=lambda value: shift(self.wiring(value), amount))

    def ready(self) -> tuple[int, int]:
        return self.cycle, self.delay


class Dataflow(Logic):
    """Does each operation as early as it can, and delays the operands that come too soon.

    Cycle i holds no more than `budgets[i]` of delay; without budgets, any amount. Nothing has an
    enable: what goes in comes out a fixed time later, and idle cycles flush every register.
    """

    def __init__(self, bits: int, budgets: Sequence[int] = ()) -> None:
        self.bits, self.budgets = bits, budgets
        self._taps: dict[Value, dict[int, Value]] = defaultdict(dict)
        self._addresses: dict[int, Value] = {}

    def at(self, word: Word, cycle: int) -> Value:
        """The word as it is in its own cycle or a later one."""
        wait = cycle - word.cycle
        if wait < 0:
            raise ValueError(f"a word of cycle {word.cycle} is wanted in cycle {cycle}")
        if wait == 0 or isinstance(word.signal, Constant):
            return word.wiring(word.signal)
        taps = self._taps[word.signal]
        if wait not in taps:
            taps[wait] = Signal(self.bits, name=f"{word.signal.backtrace[-1][0]}_after{wait}")
        return word.wiring(taps[wait])

    def later(self, word: Word, cycles: int) -> Word:
        cycle = word.cycle + cycles
        return Word(self.at(word, cycle), cycle) if cycles else word

    def apply(self, name: str, delay: int, function: Callable[..., Value], *words: Word) -> Word:
        cycle, begin = max(word.ready() for word in words)
        while self.budgets and begin + delay > self.budgets[cycle]:
            cycle, begin = cycle + 1, 0
        value = function(*(self.at(word, cycle) for word in words))
        return Word(self.wire(name, value, self.bits), cycle, begin + delay)

    def sum(self, name: str, plus: Sequence[Word], minus: Sequence[Word] = ()) -> Word:
        if minus:
            return self.apply(name, ADDER, sub, self.sum(name, plus), self.sum(name, minus))
        return self._reduce(name, ADDER, add, 2, plus)

    def xor(self, name: str, words: Sequence[Word]) -> Word:
        return self._reduce(name, GATE, lambda *values: xor(values), LUT_INPUTS, words)

    def _reduce(
        self, name: str, delay: int, join: Callable[..., Value], inputs: int, words: Sequence[Word]
    ) -> Word:
        """Combines the earliest words first, so the latest passes through the least logic."""
        while len(words) > 1:
            words = sorted(words, key=Word.ready)
            words = [*words[inputs:], self.apply(name, delay, join, *words[:inputs])]
        return words[0]

    def do_finalize(self) -> None:
        for value, taps in self._taps.items():
            waited = 0
            for wait, tap in sorted(taps.items()):
                self.comb += tap.eq(self._delay_line(value, wait - waited))
                value, waited = tap, wait

    def _delay_line(self, value: Value, cycles: int) -> Value:
        if cycles < RAM_WAIT:
            return self.delay_by("waiting", value, cycles)
        depth = cycles - 1
        if depth not in self._addresses:
            address = self._addresses[depth] = Signal(index_bits(depth), name=f"modulo{depth}")
            self.sync += address.eq(Mux(address == depth - 1, 0, address + 1))
        memory = Memory(self.bits, depth, name="delay_line")
        port = memory.get_port(write_capable=True, mode=READ_FIRST)
        self.specials += memory, port
        self.comb += port.adr.eq(self._addresses[depth]), port.we.eq(1), port.dat_w.eq(value)
        return port.dat_r

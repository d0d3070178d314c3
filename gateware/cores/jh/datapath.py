"""JH's architectures: half a round, one or two in a step, in one stage or a ring of two.

The compression F_8 XORs a block into the first half of H, runs the 42 rounds of E_8, and XORs the
block into the second half. One step between two blocks bypasses the rounds, and does both the old
block's second XOR and the new block's first. An idle state takes the same bypass, unchanged.
"""

from migen import Cat, If, Mux, Record

from hashsoc.gateware.core import Core
from hashsoc.gateware.cores.common.recirculating import RecirculatingControl
from hashsoc.gateware.cores.jh.rounds import (
    Round,
    first_constant,
    group,
    initial_value,
    next_constant,
    round_selectors,
    runs,
    selectors_of,
    ungroup,
)
from hashsoc.gateware.families.jh import ROUNDS
from hashsoc.gateware.family import Engine
from hashsoc.gateware.lane_memory import LaneMemory
from hashsoc.gateware.logic import Value, assign, gate, lookup, registers, split, swap_bytes


class Jh(Core):
    def __init__(
        self, engine: Engine, port_bits: int, unrolled: int, folds: int, on_the_fly: bool
    ) -> None:
        super().__init__(engine, port_bits)
        self.unrolled, self.folds, self.on_the_fly = unrolled, folds, on_the_fly
        self.round = Round(64, self)
        self.submodules.control = RecirculatingControl(
            engine, self.sink, ROUNDS * folds // unrolled
        )
        # Blocks enter on the last stage's bypass, so a step's first stage is one cycle later.
        self.stages = self.control.trips[1:]

        state = waiting = registers("q", 16, 64)
        if engine.lanes > 1:
            waiting = registers("middle", 16, 64)
            following = self._pipelined(state, waiting)
        elif folds > 1:
            following = self._folded(state)
        else:
            following = state
            for i in range(unrolled):
                following = self.round(following, self._selectors(i, stage=0))

        trip, start = self.stages[-1], self.control.times.start
        self.sync += [
            If(self._ends_round(trip), assign(state, following)),
            If(~trip.running, assign(state, self._between_blocks(waiting))),
            If(start.valid & start.first, assign(waiting, [0] * 16)),
        ]

    def _pipelined(self, state: list[Value], middle: list[Value]) -> list[Value]:
        """`middle` lies between two rounds, or else behind the S-boxes of the only one."""
        if self.unrolled == 2:
            halfway = self.round(state, self._selectors(0, stage=0))
            following = self.round(middle, self._selectors(1, stage=1))
        else:
            halfway = self.round.substitute(state, self._selectors(0, stage=0))
            following = self.round.permute(self.round.linear_transform(middle))
        self.sync += If(self.stages[0].running, assign(middle, halfway)).Else(assign(middle, state))
        return following

    def _folded(self, state: list[Value]) -> list[Value]:
        """Half of the S-boxes and of L, which serve the two halves of the state in turn."""
        half = self._either_half("operand", state)
        mixed = self.round.linear_transform(
            self.round.substitute(half, self._selectors(0, stage=0))
        )
        earlier = [self.delay(f"first_half{i}", word) for i, word in enumerate(mixed)]
        return self.round.permute(earlier + mixed)

    def _either_half(self, name: str, words: list[Value]) -> list[Value]:
        halves = zip(*runs(words, len(words) // 2), strict=True)
        return self.wires(name, [Mux(self.stages[0].step[0], b, a) for a, b in halves])

    def _ends_round(self, trip: Record) -> Value:
        return trip.step[0] if self.folds > 1 else 1

    def _selectors(self, nth: int, stage: int) -> list[Value]:
        """For the `nth` round of a step. A table is read a cycle ahead of its `stage`."""
        if self.on_the_fly:
            return self._computed_selectors()
        rounds = round_selectors()[nth :: self.unrolled]
        rows = [row for selectors in rounds for row in runs(selectors, 4 // self.folds)]
        step = self.control.trips[stage].step
        return [
            self.delay("selector", lookup(words, step, 64)) for words in zip(*rows, strict=True)
        ]

    def _computed_selectors(self) -> list[Value]:
        trip, constant = self.stages[0], registers("constant", 16, 16)
        self.sync += [
            If(self._ends_round(trip), assign(constant, next_constant(constant, self))),
            If(~trip.running, assign(constant, first_constant())),
        ]
        selectors = self.wires("selector", selectors_of(constant), 64)
        return self._either_half("half_selector", selectors) if self.folds > 1 else selectors

    def _between_blocks(self, state: list[Value]) -> list[Value]:
        """XORs in the old and the new block, or the IV: `state` is zero before a `first` block."""
        control, engine = self.control, self.engine
        start, end = control.times.start, control.times.end
        restarts = self.wire("restarts", start.valid & start.first)

        self.submodules.blocks = blocks = LaneMemory("held", len(start.data), engine.lanes)
        blocks.write(control.absorb, control.lane, start.data)
        closes = self.delay("closes", end.valid & ~restarts)
        new = [gate(control.absorb, swap_bytes(word)) for word in split(start.data, 64)]
        old = [gate(closes, swap_bytes(word)) for word in split(blocks.read(control.lane), 64)]

        choice = self.delay("iv_choice", Mux(restarts, start.mode + 1, 0))
        values = [[0] * 16, *(initial_value(a.digest_bits) for a in engine.algorithms)]
        iv = [lookup(words, choice, 64) for words in zip(*values, strict=True)]

        h = self.wires(
            "h", [x ^ m ^ v for x, m, v in zip(ungroup(state), new + old, iv, strict=True)]
        )
        control.offer_results(self.send_results(Cat(map(swap_bytes, h[8:])), from_end=True))
        return group(h)

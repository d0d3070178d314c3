"""CubeHash, a round or half a round in each cycle.

The state always rests one step short of the end of a block. That last step waits for the next
block and XORs it into its own output, so absorbing costs no cycle and no path round the adders.
"""

from functools import cache

from migen import FSM, Cat, If, Mux, NextState, NextValue, Signal

from hashsoc.gateware.core import Core, by_mode
from hashsoc.gateware.families.cubehash import BLOCK_BYTES, FINAL_BLOCKS, ROUNDS
from hashsoc.gateware.family import Engine
from hashsoc.gateware.logic import Value, assign, gate, registers, rol, split

HALF_ROUNDS = ((7, 8, 2), (11, 4, 1))
"""The rotation, and the index masks that swap words of the lower and of the upper half."""


def parameter_words(digest_bits: int) -> list[int]:
    """The state from which the IV is computed."""
    return [digest_bits // 8, BLOCK_BYTES, ROUNDS] + [0] * 29


def parameter_state(engine: Engine, mode: Value) -> list[Value]:
    """Those words, for the algorithm that `mode` selects."""
    states = (parameter_words(algorithm.digest_bits) for algorithm in engine.algorithms)
    return [by_mode(engine, words, mode, 32) for words in zip(*states, strict=True)]


@cache
def initial_state(digest_bits: int, half_rounds_short: int) -> list[int]:
    """The IV, some half rounds before its computation ends."""
    a, c = parameter_words(digest_bits)[:16], [0] * 16
    for half in range(2 * ROUNDS * FINAL_BLOCKS - half_rounds_short):
        n, p, q = HALF_ROUNDS[half % 2]
        t = [(a[k] + c[k]) % 2**32 for k in range(16)]
        a = [(a[k ^ p] << n | a[k ^ p] >> 32 - n) % 2**32 ^ t[k] for k in range(16)]
        c = [t[k ^ q] for k in range(16)]
    return a + c


class CubeHash(Core):
    def __init__(self, engine: Engine, port_bits: int, half_rounds: int) -> None:
        super().__init__(engine, port_bits)
        x = registers("x", 32, 32)
        block = self.gather_blocks()
        result = self.send_results(Cat(*x[:16]))

        # These orders fan out to the whole state, so they come straight from registers.
        self.load, self.step = Signal(name="load"), Signal(name="step")
        self.absorb, self.flip = Signal(name="absorb"), Signal(name="flip")
        self._control(block, result, steps=2 * ROUNDS // half_rounds)

        y = self._round(x) if half_rounds == 2 else self._either_half_round(x)
        for k, word in enumerate(split(block.data, 32)):
            y[k] ^= gate(self.absorb, word)
        y[31] ^= self.flip

        states = [initial_state(a.digest_bits, half_rounds) for a in engine.algorithms]
        iv = [by_mode(engine, words, result.mode, 32) for words in zip(*states, strict=True)]
        self.sync += If(self.step, If(self.load, assign(x, iv)).Else(assign(x, y)))

    def _sums(self, x: list[Value]) -> list[Value]:
        return self.wires("t", [x[k] + x[16 + k] for k in range(16)], 32)

    @staticmethod
    def _shuffle(x: list[Value], t: list[Value], n: int, p: int, q: int) -> list[Value]:
        return [rol(x[k ^ p], n) ^ t[k] for k in range(16)] + [t[k ^ q] for k in range(16)]

    def _round(self, x: list[Value]) -> list[Value]:
        for half in HALF_ROUNDS:
            x = self.wires("half", self._shuffle(x, self._sums(x), *half))
        return x

    def _either_half_round(self, x: list[Value]) -> list[Value]:
        """Both halves on one set of adders."""
        second = Signal(name="second_half")
        self.sync += If(self.step, second.eq(self.load | ~second))
        t = self._sums(x)
        halves = [self._shuffle(x, t, *half) for half in HALF_ROUNDS]
        return [Mux(second, odd, even) for even, odd in zip(*halves, strict=True)]

    def _control(self, block: Value, result: Value, steps: int) -> None:
        remaining = Signal(max=FINAL_BLOCKS * steps + 1, name="remaining")
        last = Signal(name="last")
        load, step, absorb, flip = (Signal(name="order") for _ in range(4))
        self.sync += assign(
            [self.load, self.step, self.absorb, self.flip], [load, step, absorb, flip]
        )
        self.comb += block.ready.eq(self.absorb)
        self.sync += If(step, remaining.eq(remaining - 1))

        self.submodules.fsm = fsm = FSM()
        fsm.act(
            "WAIT",
            step.eq(block.valid),
            If(
                block.valid & block.first & ~self.load,
                load.eq(1),
                NextValue(result.mode, block.mode),
            ).Elif(
                block.valid,
                absorb.eq(1),
                NextValue(last, block.last),
                NextState("BLOCK"),
            ),
        )
        fsm.act(
            "BLOCK",
            step.eq(1),
            If(remaining == 1, If(last, NextState("FLIP")).Else(NextState("WAIT"))),
        )
        fsm.act("FLIP", step.eq(1), flip.eq(1), NextState("FINALISE"))
        fsm.act("FINALISE", step.eq(remaining != 0), If(remaining == 0, NextState("SEND")))
        fsm.act("SEND", result.valid.eq(1), If(result.ready, NextState("WAIT")))
        self.sync += [
            If(absorb, remaining.eq(steps - 1)),
            If(flip, remaining.eq(FINAL_BLOCKS * steps)),
        ]

"""CubeHash with a register after each half round, for two lanes.

A state that waits stays in the ring: one half adds the lower words to the upper, and the other
takes them off again. That needs only the spare inputs of the XORs' LUTs. It leaves the upper words
swapped, which the next trip undoes.

Storing the IVs would take a third more LUTs, so each message first computes its own.
"""

from migen import Cat, If, Mux, Signal

from hashsoc.gateware.core import Core, by_mode
from hashsoc.gateware.cores.cubehash import HALF_ROUNDS, parameter_words, shuffle
from hashsoc.gateware.families.cubehash import FINAL_BLOCKS
from hashsoc.gateware.family import Engine
from hashsoc.gateware.follower import Follower
from hashsoc.gateware.logic import Value, assign, registers, split

TURNS = (0, 15)
"""An odd number of cycles apart, so that the lanes fall in different stages."""


class PipelinedCubeHash(Core):
    def __init__(self, engine: Engine, port_bits: int) -> None:
        super().__init__(engine, port_bits)
        self.submodules.control = control = Follower(engine, self.sink, TURNS, FINAL_BLOCKS)
        times, start = control.times, control.times.start

        due = Signal(name="due")
        self.sync += due.eq(Mux(times.occupant(0)[0], start.valid, self.delay("other_due", due)))
        running = control.later("running", due)

        x, y = registers("x", 32, 32), registers("y", 32, 32)
        self.sync += assign(y, self._half_round(x, 0, running))
        following = self._half_round(y, 1, self.delay("running", running))

        absorbing = self.delay("absorbing", start.valid & ~start.final & ~times.initial)
        for k, word in enumerate(split(self.delay("addend", Mux(absorbing, start.data, 0)), 32)):
            following[k] ^= word
        following[31] ^= control.later("flip", start.valid & start.final & ~times.end.final)

        mode = control.later("mode", start.mode)
        words = zip(*(parameter_words(a.digest_bits) for a in engine.algorithms), strict=True)
        fresh = [by_mode(engine, word, mode, 32) for word in words]
        restart = control.later("restart", start.valid & start.first)
        self.sync += If(restart, assign(x, fresh)).Else(assign(x, following))
        control.offer_results(self.send_results(Cat(*x[:16])), times.phase[0] == 0)

    def _half_round(self, x: list[Value], half: int, running: Value) -> list[Value]:
        """While waiting, the second half gets the lower words inverted, and a carry: a minus."""
        if half:
            sums = [Cat(~running, x[k]) + Cat(~running, x[16 + k]) for k in range(16)]
            t = [word[1:] for word in self.wires("carried", sums, 33)]
        else:
            t = self.wires("t", [x[k] + x[16 + k] for k in range(16)], 32)
        mixed, swap = shuffle(x, t, *HALF_ROUNDS[half]), HALF_ROUNDS[0][2]
        return [Mux(running, mixed[k], ~x[k ^ swap]) for k in range(16)] + mixed[16:]

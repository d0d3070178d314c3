"""CubeHash with a register after each half round, for two lanes.

An idle state keeps circulating: the first half round adds the lower words to the upper, and the
second subtracts them again. That needs only the spare inputs of the XORs' LUTs. It leaves the upper
words swapped, which the next trip undoes.

Loading a stored IV would cost one LUT for each bit, so each message first computes its own.
"""

from collections.abc import Sequence

from migen import Cat, If, Mux, Signal

from hashsoc.gateware.core import Core
from hashsoc.gateware.cores.common.delayed_control import DelayedControl
from hashsoc.gateware.cores.cubehash.round import HALF_ROUNDS, add, parameter_state, rotate, swap
from hashsoc.gateware.family import Engine
from hashsoc.gateware.logic import Value, assign, gate, registers, split

START_SLOTS = (0, 15)
"""Each lane's start phase: an odd distance apart, so that the lanes fall in different stages."""


def half_round(
    half: int, x: list[Value], t: list[Value], running: Value, block: Sequence[Value] = ()
) -> list[Value]:
    """Rotate, swap, xor and swap (see `round.py`), given the add step's sums `t`.

    The sums are the slowest signals, so they are XORed in last. Unless `running`, the lower words
    are only inverted and swapped by the first half's q; the second half undoes both.
    """
    n, p, q = HALF_ROUNDS[half]
    lower, idle = swap(rotate(x[:16], n), p), swap(x, HALF_ROUNDS[0][2])
    early = [Mux(running, lower[k], ~idle[k]) for k in range(16)]
    for k, word in enumerate(block):
        early[k] ^= word
    return [early[k] ^ gate(running, t[k]) for k in range(16)] + swap(t, q)


class PipelinedCubeHash(Core):
    def __init__(self, engine: Engine, port_bits: int) -> None:
        super().__init__(engine, port_bits)
        control = DelayedControl(engine, self.sink, START_SLOTS, engine.initial_passes)
        self.submodules.control = control
        times, start = control.times, control.times.start

        due = Signal(name="due")
        self.sync += due.eq(Mux(times.slot(0)[0], start.valid, self.delay("other_due", due)))
        running = control.later("running", due)

        # The buffer keeps a block for one cycle after it has been taken.
        absorbing = self.delay("absorbing", start.valid & ~start.final & ~times.initial)
        block = split(self.delay("addend", Mux(absorbing, start.data, 0)), 32)

        x, y = registers("x", 32, 32), registers("y", 32, 32)
        t = self.wires("t", add(x), 32)
        self.sync += assign(y, half_round(0, x, t, running))

        # A waiting state's lower words arrive inverted, so that with a carry they are subtracted.
        carry = self.delay("waiting", ~running)
        sums = self.wires("sum", [Cat(carry, y[k]) + Cat(carry, y[16 + k]) for k in range(16)], 33)
        t = [word[1:] for word in sums]
        following = half_round(1, y, t, self.delay("running", running), block)
        following[31] ^= control.later("flip", start.valid & start.final & ~times.end.final)

        fresh = parameter_state(engine, control.later("mode", start.mode))
        restart = control.later("restart", start.valid & start.first)
        self.sync += If(restart, assign(x, fresh)).Else(assign(x, following))
        control.offer_results(self.send_results(Cat(*x[:16])), times.phase[0] == 0)

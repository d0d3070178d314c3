"""Erases all that messages have left in a core's registers and RAMs."""

from collections.abc import Iterable

from migen import If, Memory, Module, Signal
from migen.fhdl.tools import list_targets

from hashsoc.gateware.logic import Logic, Value, index_bits

READ_CYCLES = 2
"""For the zeros to reach a RAM's read register, and then that of a ROM behind it."""


class Wiper(Logic):
    """Holds every register of `modules` in reset, while it writes zeros to all of their RAMs.

    That takes `cycles`, from a reset or from `start`. `wiping` is set meanwhile. The modules must
    be complete, as this finalises them.
    """

    def __init__(self, modules: Iterable[Module], wiping: Value, start: Value = 0) -> None:
        fragments = []
        for module in modules:
            module.finalize()
            fragments.append(module._fragment)
        depths = [
            memory.depth
            for fragment in fragments
            for memory in _memories(fragment)
            if any(port.we is not None for port in memory.ports)
        ]
        self.cycles = max(depths, default=0) + READ_CYCLES
        address, wiped = Signal(index_bits(self.cycles), name="wipe_address"), Signal(name="wiped")
        self.comb += wiping.eq(~wiped)
        self.sync += If(wiping, address.eq(address + 1), wiped.eq(address == self.cycles - 1)).Elif(
            start, address.eq(0), wiped.eq(0)
        )

        for fragment in fragments:
            steps = fragment.sync.get("sys", [])
            registers = sorted(list_targets(steps), key=lambda signal: signal.duid)
            fragment.sync["sys"] = [If(wiping, [r.eq(r.reset) for r in registers]).Else(*steps)]
            for port in (port for memory in _memories(fragment) for port in memory.ports):
                if port.re is not None:
                    fragment.comb.append(If(wiping, port.re.eq(1)))
                if port.we is not None:
                    zeros = port.we.eq(1), port.adr.eq(address), port.dat_w.eq(0)
                    fragment.comb.append(If(wiping, *zeros))


def _memories(fragment: Value) -> list[Memory]:
    return [special for special in fragment.specials if isinstance(special, Memory)]

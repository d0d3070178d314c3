"""Keeps a value for the later stages of a pipeline that never stalls."""

from migen import Mux, Signal

from hashsoc.gateware.lane_memory import LaneMemory
from hashsoc.gateware.logic import Logic, Value, index_bits

MOST_REGISTERS = 5
"""A longer delay takes fewer wires in distributed RAM."""
RAM_ADDRESS_BITS = 4
"""A constant address bit would need a wire from ground to every RAM, so logic drives all four."""


class DelayLine(Logic):
    """`value` as it is in the cycle `time`. `at` gives it in any later cycle."""

    def __init__(self, name: str, value: Value, time: int) -> None:
        self.name, self.taps = name, {time: value}

    def at(self, time: int) -> Value:
        """It goes on from the latest earlier tap, so ask for the early ones first."""
        since = max(tap for tap in self.taps if tap <= time)
        if time - since > MOST_REGISTERS:
            self.submodules += (ram := RamDelay(self.name, self.at(since + 1), time - since - 2))
            self.taps[time] = self.delay(self.name, ram.output)
        elif time > since:
            self.taps[time] = self.delay(self.name, self.at(time - 1))
        return self.taps[time]


class RamDelay(Logic):
    """`output` is `value` as it was `cycles` ago.

    Each RAM has its own address, which keeps those wires short. It needs no reset.
    """

    def __init__(self, name: str, value: Value, cycles: int) -> None:
        bits = max(RAM_ADDRESS_BITS, index_bits(cycles))
        address = Signal(bits, name="delay_address", reset_less=True)
        self.sync += address.eq(Mux(address == cycles - 1, 0, address + 1))
        self.submodules += (ram := LaneMemory(f"{name}_delay", len(value), 2**bits))
        port = ram.port(address, write_capable=True)
        self.comb += port.we.eq(1), port.dat_w.eq(value)
        self.output = port.dat_r

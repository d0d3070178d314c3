"""Rough delays of the ECP5's cells, in ns. They guide the placer, and nextpnr judges the result.

A path through logic takes the delay of the pin by which it enters a cell, and of that by which it
leaves.
"""

from dataclasses import dataclass

from hashsoc.soc.flow.ecp5.placer.packed import Cell, net_of

GRADES = {"6": 1.0, "7": 0.87, "8": 0.76}
LOGIC_5G = 0.6
"""Delays relative to grade 6. A 5G part's block RAMs count as grade 8's: see `routed_timing`."""

LUT, CLOCK_TO_Q, MULTIPLIER = 0.24, 0.52, 3.9
INTO_CARRY, ALONG_CARRY, OUT_OF_CARRY = 0.41, 0.036, 0.42
RAM_READ, RAM_REGISTER, SETUP = 5.8, 1.0, 0.25
DEDICATED_PORTS = ("FCI", "DI", "WD", "WAD0", "WAD1", "WAD2", "WAD3")
"""Inputs that have a wire of their own from a cell of the same block."""


@dataclass(frozen=True)
class Delays:
    logic: float
    ram: float

    @classmethod
    def of(cls, part: str) -> "Delays":
        grade = GRADES[part.rpartition("-")[2][0]]
        return cls(LOGIC_5G if "5G" in part else grade, grade)

    def entering(self, cell: Cell, port: str) -> tuple[float, int | None]:
        """Returns an input's delay, and its clock if it is registered."""
        match cell["type"], cell["parameters"].get("MODE"):
            case "TRELLIS_FF", _:
                return self.logic * SETUP * (port not in ("DI", "M")), net_of(cell, "CLK")
            case "DP16KD", _:
                return self.ram * SETUP, net_of(cell, f"CLK{_half(port)}")
            case "MULT18X18D", _:
                return self.logic * MULTIPLIER, None
            case _, "CCU2":
                return self.logic * (ALONG_CARRY if port == "FCI" else INTO_CARRY), None
            case _, "DPRAM" if port.startswith("W"):
                return self.logic * SETUP, net_of(cell, "WCK")
        return self.logic * LUT * (cell["type"] == "TRELLIS_COMB"), None

    def leaving(self, cell: Cell, port: str) -> tuple[float, int | None]:
        """Returns an output's delay, and its clock if it is registered."""
        if cell["type"] == "TRELLIS_FF":
            return self.logic * CLOCK_TO_Q, net_of(cell, "CLK")
        if cell["type"] == "DP16KD":
            is_wide = int(cell["parameters"]["DATA_WIDTH_A"], 2) == 36  # Then only B reads.
            half = "B" if is_wide else _half(port)
            ns = RAM_REGISTER if cell["parameters"].get(f"REGMODE_{half}") == "OUTREG" else RAM_READ
            return self.ram * ns, net_of(cell, f"CLK{half}")
        is_sum = port == "F" and cell["parameters"].get("MODE") == "CCU2"
        return self.logic * OUT_OF_CARRY * is_sum, None

    def wire_scale(self, port: str, sinks: int) -> float:
        """Returns the factor for `wire_delay` in timing.h. A net with many sinks takes detours."""
        return 0 if port in DEDICATED_PORTS else self.logic * (0.97 + 0.03 * sinks.bit_length())


def _half(port: str) -> str:
    """Returns A or B for a block RAM's port, such as DOB7."""
    return port.rstrip("0123456789")[-1]

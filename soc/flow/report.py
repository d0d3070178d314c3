"""The utilisation and timing of a routed design, read from a report in nextpnr's JSON format."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hashsoc.soc.flow import tools

# The resource name for each of nextpnr-ecp5's cell types.
RESOURCES = {
    "TRELLIS_COMB": "luts",
    "TRELLIS_FF": "flip_flops",
    "DP16KD": "block_rams",
    "MULT18X18D": "multipliers",
    "EHXPLLL": "plls",
}


@dataclass(frozen=True)
class Usage:
    used: int
    available: int


@dataclass(frozen=True)
class Timing:
    target_mhz: float
    achieved_mhz: float

    @property
    def met(self) -> bool:
        return self.achieved_mhz >= self.target_mhz


@dataclass(frozen=True)
class Crossing:
    """The longest path from one clock's registers to another's."""

    from_mhz: float
    to_mhz: float
    delay_ns: float

    @property
    def limit_ns(self) -> float:
        """The longest safe delay: one source period for a Gray code, two target periods for data.

        A Gray code must arrive before it changes again, and data before its synchronised flag.
        """
        return min(1e3 / self.from_mhz, 2e3 / self.to_mhz)


@dataclass(frozen=True)
class Routed:
    seed: int
    utilisation: dict[str, Usage]
    clocks: dict[str, Timing]
    crossings: tuple[Crossing, ...] = ()
    """nextpnr cannot constrain clock crossings, so `misses` checks them."""

    @classmethod
    def read(
        cls,
        report: Path,
        seed: int,
        clocks: Mapping[str, float],
        cells: Mapping[str, str] = RESOURCES,
    ) -> "Routed":
        """Reads a report. `clocks` gives MHz by name, and `cells` the resource of each cell type.

        The tools rename clock nets, so a net is matched to its clock by frequency.
        """
        figures = json.loads(report.read_text())
        used, nets = figures["utilization"], figures["fmax"]

        def runs_at(net: Any, mhz: float) -> bool:
            return abs(net["constraint"] - mhz) < 0.05

        def timing(name: str, mhz: float) -> Timing:
            achieved = [net["achieved"] for net in nets.values() if runs_at(net, mhz)]
            if not achieved:
                raise tools.ToolError(f"nextpnr did not time the clock of {name} (see {report})")
            return Timing(round(mhz, 2), round(min(achieved), 2))

        for name, net in nets.items():
            if not any(runs_at(net, mhz) for mhz in clocks.values()):
                raise tools.ToolError(f"the clock {name} has no known frequency (see {report})")
        crossings = []
        for path in figures.get("critical_paths", []):
            ends = [path[end].rpartition(" ")[2] for end in ("from", "to")]
            if ends[0] != ends[1] and all(end in nets for end in ends):
                source, target = (round(nets[end]["constraint"], 2) for end in ends)
                delay = round(sum(step["delay"] for step in path["path"]), 2)
                crossings.append(Crossing(source, target, delay))
        return cls(
            seed,
            {name: Usage(**used[cell]) for cell, name in cells.items()},
            {name: timing(name, mhz) for name, mhz in clocks.items()},
            tuple(crossings),
        )

    @property
    def misses(self) -> str:
        """The timing failures as one line. It is empty if timing is met."""
        clocks = [
            f"{name} reaches {timing.achieved_mhz} of {timing.target_mhz} MHz"
            for name, timing in self.clocks.items()
            if not timing.met
        ]
        crossings = [
            f"a crossing from {c.from_mhz} to {c.to_mhz} MHz takes {c.delay_ns} of "
            f"{c.limit_ns:.1f} ns"
            for c in self.crossings
            if c.delay_ns > c.limit_ns
        ]
        return ", ".join(clocks + crossings)

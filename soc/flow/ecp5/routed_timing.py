"""Times a routed design from nextpnr's SDF file, in which it corrects two kinds of delay.

nextpnr counts the carry through a slice in its first cell, and nothing in its second. But a packed
netlist that it has read back no longer tells the two apart, and so both get that delay.

Every block RAM delay in nextpnr's table for the 5G parts is 0.333 of grade 8's, rounded down: 1.42
for 4.26 ns from clock to output, and 0.24 for 0.72 ns with the output register. Their logic is only
a fifth quicker than grade 8's, so those entries are not trusted, and grade 8's are taken.
"""

import json
import re
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

from hashsoc.soc.flow import tools

Pin = tuple[str, str]
"""The names of a cell and of its port."""

CLOCK_PORT = re.compile(r"CLK[AB\d]?|WCK")


def grade_8_ps(ps: float) -> float:
    return (ps + 1) / 0.333


def correct(report: Path, sdf: Path, is_5g: bool) -> None:
    """Replaces the clocks' frequencies in nextpnr's report, and adds their crossings."""
    figures, delays = json.loads(report.read_text()), _Delays(sdf, is_5g)
    # The SDF file names no nets, but each of the report's paths starts on a named clock.
    nets = {
        delays.clock_of(step["to"]["cell"], step["to"]["port"]): net
        for path in figures["critical_paths"]
        if (net := path["from"].rpartition(" ")[2]) in figures["fmax"]
        for step in path["path"]
        if step["type"] == "clk-to-q"
    }
    for (launch, capture), ps in delays.longest_paths().items():
        if launch not in nets or capture not in nets:
            continue
        if launch == capture:
            figures["fmax"][nets[launch]]["achieved"] = 1e6 / ps
        else:
            crossing = {"from": nets[launch], "to": nets[capture], "path": [{"delay": ps / 1e3}]}
            figures["critical_paths"].append(crossing)
    report.write_text(json.dumps(figures))


class _Delays:
    """The longest delays of nextpnr's SDF file in picoseconds, as corrected."""

    def __init__(self, sdf: Path, is_5g: bool) -> None:
        self.slower_rams: set[str] = set()
        self.before: defaultdict[Pin, list[tuple[Pin, float]]] = defaultdict(list)
        """The pins that drive each pin, through a wire or through logic."""
        self.launches: dict[Pin, tuple[Pin, float]] = {}
        """Each register output's clock pin, and its delay."""
        self.setups: dict[Pin, tuple[Pin, float]] = {}
        """Each register input's clock pin, and its setup time."""
        kind = cell = ""
        with sdf.open() as lines:
            for line in lines:
                match line.replace("\\", "").split():
                    case ["(CELLTYPE", name]:
                        kind = name.strip('")')
                    case ["(INSTANCE", name]:
                        cell = name.removesuffix(")")
                        self.slower_rams.update([cell] if is_5g and kind == "DP16KD" else [])
                    case ["(INTERCONNECT", start, end, *times]:
                        self.before[_pin(end)].append((_pin(start), _longest(*times)))
                    case ["(IOPATH", start, end, *times] if CLOCK_PORT.fullmatch(start):
                        self.launches[cell, end] = (cell, start), self._judged(cell, *times)
                    case ["(IOPATH", "FCI", "FCO", *_] if cell.endswith("$CCU2_COMB1"):
                        self.before[cell, "FCO"].append(((cell, "FCI"), 0))
                    case ["(IOPATH", start, end, *times]:
                        self.before[cell, end].append(((cell, start), _longest(*times)))
                    case ["(SETUPHOLD", _, _, "(negedge", *_]:
                        raise tools.ToolError(f"cannot time {cell}, which takes a falling edge")
                    case ["(SETUPHOLD", _, data, _, clock, setup, _]:
                        self.setups[cell, data[:-1]] = (cell, clock[:-1]), self._judged(cell, setup)

    def _judged(self, cell: str, *times: str) -> float:
        return grade_8_ps(_longest(*times)) if cell in self.slower_rams else _longest(*times)

    def clock_of(self, cell: str, output: str) -> Pin:
        """Returns the source of a register's clock. Names are compared without backslashes."""
        return self._source(self.launches[cell.replace("\\", ""), output][0])[0]

    def _source(self, clock: Pin) -> tuple[Pin, float]:
        """Returns the pin that drives a clock pin, and the wire's delay."""
        return self.before.get(clock, [(clock, 0)])[0]

    def longest_paths(self) -> dict[tuple[Pin, Pin], float]:
        """Returns the longest path between each two clocks, by their sources."""
        # For each pin: the latest arrival, by the source of the clock that launched it.
        arrivals: defaultdict[Pin, dict[Pin, float]] = defaultdict(dict)
        for pin, (clock, ps) in self.launches.items():
            source, skew = self._source(clock)
            arrivals[pin][source] = skew + ps
        graph = {pin: [start for start, _ in starts] for pin, starts in self.before.items()}
        for pin in TopologicalSorter(graph).static_order():
            for start, delay in self.before.get(pin, ()):
                for launch, ps in arrivals[start].items():
                    arrivals[pin][launch] = max(arrivals[pin].get(launch, 0), ps + delay)

        longest: defaultdict[tuple[Pin, Pin], float] = defaultdict(float)
        for pin, (clock, setup) in self.setups.items():
            capture, skew = self._source(clock)
            for launch, ps in arrivals[pin].items():
                longest[launch, capture] = max(longest[launch, capture], ps + setup - skew)
        return longest


def _pin(path: str) -> Pin:
    cell, _, port = path.rpartition("/")
    return cell, port


def _longest(*times: str) -> float:
    """Each of `times` is `(least:typical:most)`."""
    return max(float(time.rpartition(":")[2].rstrip(")")) for time in times)

"""What either tool says of a routed Artix-7, kept in nextpnr's form and judged as an ECP5's is."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from hashsoc.soc.flow.report import Routed


def write(
    place: Path,
    used: Mapping[str, int],
    clocks: Iterable[tuple[str, float, float]],
    crossings: Iterable[tuple[str, str, float]],
    violations: Iterable[str],
) -> None:
    """A clock is its name and the MHz asked and reached; a crossing, two names and its ns."""
    figures = {
        "utilization": {name: {"used": count, "available": 0} for name, count in used.items()},
        "fmax": {name: {"constraint": asked, "achieved": got} for name, asked, got in clocks},
        "critical_paths": [
            {"from": source, "to": target, "path": [{"delay": ns}]}
            for source, target, ns in crossings
        ],
        "violations": list(violations),
    }
    (place / "report.json").write_text(json.dumps(figures, indent=1))


@dataclass(frozen=True)
class Judged(Routed):
    violations: tuple[str, ...] = ()
    """Whatever else the tool found, such as a hold time."""

    @classmethod
    def load(
        cls, report: Path, seed: int, clocks: Mapping[str, float], nets: Mapping[str, float]
    ) -> "Judged":
        """Each of `clocks` must have been timed. Other `nets` may have nothing on them to time."""
        figures = json.loads(report.read_text())
        timed = {round(clock["constraint"]) for clock in figures["fmax"].values()}
        others = {n: mhz for n, mhz in nets.items() if mhz in timed - set(clocks.values())}
        cells = {name: name for name in figures["utilization"]}
        routed = Routed.read(report, seed, {**clocks, **others}, cells)
        return cls(**vars(routed), violations=tuple(figures["violations"]))

    @property
    def misses(self) -> str:
        return ", ".join(filter(None, [super().misses, *self.violations]))

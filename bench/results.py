"""The table of measured engines: a row an engine, sorted by name."""

import csv
import fcntl
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from hashsoc.host.errors import UsageError

RESULTS = Path(__file__).with_name("results.csv")
COLUMNS = (
    *("engine", "stage", "luts", "ffs", "fmax_mhz", "lanes", "block_bits", "cycles_per_block"),
    *("mbit_s", "mbit_s_per_lut", "latency_cycles", "port_bits", "artix7_luts", "artix7_ffs"),
    *("goal", "mapping", "seeds", "seed", "empty_rows", "design", "yosys", "nextpnr"),
)

Row = dict[str, str]
"""By column. What was not measured is empty."""


class Stage(StrEnum):
    SYNTHESISED = "synthesised"
    PLACED = "placed"
    ROUTED = "routed"

    def reaches(self, other: "Stage") -> bool:
        return list(Stage).index(self) >= list(Stage).index(other)


class Goal(StrEnum):
    """The strategies that Arsalan and Aziz compare."""

    AREA = "area"
    SPEED = "speed"
    BALANCED = "balanced"


@dataclass(frozen=True)
class Figures:
    """A row as numbers. An engine that is only synthesised has no clock, nor what follows."""

    engine: str
    stage: Stage
    luts: int
    ffs: int
    fmax_mhz: float | None
    mbit_s: float | None
    latency_cycles: int | None

    @property
    def mbit_s_per_lut(self) -> float | None:
        return self.mbit_s and self.mbit_s / self.luts

    @property
    def latency_us(self) -> float | None:
        return self.fmax_mhz and self.latency_cycles and self.latency_cycles / self.fmax_mhz


def read(path: Path = RESULTS) -> dict[str, Row]:
    """By engine. A table that does not exist is empty."""
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file, restval=""))
    except FileNotFoundError:
        return {}
    except (UnicodeError, csv.Error) as error:
        raise UsageError(f"{path} is not a table of results") from error
    for number, row in enumerate(rows, 1):
        if not row.get("engine") or None in row:
            raise UsageError(f"row {number} of {path} is not a row of results")
    return {row["engine"]: row for row in rows}


def figures(path: Path = RESULTS) -> dict[str, Figures]:
    found = {}
    for engine, row in read(path).items():
        try:
            found[engine] = _figures(row)
        except (KeyError, ValueError) as error:
            raise UsageError(f"{path} has no usable figures for {engine}: {error}") from error
    return found


def update(path: Path, changes: Iterable[Row]) -> None:
    """Sets these cells, and leaves all others. Sweeps that share a table take turns."""
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        rows = read(path)
        for change in changes:
            rows[change["engine"]] = rows.get(change["engine"], {}) | change
        columns = dict.fromkeys([*COLUMNS, *(column for row in rows.values() for column in row)])
        draft = path.with_name(f".{path.name}.new")
        with draft.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(columns), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows[engine] for engine in sorted(rows))
        draft.replace(path)
    finally:
        os.close(folder)


def _figures(row: Row) -> Figures:
    def optional(column: str) -> float | None:
        if row.get(column) and not re.fullmatch(r"[0-9]*\.?[0-9]+", row[column]):
            raise ValueError(f"{column} is {row[column]!r}")
        return float(row.get(column) or 0) or None

    if int(row["luts"]) <= 0:
        raise ValueError(f"luts is {row['luts']}")
    latency = optional("latency_cycles")
    return Figures(
        row["engine"],
        Stage(row["stage"]),
        int(row["luts"]),
        int(row["ffs"]),
        optional("fmax_mhz"),
        optional("mbit_s"),
        int(latency) if latency else None,
    )

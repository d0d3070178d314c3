"""Figures from earlier builds and sweeps, which ship in bench/."""

from functools import cache
from importlib.resources import as_file, files

from hashsoc.bench import results
from hashsoc.bench.table import Layout, Table
from hashsoc.boards.support.design import Design

BUILDS = Layout(
    columns=(
        *("board", "variant", "profile", "stage", "timing_met", "luts", "flip_flops", "block_rams"),
        *("seed", "clocks_mhz", "achieved_mhz", "engines", "mbit_s", "tools"),
        *("bench_mbit_s", "design", "stale"),
    ),
    key=("board", "variant", "profile"),
    words=("board", "profile", "stage", "timing_met", "design", "stale"),
    integers=("seed",),
    optional=("bench_mbit_s", "design", "stale"),
)
"""The layout of boards.csv."""


@cache
def _rows(name: str) -> list[dict[str, str]]:
    with as_file(files("hashsoc.bench") / name) as path:
        table = Table(path, BUILDS)
    table.require(("timing_met", "seed"))
    for line, row in table.rows():
        if row["timing_met"] not in ("true", "false"):
            raise table.error(line, f"timing_met is {row['timing_met']!r}, not true or false")
        if row["timing_met"] == "true" and not row["seed"].isdecimal():
            raise table.error(line, f"seed is {row['seed']!r}, not a whole number")
    return [row for _, row in table.rows()]


def good_seeds(design: Design) -> list[int]:
    """Returns the recorded seeds with which this design has met timing."""
    name = design.board.name, design.variant.lower(), design.profile
    return [
        int(row["seed"])
        for row in _rows("boards.csv")
        if (row["board"], row["variant"].lower(), row["profile"]) == name
        and row["timing_met"] == "true"
    ]


def engine_luts() -> dict[str, int]:
    """Returns the ECP5 LUT count of each measured engine, by its name."""
    return {engine: figures.luts for engine, figures in results.figures().items()}

"""Figures from earlier builds and sweeps, which ship in bench/."""

from pathlib import Path

from hashsoc.boards.support.design import Design
from hashsoc.boards.support.table import Layout, Row, Table

FOLDER = Path(__file__).parents[2] / "bench"
BUILDS = Layout(
    columns=(
        *("board", "variant", "profile", "stage", "timing_met", "luts", "flip_flops", "block_rams"),
        *("seed", "clocks_mhz", "achieved_mhz", "engines", "mbit_s", "tools"),
        *("bench_mbit_s", "design", "stale", "shell_luts", "minutes", "sha256"),
    ),
    key=("board", "variant", "profile"),
    words=("board", "profile", "stage", "timing_met", "design", "stale", "sha256"),
    integers=("seed", "minutes"),
    optional=("bench_mbit_s", "design", "stale", "shell_luts", "minutes", "sha256"),
)
"""The layout of boards.csv."""
SIZES = Layout(("engine", "luts"), key=("engine",), words=("engine",), integers=("luts",))
"""The columns of results.csv that a build reads."""


def builds() -> Table:
    return Table(FOLDER / "boards.csv", BUILDS)


def good_seeds(design: Design) -> list[int]:
    """Returns the recorded seeds with which this design has met timing."""
    table = builds()
    table.require(("timing_met", "seed"))
    name, seeds = (design.board.name, design.variant.lower(), design.profile), []
    for line, row in table.rows():
        if row["timing_met"] not in ("true", "false"):
            raise table.error(line, f"timing_met is {row['timing_met']!r}, not true or false")
        same = (row["board"], row["variant"].lower(), row["profile"]) == name
        if same and row["timing_met"] == "true":
            seeds.append(_number(table, line, row, "seed"))
    return seeds


def build_minutes(luts: int) -> int | None:
    """Scales the time of the recorded build that is nearest in size, by the square of the LUTs."""
    table = builds()
    timed = [
        (_number(table, line, row, "luts"), _number(table, line, row, "minutes"))
        for line, row in table.rows()
        if row.get("minutes")
    ]
    if not timed:
        return None
    size, minutes = min(timed, key=lambda build: abs(build[0] - luts))
    return max(2, round(minutes * (luts / size) ** 2))


def engine_luts() -> dict[str, int]:
    """Returns the ECP5 LUT count of each measured engine, by its name."""
    table = Table(FOLDER / "results.csv", SIZES)
    table.require(("luts",))
    latest = {row["engine"]: (line, row) for line, row in table.rows()}
    return {engine: _number(table, line, row, "luts") for engine, (line, row) in latest.items()}


def _number(table: Table, line: int, row: Row, column: str) -> int:
    if not row[column].removeprefix("+").isdecimal():
        raise table.error(line, f"{column} is {row[column]!r}, not a whole number")
    return int(row[column])

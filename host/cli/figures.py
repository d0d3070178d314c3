"""Loads and formats a sweep's results for the commands."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Option

from hashsoc.bench import results
from hashsoc.bench.results import Figures
from hashsoc.host.cli import terminal

HEADINGS = ("stage", "LUTs", "MHz", "Mbit/s", "Mbit/s/LUT")

ResultsOption = Annotated[
    Path | None,
    Option(
        "--results",
        metavar="FILE",
        exists=True,
        dir_okay=False,
        help="A table from `sweep -o`, instead of bench/results.csv.",
    ),
]


def load(path: Path | None) -> dict[str, Figures]:
    return results.figures(path or results.RESULTS)


def explain_stale(rows: Iterable[Figures]) -> None:
    if any(row.stale for row in rows):
        terminal.write(
            "* was measured on an earlier version of the core; `hashsoc sweep` renews it."
        )


def cells(row: Figures | None) -> list[str]:
    """Returns the table cells for the columns in `HEADINGS`."""
    if row is None:
        return ["-"] * len(HEADINGS)
    timed = ((row.fmax_mhz, ".1f"), (row.mbit_s, ".0f"), (row.mbit_s_per_lut, ".3f"))
    stage = row.stage + "*" * row.stale
    return [stage, str(row.luts), *(format(v, style) if v else "-" for v, style in timed)]

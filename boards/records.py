"""Figures from earlier builds and sweeps, which ship in bench/."""

import csv
from functools import cache
from importlib.resources import files

from hashsoc.boards.design import Design


@cache
def _rows(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((files("hashsoc.bench") / name).read_text().splitlines()))


def good_seeds(design: Design) -> list[int]:
    """With which this design has met timing."""
    name = design.board.name, design.variant, design.profile
    return [
        int(row["seed"])
        for row in _rows("boards.csv")
        if (row["board"], row["variant"], row["profile"]) == name and row["timing_met"] == "true"
    ]


def engine_luts() -> dict[str, int]:
    """Of each engine that has been measured, on ECP5."""
    return {row["engine"]: int(row["luts"]) for row in _rows("results.csv") if row["luts"]}

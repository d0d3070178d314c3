"""Places and routes a core alone with nextpnr's own placers, as other open cores are measured."""

import json
from collections.abc import Sequence
from pathlib import Path

from hashsoc.soc.flow import tools, yowasp

# The static placer gives the better timing. It usually takes 550 iterations, but with some seeds it
# never ends.
PLACER, FALLBACK_PLACER = "static", "heap"
STALLED_ITERATIONS = 800
LOGIC_COLUMNS = range(2, 125)
LOGIC_ROWS = [y for y in range(2, 94) if y % 12 != 10]
"""These are the 85F's, on which all cores are measured."""


def place(folder: Path, arguments: Sequence[str], seed: int, seconds: float) -> None:
    """Runs nextpnr, which leaves nextpnr.log in `folder`."""

    def run(placer: str) -> None:
        options = ["--seed", str(seed), "--timing-allow-fail", "--placer", placer]
        yowasp.run("nextpnr-ecp5", [*arguments, *options], folder, "nextpnr", seconds, has_stalled)

    try:
        run(PLACER)
    except tools.Stalled:
        run(FALLBACK_PLACER)


def has_stalled(log: Path) -> bool:
    """Returns whether the static placer reached `STALLED_ITERATIONS` without converging."""
    before, reached, _ = log.read_text(errors="replace").partition(f" iter={STALLED_ITERATIONS} ")
    return bool(reached) and "legalising" not in before


def with_empty_rows(netlist: str, spacing: int) -> str:
    """Fills one row of tiles in `spacing` with unconnected LUTs, to free their wires for routing.

    nextpnr packs tiles full, which leaves too few wires for a wide permutation. Whole rows are
    filled, because carry chains run along them.
    """
    if not spacing:
        return netlist
    design = json.loads(netlist)
    (top,) = (module for module in design["modules"].values() if "top" in module["attributes"])
    for site in empty_places(spacing):
        top["cells"][f"empty/{site}"] = {
            "type": "LUT4",
            "parameters": {"INIT": "0" * 16},
            "attributes": {"BEL": site},
            "port_directions": {},
            "connections": {},
        }
    return json.dumps(design)


def empty_places(spacing: int) -> list[str]:
    """Returns the LUT sites that `with_empty_rows` fills."""
    return [
        f"X{x}/Y{y}/SLICE{letter}.K{half}"
        for y in (LOGIC_ROWS[spacing - 1 :: spacing] if spacing else [])
        for x in LOGIC_COLUMNS
        for letter in "ABCD"
        for half in (0, 1)
    ]

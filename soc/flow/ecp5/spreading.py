"""Spreads a congested design over an 85F, by keeping rows of its tiles free of logic."""

import json
from dataclasses import replace

from hashsoc.soc.flow.report import Routed

LOGIC_COLUMNS = range(2, 125)
LOGIC_ROWS = [y for y in range(2, 94) if y % 12 != 10]


def with_empty_rows(netlist: str, spacing: int) -> str:
    """Fills one row of tiles in `spacing` with unconnected LUTs, to free their wires for routing.

    nextpnr packs tiles full, which leaves too few wires for a wide permutation. Whole rows are
    filled, because carry chains run along them.
    """
    if not spacing:
        return netlist
    design = json.loads(netlist)
    (top,) = (module for module in design["modules"].values() if "top" in module["attributes"])
    for place in empty_places(spacing):
        top["cells"][f"empty/{place}"] = {
            "type": "LUT4",
            "parameters": {"INIT": "0" * 16},
            "attributes": {"BEL": place},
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


def parameters(spacing: int) -> list[str]:
    """Returns what the spacing adds to a design's hash: nothing, if no row is empty."""
    return [f"empty rows {spacing}"] if spacing else []


def without_fill(routed: Routed, spacing: int) -> Routed:
    """Takes the unconnected LUTs out of the utilisation."""
    luts = routed.utilisation["luts"]
    luts = replace(luts, used=luts.used - len(empty_places(spacing)))
    return replace(routed, utilisation=routed.utilisation | {"luts": luts})

"""Helps nextpnr to spread a design over the chip, by adding unconnected cells."""

import json
from dataclasses import replace
from typing import Any

from hashsoc.soc.flow.report import Routed

LOGIC_COLUMNS = range(2, 125)
LOGIC_ROWS = [y for y in range(2, 94) if y % 12 != 10]
ROW_LUTS = 8 * len(LOGIC_COLUMNS)
"""These are the 85F's, the only part that gets empty rows."""
SPACINGS = (3, 4)
"""A design that leaves room for fewer routes no faster with them, and the placer then has to put
some of its cells far from the rest."""
LEAST_SHARE, MOST_SHARE = 0.35, 0.88
"""Of all LUTs, the share from which a design gets empty rows; and the most of the other rows'."""
RULE = f"empty rows {SPACINGS} from {LEAST_SHARE} to {MOST_SHARE}"
"""Stands for `choose_spacing` in a design's hash."""


def choose_spacing(luts: int) -> int:
    """Returns the spacing with the most empty rows that leave room for a design, or 0 for none.

    A small design gets none. It routes without them, and they make its wires longer.
    """
    everything = len(LOGIC_ROWS) * ROW_LUTS
    if luts < LEAST_SHARE * everything:
        return 0
    fitting = (n for n in SPACINGS if luts <= MOST_SHARE * (everything - len(empty_places(n))))
    return next(fitting, 0)


def with_empty_rows(netlist: str, spacing: int) -> str:
    """Fills one row of tiles in `spacing` with unconnected LUTs, to free their wires for routing.

    nextpnr packs tiles full, which leaves too few wires for a wide permutation. Whole rows are
    filled, because carry chains run along them.
    """
    if not spacing:
        return netlist
    design = json.loads(netlist)
    top = _top(design)
    for place in empty_places(spacing):
        top["cells"][f"empty/{place}"] = {
            "type": "LUT4",
            "parameters": {"INIT": "0" * 16},
            "attributes": {"BEL": place},
            "port_directions": {},
            "connections": {},
        }
    return json.dumps(design)


def with_spare_rams(netlist: str, count: int) -> str:
    """Adds unconnected block RAMs, so that the static placer converges.

    That placer goes on until under 15% of the block RAMs overlap. But two that share their address
    lines, such as the halves of a buffer's column, often stay on one spot. The spare ones spread
    out, and so lower the share. They come first, which makes them the last to get a site.
    """
    if not count:
        return netlist
    design = json.loads(netlist)
    top = _top(design)
    ram = {"type": "DP16KD", "port_directions": {}, "connections": {}}
    top["cells"] = {f"empty/ram{i}": ram for i in range(count)} | top["cells"]
    return json.dumps(design)


def _top(design: dict[str, Any]) -> dict[str, Any]:
    (top,) = (module for module in design["modules"].values() if "top" in module["attributes"])
    return top


def empty_places(spacing: int) -> list[str]:
    """Returns the LUT sites that `with_empty_rows` fills."""
    return [
        f"X{x}/Y{y}/SLICE{letter}.K{half}"
        for y in (LOGIC_ROWS[spacing - 1 :: spacing] if spacing else [])
        for x in LOGIC_COLUMNS
        for letter in "ABCD"
        for half in (0, 1)
    ]


def parameters(spacing: int, spare_rams: int = 0) -> list[str]:
    """Returns what the unconnected cells add to a hash: nothing, if there are none."""
    counts = {"empty rows": spacing, "spare block RAMs": spare_rams}
    return [f"{name} {count}" for name, count in counts.items() if count]


def without_fill(routed: Routed, spacing: int, spare_rams: int = 0) -> Routed:
    """Takes the unconnected cells out of the utilisation."""
    fill = {"luts": len(empty_places(spacing)), "block_rams": spare_rams}
    used = {
        name: replace(usage, used=usage.used - fill.get(name, 0))
        for name, usage in routed.utilisation.items()
    }
    return replace(routed, utilisation=used)

"""Counts a netlist's LUTs by the part of the design whose register or memory each one feeds."""

import json
import re
from collections import Counter, deque
from collections.abc import Mapping
from pathlib import Path
from typing import Any

LUTS = {"LUT4": 1, "CCU2C": 2, "TRELLIS_DPR16X4": 6}
"""What each cell counts for in nextpnr's utilisation."""
CHAIN_LUTS = 4
"""About as many LUTs as nextpnr adds to enter and leave a carry chain."""


def _luts_by_cell(cells: Mapping[str, Any]) -> dict[str, int]:
    carries = {bit for cell in cells.values() for bit in cell["connections"].get("COUT", ())}

    def count(cell: Mapping[str, Any]) -> int:
        starts_chain = cell["type"] == "CCU2C" and cell["connections"]["CIN"][0] not in carries
        return LUTS.get(cell["type"], 0) + CHAIN_LUTS * starts_chain

    return {name: count(cell) for name, cell in cells.items()}


def luts_by_owner(netlist: Path, top: str, owners: Mapping[str, str], rest: str) -> Counter[str]:
    """`owners` has the part for each name of a signal, memory or instance in the Verilog.

    A LUT that feeds several parts counts for the nearest, and one that feeds none for `rest`.
    """
    module = json.loads(netlist.read_bytes())["modules"][top]
    cells = module["cells"]

    def owner_of(name: str) -> str | None:
        # Yosys joins names with dots. LiteX names a memory port's register after the memory.
        pieces = (re.sub(r"_(adr|dat)\d+$", "", piece) for piece in name.split("."))
        return owners.get(name) or next((owners[p] for p in pieces if p in owners), None)

    def bits(name: str, direction: str) -> list[int | str]:
        pins, directions = cells[name]["connections"], cells[name]["port_directions"]
        return [bit for pin in pins if directions[pin] == direction for bit in pins[pin]]

    nets = {
        bit: owner
        for name, net in module["netnames"].items()
        if (owner := owner_of(name))
        for bit in net["bits"]
    }
    found = {}
    for name, cell in cells.items():
        if cell["type"] not in ("LUT4", "CCU2C"):
            is_register = cell["type"] == "TRELLIS_FF"
            if owner := nets.get(cell["connections"]["Q"][0]) if is_register else owner_of(name):
                found[name] = owner

    drivers = {bit: name for name in cells for bit in bits(name, "output")}
    queue = deque(found)
    while queue:
        name = queue.popleft()
        for driver in (drivers[bit] for bit in bits(name, "input") if bit in drivers):
            if driver not in found:
                found[driver] = found[name]
                queue.append(driver)

    by_owner: Counter[str] = Counter()
    for name, count in _luts_by_cell(cells).items():
        by_owner[found.get(name, rest)] += count
    return by_owner

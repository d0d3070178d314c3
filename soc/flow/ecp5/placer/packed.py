"""A netlist as nextpnr writes it after packing, and its cells that must be placed together."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hashsoc.soc.flow.ecp5.placer.grid import BLOCK_RAM, FIXED, LOGIC, LUTS, MULTIPLIER, OTHER_SLOT

Cell = dict[str, Any]
Pin = tuple[str, str]
"""The names of a cell and of its port."""

HARD_SITES = {"DP16KD": BLOCK_RAM, "MULT18X18D": MULTIPLIER}
CLOCK_PORTS = ("CLK", "WCK", "CLKA", "CLKB")
RAM_SLOTS = {
    **{f"DPRAM_COMB{i}": i for i in range(4)},
    "RAMW_BLOCK0": 4,
    "RAMW_BLOCK1": 5,
    "RAMW_SLICE": OTHER_SLOT,
}
"""The slots of a LUT RAM's cells, by the end of their names."""


@dataclass
class Block:
    site: str
    rigid: bool
    """False for one LUT, one flip-flop or both. These may take any of a tile's slots."""
    cells: list[tuple[str, int, int]]
    """Each cell's name, its distance from the block's first tile, and its slot."""
    start: tuple[int, int] = (0, 0)


def net_of(cell: Cell, port: str) -> int | None:
    return next(iter(cell["connections"].get(port, ())), None)


class Packed:
    def __init__(self, path: Path) -> None:
        self.design = json.loads(path.read_bytes())
        (self.module,) = self.design["modules"].values()
        self.cells: dict[str, Cell] = self.module["cells"]
        self.drivers: dict[int, Pin] = {}
        self.sinks: defaultdict[int, list[Pin]] = defaultdict(list)
        for name, cell in self.cells.items():
            for port, nets in cell["connections"].items():
                if nets and cell["port_directions"][port] == "output":
                    self.drivers[nets[0]] = name, port
                elif nets:
                    self.sinks[nets[0]].append((name, port))

    def write(self, path: Path) -> None:
        """Writes the netlist so that nextpnr reads back what it had after packing."""
        # nextpnr would drop a port with no bits, and then not tie it off in the bitstream.
        for cell in self.cells.values():
            cell["connections"] = {port: n or ["x"] for port, n in cell["connections"].items()}
        # Other settings would override those on the command line.
        self.module["settings"] = {
            name: self.module["settings"][name] for name in ("synth", "pack")
        }
        path.write_text(json.dumps(self.design))

    def clocks(self) -> dict[int, str]:
        """Returns the name of each net that clocks a register."""
        return {
            net: name
            for name, wire in self.module["netnames"].items()
            for net in wire["bits"]
            if net in self.drivers and any(port in CLOCK_PORTS for _, port in self.sinks[net])
        }

    def blocks(self) -> Iterator[Block]:
        """Leaves out cells of any other type, such as the temperature sensor."""
        for name, cell in self.cells.items():
            bel = cell["attributes"].get("BEL") or cell["attributes"].get("NEXTPNR_BEL")
            if bel:
                x, y = map(int, re.findall(r"X(\d+)/Y(\d+)", bel)[0])
                yield Block(FIXED, True, [(name, 0, OTHER_SLOT)], (x, y))
            elif cell["type"] in HARD_SITES:
                yield Block(HARD_SITES[cell["type"]], True, [(name, 0, OTHER_SLOT)])
            elif cell["type"] == "TRELLIS_FF" and net_of(cell, "DI") is None:
                yield Block(LOGIC, False, [(name, 0, LUTS)])
            elif cell["type"] == "TRELLIS_RAMW":
                ram = name.rpartition("$")[0]
                yield self._logic(True, [(f"{ram}${end}", 0, i) for end, i in RAM_SLOTS.items()])
            elif cell["type"] == "TRELLIS_COMB":
                mode = cell["parameters"].get("MODE", "LOGIC")
                if mode == "LOGIC":
                    yield self._logic(False, [(name, 0, 0)])
                elif mode == "CCU2" and net_of(cell, "FCI") is None:
                    chain = enumerate(self._chain(name))
                    yield self._logic(True, [(each, *divmod(i, LUTS)) for i, each in chain])

    def _fed_by(self, name: str, output: str, port: str) -> str | None:
        net = net_of(self.cells[name], output)
        return next((cell for cell, pin in self.sinks.get(net or -1, ()) if pin == port), None)

    def _chain(self, name: str | None) -> Iterator[str]:
        while name:
            yield name
            name = self._fed_by(name, "FCO", "FCI")

    def _logic(self, rigid: bool, cells: list[tuple[str, int, int]]) -> Block:
        """Adds each flip-flop that takes its LUT's output directly."""
        flip_flops = [
            (flip_flop, offset, LUTS + slot)
            for name, offset, slot in cells
            if (flip_flop := self._fed_by(name, "F", "DI"))
        ]
        return Block(LOGIC, rigid, cells + flip_flops)

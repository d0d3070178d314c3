"""Moves the logic in front of an adder into its carry cells, where it fits. Yosys never does it.

Each half of a CCU2C has a LUT of the inputs A to D, which says whether the carry propagates. If it
does not, the carry out is what the same LUT gives with C and D at 0. For `x + y`, the LUT is
`x ^ y`. So the operands may be any functions of four nets in all, as long as that second rule gives
`x` wherever `x` equals `y`. This holds for `x + Ch`, `x + Maj`, and `x + y + constant`.
"""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from hashsoc.gateware.flow_hints import IN_CARRY
from hashsoc.soc.flow.ecp5.output_registers import Bit, Cell

VERSION = "carry cells 1"
"""Part of the hash of each netlist that asks for this pass. Change it with the pass's result."""
ADDER = 0x96AA
"""Yosys's LUT for a bit of `A + B`, with C at 0 and D at 1."""
PINS = "ABCD"


class Operand(NamedTuple):
    """Bit i of `table` is the operand's value when `inputs` spell i. `lut` names its cell."""

    inputs: Sequence[Bit]
    table: int = 0b10
    lut: str | None = None

    def value(self, levels: Mapping[Bit, int]) -> int:
        return self.table >> sum(levels[bit] << i for i, bit in enumerate(self.inputs)) & 1


def is_wanted(verilog: str) -> bool:
    """The pass is for designs that name an operand for it. Others were measured to gain little."""
    return IN_CARRY in verilog


def parameters(verilog: str) -> list[str]:
    """Returns what this pass adds to a design's hash."""
    return [VERSION] * is_wanted(verilog)


def absorb(netlist: Path, top: str) -> None:
    """Rewrites Yosys's JSON netlist. A LUT moves only if nothing else reads it."""
    design = json.loads(netlist.read_bytes())
    module = design["modules"][top]
    cells: dict[str, Cell] = module["cells"]
    ends = Counter(b for cell in cells.values() for bs in cell["connections"].values() for b in bs)
    ends.update(bit for port in module["ports"].values() for bit in port["bits"])
    luts = {
        cell["connections"]["Z"][0]: Operand(
            [cell["connections"][pin][0] for pin in PINS], int(cell["parameters"]["INIT"], 2), name
        )
        for name, cell in cells.items()
        if cell["type"] == "LUT4" and ends[cell["connections"]["Z"][0]] == 2
    }
    for cell in [cell for cell in cells.values() if cell["type"] == "CCU2C"]:
        for half in "01":
            for name in _absorb_into(cell, half, luts):
                del cells[name]
    netlist.write_text(json.dumps(design))


def _absorb_into(cell: Cell, half: str, luts: Mapping[Bit, Operand]) -> list[str]:
    """Returns the names of the LUTs that this half of `cell` has replaced."""
    pins, settings = cell["connections"], cell["parameters"]
    a, b, *rest = (pins[pin + half][0] for pin in PINS)
    is_adder = int(settings[f"INIT{half}"], 2) == ADDER and rest == ["0", "1"]
    if not is_adder or settings[f"INJECT1_{half}"] != "NO":
        return []
    x, y = Operand([a]), Operand([b])
    for pair in (luts.get(a, x), luts.get(b, y)), (x, luts.get(b, y)), (luts.get(a, x), y):
        names = [operand.lut for operand in pair if operand.lut]
        if names and (found := _fit(*pair)):
            nets, table = found
            pins.update({pin + half: [net] for pin, net in zip(PINS, nets, strict=True)})
            settings[f"INIT{half}"] = f"{table:016b}"
            return names
    return []


def _fit(x: Operand, y: Operand) -> tuple[Sequence[Bit], int] | None:
    """Returns the nets for A to D and the LUT that add `x` and `y`, if there are any."""
    nets: list[Bit] = [bit for bit in dict.fromkeys([*x.inputs, *y.inputs]) if isinstance(bit, int)]
    if len(nets) > len(PINS):
        return None
    for order in permutations(nets + ["1"] * (len(PINS) - len(nets))):
        needed: list[tuple[int, int]] = []
        for row in range(16):
            levels = {net: row >> i & 1 for i, net in enumerate(order)}
            if all(row >> i & 1 for i, net in enumerate(order) if net == "1"):
                first, second = (z.value(levels | {"0": 0, "1": 1, "x": 0}) for z in (x, y))
                needed.append((row, first ^ second))
                if first == second:
                    needed.append((row & 3, first))
        rows = dict(needed)
        if all(rows[row] == value for row, value in needed):
            return order, sum(value << row for row, value in rows.items())
    return None

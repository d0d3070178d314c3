"""Synthesis for Artix-7 with Yosys, and the search for a routing that meets timing.

Netlists and routings are cached. The firmware is part of them: neither tool has an ecpbram.
"""

import json
import re
import shutil
from collections.abc import Mapping, Sequence
from functools import partial
from inspect import getfile
from pathlib import Path
from typing import Protocol

from hashsoc.soc.flow import ecp5, tools, yowasp
from hashsoc.soc.flow.artix7 import xdc
from hashsoc.soc.flow.artix7.report import Judged
from hashsoc.soc.flow.cache import cached, fingerprint
from hashsoc.soc.flow.ecp5 import Notify

SYNTHESIS = "synth_xilinx -family xc7 -flatten -abc9 -nowidelut"
CELLS: Mapping[str, Mapping[str, int]] = {
    "luts": {
        r"LUT\d|INV|SRLC?(16|32)E|RAM(32|64)X1S": 1,
        r"RAM(32|64)X1D|RAM128X1S": 2,
        r"RAM(32|64)M|RAM128X1D|RAM256X1S": 4,
    },
    "flip_flops": {r"FD[RSCP]E(_1)?": 1},
    "block_rams": {"RAMB18E1": 1, "RAMB36E1": 2},
}
"""How much of each resource a kind of cell takes."""


class Toolchain(Protocol):
    def versions(self) -> dict[str, str]: ...

    def route(
        self, place: Path, top: str, part: str, seed: int, notify: Notify, seconds: float
    ) -> None:
        """From the sources in `place` to an `artix7_report` there, and what `pack` needs."""

    def pack(self, place: Path, part: str, bitstream: Path, seconds: float) -> None: ...


def sources(folder: Path) -> list[Path]:
    return sorted([*folder.glob("*.v"), *folder.glob("*.init")])


def netlist(folder: Path, top: str, notify: Notify, seconds: float) -> Path:
    """A folder with `top`.json, made from the Verilog in `folder`."""
    inputs = sources(folder)
    steps = [
        f"read_verilog {' '.join(path.name for path in inputs if path.suffix == '.v')}",
        f"proc; wreduce {top}; techmap -map adder.techmap {top}",
        f"{SYNTHESIS} -top {top} -run :check",
        "delete t:$scopeinfo; opt_clean -purge; tee -q -o cells.json stat -json",
        f"blackbox =A:whitebox; write_json {top}.json",
    ]

    def build(place: Path) -> None:
        notify("synthesising")
        for source in inputs:
            shutil.copy(source, place)
        (place / "adder.techmap").write_text(ecp5.ADDER_RULE)
        yowasp.run("yosys", ["-p", "; ".join(steps)], place, "yosys", seconds)

    key = fingerprint([yowasp.versions()["yosys"], *steps, ecp5.ADDER_RULE, *inputs])
    made = cached("netlists", key, build)
    shutil.copy(made / "yosys.log", folder)
    return made


def count(made: Path) -> dict[str, int]:
    """Of each resource, in the folder that `netlist` returned. No two LUTs are taken to pair up."""
    cells = json.loads((made / "cells.json").read_text())["design"]["num_cells_by_type"]

    def total(sizes: Mapping[str, int]) -> int:
        return sum(
            number * size
            for cell, number in cells.items()
            for pattern, size in sizes.items()
            if re.fullmatch(pattern, cell)
        )

    return {resource: total(sizes) for resource, sizes in CELLS.items()}


def implement(
    toolchain: Toolchain,
    folder: Path,
    top: str,
    part: str,
    clocks: Mapping[str, float],
    notify: Notify,
    seeds: Sequence[int] = ecp5.SEEDS,
    seconds: float = ecp5.SECONDS_PER_RUN,
) -> Judged:
    """From the Verilog and constraints in `folder` to `top`.bit, made only if timing is met."""
    inputs = [*sources(folder), *sorted(folder.glob("*.xdc"))]
    # The toolchain's commands are in its module, and openXC7's synthesis in this one.
    code = [Path(__file__), Path(getfile(type(toolchain)))]
    recipe: list[str | Path] = [
        *toolchain.versions().values(),
        *code,
        ecp5.ADDER_RULE,
        part,
        *inputs,
    ]

    def route(seed: int, place: Path) -> None:
        for path in inputs:
            shutil.copy(path, place)
        toolchain.route(place, top, part, seed, notify, seconds)

    problem = ""
    for seed in seeds:
        try:
            place = cached("routes", fingerprint([*recipe, str(seed)]), partial(route, seed))
        except tools.TimedOut as error:
            notify(problem := str(error))
            continue
        shutil.copy(place / "route.log", folder / f"route{seed}.log")
        report = Path(shutil.copy(place / "report.json", folder / f"report{seed}.json"))
        routed = Judged.load(report, seed, clocks, xdc.clock_nets(folder))
        if not routed.misses:
            toolchain.pack(place, part, folder / f"{top}.bit", seconds)
            return routed
        notify(problem := routed.misses)
    raise tools.TimingMissed(f"timing is not met after {len(seeds)} seeds: {problem}")

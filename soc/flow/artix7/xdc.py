"""Constraints for Artix-7, in the dialect of each tool.

LiteX's file is unsuitable: it makes every synchroniser a false path, which overrides any limit
on a crossing, and it gives some pins two I/O standards, which nextpnr refuses.
"""

import json
import re
from collections.abc import Iterable, Mapping
from itertools import permutations
from pathlib import Path

from hashsoc.soc.flow.report import Crossing

PINS, NEXTPNR = "pins.xdc", "nextpnr.xdc"
INPUT_CLOCKS, CROSSINGS = "input_clocks.xdc", "crossings.xdc"
"""These two files are for Vivado, which derives the PLLs' output clocks by itself."""
NETS = "clocks.json"


def rewrite(folder: Path, top: str, nets: Mapping[str, float]) -> None:
    """Replaces LiteX's `top`.xdc and its scripts. `nets` gives MHz by clock net."""
    text = (folder / f"{top}.xdc").read_text()
    for name in (f"{top}.xdc", f"{top}.tcl", f"build_{top}.sh"):
        (folder / name).unlink(missing_ok=True)

    settings = re.findall(r"^set_property (\w+) (\S+) (\[get_ports .*\])$", text, flags=re.M)
    latest = {(port, name): value for name, value, port in settings}
    pins = [f"set_property {name} {value} {port}" for (port, name), value in latest.items()]
    inputs = re.findall(r"^create_clock -name (\w+) -period (\S+) ", text, flags=re.M)

    def write(name: str, lines: Iterable[str]) -> None:
        (folder / name).write_text("".join(f"{line}\n" for line in lines))

    write(PINS, pins)
    write(NEXTPNR, [*pins, *(_clock(f"get_nets {net}", 1e3 / mhz) for net, mhz in nets.items())])
    write(INPUT_CLOCKS, (_clock(f"get_ports {port}", float(ns)) for port, ns in inputs))
    write(CROSSINGS, (_crossing(source, target, nets) for source, target in permutations(nets, 2)))
    write(NETS, [json.dumps(nets)])


def clock_nets(folder: Path) -> dict[str, float]:
    return json.loads((folder / NETS).read_text())


def _clock(source: str, period_ns: float) -> str:
    return f"create_clock -period {period_ns:.3f} [{source}]"


def _crossing(source: str, target: str, nets: Mapping[str, float]) -> str:
    limit = Crossing(nets[source], nets[target], 0).limit_ns
    start, end = (f"[get_clocks -of_objects [get_nets {net}]]" for net in (source, target))
    return f"set_max_delay -datapath_only -from {start} -to {end} {limit:.3f}"

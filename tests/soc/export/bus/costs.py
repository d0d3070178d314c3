"""Measures the exports of bench/exports.csv anew: `python -m tests.soc.export.bus.costs`."""

import csv
from unittest.mock import patch

from hashsoc.bench import export_figures, flow
from hashsoc.gateware.bus.wiper import Wiper
from hashsoc.gateware.catalogue import find_engine
from hashsoc.soc.export import export

SECONDS = 1800
ROUTED = [
    ("sha256:x1", "axi-stream", {"width": 32}),
    ("sha256:x1", "axi-lite", {}),
    ("ascon:x1", "axi-stream", {}),
    ("ascon:x1", "axi-stream", {"xof": True}),
]
SYNTHESISED = [
    ("sha256:x1", "wishbone", {}),
    ("keccak:x1", "axi-stream", {"algorithms": ["shake128"]}),
    ("keccak:x1", "axi-stream", {"algorithms": ["shake128"], "xof": True}),
    ("keccak:x1", "axi-lite", {"algorithms": ["shake128"], "xof": True}),
    ("blake3:f2h", "axi-stream", {}),
    ("blake3:f2h", "axi-stream", {"xof": True}),
]


def exported(case):
    engine, bus, options = case
    return export(find_engine(engine), bus=bus, figures=export_figures.section, **options)


def measured(case):
    core = exported(case)
    netlist = flow.synthesise(core, "direct", SECONDS)
    mhz = f"{flow.place(netlist, 1, True, 0, SECONDS):.0f}" if case in ROUTED else ""
    source = core.files[core.source]
    words = source.split("Written by: hashsoc export ")[1].splitlines()[0]
    stage = "routed" if mhz else "synthesised"
    return words, stage, netlist.luts, netlist.ffs, mhz, export_figures.circuit_hash(source)


def luts_without_wipe(case):
    with patch.object(Wiper, "__init__", lambda self, *_: setattr(self, "cycles", 0)):
        return flow.synthesise(exported(case), "direct", SECONDS).luts


if __name__ == "__main__":
    for case in (ROUTED[1], SYNTHESISED[1]):
        print(*case, "takes", luts_without_wipe(case), "LUTs without its wipe")
    rows = [("export", "stage", "luts", "ffs", "fmax_mhz", "design")]
    rows += map(measured, ROUTED + SYNTHESISED)
    with export_figures.EXPORTS.open("w") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)

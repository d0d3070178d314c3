"""Prints the table of costs in docs/cores.md: `python -m tests.soc.export.bus.costs`."""

from hashsoc.bench import flow
from hashsoc.gateware.catalogue import find_engine
from hashsoc.soc.export import export

ROWS = [
    ("sha256:x1-pad", {}),
    *(("sha256:x1", {"bus": "axi-stream", "width": width}) for width in (8, 32, 512)),
    ("sha256:x1", {"bus": "axi-stream", "width": 32, "algorithms": ["sha256"]}),
    ("sha256:x1", {"bus": "axi-lite"}),
    ("sha256:x1", {"bus": "wishbone"}),
]
SECONDS = 1800

if __name__ == "__main__":
    for engine, options in ROWS:
        netlist = flow.synthesise(export(find_engine(engine), **options), "direct", SECONDS)
        mhz = flow.place(netlist, seed=1, route=True, empty_rows=0, seconds=SECONDS)
        print(f"| {engine} {options} | {netlist.luts:,} | {netlist.ffs:,} | {mhz:.0f} |")

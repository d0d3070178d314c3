"""Prints the table of costs in docs/cores.md: `python -m tests.soc.export.bus.costs`."""

from hashsoc.bench import flow
from hashsoc.gateware.catalogue import find_engine
from hashsoc.soc.export import export

ROWS = [
    ("sha256:x1-pad", {}),
    *(("sha256:x1", {"bus": "axi-stream", "width": width}) for width in (8, 32, 512)),
    ("sha256:x1", {"bus": "axi-lite"}),
    ("sha256:x1", {"bus": "wishbone"}),
]
ONLY_SYNTHESISED = [
    ("keccak:x1", {"bus": "axi-stream", "algorithms": names}) for names in ([], ["sha3-256"])
]
SECONDS = 1800

if __name__ == "__main__":
    for engine, options in ROWS + ONLY_SYNTHESISED:
        netlist = flow.synthesise(export(find_engine(engine), **options), "direct", SECONDS)
        routed = (engine, options) in ROWS
        mhz = f"{flow.place(netlist, 1, True, 0, SECONDS):.0f}" if routed else ""
        print(f"| {engine} {options} | {netlist.luts:,} | {netlist.ffs:,} | {mhz} |")

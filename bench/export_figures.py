"""The measured size and clock of an export, for its datasheet."""

import csv

from hashsoc.bench import results
from hashsoc.gateware.family import Engine
from hashsoc.soc.export import verilog
from hashsoc.soc.export.datasheet import markdown_table
from hashsoc.soc.flow.cache import fingerprint

EXPORTS = results.RESULTS.with_name("exports.csv")
"""Measured exports with a bus. A row is shown only for the very circuit that it was measured on."""
METHOD = (
    "On a Lattice ECP5 LFE5U-85F of speed grade 8, by Yosys and nextpnr, out of context and with no"
    " DSP. Paths from and to the ports are not timed. A placed clock is an estimate."
)


def circuit_hash(source: str) -> str:
    return fingerprint([verilog.without_names(source)])[:12]


def section(engine: Engine, source: str, has_bus: bool) -> list[str]:
    """Returns the datasheet's paragraphs for the Verilog `source`. It is a `Figures`."""
    circuit = circuit_hash(source)
    rows: list[tuple[object, ...]] = [
        ("This export", row["stage"], row["luts"], row["ffs"], row["fmax_mhz"])
        for row in csv.DictReader(EXPORTS.read_text().splitlines())
        if row["design"] == circuit
    ]
    if bare := results.figures().get(engine.name):
        title = f"{engine.name} without padding or bus" if has_bus else engine.name
        title += ", in an earlier version" * bare.stale
        mhz = f"{bare.fmax_mhz:.0f}" if bare.fmax_mhz else ""
        rows.append((title, bare.stage, bare.luts, bare.ffs, mhz))
    if not rows:
        return ["## Size and clock", f"Not measured. `hashsoc sweep {engine.name}` does that."]
    return [
        "## Size and clock",
        markdown_table(("", "Stage", "LUTs", "Flip-flops", "MHz"), rows),
        METHOD,
    ]

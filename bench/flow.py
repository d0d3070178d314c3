"""The steps that measure an exported core. Each step is cached under a hash of its inputs."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from hashsoc.gateware.flow_hints import UNCHECKED_RAM
from hashsoc.soc.export import Export
from hashsoc.soc.flow import artix7, ecp5, synthesis, tools, yowasp
from hashsoc.soc.flow.cache import cached, fingerprint
from hashsoc.soc.flow.ecp5 import carry_cells, core_layout

PART = "LFE5U-85F-8BG381C"
DEVICE_LUTS = 83_640

LOGIC_ONLY = "-nobram -nodsp"
MAPPINGS = {
    "direct": ("scratchpad -set abc9.script +&if,-W,300; ", LOGIC_ONLY),
    "plain": ("", LOGIC_ONLY),
    "relaxed": (
        "scratchpad -set abc9.script +&scorr;&sweep;&dc2;&dch,-f,-r;&if,-a;&mfs; ",
        LOGIC_ONLY,
    ),
    "wide": ("", f"{LOGIC_ONLY} -widelut"),
}
"""Each way to map logic to LUTs, as a Yosys command to run first and the synthesis flags.

`direct` maps the logic as it is written. `plain` lets Yosys restructure it. `relaxed` does so for
area, and ignores delay. `wide` is `plain` with the slices' wide multiplexers.
"""
# Out of context, ports need no pins, and paths from and to them are not timed.
NEXTPNR = [*ecp5.device_flags(PART), "--out-of-context", "--freq", "200"]
ARTIX7 = "synth_xilinx -family xc7 -flatten -nobram -nodsp -noiopad -noclkbuf"


@dataclass(frozen=True)
class Netlist:
    path: Path
    mapping: str
    luts: int
    ffs: int
    block_rams: int = 0


def parameters() -> list[str]:
    """Returns the tool versions and settings that affect the figures of every core."""
    scripts = [_script("core", mapping) for mapping in MAPPINGS]
    versions = yowasp.versions().values()
    return [*versions, synthesis.ADDER_RULE, *scripts, *NEXTPNR, core_layout.PLACER, ARTIX7]


def count_cycles(core: Export, seconds: float) -> tuple[float, int]:
    """Runs the core's test bench, which must pass. Returns cycles per block and latency."""

    def simulate(folder: Path) -> None:
        core.write(folder)
        tools.run([tools.IVERILOG.path(), "-o", "bench", core.bench, core.source], folder)
        tools.run([tools.VVP.path(), "bench"], folder, folder / "bench.log", seconds, "the bench")
        (folder / "bench").unlink()

    log = (_step("cycles", list(core.files.values()), seconds, simulate) / "bench.log").read_text()
    counts = dict(re.findall(r"^(\w+) ([\d.]+)$", log, re.M))
    return float(counts["cycles_per_block"]), int(counts["latency_cycles"])


def synthesise(core: Export, mapping: str, seconds: float) -> Netlist:
    """Synthesises the core. nextpnr counts the LUTs, as Yosys omits those of carries and RAMs."""
    verilog, netlist = core.files[core.source], f"{core.module}.json"
    script = _for_core(core, _script(core.module, mapping, UNCHECKED_RAM in verilog))

    def build(folder: Path) -> None:
        (folder / core.source).write_text(verilog)
        synthesis.run_yosys(script, folder, seconds)
        if carry_cells.is_wanted(verilog):
            carry_cells.absorb(folder / netlist, core.module)
        arguments = [*NEXTPNR, "--json", netlist, "--pack-only"]
        yowasp.run("nextpnr-ecp5", arguments, folder, "nextpnr", seconds)

    inputs = [verilog, script, synthesis.ADDER_RULE, *carry_cells.parameters(verilog)]
    folder = _step("netlists", inputs, seconds, build)
    used = dict(re.findall(r"(\w+): +(\d+)/", (folder / "nextpnr.log").read_text()))
    luts, ffs = int(used["TRELLIS_COMB"]), int(used["TRELLIS_FF"])
    return Netlist(folder / netlist, mapping, luts, ffs, int(used.get("DP16KD", 0)))


def place(netlist: Netlist, seed: int, route: bool, empty_rows: int, seconds: float) -> float:
    """Places the netlist, and with `route` routes it. Returns the highest clock in MHz."""
    arguments = [*NEXTPNR, "--json", "netlist.json", *["--no-route"] * (not route)]

    def build(folder: Path) -> None:
        copy = folder / "netlist.json"
        copy.write_text(core_layout.with_empty_rows(netlist.path.read_text(), empty_rows))
        try:
            core_layout.place(folder, arguments, seed, seconds)
        finally:
            copy.unlink()

    options = [*arguments, core_layout.PLACER, str(seed), str(empty_rows)]
    folder = _step("layouts", [netlist.path, *options], seconds, build)
    # Without routing, only the log has the frequency. The last one is from the latest stage.
    found = re.findall(r"Max frequency .*: ([\d.]+) MHz", (folder / "nextpnr.log").read_text())
    if not found:
        raise tools.ToolError(f"nextpnr timed no clock (see {folder / 'nextpnr.log'})")
    return float(found[-1])


def fits(netlist: Netlist, empty_rows: int) -> bool:
    return netlist.luts + len(core_layout.empty_places(empty_rows)) <= DEVICE_LUTS


def count_artix7(core: Export, seconds: float) -> tuple[int, int]:
    """Returns the core's Artix-7 LUTs (including LUT RAM) and flip-flops."""
    script = f"read_verilog {core.source}; {_for_core(core, ARTIX7)}; tee -o cells.json stat -json"

    def build(folder: Path) -> None:
        (folder / core.source).write_text(core.files[core.source])
        yowasp.run("yosys", ["-p", script], folder, "yosys", seconds)

    folder = _step("artix7", [core.files[core.source], script], seconds, build)
    used = artix7.count(folder)
    return used["luts"], used["flip_flops"]


def _for_core(core: Export, script: str) -> str:
    """Allows block RAM for a tree controller's nodes, and a SHA-256 pipeline's chaining values."""
    is_meant_for_it = core.module.endswith("_tree") or UNCHECKED_RAM in core.files[core.source]
    return script.replace(" -nobram", "") if is_meant_for_it else script


def _script(module: str, mapping: str, unchecked_rams: bool = False) -> str:
    first, flags = MAPPINGS[mapping]
    return first + ecp5.synthesis_script([f"{module}.v"], module, flags, (), unchecked_rams)


def _step(
    kind: str, inputs: Sequence[str | Path], seconds: float, build: Callable[[Path], None]
) -> Path:
    """Works like `cached`, but repeats a run that timed out only if it now gets more time."""
    key = fingerprint([*yowasp.versions().values(), *inputs])
    record = cached("sweep/attempts", key, lambda _: None) / "seconds"

    def attempt(folder: Path) -> None:
        if record.exists() and seconds <= float(record.read_text() or 0):
            raise tools.TimedOut(f"an earlier run did not finish in {record.read_text()} s")
        try:
            build(folder)
        except tools.TimedOut:
            record.write_text(f"{seconds:g}")
            raise

    return cached(f"sweep/{kind}", key, attempt)

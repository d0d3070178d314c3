"""Synthesis, place and route for ECP5.

A netlist and each seed's routing are cached. They hold a placeholder for the ROM, which gets the
firmware last of all, so a change to the firmware costs seconds.
"""

import re
import shutil
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from hashsoc.soc.flow import tools, yowasp
from hashsoc.soc.flow.cache import cached, fingerprint
from hashsoc.soc.flow.ecp5 import pll as ecp5_pll
from hashsoc.soc.flow.ecp5 import rom as ecp5_rom
from hashsoc.soc.flow.report import RESOURCES, Routed, Timing, Usage
from hashsoc.soc.flow.yowasp import SECONDS_PER_RUN

__all__ = ["RESOURCES", "SECONDS_PER_RUN", "Routed", "Timing", "Usage"]

SEEDS = (1, 2, 3, 4)
# Without -nowidelut, logic that is mostly XOR goes into wide multiplexers and doubles in size.
SYNTHESIS = "synth_ecp5 -nowidelut"
# The static placer gives the better timing. But it goes on until under 15% of the block RAMs
# overlap, which usually takes 550 iterations, and with some seeds never happens.
PLACER, FALLBACK_PLACER = "static", "heap"
STALLED_ITERATIONS = 800
# Yosys would merge a sum of many words into a tree of LUTs, which is larger and has many more wires
# than a carry chain for each addition. It leaves alone the cells that this rule makes.
ADDER_RULE = r"""
(* techmap_celltype = "$add $sub" *)
module adder (A, B, Y);
    parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
    parameter _TECHMAP_CELLTYPE_ = "";
    localparam [0:0] MINUS = _TECHMAP_CELLTYPE_ == "$sub";
    input [A_WIDTH-1:0] A;
    input [B_WIDTH-1:0] B;
    output [Y_WIDTH-1:0] Y;
    wire [Y_WIDTH-1:0] differences, carries;
    wire _TECHMAP_FAIL_ = Y_WIDTH < 32;
    \$alu #(.A_SIGNED(A_SIGNED), .B_SIGNED(B_SIGNED),
            .A_WIDTH(A_WIDTH), .B_WIDTH(B_WIDTH), .Y_WIDTH(Y_WIDTH))
        _TECHMAP_REPLACE_ (.A(A), .B(B), .CI(MINUS), .BI(MINUS),
                           .Y(Y), .X(differences), .CO(carries));
endmodule
"""

Notify = Callable[[str], None]


def device_flags(part: str) -> list[str]:
    """nextpnr's flags for a part such as LFE5U-85F-6BG381C."""
    found = re.fullmatch(r"LFE5(U|UM|UM5G)-(\d+)F-(\d)BG(\d+)[CI]", part)
    if not found:
        raise tools.ToolError(f"{part} is not an ECP5 part that this flow knows")
    family, size, speed, balls = found.groups()
    prefix = "" if family == "U" else f"{family.lower()}-"
    return [f"--{prefix}{size}k", "--speed", speed, "--package", f"CABGA{balls}"]


def synthesis_script(sources: Sequence[str], top: str, flags: str = "") -> str:
    """From Verilog to `top`.json. It reads `ADDER_RULE` from adder.techmap."""
    steps = [
        f"read_verilog {' '.join(sources)}",
        f"proc; wreduce {top}; techmap -map adder.techmap {top}",  # The CPU keeps its own adders.
        f"{SYNTHESIS} {flags} -top {top} -run :check",  # What follows only lengthens the names.
        f"opt_clean -purge; stat; blackbox =A:whitebox; write_json {top}.json",
    ]
    return "; ".join(steps)


def synthesise(
    folder: Path, top: str, flags: str = "", then: str = "", seconds: float = SECONDS_PER_RUN
) -> None:
    """From all the Verilog in `folder` to `top`.json. `then` is more for Yosys to do."""
    (folder / "adder.techmap").write_text(ADDER_RULE)
    script = synthesis_script(sorted(path.name for path in folder.glob("*.v")), top, flags)
    yowasp.run("yosys", ["-p", f"{script}; {then}"], folder, "yosys", seconds)


def place_and_route(
    folder: Path,
    arguments: Sequence[str],
    seed: int,
    placer: str = PLACER,
    seconds: float = SECONDS_PER_RUN,
) -> Path:
    """Runs nextpnr and returns its report. Raises `tools.Stalled` if the placer gets nowhere."""
    # Timing is judged from the report, so that a miss can be told from a crash.
    options = ["--seed", str(seed), "--timing-allow-fail", "--report", "report.json"]
    command = [*arguments, *options, "--placer", placer]
    yowasp.run("nextpnr-ecp5", command, folder, "nextpnr", seconds, _hopeless)
    return folder / "report.json"


def _hopeless(log: Path) -> bool:
    """Given more block RAMs than the part has, the static placer never returns."""
    rams = re.search(r"DP16KD: +(\d+)/ *(\d+) ", log.read_text(errors="replace"))
    if rams and int(rams[1]) > int(rams[2]):
        raise tools.ToolError(f"this design needs {rams[1]} block RAMs, and the part has {rams[2]}")
    return placer_stalled(log)


def placer_stalled(log: Path) -> bool:
    """Whether the static placer has used up its iterations without settling the block RAMs."""
    before, reached, _ = log.read_text(errors="replace").partition(f" iter={STALLED_ITERATIONS} ")
    return bool(reached) and "legalising" not in before


def implement(
    folder: Path,
    top: str,
    part: str,
    clocks: Mapping[str, float],
    notify: Notify,
    seeds: Sequence[int] = SEEDS,
    seconds: float = SECONDS_PER_RUN,
    estimates: Collection[str] = (),
    rewrite_rom: Callable[[Routed], None] = lambda _: None,
) -> Routed:
    """From the Verilog, `top`.lpf and `top`_rom.init in `folder` to `top`.bit.

    That is made only if timing is met. `seconds` limits each run of a tool. The clocks named in
    `estimates` may be lowered to meet it; `rewrite_rom` then has to tell the firmware.
    """
    netlist, rom = _netlist(folder, top, notify, seconds), folder / f"{top}_rom.init"
    constraints = folder / f"{top}.lpf"
    files = ["--json", f"{top}.json", "--lpf", constraints.name, "--textcfg", f"{top}.config"]
    arguments = [*device_flags(part), *files]

    def route(seed: int, placer: str, place: Path) -> None:
        notify(f"placing and routing with seed {seed}; this takes minutes")
        for path in (netlist / f"{top}.json", netlist / rom.name, constraints):
            shutil.copy(path, place)
        with suppress(tools.Stalled):
            place_and_route(place, arguments, seed, placer, seconds)
        (place / f"{top}.json").unlink()

    stalls, problem = 0, ""
    for seed in seeds:
        placer = PLACER if stalls < 2 else FALLBACK_PLACER
        key = fingerprint([netlist.name, constraints, *arguments, str(seed), placer])
        try:
            place = cached("routes", key, partial(route, seed, placer))
        except tools.TimedOut as error:
            notify(problem := str(error))
            continue
        shutil.copy(place / "nextpnr.log", folder / f"nextpnr{seed}.log")
        if not (place / "report.json").exists():
            stalls += 1
            notify(problem := f"the {placer} placer has stalled")
            continue
        report = Path(shutil.copy(place / "report.json", folder / f"report{seed}.json"))
        asked = Routed.read(report, seed, clocks)
        routed = ecp5_pll.slowed(asked, estimates)
        if not routed.misses:
            if routed != asked:
                notify(f"{asked.misses}, and gets the next slower clock that it meets")
                rewrite_rom(routed)
            ecp5_rom.check_replaceable(place, top, folder / "trial")
            ecp5_pll.set_dividers(ecp5_rom.replace(place, top, rom), asked, routed)
            yowasp.run("ecppack", ["--compress", f"{top}.config", f"{top}.bit"], folder, "ecppack")
            return routed
        notify(problem := asked.misses)
    raise tools.TimingMissed(f"timing is not met after {len(seeds)} seeds: {problem}")


def _netlist(folder: Path, top: str, notify: Notify, seconds: float) -> Path:
    rom = folder / f"{top}_rom.init"
    sources = [
        path for path in sorted([*folder.glob("*.v"), *folder.glob("*.init")]) if path != rom
    ]
    placeholder = ecp5_rom.placeholder(rom)

    def build(place: Path) -> None:
        notify("synthesising")
        for source in sources:
            shutil.copy(source, place)
        (place / rom.name).write_text(placeholder)
        synthesise(place, top, seconds=seconds)

    recipe = [*yowasp.versions().values(), synthesis_script([], top), ADDER_RULE]
    netlist = cached("netlists", fingerprint([*recipe, placeholder, *sources]), build)
    shutil.copy(netlist / "yosys.log", folder)
    return netlist

"""Synthesis, place and route for ECP5.

The netlist and each seed's routing are cached with a placeholder in the ROM. The firmware is
inserted last, so a change to the firmware takes only seconds.
"""

import re
import shutil
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from hashsoc.gateware.flow_hints import UNCHECKED_RAM
from hashsoc.soc.flow import synthesis, tools, yowasp
from hashsoc.soc.flow.cache import cached, fingerprint
from hashsoc.soc.flow.ecp5 import (
    carry_cells,
    domains,
    output_registers,
    placer,
    rom,
    routed_timing,
    tuning,
)
from hashsoc.soc.flow.ecp5.progress import Progress
from hashsoc.soc.flow.report import Routed, hold_violations
from hashsoc.soc.flow.seeds import SEEDS, copy_for_seed, try_seeds
from hashsoc.soc.flow.tools import Notify
from hashsoc.soc.flow.yowasp import SECONDS_PER_RUN

# Without -nowidelut, logic that is mostly XOR goes into wide multiplexers and doubles in size.
SYNTHESIS = "synth_ecp5 -nowidelut"
NAMES = {"TRELLIS_COMB": "LUTs", "TRELLIS_FF": "flip-flops", "DP16KD": "block RAMs"}
LOGS = ("pack", "placer", "nextpnr")
UNKNOWN_CLOCK_MHZ = 12
"""nextpnr's default. `Routed.read` refuses such a clock."""


def device_flags(part: str) -> list[str]:
    """Returns nextpnr's flags for a part such as LFE5U-85F-6BG381C."""
    found = re.fullmatch(r"LFE5(U|UM|UM5G)-(\d+)F-(\d)BG(\d+)[CI]", part)
    if not found:
        raise tools.ToolError(f"{part} is not an ECP5 part that this flow knows")
    family, size, speed, balls = found.groups()
    prefix = "" if family == "U" else f"{family.lower()}-"
    return [f"--{prefix}{size}k", "--speed", speed, "--package", f"CABGA{balls}"]


def synthesis_script(
    sources: Sequence[str],
    top: str,
    flags: str = "",
    clock_nets: Sequence[str] = (),
    unchecked_rams: bool = False,
) -> str:
    """Returns the script for `synthesis.run_yosys` that turns the Verilog into `top`.json.

    The logic of each of `clock_nets` is mapped to LUTs on its own; see `domains`.
    `unchecked_rams` says that the Verilog has a memory with `UNCHECKED_RAM` in its name.
    """
    run = f"{SYNTHESIS} {flags} -top {top} -run "  # The steps from `check` only lengthen names.
    separately = [f"{run}:map_luts", *domains.separate(clock_nets), f"{run}map_luts:check"]
    steps = [
        *synthesis.first_steps(sources, top),
        # Nothing uses a word that is read as it is written. If the buffer's ports share a clock,
        # Yosys would double its block RAMs to define that case.
        "setattr -set no_rw_check 1 m:buffer_column*" + f" m:*{UNCHECKED_RAM}*" * unchecked_rams,
        *([*separately, "flatten -noscopeinfo"] if clock_nets else [f"{run}:check"]),
        f"opt_clean -purge; stat; blackbox =A:whitebox; write_json {top}.json",
    ]
    return "; ".join(steps)


def script_for(folder: Path, top: str, flags: str = "") -> str:
    """Returns the `synthesis_script` for all Verilog in `folder`, and all its clocks."""
    sources = sorted(path.name for path in folder.glob("*.v"))
    verilog = _verilog(folder)
    clock_nets = domains.clock_nets(verilog)
    return synthesis_script(sources, top, flags, clock_nets, UNCHECKED_RAM in verilog)


def _verilog(folder: Path) -> str:
    return "".join(path.read_text() for path in folder.glob("*.v"))


def synthesise(folder: Path, top: str, flags: str = "", seconds: float = SECONDS_PER_RUN) -> None:
    """Synthesises all Verilog in `folder` to `top`.json."""
    synthesis.run_yosys(script_for(folder, top, flags), folder, seconds)
    output_registers.absorb(folder / f"{top}.json", top)
    if carry_cells.is_wanted(_verilog(folder)):
        carry_cells.absorb(folder / f"{top}.json", top)


def parameters(folder: Path, top: str) -> list[str]:
    """Returns what decides the result of `synthesise`, other than the sources and the tools."""
    steps = [script_for(folder, top), synthesis.ADDER_RULE, output_registers.VERSION]
    return [*steps, *carry_cells.parameters(_verilog(folder))]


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
    before_work: Callable[[], None] = lambda: None,
) -> Routed:
    """Builds `top`.bit from the Verilog, `top`.lpf, `top`_rom.init and `tuning.LAYOUT` in `folder`.

    The bitstream is written only if timing is met. `seconds` limits each run of a tool. The clocks
    named in `estimates` are set near what they reach. Then `rewrite_rom` must write a ROM image
    whose firmware reports those clocks.
    `before_work` is called once, before the first step that is not in the cache.
    """
    once = cache(before_work)

    def working(message: str) -> None:
        once()
        notify(message)

    netlist, image = cached_netlist(folder, top, working, seconds), folder / f"{top}_rom.init"
    constraints = folder / f"{top}.lpf"
    results = ["--textcfg", f"{top}.config", "--sdf", f"{top}.sdf"]
    # Timing is judged from the report, to tell a timing failure from a crash.
    results += ["--report", "report.json", "--timing-allow-fail"]
    plls = tuning.read_layout(folder)
    named = tuning.report_names(plls, netlist, top)
    # Only Ethernet's clock does not come from a PLL.
    mhz = {net: clocks[names[0]] for net, names in named.items()}
    others = (clocks[name] for name in clocks if not any(name in n for n in named.values()))
    other_mhz = max(others, default=UNKNOWN_CLOCK_MHZ)

    def route(seed: int, place: Path) -> None:
        def nextpnr(log: str, *arguments: str) -> None:
            files = ["--json", netlist.name, "--lpf", constraints.name, "--seed", str(seed)]
            command = [*device_flags(part), *files, *arguments]
            yowasp.run("nextpnr-ecp5", command, place, log, seconds, Progress(notify))

        working(f"placing, with seed {seed}")
        for path in (netlist, netlist.with_name(image.name), constraints):
            shutil.copy(path, place)
        nextpnr("pack", "--pack-only", "--write", netlist.name)
        _check_fit((place / "pack.log").read_text(errors="replace"))
        packed = place / netlist.name
        frequencies = placer.place(packed, part, lambda n: mhz.get(n, other_mhz), seed, seconds)
        (place / constraints.name).write_text(f"{constraints.read_text()}\n{frequencies}")
        nextpnr("nextpnr", *placer.NEXTPNR, *results)
        packed.unlink()

    def attempt(seed: int) -> tuple[Path, Routed, Routed, list[tuning.Pll]]:
        key = fingerprint(
            [netlist.parent.name, constraints, part, *results, *placer.sources(), str(seed)]
        )
        place = cached("routes", key, partial(route, seed))
        *_, log = (copy_for_seed(place / f"{name}.log", folder, seed) for name in LOGS)
        report = copy_for_seed(place / "report.json", folder, seed)
        routed_timing.correct(report, place / f"{top}.sdf", part.startswith("LFE5UM5G"))
        asked = Routed.read(report, seed, clocks, named=named)
        asked = replace(asked, violations=hold_violations(log.read_text(errors="replace")))
        tuned = [tuning.tune(each, asked, estimates) for each in plls]
        routed = asked.running_at(tuning.clocks_mhz(tuned))
        if routed.misses:
            raise tools.TimingMissed(routed.misses)
        return place, asked, routed, tuned

    place, asked, routed, tuned = try_seeds(seeds, attempt, notify)
    for name, timing in routed.clocks.items():
        if timing != asked.clocks[name]:
            notify(f"{name} reaches {timing.achieved_mhz} MHz, and is set to {timing.target_mhz}")
    rewrite_rom(routed)
    (folder / rom.PLACEHOLDER_RAMS).write_text(rom.find_rams(place, top, folder / "trial"))
    tuning.configure(rom.replace(place, top, image), plls, tuned)
    rom.pack(folder, top)
    return routed


def _check_fit(log: str) -> None:
    """Raises if nextpnr's packer has counted more of some cell than the part has."""
    for cell, used, available in re.findall(r"(\w+): +(\d+)/ *(\d+) ", log):
        if int(used) > int(available):
            name = NAMES.get(cell, cell)
            raise tools.ToolError(f"this design needs {used} {name}, and the part has {available}")


def cached_netlist(
    folder: Path, top: str, notify: Notify, seconds: float = SECONDS_PER_RUN
) -> Path:
    """Returns `top`.json. Its ROM holds a placeholder, so it does not depend on the firmware."""
    image = folder / f"{top}_rom.init"
    inputs = [path for path in synthesis.sources(folder) if path != image]
    placeholder = rom.placeholder(image)

    def build(place: Path) -> None:
        (place / image.name).write_text(placeholder)
        synthesise(place, top, seconds=seconds)

    settings = [*yowasp.versions().values(), *parameters(folder, top), placeholder]
    return synthesis.cached_netlist(folder, inputs, settings, build, notify) / f"{top}.json"

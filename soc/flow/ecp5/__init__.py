"""Synthesis, place and route for ECP5.

The netlist and each seed's routing are cached with a placeholder in the ROM. The firmware is
inserted last, so a change to the firmware takes only seconds.
"""

import re
import shutil
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from hashsoc.gateware.flow_hints import UNCHECKED_RAM
from hashsoc.soc.flow import synthesis, tools, yowasp
from hashsoc.soc.flow.cache import cached, fingerprint
from hashsoc.soc.flow.ecp5 import (
    area,
    carry_cells,
    domains,
    output_registers,
    ram_timing,
    rom,
    spreading,
    tuning,
)
from hashsoc.soc.flow.ecp5.progress import Progress
from hashsoc.soc.flow.report import Routed, hold_violations
from hashsoc.soc.flow.seeds import SEEDS, copy_for_seed, try_seeds
from hashsoc.soc.flow.tools import Notify
from hashsoc.soc.flow.yowasp import SECONDS_PER_RUN

# Without -nowidelut, logic that is mostly XOR goes into wide multiplexers and doubles in size.
SYNTHESIS = "synth_ecp5 -nowidelut"
# The static placer gives the better timing. It usually takes 550 iterations, but with some seeds it
# never ends: see `spreading.with_spare_rams`.
PLACER, FALLBACK_PLACER = "static", "heap"
STALLED_ITERATIONS = 800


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


def place_and_route(
    folder: Path,
    arguments: Sequence[str],
    seed: int,
    placer: str = PLACER,
    seconds: float = SECONDS_PER_RUN,
    notify: Notify = lambda _: None,
) -> Path:
    """Runs nextpnr and returns its report. Raises `tools.Stalled` if placing does not converge."""
    # Timing is judged from the report, to tell a timing failure from a crash.
    options = ["--seed", str(seed), "--timing-allow-fail", "--report", "report.json"]
    command = [*arguments, *options, "--placer", placer]
    progress = Progress(notify)

    def watch(path: Path) -> bool:
        log = path.read_text(errors="replace")
        progress(log)
        return _should_stop(log)

    yowasp.run("nextpnr-ecp5", command, folder, "nextpnr", seconds, watch)
    return folder / "report.json"


def _should_stop(log: str) -> bool:
    """Returns whether the placer has stalled. Raises if the part has too few block RAMs.

    The static placer would never return in that case.
    """
    used, available = _block_rams(log)
    if used > available:
        raise tools.ToolError(f"this design needs {used} block RAMs, and the part has {available}")
    return placer_stalled(log)


def _block_rams(log: str) -> tuple[int, int]:
    """Returns the block RAMs used and available, or zeros before nextpnr has counted them."""
    rams = re.search(r"DP16KD: +(\d+)/ *(\d+) ", log)
    return (int(rams[1]), int(rams[2])) if rams else (0, 0)


def placer_stalled(log: str) -> bool:
    """Returns whether the static placer reached `STALLED_ITERATIONS` without converging."""
    before, reached, _ = log.partition(f" iter={STALLED_ITERATIONS} ")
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
    empty_rows: int | None = 0,
    before_work: Callable[[], None] = lambda: None,
) -> Routed:
    """Builds `top`.bit from the Verilog, `top`.lpf, `top`_rom.init and `tuning.LAYOUT` in `folder`.

    The bitstream is written only if timing is met. `seconds` limits each run of a tool. The clocks
    named in `estimates` are set near what they reach. Then `rewrite_rom` must write a ROM image
    whose firmware reports those clocks.
    On an 85F, one row of tiles in `empty_rows` is kept free of logic; None chooses by the size.
    `before_work` is called once, before the first step that is not in the cache.
    """
    once = cache(before_work)

    def working(message: str) -> None:
        once()
        notify(message)

    netlist, image = cached_netlist(folder, top, working, seconds), folder / f"{top}_rom.init"
    spacing = (
        spreading.choose_spacing(area.luts(netlist, top)) if empty_rows is None else empty_rows
    )
    constraints = folder / f"{top}.lpf"
    files = ["--json", f"{top}.json", "--lpf", constraints.name, "--textcfg", f"{top}.config"]
    is_5g = part.startswith("LFE5UM5G")
    arguments = [*device_flags(part), *files, *["--sdf", f"{top}.sdf"] * is_5g]
    plls = tuning.read_layout(folder)
    named = tuning.report_names(plls, netlist, top)

    def route(seed: int, placer: str, spare_rams: int, place: Path) -> None:
        working(f"packing, with seed {seed}")
        if spacing:
            notify(f"keeping one row of tiles in {spacing} empty, to free their wires")
        for path in (netlist.with_name(image.name), constraints):
            shutil.copy(path, place)
        cells = spreading.with_spare_rams(netlist.read_text(), spare_rams)
        (place / f"{top}.json").write_text(spreading.with_empty_rows(cells, spacing))
        with suppress(tools.Stalled):
            place_and_route(place, arguments, seed, placer, seconds, notify)
        (place / f"{top}.json").unlink()

    def routing(seed: int, placer: str, spare_rams: int) -> Path:
        options = [*arguments, str(seed), placer, *spreading.parameters(spacing, spare_rams)]
        key = fingerprint([netlist.parent.name, constraints, *options])
        return cached("routes", key, partial(route, seed, placer, spare_rams))

    stalls = 0

    def attempt(seed: int) -> tuple[Path, Routed, Routed, list[tuning.Pll]]:
        nonlocal stalls
        placer = PLACER if stalls < 2 else FALLBACK_PLACER
        place, spare_rams = routing(seed, placer, 0), 0
        if not (place / "report.json").exists():
            used, available = _block_rams((place / "nextpnr.log").read_text(errors="replace"))
            if spare_rams := 2 * (available - used) // 3:
                notify(f"the {placer} placer has stalled; adding unconnected block RAMs")
                place = routing(seed, placer, spare_rams)
        log = copy_for_seed(place / "nextpnr.log", folder, seed)
        if not (place / "report.json").exists():
            stalls += 1
            raise tools.Stalled(f"the {placer} placer has stalled")
        report = copy_for_seed(place / "report.json", folder, seed)
        if is_5g:
            ram_timing.correct(report, place / f"{top}.sdf")
        asked = Routed.read(report, seed, clocks, named=named)
        asked = replace(asked, violations=hold_violations(log.read_text(errors="replace")))
        asked = spreading.without_fill(asked, spacing, spare_rams)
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

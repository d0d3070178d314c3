"""Builds a board's bitstream: from the routing that comes with the package, or by the FPGA flow."""

import shutil
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from hashsoc.boards.support import area, fit, programs, records, shipped
from hashsoc.boards.support.design import ARTIX7_CLOCK_RANGE_MHZ, Design, choose_design
from hashsoc.boards.support.folder import BuildFolder
from hashsoc.boards.support.report import BuildReport
from hashsoc.boards.support.sources import write_sources
from hashsoc.gateware.catalogue import find_engine
from hashsoc.soc import BUILD_ID, TOP
from hashsoc.soc.flow import artix7, ecp5, synthesis, tools, yowasp
from hashsoc.soc.flow.artix7 import openxc7, vivado
from hashsoc.soc.flow.cache import fingerprint
from hashsoc.soc.flow.ecp5 import placer, rom
from hashsoc.soc.flow.report import Routed, Usage
from hashsoc.soc.flow.seeds import SEEDS
from hashsoc.soc.program import Program

NO_ARTIX7_TOOLS = (
    "an Artix-7 is routed by openXC7 (https://github.com/openXC7/toolchain-installer) or Vivado; "
    "install one, and put nextpnr-xilinx or vivado on the PATH"
)
STEPS_DOWN = 3
"""How often an Artix-7 is built again with lower clocks."""


def build(
    board: str,
    *,
    variant: str | None = None,
    profile: str | None = None,
    engines: Sequence[str] = (),
    output: Path | None = None,
    notify: tools.Notify = lambda _: None,
    ip: str | None = None,
    clocks: Mapping[str, float] | None = None,
    seconds: float = yowasp.SECONDS_PER_RUN,
    program: Program | None = None,
    rebuild: bool = False,
) -> BuildReport:
    """Builds in `output`, by default build/BOARD. No bitstream is left there if timing fails.

    The clocks of the DMA and the engines are changed to suit the routing, except those that
    `clocks` gives in MHz. `seconds` limits each run of a tool. With `rebuild`, no shipped
    routing is used.
    """
    design = choose_design(board, variant, profile, engines, ip, clocks)
    folder = BuildFolder(output or Path("build", design.board.name))
    ready = None if rebuild or clocks else shipped.find(design)
    if ready and ready.report.ip == design.plan.ip and not program and not _has_tools():
        notify("using the shipped bitstream, with the firmware that it was built with")
        folder.clear()
        return replace(ready.report, bitstream=folder.write(ready.bitstream))

    tools.require_unix()
    tools.require_litex()
    if not ready:
        fit.check_estimated_size(design, notify)
    if program:
        usual, design = design.plan, programs.with_program(design, program)
        if growth := programs.growth(usual, design.plan):
            notify(f"enlarging {growth} for the program; these sizes need a routing of their own")
            ready = None
    if ready and (report := _from_shipped(design, ready, folder, notify)):
        return report
    fixed = {name if name == "dma" else find_engine(name).name for name in clocks or ()}
    return _implement(design, folder, fixed, notify, seconds)


def _has_tools() -> bool:
    """Whether this computer can generate a design and compile its firmware."""
    try:
        tools.require_unix()
        tools.require_litex()
        tools.RISCV_GCC.path()
    except tools.ToolError:
        return False
    return True


def _from_shipped(
    design: Design, ready: shipped.Shipped, folder: BuildFolder, notify: tools.Notify
) -> BuildReport | None:
    """Puts today's ROM into the shipped bitstream. Returns None if that has other gateware."""
    folder.clear()
    write_sources(design.running_at(ready.report.clocks), folder.work)
    sources = _describe(design, folder.work)
    if sources.design != ready.report.design:
        notify("the gateware or LiteX is not what the shipped bitstream was built from")
        return None
    if sources.build_id == ready.report.build_id and not design.program:
        notify("using the shipped bitstream")
        built = ready.bitstream
    else:
        contents = "the program" if design.program else "new firmware"
        notify(f"using the shipped bitstream, with {contents} in its ROM")
        rom.replace_in_bitstream(ready.bitstream, ready.placeholder_rams, folder.work, TOP)
        built = folder.take_built()
    return replace(
        ready.report,
        bitstream=folder.write(built),
        ip=sources.ip,
        build_id=sources.build_id,
        stack_bytes=sources.stack_bytes,
    )


def _describe(design: Design, work: Path) -> BuildReport:
    """Returns as much of the report as the sources in `work` tell."""
    return BuildReport(
        design.board.name,
        design.variant,
        [engine.name for engine in design.plan.engines],
        ip=design.plan.ip,
        build_id=(work / BUILD_ID).read_text(),
        design=design_hash(design, work),
        rom_bytes=design.plan.rom_bytes,
        sram_bytes=design.plan.sram_bytes,
        stack_bytes=design.program.stack_bytes if design.program else None,
    )


def _implement(
    design: Design,
    folder: BuildFolder,
    fixed: Collection[str],
    notify: tools.Notify,
    seconds: float,
) -> BuildReport:
    """Runs the FPGA flow. It does not change the clocks that `fixed` names."""
    seeds = list(dict.fromkeys([*records.good_seeds(design), *SEEDS]))
    toolchain, work = artix7_toolchain() if design.part.artix7 else None, folder.work
    folder.clear()
    device = write_sources(design, work)
    report = _describe(design, work)

    def rewrite_rom(routed: Routed) -> None:
        shutil.rmtree(work / "firmware")
        write_sources(design.running_at(routed.clocks), work)

    estimates = [name for name in ("dma", *report.engines) if name not in fixed]
    if not design.part.artix7:
        routed = ecp5.implement(
            work,
            TOP,
            device,
            design.mhz,
            notify,
            seeds,
            seconds,
            estimates,
            rewrite_rom,
            lambda: notify(_duration(design)),
        )
    elif toolchain:
        route = partial(
            artix7.implement,
            toolchain,
            work,
            TOP,
            device,
            notify=notify,
            seeds=seeds,
            seconds=seconds,
        )
        routed = _step_down(route, design, estimates, work, notify)
    else:
        used = artix7.count(artix7.netlist(work, TOP, notify, seconds))
        usage = fit.check_usage(design, {name: Usage(n, 0) for name, n in used.items()})
        versions = {"yosys": yowasp.versions()["yosys"]}
        return replace(report, utilisation=usage, stage="synthesised", tools=versions)

    if toolchain and toolchain.untimed:
        notify(f"timing is not proven: the tools may not have timed {', '.join(toolchain.untimed)}")
    built = folder.take_built()
    utilisation = fit.check_usage(design, routed.utilisation)
    bitstream = folder.write(built)
    if not design.part.artix7:
        netlist = ecp5.cached_netlist(work, TOP, notify, seconds)
        by_part = area.measure(design.plan, work, netlist, utilisation["luts"].used)
        report = replace(report, luts_by_part=by_part)
    return replace(
        report,
        bitstream=bitstream,
        build_id=(work / BUILD_ID).read_text(),
        seed=routed.seed,
        utilisation=utilisation,
        clocks=routed.clocks,
        untimed=toolchain.untimed if toolchain else (),
        tools=toolchain.versions() if toolchain else yowasp.versions() | {"placer": placer.VERSION},
    )


def _duration(design: Design) -> str:
    minutes = records.build_minutes(fit.estimated_luts(design))
    return "this design must be routed" + (
        f", which takes about {minutes} minutes" if minutes else ""
    )


def design_hash(design: Design, folder: Path) -> str:
    """Returns a hash of the gateware in `folder` and of its flow.

    It leaves out the firmware and the tools' versions, as neither makes a bitstream's logic wrong.
    """
    files = sorted(path for path in folder.glob("*") if path.suffix in (".v", ".lpf", ".xdc"))
    if design.part.artix7:
        flow = [artix7.SYNTHESIS, synthesis.ADDER_RULE]
    else:
        flow = ecp5.parameters(folder, "")
    return fingerprint([*flow, *files])[:12]


def _step_down(
    route: Callable[..., Routed],
    design: Design,
    estimates: Collection[str],
    work: Path,
    notify: tools.Notify,
) -> Routed:
    """Routes an Artix-7. If it misses some of `estimates`, it is built again with those lowered."""
    for _ in range(STEPS_DOWN):
        try:
            return route(design.mhz, estimates=estimates)
        except artix7.EstimatesMissed as missed:
            if min(missed.reached.values()) < ARTIX7_CLOCK_RANGE_MHZ[0]:
                break
            notify(f"{missed}; building again with lower clocks")
            design = design.slowed_to(missed.reached)
            shutil.rmtree(work / "firmware")
            write_sources(design, work)
    return route(design.mhz)


def artix7_toolchain() -> artix7.Toolchain | None:
    """Returns the installed toolchain, or None. Vivado is preferred to openXC7."""
    if shutil.which(vivado.PROGRAM):
        return vivado.Vivado()
    return openxc7.OpenXC7() if shutil.which(openxc7.NEXTPNR) else None

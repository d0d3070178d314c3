"""Builds a board's bitstream: generates the Verilog, runs the FPGA flow and writes the result."""

import errno
import shutil
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from hashsoc.boards.support import area, fit, programs, records
from hashsoc.boards.support.design import ARTIX7_CLOCK_RANGE_MHZ, Design, choose_design
from hashsoc.boards.support.sources import write_sources
from hashsoc.gateware.catalogue import find_engine
from hashsoc.soc.flow import artix7, ecp5, outputs, synthesis, tools, yowasp
from hashsoc.soc.flow.artix7 import openxc7, vivado
from hashsoc.soc.flow.cache import fingerprint
from hashsoc.soc.flow.ecp5 import spreading
from hashsoc.soc.flow.report import Routed, Timing, Usage
from hashsoc.soc.flow.seeds import SEEDS
from hashsoc.soc.program import Program

NO_ARTIX7_TOOLS = (
    "an Artix-7 is routed by openXC7 (https://github.com/openXC7/toolchain-installer) or Vivado; "
    "install one, and put nextpnr-xilinx or vivado on the PATH"
)
BITSTREAM = outputs.Kind("a bitstream", rb"\xff\x00|\x00\x09\x0f\xf0")
"""The pattern matches the first bytes of Lattice and Xilinx .bit files."""
WORK = "hashsoc-work"
"""This folder beside the bitstream holds the sources and the logs."""
LAST_BITSTREAM = "last-bitstream"
"""This file in the work folder is the latest good bitstream. A failed build keeps it."""
STEPS_DOWN = 3
"""How often an Artix-7 is built again with lower clocks."""


@dataclass(frozen=True)
class BuildReport:
    board: str
    variant: str
    engines: list[str]
    bitstream: Path | None = None
    seed: int | None = None
    utilisation: dict[str, Usage] = field(default_factory=dict)
    clocks: dict[str, Timing] = field(default_factory=dict)
    ip: str | None = None
    stage: str = "routed"
    """`routed`, or `synthesised` (with no bitstream) if no Artix-7 router is installed."""
    build_id: str = ""
    tools: dict[str, str] = field(default_factory=dict)
    """The version of each tool, by its name."""
    design: str = ""
    """The `design_hash` of what was built."""
    untimed: tuple[str, ...] = ()
    """The kinds of path that `clocks` leaves out. If there is one, timing may not be met."""
    luts_by_part: area.Area | None = None
    """None for an Artix-7."""
    rom_bytes: int = 0
    sram_bytes: int = 0
    stack_bytes: int | None = None
    """None without a program."""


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
    empty_rows: int | None = None,
) -> BuildReport:
    """Builds in `output`, by default build/BOARD. No bitstream is left there if timing fails.

    The clocks of the DMA and the engines are changed to suit the routing, except those that
    `clocks` gives in MHz. `seconds` limits each run of a tool. `empty_rows` is as in `Design`.
    """
    design = choose_design(board, variant, profile, engines, ip, clocks, empty_rows)
    seeds = list(dict.fromkeys([*records.good_seeds(design), *SEEDS]))
    tools.require_unix()
    tools.require_litex()
    luts = fit.check_estimated_size(design, notify)
    if program:
        usual, design = design.plan, programs.with_program(design, program)
        if growth := programs.growth(usual, design.plan):
            notify(f"enlarging {growth} for the program; these sizes need a routing of their own")

    toolchain = artix7_toolchain() if design.part.artix7 else None
    from hashsoc.soc.generate import BUILD_ID, TOP

    output = (output or Path("build", design.board.name)).absolute()
    bitstream, work = output / f"{TOP}.bit", output / WORK
    with _reporting(output):
        _clear(bitstream, work, work / BUILD_ID)

    device = write_sources(design, work)
    report = BuildReport(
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

    def rewrite_rom(routed: Routed) -> None:
        shutil.rmtree(work / "firmware")
        write_sources(design.running_at(routed.clocks), work)

    fixed = {name if name == "dma" else find_engine(name).name for name in clocks or ()}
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
            design.empty_rows,
            lambda: notify(_duration(luts)),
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
    built = (work / bitstream.name).read_bytes()
    (work / bitstream.name).unlink()
    utilisation = fit.check_usage(design, routed.utilisation)
    with _reporting(output):
        BITSTREAM.write(output, {bitstream.name: built})
        (work / LAST_BITSTREAM).write_bytes(built)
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
        tools=toolchain.versions() if toolchain else yowasp.versions(),
    )


def _duration(luts: int) -> str:
    minutes = records.build_minutes(luts)
    return "this design must be routed" + (
        f", which takes about {minutes} minutes" if minutes else ""
    )


def design_hash(design: Design, folder: Path) -> str:
    """Returns a hash of the gateware in `folder` and of its flow. The firmware is left out."""
    files = sorted(path for path in folder.glob("*") if path.suffix in (".v", ".lpf", ".xdc"))
    if design.part.artix7:
        flow = [*yowasp.versions().values(), artix7.SYNTHESIS, synthesis.ADDER_RULE]
    else:
        rows = design.empty_rows
        spread = [spreading.RULE] if rows is None else spreading.parameters(rows)
        flow = [*ecp5.parameters(folder, ""), *spread]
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


def _clear(bitstream: Path, work: Path, marker: Path) -> None:
    """Removes an earlier build, and refuses anything else. `marker` is in every work folder."""
    bitstream.parent.mkdir(parents=True, exist_ok=True)
    last = work / LAST_BITSTREAM
    BITSTREAM.check(bitstream, known=last.read_bytes() if last.is_file() else b"")
    work.mkdir(exist_ok=True)
    if any(work.iterdir()) and not marker.is_file():
        reason = "it holds files that are not from a build; move it, or choose another folder"
        raise FileExistsError(errno.EEXIST, reason, str(work))
    marker.touch()
    for path in set(work.iterdir()) - {last, marker}:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
    if bitstream.exists():
        shutil.move(bitstream.resolve(), last)


@contextmanager
def _reporting(output: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        inside = error.filename and Path(error.filename).parent == output
        which = f"{Path(error.filename).name}: " if inside else ""
        raise tools.ToolError(f"cannot build in {output}: {which}{error.strerror}") from error


def artix7_toolchain() -> artix7.Toolchain | None:
    """Returns the installed toolchain, or None. Vivado is preferred to openXC7."""
    if shutil.which(vivado.PROGRAM):
        return vivado.Vivado()
    return openxc7.OpenXC7() if shutil.which(openxc7.NEXTPNR) else None

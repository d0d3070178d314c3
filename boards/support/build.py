"""Builds a board's bitstream: generates the Verilog, runs the FPGA flow and writes the result."""

import errno
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from hashsoc.boards.support import fit
from hashsoc.boards.support.design import Design
from hashsoc.gateware.catalogue import find_engine
from hashsoc.soc.flow import artix7, ecp5, outputs, tools, yowasp
from hashsoc.soc.flow.artix7 import openxc7, vivado
from hashsoc.soc.flow.report import Routed, Timing, Usage
from hashsoc.soc.flow.seeds import SEEDS

NO_ARTIX7_TOOLS = (
    "an Artix-7 is routed by openXC7 (https://github.com/openXC7/toolchain-installer) or Vivado; "
    "install one, and put nextpnr-xilinx or vivado on the PATH"
)
BITSTREAM = outputs.Kind("a bitstream", rb"\xff\x00|\x00\x09\x0f\xf0")
"""The pattern matches the first bytes of Lattice and Xilinx .bit files."""
LAST_BITSTREAM = "last-bitstream"
"""This file in the work folder is the latest good bitstream. A failed build keeps it."""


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


def build_design(
    design: Design,
    *,
    engine_luts: Mapping[str, int],
    good_seeds: Sequence[int],
    fixed_clocks: Collection[str],
    output: Path | None,
    notify: tools.Notify,
    seconds: float,
) -> BuildReport:
    """Builds in `output`, by default build/BOARD. No bitstream is left there if timing fails.

    `engine_luts` gives measured LUTs by engine name, for the size estimate. `good_seeds` are tried
    before the usual seeds. On an ECP5, an engine that misses its clock gets a slower one, unless
    `fixed_clocks` names it. `seconds` limits each run of a tool.
    """
    tools.require_unix()
    tools.require_litex()
    fit.check_estimated_size(design, engine_luts, notify)

    toolchain = artix7_toolchain() if design.part.artix7 else None
    from hashsoc.soc.generate import BUILD_ID, TOP

    output = (output or Path("build", design.board.name)).absolute()
    bitstream, work = output / f"{TOP}.bit", output / f"{TOP}-work"
    with _reporting(output):
        _clear(bitstream, work, work / BUILD_ID)

    device = write_sources(design, work)
    report = BuildReport(
        design.board.name,
        design.variant,
        [engine.name for engine in design.plan.engines],
        ip=design.plan.ip,
        build_id=(work / BUILD_ID).read_text(),
    )

    def rewrite_rom(routed: Routed) -> None:
        shutil.rmtree(work / "firmware")
        write_sources(design.running_at(routed.clocks), work)

    seeds = list(dict.fromkeys([*good_seeds, *SEEDS]))
    if not design.part.artix7:
        fixed = {find_engine(name).name for name in fixed_clocks if name != "dma"}
        estimates = set(report.engines) - fixed
        routed = ecp5.implement(
            work, TOP, device, design.mhz, notify, seeds, seconds, estimates, rewrite_rom
        )
    elif toolchain:
        routed = artix7.implement(toolchain, work, TOP, device, design.mhz, notify, seeds, seconds)
    else:
        used = artix7.count(artix7.netlist(work, TOP, notify, seconds))
        usage = fit.check_usage(design, {name: Usage(n, 0) for name, n in used.items()})
        versions = {"yosys": yowasp.versions()["yosys"]}
        return replace(report, utilisation=usage, stage="synthesised", tools=versions)

    built = (work / bitstream.name).read_bytes()
    (work / bitstream.name).unlink()
    utilisation = fit.check_usage(design, routed.utilisation)
    with _reporting(output):
        BITSTREAM.write(output, {bitstream.name: built})
        (work / LAST_BITSTREAM).write_bytes(built)
    return replace(
        report,
        bitstream=bitstream,
        build_id=(work / BUILD_ID).read_text(),
        seed=routed.seed,
        utilisation=utilisation,
        clocks=routed.clocks,
        tools=toolchain.versions() if toolchain else yowasp.versions(),
    )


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


def write_sources(design: Design, folder: Path) -> str:
    """Writes the Verilog, constraints and ROM image. Returns the FPGA's full part number."""
    from hashsoc.boards.support.top import generate_for_board
    from hashsoc.soc.naming import stable_names

    with stable_names():
        platform = design.board.platform(design.variant)
        generate_for_board(design.board, platform, design.plan, folder)
    return platform.device

"""From a board's name to its bitstream."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hashsoc.boards import fit, records
from hashsoc.boards.design import Design, choose_design
from hashsoc.soc import ecp5, tools, yowasp


@dataclass(frozen=True)
class BuildReport:
    board: str
    variant: str
    engines: list[str]
    bitstream: Path
    seed: int
    utilisation: dict[str, ecp5.Usage]
    clocks: dict[str, ecp5.Timing]
    ip: str | None = None
    stage: str = "routed"
    build_id: str = ""
    tools: dict[str, str] = field(default_factory=dict)
    """Versions by name."""


def build(
    board: str,
    *,
    variant: str | None = None,
    profile: str | None = None,
    engines: Sequence[str] = (),
    output: Path | None = None,
    notify: Callable[[str], None] | None = None,
    ip: str | None = None,
    clocks: Mapping[str, float] | None = None,
    seconds: float = ecp5.SECONDS_PER_RUN,
) -> BuildReport:
    """Builds in `output`, by default build/BOARD. No bitstream is left there if timing fails.

    `clocks` gives MHz by engine name, and `seconds` limits each run of a tool.
    """
    design, notify = choose_design(board, variant, profile, engines, ip, clocks), notify or _quiet
    fit.check_estimate(design, notify)

    tools.require_litex()
    from hashsoc.soc.generate import BUILD_ID, TOP

    output = (output or Path("build", design.board.name)).absolute()
    bitstream, work = output / f"{TOP}.bit", output / f"{TOP}-work"
    try:
        bitstream.unlink(missing_ok=True)
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir(parents=True)
    except OSError as error:
        raise tools.ToolError(f"cannot build in {output}: {error.strerror}") from error

    device = write_sources(design, work)
    seeds = list(dict.fromkeys([*records.good_seeds(design), *ecp5.SEEDS]))
    routed = ecp5.implement(work, TOP, device, design.mhz, notify, seeds, seconds)

    built = (work / bitstream.name).read_bytes()
    (work / bitstream.name).unlink()
    utilisation = fit.check_usage(design, routed.utilisation)
    bitstream.write_bytes(built)
    return BuildReport(
        design.board.name,
        design.variant,
        [engine.name for engine in design.plan.engines],
        bitstream,
        routed.seed,
        utilisation,
        routed.clocks,
        design.plan.ip,
        build_id=(work / BUILD_ID).read_text(),
        tools=yowasp.versions(),
    )


def write_sources(design: Design, folder: Path) -> str:
    """Verilog, constraints and the ROM's image. Returns the FPGA's full part number."""
    from hashsoc.boards.top import generate_for_board

    platform = design.board.platform(design.variant)
    generate_for_board(design.board, platform, design.plan, folder)
    return platform.device


def _quiet(_: str) -> None:
    pass

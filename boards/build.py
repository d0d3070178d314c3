"""From a board's name to its bitstream."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hashsoc.boards import fit, records
from hashsoc.boards.design import choose_design
from hashsoc.soc import ecp5, tools

ETHERNET_MHZ = 125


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
    target, plan = design.board, design.plan
    fit.check_estimate(design, notify)

    tools.require_litex()
    from hashsoc.boards.top import generate_for_board
    from hashsoc.soc.generate import TOP

    output = (output or Path("build", target.name)).absolute()
    bitstream, work = output / f"{TOP}.bit", output / f"{TOP}-work"
    try:
        bitstream.unlink(missing_ok=True)
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir(parents=True)
    except OSError as error:
        raise tools.ToolError(f"cannot build in {output}: {error.strerror}") from error

    platform = target.platform(design.variant)
    generate_for_board(target, platform, plan, work)
    names = [engine.name for engine in plan.engines]
    hz = {"cpu": plan.cpu_hz, "dma": plan.dma_hz} | dict(zip(names, plan.engine_hz, strict=True))
    mhz = {name: value / 1e6 for name, value in hz.items()}
    mhz |= {"ethernet": ETHERNET_MHZ} if plan.ip else {}
    seeds = list(dict.fromkeys([*records.good_seeds(design), *ecp5.SEEDS]))
    routed = ecp5.implement(work, TOP, platform.device, mhz, notify, seeds, seconds)

    built = (work / bitstream.name).read_bytes()
    (work / bitstream.name).unlink()
    utilisation = fit.check_usage(design, routed.utilisation)
    bitstream.write_bytes(built)
    return BuildReport(
        target.name,
        design.variant,
        names,
        bitstream,
        routed.seed,
        utilisation,
        routed.clocks,
        plan.ip,
    )


def _quiet(_: str) -> None:
    pass

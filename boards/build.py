"""From a board's name to its bitstream."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from hashsoc.boards.board import choose, find_board
from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.soc import ecp5, tools
from hashsoc.soc.plan import Plan, find_engines


@dataclass(frozen=True)
class BuildReport:
    board: str
    variant: str
    engines: list[str]
    bitstream: Path
    seed: int
    utilisation: dict[str, ecp5.Usage]
    clocks: dict[str, ecp5.Timing]


def build(
    board: str,
    *,
    variant: str | None = None,
    profile: str | None = None,
    engines: Sequence[str] = (),
    output: Path | None = None,
    notify: Callable[[str], None] | None = None,
) -> BuildReport:
    """Builds in `output`, by default build/BOARD. No bitstream is left there if timing fails."""
    target = find_board(board)
    variant = choose("variant", variant or target.variants[0], {v: v for v in target.variants})
    if profile and engines:
        raise CatalogueError("give a profile or engines, not both")
    chosen = find_engines(engines or choose("profile", profile or "default", target.profiles))

    tools.require_litex()
    from hashsoc.boards.clocks import achievable_hz
    from hashsoc.boards.top import generate_for_board
    from hashsoc.soc.generate import TOP

    engine_hz = tuple(achievable_hz(engine.architecture.mhz) for engine in chosen)
    cpu_hz, dma_hz = achievable_hz(target.cpu_mhz), achievable_hz(target.dma_mhz)
    plan = Plan(target.name, chosen, engine_hz, cpu_hz, dma_hz)
    hz = {"cpu": cpu_hz, "dma": dma_hz} | dict(
        zip((e.name for e in chosen), engine_hz, strict=True)
    )

    output = (output or Path("build", target.name)).absolute()
    bitstream, work = output / f"{TOP}.bit", output / f"{TOP}-work"
    try:
        bitstream.unlink(missing_ok=True)
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir(parents=True)
    except OSError as error:
        raise tools.ToolError(f"cannot build in {output}: {error.strerror}") from error

    platform = target.platform(variant)
    generate_for_board(target, platform, plan, work)
    clocks = {name: value / 1e6 for name, value in hz.items()}
    routed = ecp5.implement(work, TOP, platform.device, clocks, notify or (lambda _: None))
    (work / bitstream.name).rename(bitstream)
    names = [engine.name for engine in chosen]
    return BuildReport(
        target.name, variant, names, bitstream, routed.seed, routed.utilisation, routed.clocks
    )

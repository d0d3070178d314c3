"""Whether a design fits its part: by estimate before a build, and by count after it."""

import string
from collections.abc import Callable
from dataclasses import replace

from hashsoc.bench import records
from hashsoc.boards.support.design import Design
from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.gateware.family import Engine
from hashsoc.soc.flow.ecp5 import Usage

# ECP5 LUTs, rounded down from the builds in bench/boards.csv: what is refused really cannot fit.
SOC_LUTS = {"small": 6500, "standard": 7500}
ETHERNET_LUTS = 5000
CHANNEL_LUTS = 1000
"""The DMA's share of each engine."""
ARTIX7_SHARE = 0.5
"""Of that count, at least: its LUTs have six inputs where the ECP5's have four."""
BLOCK_RAM_BYTES = 2048


def check_estimate(design: Design, notify: Callable[[str], None]) -> None:
    plan, part = design.plan, design.part
    luts = SOC_LUTS["small" if plan.small_cpu else "standard"] + ETHERNET_LUTS * bool(plan.ip)
    luts += sum(CHANNEL_LUTS + _engine_luts(engine, notify) for engine in plan.engines)
    luts = int(luts * ARTIX7_SHARE) if part.artix7 else luts
    copies = 2 if plan.cpu_hz == plan.dma_hz and not part.artix7 else 1  # See `top_cpu_mhz`.
    rams = -(-(plan.rom_bytes + plan.sram_bytes + copies * plan.buffer_bytes) // BLOCK_RAM_BYTES)
    _refuse_beyond(
        design, "about", {"LUTs": (luts, part.luts), "block RAMs": (rams, part.block_rams)}
    )
    notify(f"an estimated {luts:,} of {part.luts:,} LUTs")


def _engine_luts(engine: Engine, notify: Callable[[str], None]) -> int:
    """For an architecture that has not been measured, half the least of its family's."""
    recorded, bare = records.engine_luts(), replace(engine, units=1, salt=False, tree=False).name
    # A tree's row has its nodes in LUTs, where a SoC has them in block RAM.
    if engine.name in recorded and not engine.tree:
        return recorded[engine.name]
    if bare in recorded:
        return engine.units * recorded[bare]
    notify(f"{bare} has not been measured, so the estimate is low; see `hashsoc sweep`")
    family = engine.core.name.rstrip(string.digits)
    least = min((n for name, n in recorded.items() if name.startswith(family)), default=0)
    return engine.units * least // 2


def check_usage(design: Design, usage: dict[str, Usage]) -> dict[str, Usage]:
    """Returns it against the data sheet's capacity: nextpnr takes a 12F for a 25F."""
    luts = Usage(usage["luts"].used, design.part.luts)
    rams = Usage(usage["block_rams"].used, design.part.block_rams)
    needs = {"LUTs": (luts.used, luts.available), "block RAMs": (rams.used, rams.available)}
    _refuse_beyond(design, "exactly", needs)
    usage = usage | {"luts": luts, "block_rams": rams}
    if design.part.artix7:
        usage["flip_flops"] = Usage(usage["flip_flops"].used, 2 * design.part.luts)
    return usage


def _refuse_beyond(design: Design, precision: str, needs: dict[str, tuple[int, int]]) -> None:
    for name, (needed, there) in needs.items():
        if needed > there:
            raise CatalogueError(
                f"this SoC needs {precision} {needed:,} {name}, and the {design.variant} has "
                f"{there:,}; choose fewer or smaller engines (see `hashsoc cores`)"
            )

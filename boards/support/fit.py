"""Checks that a design fits its FPGA: by an estimate before a build, and exactly after it."""

import string
from collections.abc import Callable, Mapping
from dataclasses import replace

from hashsoc.boards.support import records
from hashsoc.boards.support.design import Design
from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.gateware.family import Engine
from hashsoc.soc.flow.report import Usage
from hashsoc.soc.plan import Plan

# The shell's LUTs on an ECP5, fitted to bench/boards.csv.
SOC_LUTS = {"small": 5700, "standard": 7200}
ETHERNET_LUTS = 2100
PORT_LUTS = 1400
"""For each engine."""
ROW_BIT_LUTS = 8
"""For each bit by which a row of the buffer is wider than 64."""
ARTIX7_SHARE = 0.71
"""An Artix-7 needs this fraction of the ECP5's LUTs, as its LUTs have six inputs."""
LEAST_SHARE = 0.8
"""No design is taken to need less than this fraction of its estimate."""
BLOCK_RAM_BYTES = 2048
# Block RAMs, as counted in ECP5 netlists.
ROM_BLOCK_BYTES = 2304
"""A ROM has no byte enables, so it also fills the ninth bit of each byte."""
SOC_RAMS = {"small": 6, "standard": 7}
ETHERNET_RAMS = 1
QUEUE_RAMS, FEW_LANES = 6, 8
"""Yosys may put the DMA's queues for a port in block RAMs if it has more than a few lanes."""
COUNT_RAMS = 2
"""More for those queues, if the engine takes a count with each block and has no controller."""


def estimated_luts(design: Design, notify: Callable[[str], None] = lambda _: None) -> int:
    """The shell, and the engines by their LUT counts in bench/results.csv."""
    plan, recorded = design.plan, records.engine_luts()
    luts = SOC_LUTS[_cpu(plan)] + ETHERNET_LUTS * bool(plan.ip)
    luts += ROW_BIT_LUTS * (plan.row_bits - 64)
    luts += sum(PORT_LUTS + _engine_luts(engine, recorded, notify) for engine in plan.engines)
    luts += sum(engine.units * engine.architecture.extra_in_soc.luts for engine in plan.engines)
    return int(luts * ARTIX7_SHARE) if design.part.artix7 else luts


def check_estimated_size(design: Design, notify: Callable[[str], None]) -> None:
    """Refuses a design that cannot fit."""
    plan, part, luts = design.plan, design.part, estimated_luts(design, notify)
    # An Artix-7's synthesis maps small memories otherwise, so only the large ones are certain.
    memories = -(-(plan.rom_bytes + plan.sram_bytes + plan.buffer_bytes) // BLOCK_RAM_BYTES)
    needs = {"LUTs": (luts, part.luts)} if LEAST_SHARE * luts > part.luts else {}
    needs["block RAMs"] = memories if part.artix7 else least_block_rams(plan), part.block_rams
    _refuse_if_too_large(design, "about", needs)
    notify(f"an estimated {luts:,} of {part.luts:,} LUTs")


def block_rams(plan: Plan) -> int:
    """Estimates the block RAMs of a SoC on an ECP5, from above."""
    return least_block_rams(plan) + sum(_queue_rams(port) for ports in plan.ports for port in ports)


def least_block_rams(plan: Plan) -> int:
    """All but those of the DMA's queues."""
    rows = 8 * plan.buffer_bytes // plan.row_bits
    return (
        -(-plan.rom_bytes // ROM_BLOCK_BYTES)
        + plan.sram_bytes // BLOCK_RAM_BYTES
        + plan.row_bits // 16 * -(-rows // 1024)
        + SOC_RAMS[_cpu(plan)]
        + ETHERNET_RAMS * bool(plan.ip)
        + sum(_engine_rams(port) for ports in plan.ports for port in ports)
    )


def _cpu(plan: Plan) -> str:
    return "small" if plan.small_cpu else "standard"


def _queue_rams(port: Engine) -> int:
    counts = port.side_band.count and not port.tree
    return (QUEUE_RAMS + COUNT_RAMS * counts) * (port.lanes > FEW_LANES)


def _engine_rams(port: Engine) -> int:
    """Those of the units behind a port."""
    units = port.units * port.architecture.extra_in_soc.block_rams
    return units + port.core.tree_size.block_rams * port.tree


def _engine_luts(engine: Engine, recorded: Mapping[str, int], notify: Callable[[str], None]) -> int:
    """An unmeasured architecture counts as half of the smallest measured one of its family."""
    bare = replace(engine, units=1, salt=False, tree=False).name
    if engine.name in recorded:
        return recorded[engine.name]
    if bare in recorded:
        return engine.units * recorded[bare] + engine.core.tree_size.luts * engine.tree
    notify(f"{bare} has not been measured, so the estimate is low; see `hashsoc sweep`")
    family = engine.core.name.rstrip(string.digits)
    least = min((n for name, n in recorded.items() if name.startswith(family)), default=0)
    return engine.units * least // 2


def check_usage(design: Design, usage: dict[str, Usage]) -> dict[str, Usage]:
    """Refuses a design that is too large, and returns `usage` with the data sheet's capacities.

    nextpnr's own capacities cannot be used, because it treats a 12F as a 25F.
    """
    luts = Usage(usage["luts"].used, design.part.luts)
    rams = Usage(usage["block_rams"].used, design.part.block_rams)
    needs = {"LUTs": (luts.used, luts.available), "block RAMs": (rams.used, rams.available)}
    _refuse_if_too_large(design, "exactly", needs)
    usage = usage | {"luts": luts, "block_rams": rams}
    if design.part.artix7:
        usage["flip_flops"] = Usage(usage["flip_flops"].used, 2 * design.part.luts)
    return usage


def _refuse_if_too_large(design: Design, precision: str, needs: dict[str, tuple[int, int]]) -> None:
    for name, (needed, available) in needs.items():
        if needed > available:
            raise CatalogueError(
                f"this SoC needs {precision} {needed:,} {name}, and the {design.variant} has "
                f"{available:,}; choose fewer or smaller engines (see `hashsoc cores`)"
            )

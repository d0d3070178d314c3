"""Gives a user's program the memories and the stack that it has on a board."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from hashsoc.boards.support import fit
from hashsoc.boards.support.design import Design
from hashsoc.boards.support.sources import write_sources
from hashsoc.soc.flow.cache import cached, fingerprint
from hashsoc.soc.plan import Plan, round_up
from hashsoc.soc.program import Program, ProgramError, measure
from hashsoc.soc.program.memory import Needs
from hashsoc.soc.sim.simulator import design_inputs

STEPS_BYTES = (16 * 1024, 8 * 1024, 4 * 1024)
"""A memory grows to a multiple of the first of these for which the part has room. Each size needs
a routing of its own, so the steps are coarse."""


def with_program(design: Design, program: Program) -> Design:
    """Returns the design with memories that hold the program, whose `stack_bytes` is then set.

    The gateware stays the same if the usual memories are large enough.
    """
    with TemporaryDirectory(prefix="hashsoc-") as folder:
        needs = measure(program, design.plan, _headers(design), Path(folder))
    plan = _enlarged(design, needs)
    if shortage := needs.shortage(plan):
        raise ProgramError(shortage)
    stack_bytes = program.stack_bytes or needs.default_stack(plan)
    return replace(design, plan=plan, program=replace(program, stack_bytes=stack_bytes))


def growth(usual: Plan, plan: Plan) -> str:
    """Names the memories that are larger than usual, as in "ROM from 64 to 80 KiB"."""
    sizes = {"ROM": (usual.rom_bytes, plan.rom_bytes), "SRAM": (usual.sram_bytes, plan.sram_bytes)}
    return " and ".join(
        f"{name} from {old // 1024} to {new // 1024} KiB"
        for name, (old, new) in sizes.items()
        if new > old
    )


def _headers(design: Design) -> Path:
    """Returns the folder of the design's C headers. They are cached, as LiteX takes seconds."""

    def generate(folder: Path) -> None:
        write_sources(design, folder)

    top = sorted(Path(__file__).with_name("top").glob("*.py"))
    key = fingerprint([repr((design.plan, design.variant)), *top, *design_inputs()])
    return cached("boards", key, generate) / "firmware"


def _enlarged(design: Design, needs: Needs) -> Plan:
    usual = design.plan
    if needs.rom <= usual.rom_bytes and needs.sram <= usual.sram_bytes:
        return usual
    for step in STEPS_BYTES:
        rom, sram = (
            size if needed <= size else round_up(needed, step)
            for needed, size in ((needs.rom, usual.rom_bytes), (needs.sram, usual.sram_bytes))
        )
        plan = replace(usual, chosen_rom_bytes=rom, chosen_sram_bytes=sram)
        if fit.block_rams(plan) <= design.part.block_rams:
            return plan
    raise ProgramError(
        f"{needs.shortage(usual)}; enlarging {growth(usual, plan)} would take about "
        f"{fit.block_rams(plan):,} block RAMs, and the {design.variant} has "
        f"{design.part.block_rams}"
    )

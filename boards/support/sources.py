"""Writes all that the FPGA tools read for a design."""

from pathlib import Path

from hashsoc.boards.support.design import Design
from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.soc.program import ROM_IMAGE, link


def write_sources(design: Design, folder: Path) -> str:
    """Writes the Verilog, constraints and ROM image. Returns the FPGA's full part number."""
    from litex.build.generic_platform import ConstraintError

    from hashsoc.boards.support.top import generate_for_board
    from hashsoc.soc.naming import stable_names

    with stable_names():
        try:
            platform = design.board.platform(design.variant)
            generate_for_board(design.board, platform, design.plan, folder)
        except ConstraintError as error:
            raise CatalogueError(f"the platform of {design.board.name}: {error}") from error
    if design.program:
        linked = link(design.program, design.plan, folder / "firmware", folder / "firmware")
        linked.write_rom(folder / ROM_IMAGE, design.plan.rom_bytes)
    return platform.device

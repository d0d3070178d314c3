"""`hashsoc build`: a bitstream for a board."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from hashsoc.gateware.link.wire import DEFAULT_IP
from hashsoc.host.cli import terminal
from hashsoc.host.cli.commands.options import EnginesOption, JsonOption, ProfileOption, parse_clocks
from hashsoc.host.cli.commands.run import FlagsOption, ProgramOption, StackOption, program_for_board
from hashsoc.soc.flow.tools import ToolError

if TYPE_CHECKING:
    from hashsoc.boards.support.report import BuildReport

BoardArgument = Annotated[str, Argument(metavar="BOARD", help="Such as ulx3s or arty.")]
VariantOption = Annotated[
    str | None, Option("--variant", metavar="V", help="Which FPGA the board carries.")
]
IpOption = Annotated[
    str | None,
    Option("--ip", metavar="ADDRESS", help=f"The board's IP address; {DEFAULT_IP} by default."),
]
RebuildOption = Annotated[bool, Option("--rebuild", help="Route, although a bitstream is shipped.")]


def build(
    board: BoardArgument,
    variant: VariantOption = None,
    profile: ProfileOption = None,
    engines: EnginesOption = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="The folder to build in.")
    ] = None,
    as_json: JsonOption = False,
    ip: IpOption = None,
    clock: Annotated[
        list[str] | None,
        Option(
            "--clock", metavar="ENGINE=MHZ", help="The clock that an engine, or dma, must meet."
        ),
    ] = None,
    minutes: Annotated[
        int, Option("--time-limit", metavar="MINUTES", min=1, help="Limit for each tool run.")
    ] = 240,
    files: ProgramOption = None,
    flags: FlagsOption = None,
    stack: StackOption = None,
    rebuild: RebuildOption = False,
) -> None:
    """Build a bitstream, and report utilisation and timing."""
    from hashsoc.boards.support import build as building

    report = building.build(
        board,
        variant=variant,
        profile=profile,
        engines=engines or (),
        output=output,
        notify=terminal.say,
        ip=ip,
        clocks=parse_clocks(clock),
        seconds=60 * minutes,
        program=program_for_board(files, flags, stack),
        rebuild=rebuild,
    )
    if as_json:
        terminal.write_json(asdict(report))
    else:
        _write_report(report)
    if not report.bitstream:
        raise ToolError(f"synthesised only, so there is no bitstream: {building.NO_ARTIX7_TOOLS}")


def _write_report(report: "BuildReport") -> None:
    terminal.write_table(
        ("resource", "used", "available"),
        ((name, usage.used, usage.available) for name, usage in report.utilisation.items()),
    )
    if report.luts_by_part:
        terminal.write("")
        terminal.write_table(("part", "LUTs", ""), report.luts_by_part.rows())
    if report.clocks:
        terminal.write("")
        terminal.write_table(
            ("clock", "target MHz", "achieved MHz"),
            (
                (name, f"{timing.target_mhz:.1f}", f"{timing.achieved_mhz:.1f}")
                for name, timing in report.clocks.items()
            ),
        )
    terminal.write("")
    fields = {
        "board": f"{report.board} {report.variant}",
        "engines": " ".join(report.engines),
        "seed": report.seed,
        "untimed": ", ".join(report.untimed) or None,
        "bitstream": report.bitstream or "none",
        "address": report.ip,
    }
    if report.stack_bytes:
        sizes = {"ROM": report.rom_bytes, "SRAM": report.sram_bytes, "stack": report.stack_bytes}
        fields |= {name: f"{size:,} bytes" for name, size in sizes.items()}
    terminal.write_fields({name: value for name, value in fields.items() if value is not None})

"""`hashsoc flash`: loads a bitstream into a board, and runs its self-test."""

import os
import re
from pathlib import Path
from typing import Annotated

from typer import Option

from hashsoc.host.cli import terminal
from hashsoc.host.cli.commands import Status
from hashsoc.host.cli.commands.build import BoardArgument, IpOption, RebuildOption, VariantOption
from hashsoc.host.cli.commands.options import EnginesOption, ProfileOption
from hashsoc.host.cli.commands.run import FlagsOption, ProgramOption, StackOption, program_for_board
from hashsoc.host.cli.commands.selftest import conclude, write_verdicts
from hashsoc.host.errors import UsageError


def flash(
    board: BoardArgument,
    variant: VariantOption = None,
    profile: ProfileOption = None,
    engines: EnginesOption = None,
    ip: IpOption = None,
    bitstream: Annotated[
        Path | None, Option("--bitstream", metavar="FILE", help="Load this, and build nothing.")
    ] = None,
    persist: Annotated[
        bool, Option("--persist", help="Write the board's flash, so that it survives power-off.")
    ] = False,
    ports: Annotated[
        list[str] | None,
        Option("--device", "-d", metavar="PORT", help="The board's serial port, if ambiguous."),
    ] = None,
    files: ProgramOption = None,
    flags: FlagsOption = None,
    stack: StackOption = None,
    rebuild: RebuildOption = False,
) -> Status:
    """Build if need be, load a board, and run its self-test."""
    from hashsoc.boards.support import flash as flashing

    if bitstream:
        try:
            bitstream.open("rb").close()
        except OSError as error:
            terminal.say_about(str(bitstream), terminal.reason(error))
            return Status.FAILED
    usual = os.environ.get("HASHSOC_DEVICE", "")
    port, *others = ports or [usual if re.match(r"/|(?i:COM)[0-9]", usual) else ""]
    if others:
        raise UsageError("flash takes one board at a time, so one -d")
    flashed = flashing.flash(
        board,
        variant=variant,
        profile=profile,
        engines=engines or (),
        ip=ip,
        bitstream=bitstream,
        persist=persist,
        port=port or None,
        notify=terminal.say,
        program=program_for_board(files, flags, stack),
        rebuild=rebuild,
    )
    if files:
        name, _, baud = flashed.device.rpartition("@")
        terminal.write(f"the program is loaded; open a terminal on {name} at {baud} baud")
        return Status.OK
    write_verdicts(flashed.engines)
    terminal.write("")
    terminal.write(f"-d {flashed.device}")
    if flashed.ip:
        terminal.write(f"-d udp://{flashed.ip}")
    return conclude(flashed.engines)

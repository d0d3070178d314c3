"""`hashsoc export`: a core as stand-alone Verilog."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hashsoc.gateware import catalogue
from hashsoc.host.cli import terminal
from hashsoc.host.cli.commands import Status
from hashsoc.soc.flow import tools


def export(
    name: Annotated[str, Argument(metavar="ENGINE", help="Such as sha256:x1.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The output folder.")],
) -> Status:
    """Write a core as Verilog, with its description and a test bench."""
    engine = catalogue.find_engine(name)
    tools.require_litex()
    from hashsoc.soc.export import export as export_engine

    exported = export_engine(engine)
    try:
        exported.write(output)
    except OSError as error:
        terminal.say_about(str(error.filename or output), terminal.reason(error))
        return Status.FAILED
    for file in exported.files:
        terminal.write(str(output / file))
    return Status.OK

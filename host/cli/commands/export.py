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
    bus: Annotated[
        str | None,
        Option(
            "--bus", metavar="BUS", help="axi-stream, axi-lite or wishbone. The core then pads."
        ),
    ] = None,
    algorithms: Annotated[
        list[str] | None,
        Option("--algorithm", "-a", metavar="ALG", help="With --bus: keep only this. It repeats."),
    ] = None,
    width: Annotated[
        int | None,
        Option(metavar="BITS", help="Of axi-stream: 8 to 512. By default, enough for full rate."),
    ] = None,
    xof: Annotated[
        bool, Option("--xof", help="With --bus: SHAKE, Ascon's XOFs and BLAKE3 give any length.")
    ] = False,
    module: Annotated[
        str | None, Option("--name", metavar="MODULE", help="Names the module and its files.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace files that were edited.")] = False,
) -> Status:
    """Write a core as Verilog, with its description, a test bench and a FuseSoC core file."""
    engine = catalogue.find_engine(name)
    tools.require_litex()
    from hashsoc.bench.export_figures import section
    from hashsoc.soc.export import export as export_engine
    from hashsoc.soc.export.folder import FilesInTheWay

    exported = export_engine(
        engine,
        bus=bus,
        algorithms=algorithms or (),
        width=width,
        name=module,
        xof=xof,
        figures=section,
    )
    try:
        removed = exported.write(output, force=force)
    except FilesInTheWay as error:
        for path, reason in error.reasons.items():
            terminal.say_about(str(path), reason)
        return Status.FAILED
    except OSError as error:
        terminal.say_about(str(error.filename or output), terminal.reason(error))
        return Status.FAILED
    for path in removed:
        terminal.say_about(str(path), "removed, as this export has no such file")
    for file in exported.files:
        terminal.write(str(output / file))
    return Status.OK

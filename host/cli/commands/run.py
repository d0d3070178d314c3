"""`hashsoc run`: a user's C program on the simulated SoC."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option
from typer.core import TyperCommand

from hashsoc.host.cli import terminal
from hashsoc.host.cli.commands.options import TraceOption
from hashsoc.host.errors import UsageError

if TYPE_CHECKING:
    from hashsoc.soc.program import Program

FlagsOption = Annotated[
    list[str] | None,
    Option("--cflags", metavar="FLAGS", help="More flags for the compiler, such as '-O3 -DN=4'."),
]
ProgramOption = Annotated[
    list[Path] | None,
    Option(
        "--program", metavar="FILE.c", help="Run this in place of the firmware. May be repeated."
    ),
]


class CommandWithArguments(TyperCommand):
    """Keeps the words after `--` apart, which the parser would add to the files."""

    def parse_args(self, ctx: Context, args: list[str]) -> list[str]:  # type: ignore[override]
        end = args.index("--") if "--" in args else len(args)
        ctx.meta["arguments"] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])


def run(
    context: Context,
    files: Annotated[
        list[Path], Argument(metavar="FILE.c... [-- ARGUMENT...]", show_default=False)
    ],
    devices: Annotated[
        list[str] | None,
        Option("--device", "-d", metavar="DEVICE", help="sim:ENGINE[,ENGINE...], or sim."),
    ] = None,
    flags: FlagsOption = None,
    max_cycles: Annotated[
        int | None,
        Option("--max-cycles", metavar="N", min=1, max=2**62, help="Stop after N CPU cycles."),
    ] = None,
    trace: TraceOption = None,
) -> int:
    """Compile a C program, and run it on the simulated SoC.

    The program has the standard streams, and its exit status is the command's.
    """
    from hashsoc.soc.sim import running, traces
    from hashsoc.soc.sim.simulator import Simulator

    plan = running.hosted_plan(_engines(devices))
    program = program_of(files, flags, context.meta["arguments"])
    program.check()
    if trace:
        traces.check(trace := trace.absolute())
    simulator = Simulator.build(plan, trace=trace is not None, notify=terminal.say)
    terminal.flush_messages()
    try:
        return running.run_program(
            simulator, program, max_cycles=max_cycles, trace=trace, notify=terminal.pass_on
        )
    except running.OutputFailed as error:
        raise terminal.OutputError(str(error)) from error.__cause__


def program_of(
    files: list[Path], flags: list[str] | None, arguments: list[str] | None = None
) -> "Program":
    from hashsoc.soc.program import Program

    try:
        words = [word for text in flags or () for word in shlex.split(text)]
    except ValueError as error:
        raise UsageError(f"--cflags: {str(error).lower()}") from error
    return Program(files, words, [os.fsencode(word) for word in arguments or ()])


def program_for_board(files: list[Path] | None, flags: list[str] | None) -> "Program | None":
    if flags and not files:
        raise UsageError("--cflags is for a --program")
    if not files:
        return None
    program = program_of(files, flags)
    terminal.pass_on(program.check())
    return program


def _engines(devices: list[str] | None) -> list[str]:
    """HASHSOC_DEVICE counts only if it names a simulator."""
    usual = os.environ.get("HASHSOC_DEVICE", "")
    device, *others = devices or [usual if usual.startswith("sim:") else "sim"]
    kind, colon, names = device.partition(":")
    if others:
        raise UsageError("run takes one -d")
    if kind != "sim":
        raise UsageError(
            f"run needs sim or sim:ENGINE[,ENGINE...], not {device!r}; "
            "for a board, use `hashsoc flash BOARD --program FILE.c`"
        )
    return [name.strip() for name in names.split(",")] if colon else []

"""`hashsoc run`: a user's C program on the simulated SoC."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option
from typer.core import TyperCommand

from hashsoc.host.cli import terminal
from hashsoc.host.cli.commands.options import EnginesOption, ProfileOption, TraceOption
from hashsoc.host.errors import UsageError

if TYPE_CHECKING:
    from hashsoc.soc.plan import Plan
    from hashsoc.soc.program import Program
    from hashsoc.soc.sim.running import Statistics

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
StackOption = Annotated[
    int | None, Option("--stack", metavar="BYTES", help="The size of the program's stack.")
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
    board: Annotated[
        str | None,
        Option(
            "--board", metavar="BOARD[:VARIANT]", help="Simulate this board's engines and memories."
        ),
    ] = None,
    profile: ProfileOption = None,
    engines: EnginesOption = None,
    flags: FlagsOption = None,
    stack: StackOption = None,
    stats: Annotated[
        bool, Option("--stats", help="Print the cycles and the stack used on standard error.")
    ] = False,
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

    if board is not None and devices:
        raise UsageError("give --board or -d, not both")
    if board is None and (profile or engines):
        raise UsageError("--profile and --engine are for a --board; -d sim:ENGINE names engines")
    program = program_of(files, flags, stack, context.meta["arguments"])
    if trace:
        traces.check(trace := trace.absolute())
    if board is None:
        plan = running.hosted_plan(_engines(devices))
        program.check()
    else:
        plan, program = _as_on_board(board, profile, engines or [], program)
    simulator = Simulator.build(plan, trace=trace is not None, notify=terminal.say)
    terminal.flush_messages()
    try:
        return running.run_program(
            simulator,
            program,
            max_cycles=max_cycles,
            trace=trace,
            notify=terminal.pass_on,
            report=_say_statistics if stats else lambda _: None,
        )
    except running.OutputFailed as error:
        raise terminal.OutputError(str(error)) from error.__cause__


def program_of(
    files: list[Path], flags: list[str] | None, stack: int | None, arguments: Sequence[str] = ()
) -> "Program":
    from hashsoc.soc.program import Program

    try:
        words = [word for text in flags or () for word in shlex.split(text)]
    except ValueError as error:
        raise UsageError(f"--cflags: {str(error).lower()}") from error
    return Program(files, words, [os.fsencode(word) for word in arguments], stack)


def program_for_board(
    files: list[Path] | None, flags: list[str] | None, stack: int | None
) -> "Program | None":
    if not files:
        if flags or stack is not None:
            raise UsageError(f"{'--cflags' if flags else '--stack'} is for a --program")
        return None
    program = program_of(files, flags, stack)
    terminal.pass_on(program.check())
    return program


def _as_on_board(
    board: str, profile: str | None, engines: list[str], program: "Program"
) -> tuple["Plan", "Program"]:
    """Returns the SoC that `build` would give the program, and the program with its stack."""
    from hashsoc.boards.support import fit, programs
    from hashsoc.boards.support.design import choose_design
    from hashsoc.soc.flow import tools
    from hashsoc.soc.sim.running import as_hosted

    name, _, variant = board.partition(":")
    usual = choose_design(name, variant, profile, engines)
    program.check()
    tools.require_litex()
    fit.check_estimated_size(usual, lambda _: None)
    design = programs.with_program(usual, program)
    if growth := programs.growth(usual.plan, design.plan):
        terminal.say(f"enlarging {growth} for the program, as `build` would")
    assert design.program
    return as_hosted(design.plan), design.program


def _say_statistics(counted: "Statistics") -> None:
    stack = f"{counted.stack_used:,} of {counted.stack_bytes:,} bytes of stack"
    terminal.say(f"{counted.cycles:,} cycles, {stack}")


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

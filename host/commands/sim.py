"""`hashsoc sim`: a simulated board that other commands and programs can connect to."""

import signal
from contextlib import suppress
from typing import Annotated

from typer import Option

from hashsoc.host import terminal
from hashsoc.host.commands.options import ClockOption, EnginesOption, TraceOption, parse_clocks


def sim(
    engines: EnginesOption = None,
    baud: Annotated[
        int | None,
        Option("--baud", metavar="N", min=1, help="Drive the UART's pins at this rate."),
    ] = None,
    trace: TraceOption = None,
    clock: ClockOption = None,
) -> None:
    """Serve a simulated SoC on a pseudo-terminal.

    The first line of output is the port to give to -d. Serves until SIGINT or SIGTERM.
    """
    from hashsoc.soc.simulator import serve

    clocks = parse_clocks(clock)
    with (
        serve(engines or (), trace=trace, clocks=clocks, baud=baud, notify=terminal.say) as server,
        suppress(KeyboardInterrupt),
    ):
        # SIGINT too, because a shell starts its background jobs with that signal ignored.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        terminal.write(server.port)
        server.wait()

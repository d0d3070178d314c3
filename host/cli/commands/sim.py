"""`hashsoc sim`: a simulated board that other commands and programs can connect to."""

import signal
from contextlib import suppress
from typing import Annotated

from typer import Option

from hashsoc.host.cli import terminal
from hashsoc.host.cli.commands.options import ClockOption, EnginesOption, TraceOption, parse_clocks


def sim(
    engines: EnginesOption = None,
    baud: Annotated[
        int | None,
        Option("--baud", metavar="N", min=1, help="Drive the UART's pins at this rate."),
    ] = None,
    trace: TraceOption = None,
    clock: ClockOption = None,
    udp: Annotated[
        int | None,
        Option(
            "--udp",
            metavar="PORT",
            min=0,
            max=65535,
            help="Add Ethernet, bridged to this port on loopback; 0 takes a free one.",
        ),
    ] = None,
) -> None:
    """Serve a simulated SoC on a pseudo-terminal, or with --udp on loopback.

    The first line of output is the device to give to -d. Serves until SIGINT or SIGTERM.
    """
    from hashsoc.soc.sim.simulator import serve

    clocks = parse_clocks(clock)
    serving = serve(
        engines or (), trace=trace, clocks=clocks, baud=baud, notify=terminal.say, udp_port=udp
    )
    with serving as server, suppress(KeyboardInterrupt):
        # SIGINT too, because a shell starts its background jobs with that signal ignored.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        terminal.write(server.udp or server.port)
        if server.udp:
            terminal.say(f"its serial port is {server.port}")
        server.wait()

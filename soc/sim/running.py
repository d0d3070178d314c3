"""Runs a user's program on the simulated SoC."""

import os
import shutil
import socket
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from hashsoc.soc.flow import tools
from hashsoc.soc.plan import Plan
from hashsoc.soc.program import ROM_IMAGE, Program, link
from hashsoc.soc.sim import traces
from hashsoc.soc.sim.simulator import Simulator, simulated_plan

RING_BYTES = 4 * 2**20
SECONDS_TO_END, SECONDS_TO_END_A_TRACE = 2, 60


class Stopped(tools.ToolError):
    """The program has trapped, or has reached its limit of cycles."""


class OutputFailed(Exception):
    """The program's standard output is full or closed. The cause is the `OSError`."""


@dataclass(frozen=True)
class Streams:
    """File descriptors for the program. None stands for this process's own."""

    input: int | None = None
    output: int | None = None
    errors: int | None = None


def hosted_plan(engines: Sequence[str]) -> Plan:
    """Simulated memory costs nothing, so one simulator has enough of it for any program."""
    return replace(simulated_plan(engines), ring_bytes=RING_BYTES, hosted=True)


def run_program(
    simulator: Simulator,
    program: Program,
    *,
    max_cycles: int | None = None,
    trace: Path | None = None,
    streams: Streams | None = None,
    notify: tools.Notify = lambda _: None,
) -> int:
    """Compiles and runs the program, and returns its exit status. `notify` gets GCC's warnings.

    The simulator's plan must be hosted. `max_cycles` counts from the end of the self-test.
    """
    plan, streams = simulator.plan, streams or Streams()
    with TemporaryDirectory(prefix="hashsoc-") as name, ExitStack() as ending:
        folder, draft = Path(name), Path(name, "trace.fst")
        linked = link(program, plan, simulator.folder / "firmware", folder, notify)
        for contents in simulator.folder.glob("*.init"):
            shutil.copy(contents, folder)
        linked.write_rom(folder / ROM_IMAGE)

        near, far = socket.socketpair()
        settings = [far.fileno(), max_cycles or 0, draft, plan.cpu_hz, plan.dma_hz, *plan.engine_hz]
        with near, far:
            process = subprocess.Popen(
                [str(word) for word in (simulator.program, *settings)],
                cwd=folder,
                stdin=streams.input,
                stdout=streams.output,
                stderr=streams.errors,
                pass_fds={far.fileno()},
                start_new_session=True,
            )
            if trace:
                ending.callback(lambda: traces.deliver(draft, trace, process.wait()))
            ending.callback(_reap, process, SECONDS_TO_END_A_TRACE if trace else SECONDS_TO_END)
            far.close()
            with near.makefile(errors="replace") as reply:
                reason = reply.read().strip()

        match reason.split():
            case ["exit", status]:
                return int(status)
            case ["output", number]:
                cause = OSError(int(number), os.strerror(int(number)))
                raise OutputFailed(f"write error: {cause.strerror}") from cause
            case ["limit", address]:
                reason = f"stopped after {max_cycles:,} cycles, at {int(address):#x}"
            case []:
                raise tools.ToolError(f"the simulator stopped with status {process.wait()}")
        raise Stopped(linked.with_function_names(reason))


def _reap(process: subprocess.Popen[bytes], seconds: float) -> None:
    """The simulator ends by itself once its socket is closed, unless it is stuck in a write."""
    try:
        with suppress(subprocess.TimeoutExpired):
            process.wait(seconds)
    finally:
        process.kill()
        process.wait()

"""Runs a user's program on the simulated SoC."""

import os
import shutil
import socket
import subprocess
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from hashsoc.soc.flow import tools
from hashsoc.soc.plan import Plan
from hashsoc.soc.program import ROM_IMAGE, Program, link
from hashsoc.soc.sim import traces
from hashsoc.soc.sim.simulator import Simulator, simulated_plan

MEMORY_BYTES, RING_BYTES = 16 * 2**20, 4 * 2**20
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


@dataclass(frozen=True)
class Statistics:
    """Of the time from the end of the self-test to the program's exit or trap."""

    cycles: int
    stack_used: int
    """The greatest depth of the stack pointer. After an overflow it exceeds `stack_bytes`."""
    stack_bytes: int


def hosted_plan(engines: Sequence[str]) -> Plan:
    """Simulated memory costs nothing, so one simulator has enough of it for any program."""
    return replace(
        as_hosted(simulated_plan(engines)),
        ring_bytes=RING_BYTES,
        chosen_rom_bytes=MEMORY_BYTES,
        chosen_sram_bytes=MEMORY_BYTES,
    )


def as_hosted(plan: Plan) -> Plan:
    """The same SoC with a port to this computer, and without Ethernet, which no program uses."""
    return replace(plan, hosted=True, ip=None)


def run_program(
    simulator: Simulator,
    program: Program,
    *,
    max_cycles: int | None = None,
    trace: Path | None = None,
    streams: Streams | None = None,
    notify: tools.Notify = lambda _: None,
    report: Callable[[Statistics], None] = lambda _: None,
) -> int:
    """Compiles and runs the program, and returns its exit status. `notify` gets GCC's warnings.

    The simulator's plan must be hosted. `max_cycles` counts from the end of the self-test.
    `report` is called however the program ends.
    """
    plan, streams = simulator.plan, streams or Streams()
    with TemporaryDirectory(prefix="hashsoc-") as name, ExitStack() as ending:
        folder, draft = Path(name), Path(name, "trace.fst")
        linked = link(program, plan, simulator.folder / "firmware", folder, notify)
        for contents in simulator.folder.glob("*.init"):
            shutil.copy(contents, folder)
        linked.write_rom(folder / ROM_IMAGE)

        bottom, top = (linked.symbols[f"hash_stack_{end}"] for end in ("bottom", "top"))
        stack_limit = bottom if plan.small_cpu else 0  # The other CPU traps by itself.
        near, far = socket.socketpair()
        settings = [
            *(far.fileno(), max_cycles or 0, linked.symbols["hash_trapped"], stack_limit),
            *(draft, plan.cpu_hz, plan.dma_hz, *plan.engine_hz),
        ]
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
                counts, reason = reply.readline(), reply.read().strip()

        if not reason:
            raise tools.ToolError(f"the simulator stopped with status {process.wait()}")
        cycles, lowest = map(int, counts.split())
        report(Statistics(cycles, max(top - lowest, 0), top - bottom))
        match reason.split():
            case ["exit", status]:
                return int(status)
            case ["output", number]:
                cause = OSError(int(number), os.strerror(int(number)))
                raise OutputFailed(f"write error: {cause.strerror}") from cause
            case ["limit", address]:
                reason = f"stopped after {max_cycles:,} cycles, at {int(address):#x}"
            case ["overflow", address]:
                reason = f"stack overflow (the stack has {top - bottom} bytes) at {int(address):#x}"
        raise Stopped(linked.with_function_names(reason))


def _reap(process: subprocess.Popen[bytes], seconds: float) -> None:
    """The simulator ends by itself once its socket is closed, unless it is stuck in a write."""
    try:
        with suppress(subprocess.TimeoutExpired):
            process.wait(seconds)
    finally:
        process.kill()
        process.wait()

"""Building the simulated SoC and running it."""

import atexit
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from hashsoc import firmware, gateware, soc
from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.gateware.link.wire import DEFAULT_IP
from hashsoc.soc.flow import tools
from hashsoc.soc.flow.cache import cached, fingerprint
from hashsoc.soc.flow.tools import Notify
from hashsoc.soc.plan import DEFAULT_ENGINES, Plan, choose_clocks, find_engines
from hashsoc.soc.program.runtime import RUNTIME
from hashsoc.soc.sim import traces, verilator
from hashsoc.soc.sim.bridge import bridged

CLOCK_HZ = 50_000_000
"""The CPU's clock, and the default clock of the DMA and the engines."""
CLOCK_RANGE_MHZ = (1, 1000)
QUICK_BYTES = 3.6
"""The bytes that a quick simulator's engines hash in a CPU cycle. The firmware handles 2.5."""
HARNESS = Path(__file__).with_name("harness")
HOSTED_HARNESS = [HARNESS / "hosted" / "main.cpp", RUNTIME / "host.h"]


def simulated_plan(names: Sequence[str], clocks: Mapping[str, float] | None = None) -> Plan:
    """Returns the plan of a simulated SoC. `clocks` gives MHz by engine name or `dma`."""
    engines = find_engines(names or DEFAULT_ENGINES)
    usual = dict.fromkeys(["dma", *(engine.name for engine in engines)], CLOCK_HZ / 1e6)
    mhz = choose_clocks(usual, clocks or {}, CLOCK_RANGE_MHZ)
    hz = {name: round(value * 1e6) for name, value in mhz.items()}
    return Plan("sim", engines, tuple(hz[e.name] for e in engines), CLOCK_HZ, hz["dma"])


@dataclass(frozen=True)
class Simulator:
    """A built simulator. It runs in `folder`, where the ROM's image is."""

    plan: Plan
    baud: int | None
    program: Path
    folder: Path
    quick: bool = False
    """Takes less time over long messages, but its counts of cycles mean nothing.

    Frames enter a word in each cycle, and slow engines' clocks are raised to keep up.
    So the CPU, which costs the most to simulate, runs fewer cycles. The build is the same.
    """

    @classmethod
    def build(
        cls, plan: Plan, baud: int | None = None, trace: bool = False, notify: Notify | None = None
    ) -> "Simulator":
        """Builds the simulator, or takes it from the cache if sources and tools are unchanged."""
        tools.require_unix()
        tools.require_litex()
        if baud is not None and not 9600 <= baud <= plan.cpu_hz // 8:
            raise CatalogueError(f"the simulated UART runs at 9600 to {plan.cpu_hz // 8} baud")

        def generate(folder: Path) -> None:
            from hashsoc.soc.sim.top import generate_simulated

            if notify:
                names = ", ".join(engine.name for engine in plan.engines)
                notify(f"building the simulator for {names}; this is done once")
            generate_simulated(plan, baud, folder)

        key = fingerprint([repr((plan, baud)), *design_inputs()])
        return cls.compile(plan, baud, cached("designs", key, generate), trace)

    @classmethod
    def compile(
        cls, plan: Plan, baud: int | None, folder: Path, trace: bool = False
    ) -> "Simulator":
        """Compiles the simulator from the Verilog in `folder`."""
        sources = [
            *sorted(folder.glob("*.v")),
            folder / "ports.h",
            *sorted(HARNESS.glob("*.h")),
            *(HOSTED_HARNESS if plan.hosted else [HARNESS / "main.cpp"]),
        ]
        flags = ["--trace-fst"] if trace else ["--flatten"]
        program = verilator.compile_model("hashsoc", sources, flags, optimisation=1 if trace else 2)
        return cls(plan, baud, program, folder)

    @contextmanager
    def run(
        self,
        line: int,
        trace: Path | None = None,
        reply_delay: float = 0.0,
        remains: Path | None = None,
        cable: int = -1,
        round_trip: float = 0.0,
    ) -> Iterator[subprocess.Popen[bytes]]:
        """Runs the simulator until the context or this process ends. A forked child cannot end it.

        `line` is the file descriptor of its serial line. Its replies are delayed by `reply_delay`
        simulated seconds. `cable` is a socket for its Ethernet frames, which have a round-trip time
        of `round_trip` simulated seconds.

        At the end, waveforms are written to `trace`, and all registers and RAMs to `remains`.
        """
        draft = None
        if trace:
            traces.check(trace := Path(trace).absolute())
            draft = Path(tempfile.mkdtemp(prefix="hashsoc-"), "trace.fst")
        settings = [
            line,
            self.baud or 0,
            reply_delay,
            *(path.absolute() if path else "" for path in (draft, remains)),
            cable,
            round_trip,
            int(self.quick),
        ]
        command = [self.program, *settings, *self._clocks_hz()]
        with _closed_by_this_process() as ending:
            if draft:
                ending.callback(shutil.rmtree, draft.parent, ignore_errors=True)
            process = subprocess.Popen(
                [str(word) for word in command],
                cwd=self.folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds={line, cable} - {-1},
                start_new_session=True,
            )
            if draft and trace:
                ending.callback(lambda: traces.deliver(draft, trace, process.wait()))
            # A byte on stdin ends the simulator. EOF would not come if a forked child has the pipe.
            ending.callback(process.communicate, b"\n")
            yield process

    def _clocks_hz(self) -> list[int]:
        """The clocks of the CPU, the DMA and each engine.

        Quick ones are multiples of the CPU's, as edges that coincide are simulated in one step.
        """
        plan = self.plan
        if not self.quick:
            return [plan.cpu_hz, plan.dma_hz, *plan.engine_hz]
        wanted = (QUICK_BYTES * e.cycles_per_block / e.block_bytes for e in plan.engines)
        return [plan.cpu_hz * max(1, round(ratio)) for ratio in (1, 1, *wanted)]


@contextmanager
def _closed_by_this_process() -> Iterator[ExitStack]:
    """Yields a stack that is closed with the context or at exit, but never in a forked child."""
    stack, owner = ExitStack(), os.getpid()

    def close() -> None:
        if os.getpid() == owner:
            stack.close()

    atexit.register(close)
    try:
        yield stack
    finally:
        atexit.unregister(close)
        close()


@dataclass(frozen=True)
class Server:
    port: str
    process: subprocess.Popen[bytes]
    udp: str | None = None
    """The device's name on loopback, if it has Ethernet."""

    def wait(self) -> None:
        raise tools.ToolError(f"the simulator stopped with status {self.process.wait()}")


@contextmanager
def serve(
    engines: Sequence[str],
    *,
    trace: Path | None = None,
    clocks: Mapping[str, float] | None = None,
    baud: int | None = None,
    notify: Notify | None = None,
    udp_port: int | None = None,
) -> Iterator[Server]:
    """Runs a simulated SoC on a pseudo-terminal and, with `udp_port`, on loopback too."""
    plan = replace(simulated_plan(engines, clocks), ip=None if udp_port is None else DEFAULT_IP)
    with serve_plan(plan, trace, baud, notify, udp_port or 0) as server:
        yield server


@contextmanager
def serve_plan(
    plan: Plan,
    trace: Path | None = None,
    baud: int | None = None,
    notify: Notify | None = None,
    udp_port: int = 0,
    round_trip: float = 0.0,
) -> Iterator[Server]:
    tools.require_unix()
    import tty

    if trace:
        traces.check(trace)
    with ExitStack() as stack:
        cable, udp = stack.enter_context(bridged(plan.ip, udp_port)) if plan.ip else (-1, None)
        simulator = Simulator.build(plan, baud, trace is not None, notify)
        near, far = os.openpty()
        for end in (near, far):
            stack.callback(os.close, end)
        tty.setraw(far)
        with simulator.run(near, trace, cable=cable, round_trip=round_trip) as process:
            yield Server(os.ttyname(far), process, udp)


def design_inputs() -> Iterator[str | Path]:
    """Yields the tool versions and source files that determine the Verilog and the ROM image."""
    yield tools.RISCV_GCC.version()
    yield from map(version, ("liteeth", "litex", "migen", "pythondata-cpu-vexriscv"))
    for package in (gateware, soc, firmware):
        files = Path(package.__path__[0]).rglob("*.*")
        yield from sorted(path for path in files if "__pycache__" not in path.parts)

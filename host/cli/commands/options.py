"""Options that several commands share, and the connection that they describe."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated

from typer import Option

from hashsoc.gateware import catalogue
from hashsoc.host import Cluster, Device, Options, connect, connect_all
from hashsoc.host.cli import terminal
from hashsoc.host.errors import UsageError
from hashsoc.soc.sim import traces

# Every command takes a list. Otherwise Typer would silently keep only the last -d.
DeviceOption = Annotated[
    list[str] | None,
    Option(
        "--device",
        "-d",
        metavar="DEVICE",
        help="PORT[@BAUD], udp://HOST[:PORT], sim:ENGINE[,ENGINE...] or sim. The default is"
        " HASHSOC_DEVICE, or else sim. May be repeated for sum.",
    ),
]
EngineOption = Annotated[
    str | None,
    Option("--engine", metavar="ENGINE", help="The engine to use, if several have the algorithm."),
]
EnginesOption = Annotated[
    list[str] | None,
    Option("--engine", metavar="ENGINE", help="An engine to include. May be repeated."),
]
ProfileOption = Annotated[
    str | None, Option("--profile", metavar="P", help="A named set of engines.")
]
TraceOption = Annotated[
    Path | None, Option("--trace", metavar="FILE.fst", help="Write the simulator's waveforms.")
]
ClockOption = Annotated[
    list[str] | None,
    Option("--clock", metavar="ENGINE=MHZ", help="A simulated engine's clock. May be repeated."),
]
JsonOption = Annotated[bool, Option("--json", help="Print JSON.")]

Need = tuple[str, Options]
"""An algorithm, and the options that a command will use it with."""


@dataclass(frozen=True)
class Target:
    """The devices that the options name, before anything is connected."""

    device: Sequence[str] | None
    trace: Path | None
    clocks: list[str] | None
    engine: str | None = None
    quick: bool = False

    @contextmanager
    def connect(self, needs: Iterable[Need] = ()) -> Iterator[Device]:
        """Connects to a single device, and refuses more than one -d."""
        if len(self._given) > 1:
            raise UsageError("this command takes one -d; only sum works on several devices")
        if self.trace:
            traces.check(self.trace)  # Before a simulator is built, which takes a minute.

        # Announce the default device once, and only after the names have been validated.
        announce = cache(self._announce_default)

        def notify(message: str) -> None:
            announce()
            terminal.say(message)

        with connect(
            self._with_sim_engines(self._given[0] if self._given else "sim", needs),
            engine=self.engine,
            trace=self.trace,
            clocks=parse_clocks(self.clocks),
            quick=self.quick,
            notify=notify,
        ) as device:
            announce()
            yield device

    def connect_all(self, needs: Sequence[Need]) -> AbstractContextManager[Device | Cluster]:
        if len(self._given) < 2:
            return self.connect(needs)
        return connect_all(
            [self._with_sim_engines(name, needs) for name in self._given],
            engine=self.engine,
            trace=self.trace,
            clocks=parse_clocks(self.clocks),
            quick=self.quick,
            notify=terminal.say,
        )

    @property
    def _given(self) -> Sequence[str]:
        """The devices from -d, or else the one in HASHSOC_DEVICE, which is not split."""
        variable = os.environ.get("HASHSOC_DEVICE")
        return self.device or ([variable] if variable else [])

    def _with_sim_engines(self, name: str, needs: Iterable[Need]) -> str:
        """Expands plain `sim` to its engines, as `connect` takes only one set of options."""
        if name != "sim" or self.engine:
            return name
        engines = {catalogue.default_engine(a, o.salt is not None).name for a, o in needs}
        return f"sim:{','.join(sorted(engines))}" if engines else name

    def _announce_default(self) -> None:
        if not self._given:
            from hashsoc.boards.support.ports import attached_boards

            boards = ", ".join(attached_boards())
            seen = f"; a board may be attached at {boards}" if boards else ""
            terminal.say(f"using the simulator, as neither -d nor HASHSOC_DEVICE is set{seen}")


def supported_needs(
    device: Device | Cluster, needs: Iterable[Need], engine: str | None
) -> set[Need]:
    """Returns the needs that the device meets. Prints an error for each other algorithm."""
    found = set()
    complaints: dict[str, str] = {}
    for algorithm, options in dict.fromkeys(needs):
        try:
            device.select(algorithm, engine, options)
        except UsageError as error:
            complaints.setdefault(catalogue.find_algorithm(algorithm).name, str(error))
        else:
            found.add((algorithm, options))
    for complaint in dict.fromkeys(complaints.values()):
        terminal.say(complaint)
    return found


def parse_clocks(settings: Sequence[str] | None) -> dict[str, float] | None:
    clocks = {}
    for setting in settings or ():
        match = re.fullmatch(r"(.+)=([0-9]{1,6}(?:\.[0-9]+)?)", setting)
        if not match or not float(match[2]):
            raise UsageError(f"--clock takes ENGINE=MHZ, such as sha256:x1=62.5, not {setting!r}")
        clocks[match[1]] = float(match[2])
    return clocks or None


def megahertz(hertz: float) -> str:
    return f"{hertz / 1e6:.4g} MHz"

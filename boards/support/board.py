"""The description of a board, and the look-up of boards by name or from a file."""

import pkgutil
import re
import runpy
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, TypeVar

from hashsoc import boards
from hashsoc.boards.support.parts import PARTS
from hashsoc.boards.support.usb import Bridge
from hashsoc.gateware.catalogue import CatalogueError

T = TypeVar("T")


def user_leds(platform: Any) -> Sequence[Any]:
    return [platform.request("user_led", i) for i in range(2)]


@dataclass(frozen=True)
class Board:
    name: str
    platform: Callable[[str], Any]
    """Makes the litex-boards platform for a variant."""
    variants: tuple[str, ...]
    """The FPGAs that the board is sold with, as keys of `PARTS`. The first is the default."""
    profiles: Mapping[str, tuple[str, ...]]
    """The engines of each profile. One profile must be named `default`."""
    reset_button: str | None
    """The platform resource of any reset button. Its level is `pressed` while it is pressed."""
    baud: int = 3_000_000
    cpu_mhz: float = 50
    dma_mhz: float = 105
    """The DMA's target clock, as it would be on the slowest speed grade of ECP5."""
    pressed: int = 1
    leds: Callable[[Any], Sequence[Any]] = user_leds
    """Requests the LEDs for "self-test passed" and "failed". A single LED blinks on failure."""
    lit: int = 1
    ethernet: Callable[[Any], Any] | None = None
    """Makes LiteEth's PHY on the platform."""
    ethernet_mhz: float = 125
    reference_mhz: float | None = None
    """The frequency of the clock domain `reference`, if an Artix-7's PHY needs one."""
    cables: tuple[str, ...] = ()
    """openFPGALoader's options for each board revision. `{variant}` becomes, say, `a7_35t`."""
    bridges: tuple[Bridge, ...] = ()
    """The USB chips that may carry the board's serial port."""
    profile_mhz: Mapping[str, float] = field(default_factory=dict)
    """The DMA and engine clock to aim at, for each profile that needs other than the usual."""
    speed_grade: int = 6
    """An ECP5's speed grade, which scales the target clocks: 6, 7 or 8."""

    def engines(self, variant: str, profile: str) -> tuple[str, ...]:
        default = PARTS[variant].default or self.profiles["default"]
        return choose("profile", profile, {**self.profiles, "default": default})


def all_boards() -> dict[str, Board]:
    names = [m.name for m in pkgutil.iter_modules(boards.__path__) if not m.ispkg]
    found = [getattr(import_module(f"{boards.__name__}.{name}"), "BOARD", None) for name in names]
    return {board.name: board for board in found if board}


def find_board(name: str) -> Board:
    """Returns one of `all_boards`, or the `BOARD` of a Python file, which is run."""
    return _load(name) if name.lower().endswith(".py") else choose("board", name, all_boards())


def _load(path: str) -> Board:
    try:
        board = runpy.run_path(path).get("BOARD")
    except Exception as error:  # The file may fail in any way.
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == path]
        line = f", line {frames[-1].lineno}" if frames else ""
        reason = error.strerror if isinstance(error, OSError) and not frames else error
        raise CatalogueError(f"{path}{line}: {reason}") from error
    if not isinstance(board, Board):
        raise CatalogueError(f"{path} must set BOARD to a hashsoc.boards.support.board.Board")
    rules = {
        "a name of 1 to 32 letters, digits, - and _": re.fullmatch(
            r"[\w-]{1,32}", board.name, re.A
        ),
        f"a tuple of variants from {', '.join(PARTS)}": set() < set(board.variants) <= set(PARTS),
        "a profile named default": "default" in board.profiles,
        "a cpu_mhz of 9 to 275": 9 <= board.cpu_mhz <= 275,
        "a speed_grade of 6, 7 or 8": board.speed_grade in (6, 7, 8),
    }
    for rule, kept in rules.items():
        if not kept:
            raise CatalogueError(f"{path}: BOARD needs {rule}")
    return board


def choose(kind: str, name: str, known: Mapping[str, T]) -> T:
    for key, value in known.items():
        if key.lower() == name.lower():
            return value
    raise CatalogueError(f"unknown {kind} {name!r}; choose from {', '.join(known)}")

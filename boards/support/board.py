"""What has to be said about a board."""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, TypeVar

from hashsoc import boards
from hashsoc.boards.support.parts import PARTS
from hashsoc.boards.support.usb import Bridge
from hashsoc.gateware.catalogue import CatalogueError

T = TypeVar("T")
NEED_LITEX = ("clocks", "clocks_artix7", "top")
"""These modules are no boards, and someone who only flashes could not import them."""


def user_leds(platform: Any) -> Sequence[Any]:
    return [platform.request("user_led", i) for i in range(2)]


@dataclass(frozen=True)
class Board:
    name: str
    platform: Callable[[str], Any]
    """Makes the litex-boards platform for a variant."""
    variants: tuple[str, ...]
    """Names from `PARTS`. The first is the default."""
    profiles: Mapping[str, tuple[str, ...]]
    """Engines by profile, `default` among them."""
    reset_button: str
    """A resource of the platform that is at `pressed` while pressed."""
    baud: int = 3_000_000
    cpu_mhz: float = 50
    dma_mhz: float = 62
    pressed: int = 1
    leds: Callable[[Any], Sequence[Any]] = user_leds
    """Requests the LEDs for a self-test passed and failed. A lone one blinks for a failure."""
    lit: int = 1
    ethernet: Callable[[Any], Any] | None = None
    """Makes LiteEth's PHY on the platform."""
    ethernet_mhz: float = 125
    reference_mhz: float | None = None
    """Of the domain `reference`, for an Artix-7's PHY that needs a clock of its own."""
    cables: tuple[str, ...] = ()
    """openFPGALoader's options, for each revision. `{variant}` is spelt as in `a7_35t`."""
    bridges: tuple[Bridge, ...] = ()
    """What carries its serial port over USB."""
    profile_mhz: Mapping[str, float] = field(default_factory=dict)
    """For a profile that has been routed faster than usual, the clock of its DMA and engines."""

    def engines(self, variant: str, profile: str) -> tuple[str, ...]:
        default = PARTS[variant].default or self.profiles["default"]
        return choose("profile", profile, {**self.profiles, "default": default})


def all_boards() -> dict[str, Board]:
    names = [m.name for m in pkgutil.iter_modules(boards.__path__) if m.name not in NEED_LITEX]
    found = [getattr(import_module(f"{boards.__name__}.{name}"), "BOARD", None) for name in names]
    return {board.name: board for board in found if board}


def find_board(name: str) -> Board:
    return choose("board", name, all_boards())


def choose(kind: str, name: str, known: Mapping[str, T]) -> T:
    for key, value in known.items():
        if key.lower() == name.lower():
            return value
    raise CatalogueError(f"unknown {kind} {name!r}; choose from {', '.join(known)}")

"""What has to be said about a board."""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any, TypeVar

from hashsoc import boards
from hashsoc.gateware.catalogue import CatalogueError

T = TypeVar("T")


@dataclass(frozen=True)
class Board:
    name: str
    platform: Callable[[str], Any]
    """Makes the litex-boards platform for a variant."""
    variants: tuple[str, ...]
    """The first is the default."""
    profiles: Mapping[str, tuple[str, ...]]
    """Engines by profile, `default` among them."""
    reset_button: str
    """A resource of the platform that is high while pressed."""
    baud: int = 3_000_000
    cpu_mhz: float = 50
    dma_mhz: float = 62


def find_board(name: str) -> Board:
    modules = pkgutil.iter_modules(boards.__path__, f"{boards.__name__}.")
    found = [getattr(import_module(module.name), "BOARD", None) for module in modules]
    return choose("board", name, {board.name: board for board in found if board})


def choose(kind: str, name: str, known: Mapping[str, T]) -> T:
    for key, value in known.items():
        if key.lower() == name.lower():
            return value
    raise CatalogueError(f"unknown {kind} {name!r}; choose from {', '.join(known)}")

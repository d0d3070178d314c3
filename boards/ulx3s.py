"""Radiona's ULX3S."""

from typing import Any

from hashsoc.boards.support.board import Board
from hashsoc.boards.support.parts import PROFILES
from hashsoc.boards.support.usb import FT231X


def platform(variant: str) -> Any:
    from litex_boards.platforms import radiona_ulx3s

    return radiona_ulx3s.Platform(device=f"LFE5U-{variant}")


BOARD = Board(
    name="ulx3s",
    platform=platform,
    variants=("85F", "45F", "12F"),
    profiles=PROFILES,
    reset_button="rst",
    cables=("-b ulx3s",),
    bridges=(FT231X,),
)

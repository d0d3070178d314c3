"""Digilent's Arty A7."""

from typing import Any

from hashsoc.boards.support.board import Board
from hashsoc.boards.support.parts import PROFILES
from hashsoc.boards.support.phys import mii
from hashsoc.boards.support.usb import FT2232H


def platform(variant: str) -> Any:
    from litex_boards.platforms import digilent_arty

    return digilent_arty.Platform(variant=variant.lower().removesuffix("t"))


BOARD = Board(
    name="arty",
    platform=platform,
    variants=("A7-35T", "A7-100T"),
    profiles=PROFILES,
    reset_button="cpu_reset",
    pressed=0,
    ethernet=mii,
    ethernet_mhz=25,
    reference_mhz=25,
    cables=("-b arty_{variant}",),
    bridges=(FT2232H,),
)

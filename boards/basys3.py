"""Digilent's Basys 3."""

from typing import Any

from hashsoc.boards.support.board import Board
from hashsoc.boards.support.parts import PROFILES
from hashsoc.boards.support.usb import FT2232H


def platform(variant: str) -> Any:
    from litex_boards.platforms import digilent_basys3

    board = digilent_basys3.Platform()
    board.device = "xc7a35tcpg236-1"  # As Project X-Ray and Vivado spell it.
    return board


BOARD = Board(
    name="basys3",
    platform=platform,
    variants=("A7-35T",),
    profiles=PROFILES,
    reset_button="user_btnc",
    cables=("-b basys3",),
    bridges=(FT2232H,),
)

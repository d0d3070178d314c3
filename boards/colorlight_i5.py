"""Colorlight's i5 module, version 7.0, on its carrier."""

from typing import Any

from hashsoc.boards.support.board import Board
from hashsoc.boards.support.parts import PROFILES
from hashsoc.boards.support.phys import ecp5_rgmii
from hashsoc.boards.support.usb import DAPLINK


def platform(variant: str) -> Any:
    from litex_boards.platforms import colorlight_i5

    return colorlight_i5.Platform(board="i5", revision="7.0")


BOARD = Board(
    name="colorlight-i5",
    platform=platform,
    variants=("25F",),
    profiles=PROFILES,
    reset_button="cpu_reset_n",
    pressed=0,
    leds=lambda platform: [platform.request("user_led_n")],
    lit=0,
    ethernet=ecp5_rgmii(tx_delay=0),
    cables=("-b colorlight-i5",),
    bridges=(DAPLINK,),
    baud=115_200,  # The highest baud rate of the carrier's DAPLink is not known.
)

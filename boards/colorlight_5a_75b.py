"""Colorlight's 5A-75B, version 8.0, with a JTAG cable and a serial adapter of the user's own.

The serial port is on J19, on the pins of the button and the LED, so the SoC has neither. The
FPGA's clock comes from a PHY and stops while that is in reset, so the PHY's reset is not driven.
"""

from typing import Any

from hashsoc.boards.support.board import Board
from hashsoc.boards.support.parts import PROFILES
from hashsoc.boards.support.phys import ecp5_rgmii
from hashsoc.boards.support.usb import DAPLINK, FT232R


def platform(variant: str) -> Any:
    from litex_boards.platforms import colorlight_5a_75b

    return colorlight_5a_75b.Platform(revision="8.0")


BOARD = Board(
    name="colorlight-5a-75b",
    platform=platform,
    variants=("25F",),
    profiles=PROFILES,
    reset_button=None,
    leds=lambda platform: [],
    ethernet=ecp5_rgmii(tx_delay=0),
    cables=("-c ft232", "-c ft2232", "-c cmsisdap"),
    bridges=(FT232R, DAPLINK),
    baud=115_200,
)

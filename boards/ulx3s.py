"""Radiona's ULX3S."""

from typing import Any

from hashsoc.boards.support.board import Board
from hashsoc.boards.support.parts import PROFILES
from hashsoc.boards.support.usb import FT231X

ESP32_GPIO0 = ("L2", "F1")
"""Up to revision 3.1.4, and from 3.1.6. If it is low, the ESP32's stock firmware may load its own
bitstream. Both pins are only pulled up, because each has another use on the other revisions."""


def platform(variant: str) -> Any:
    from litex.build.generic_platform import IOStandard, Misc, Pins
    from litex_boards.platforms import radiona_ulx3s

    board = radiona_ulx3s.Platform(device=f"LFE5U-{variant}")
    pins = Pins(*ESP32_GPIO0), IOStandard("LVCMOS33"), Misc("PULLMODE=UP")
    board.add_extension([("esp32_gpio0", 0, *pins)])
    board.request("esp32_gpio0")
    return board


BOARD = Board(
    name="ulx3s",
    platform=platform,
    variants=("85F", "45F", "25F", "12F"),
    profiles=PROFILES,
    reset_button="rst",
    cables=("-b ulx3s",),
    bridges=(FT231X,),
)

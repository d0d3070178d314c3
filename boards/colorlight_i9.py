"""Colorlight's i9 module, version 7.2: an i5 with a larger FPGA."""

from dataclasses import replace
from typing import Any

from hashsoc.boards import colorlight_i5


def platform(variant: str) -> Any:
    from litex_boards.platforms import colorlight_i5

    return colorlight_i5.Platform(board="i9", revision="7.2")


BOARD = replace(
    colorlight_i5.BOARD,
    name="colorlight-i9",
    platform=platform,
    variants=("45F",),
    cables=("-b colorlight-i9",),
)

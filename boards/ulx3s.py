"""Radiona's ULX3S."""

from typing import Any

from hashsoc.boards.board import Board


def platform(variant: str) -> Any:
    from litex_boards.platforms import radiona_ulx3s

    return radiona_ulx3s.Platform(device=f"LFE5U-{variant}")


BOARD = Board(
    name="ulx3s",
    platform=platform,
    variants=("85F",),
    profiles={
        "default": ("cubehash:x1-par4", "sha256:x1"),
        "bmw": ("bmw256:f4h-ppl4",),
    },
    reset_button="rst",
)

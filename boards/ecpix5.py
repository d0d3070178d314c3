"""LambdaConcept's ECPIX-5."""

from typing import Any

from hashsoc.boards.support.board import Board
from hashsoc.boards.support.parts import BMW_PPL18, CUBEHASH_PAR16, PROFILES
from hashsoc.boards.support.phys import ecp5_rgmii
from hashsoc.boards.support.usb import FT2232H, FT4232H


def platform(variant: str) -> Any:
    from litex_boards.platforms import lambdaconcept_ecpix5

    return lambdaconcept_ecpix5.Platform(device=variant)


def leds(platform: Any) -> list[Any]:
    led = platform.request("rgb_led", 0)
    return [led.g, led.r, led.b]


BOARD = Board(
    name="ecpix5",
    platform=platform,
    variants=("85F", "45F"),
    profiles={
        **PROFILES,
        "cubehash-max": CUBEHASH_PAR16,
        "bmw-max": BMW_PPL18,
        "throughput": PROFILES["sha256-max"],
    },
    speed_grade=8,
    reset_button="rst_n",
    pressed=0,
    leds=leds,
    lit=0,
    ethernet=ecp5_rgmii(rx_delay=0),
    cpu_mhz=62,
    # The second is revision 3's cable. Debian 12's openFPGALoader lacks the name ecpix5_r03.
    cables=("-b ecpix5", "-c ft4232"),
    bridges=(FT2232H, FT4232H),
)

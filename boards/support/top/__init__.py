"""The top level of a board: the SoC with its clocks, UART, Ethernet PHY and LEDs."""

import json
from pathlib import Path
from typing import Any

from litex.build.xilinx import Xilinx7SeriesPlatform

from hashsoc.boards.support.area import OWNERS
from hashsoc.boards.support.board import Board
from hashsoc.boards.support.top.clocks_artix7 import Artix7Clocks
from hashsoc.boards.support.top.clocks_ecp5 import Clocks
from hashsoc.boards.support.top.owners import find_owners
from hashsoc.gateware.link.uart import Uart
from hashsoc.gateware.thermometer import Artix7Thermometer, Ecp5Thermometer
from hashsoc.soc import TOP
from hashsoc.soc.flow.artix7 import xdc
from hashsoc.soc.flow.ecp5 import tuning
from hashsoc.soc.generate import generate
from hashsoc.soc.plan import Plan
from hashsoc.soc.soc import HashSoC

BLINK_BIT = 23
"""This bit of the cycle counter blinks an LED three times a second at 50 MHz."""


def generate_for_board(board: Board, platform: Any, plan: Plan, folder: Path) -> None:
    artix7 = isinstance(platform, Xilinx7SeriesPlatform)
    clocks = (Artix7Clocks if artix7 else Clocks)(platform, plan, board)
    uart = Uart(platform.request("serial"), plan.cpu_hz, board.baud)
    ethernet = board.ethernet(platform) if board.ethernet and plan.ip else None
    soc = HashSoC(platform, plan, clocks, uart, ethernet)
    soc.system.submodules.thermometer = (
        Artix7Thermometer(platform, soc.system.millisecond)
        if artix7
        else Ecp5Thermometer(soc.system.cycles.status)
    )
    if artix7 and ethernet:
        clocks.add_phy(ethernet, board.ethernet_mhz)

    verdict, leds = soc.system.show.fields, board.leds(platform)
    shown = [verdict.passed, verdict.failed, *[0] * len(leds)]
    if len(leds) == 1:
        shown[0] |= verdict.failed & soc.system.cycles.status[BLINK_BIT]
    soc.comb += [led.eq(on == board.lit) for led, on in zip(leds, shown, strict=False)]

    def write_verilog() -> None:
        namespace = platform.build(soc, build_dir=".", build_name=TOP, run=False)
        if not artix7:
            Path(OWNERS).write_text(json.dumps(find_owners(soc, plan, namespace), sort_keys=True))

    generate(soc, plan, folder, write_verilog)
    if artix7:
        xdc.rewrite(folder, TOP, clocks.nets)
    else:
        tuning.write_layout(folder, clocks.layout)

"""The SoC on a board."""

from pathlib import Path
from typing import Any

from litex.soc.cores.uart import RS232PHY

from hashsoc.boards.board import Board
from hashsoc.boards.clocks import Clocks
from hashsoc.soc.generate import TOP, generate
from hashsoc.soc.plan import Plan
from hashsoc.soc.soc import HashSoC


def generate_for_board(board: Board, platform: Any, plan: Plan, folder: Path) -> None:
    """The first LED lights if the self-test has passed, the second if it has failed."""
    clocks = Clocks(platform, plan, board.reset_button)
    soc = HashSoC(
        platform, plan, clocks, RS232PHY(platform.request("serial"), plan.cpu_hz, board.baud)
    )
    verdict = soc.system.show.fields
    soc.comb += [
        platform.request("user_led", 0).eq(verdict.passed),
        platform.request("user_led", 1).eq(verdict.failed),
    ]
    generate(
        soc, plan, folder, lambda: platform.build(soc, build_dir=".", build_name=TOP, run=False)
    )

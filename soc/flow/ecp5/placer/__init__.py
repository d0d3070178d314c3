"""Places a SoC's cells, between nextpnr's packing and its routing.

nextpnr's own placers pack tiles full wherever that shortens wires, and a wide hash core then has
too few wires to route. This one spreads the logic where wires are scarce, and aims at each clock's
frequency. nextpnr checks that the placement is legal, and times the routed design.
"""

from collections.abc import Callable
from pathlib import Path

from hashsoc.soc.flow import tools
from hashsoc.soc.flow.cache import cached, fingerprint
from hashsoc.soc.flow.ecp5.placer import problem
from hashsoc.soc.flow.ecp5.placer.delays import Delays
from hashsoc.soc.flow.ecp5.placer.grid import FIXED, Grid
from hashsoc.soc.flow.ecp5.placer.packed import Packed

VERSION = "1"
"""A build records this with the tools' versions. Change it when the placer gives another result."""
FOLDER = Path(__file__).parent
# Fused multiply-adds would round differently on some processors.
FLAGS = ("-std=c++20", "-O3", "-ffp-contract=off", "-Wall", "-Wextra")
GOAL = 1.4
"""The placer improves each clock until its estimate is this far above the planned frequency."""
# With no cell left to move, the annealer only checks the placement.
NEXTPNR = ("--no-pack", "--placer", "sa", "--starttemp", "0")


def sources() -> list[Path]:
    return sorted(path for path in FOLDER.iterdir() if path.is_file())


def program() -> Path:
    def build(folder: Path) -> None:
        tools.run([tools.CXX.path(), *FLAGS, FOLDER / "main.cpp", "-o", "placer"], folder)

    return cached("placers", fingerprint(sources()), build) / "placer"


def place(netlist: Path, part: str, mhz: Callable[[str], float], seed: int, seconds: float) -> str:
    """Adds a site to each cell of a packed netlist. `mhz` gives the frequency of a clock's net.

    Returns the clocks' constraints as LPF, because a packed netlist has lost them.
    """
    folder, packed, grid = netlist.parent, Packed(netlist), Grid.of(part)
    blocks, clocks = list(packed.blocks()), packed.clocks()
    goals = {net: GOAL * mhz(name) for net, name in clocks.items()}
    question, answer = folder / "problem.txt", folder / "places.txt"
    question.write_text("\n".join(problem.lines(packed, blocks, grid, Delays.of(part), goals)))
    tools.run([program(), question, answer, str(seed)], folder, folder / "placer.log", seconds)

    cells = ((block, name) for block in blocks for name, _, _ in block.cells)
    for (block, name), line in zip(cells, answer.read_text().splitlines(), strict=True):
        # Not NEXTPNR_BEL: with that, nextpnr would let its router swap the inputs of carry cells.
        if block.site != FIXED:
            packed.cells[name]["attributes"]["BEL"] = grid.bel(*map(int, line.split()))
    question.unlink()
    answer.unlink()
    packed.write(netlist)
    return "".join(f'FREQUENCY NET "{name}" {mhz(name)} MHz;\n' for name in clocks.values())

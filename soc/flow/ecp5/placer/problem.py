"""Describes a packed design in the text that design.h reads."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import count

from hashsoc.soc.flow.ecp5.placer.delays import Delays
from hashsoc.soc.flow.ecp5.placer.grid import FIXED, Grid
from hashsoc.soc.flow.ecp5.placer.packed import Block, Cell, Packed, net_of

NONE = -1


def lines(
    packed: Packed, blocks: Sequence[Block], grid: Grid, delays: Delays, mhz: Mapping[int, float]
) -> Iterator[str]:
    """`mhz` has the goal for each clock's net. The cells are numbered in the order of `blocks`."""
    cells = [(b, *cell) for b, block in enumerate(blocks) for cell in block.cells]
    numbers = {name: i for i, (_, name, _, _) in enumerate(cells)}
    clocks: dict[int | None, int] = {net: i for i, net in enumerate(mhz)}
    ids: defaultdict[Hashable, int] = defaultdict(count(1).__next__, {None: 0})

    arcs, nets = [], []
    for net, (driver, output) in packed.drivers.items():
        sinks = [(name, port) for name, port in packed.sinks[net] if name in numbers]
        if net in clocks or driver not in numbers:
            continue
        first, launch = delays.leaving(packed.cells[driver], output)
        for name, port in sinks:
            last, capture = delays.entering(packed.cells[name], port)
            if blocks[cells[numbers[name]][0]].site != FIXED:  # Paths to pins are not timed.
                ends = (
                    numbers[driver],
                    numbers[name],
                    *(clocks.get(c, NONE) for c in (launch, capture)),
                )
                scale = delays.wire_scale(port, len(sinks))
                arcs.append((*ends, round(first + last, 3), round(scale, 3)))
        members = (numbers[name] for name, _ in [(driver, output), *sinks])
        by_tile = {(cells[i][0], cells[i][2]): i for i in members}
        if len({block for block, _ in by_tile}) > 1:
            nets.append((len(by_tile), *by_tile.values()))

    yield f"{grid.width} {grid.height}"
    yield from grid.rows()
    yield from _table([(round(1e3 / each, 3),) for each in mhz.values()])
    yield from _table([(block.site, int(block.rigid), *block.start) for block in blocks])
    yield from _table(
        [
            (b, offset, slot, *(ids[control] for control in _controls(packed.cells[name])))
            for b, name, offset, slot in cells
        ]
    )
    yield from _table(arcs)
    yield from _table(nets)


def _table(rows: Sequence[Iterable[object]]) -> list[str]:
    return [str(len(rows)), *(" ".join(map(str, row)) for row in rows)]


def _controls(cell: Cell) -> tuple[Hashable, Hashable, Hashable]:
    """Returns the polarity, the clock and reset, and the enable, as `Cell` in design.h has them."""
    get = cell["parameters"].get
    if cell["type"] == "TRELLIS_FF":
        return (
            (get("CLKMUX") == "INV", get("LSRMUX") == "INV"),
            (net_of(cell, "CLK"), net_of(cell, "LSR"), get("SRMODE") == "ASYNC"),
            (net_of(cell, "CE"), get("CEMUX"), get("GSR")),
        )
    if get("MODE") == "DPRAM":
        return (get("WCKMUX") == "INV", get("WREMUX").strip() in ("INV", "0")), None, None
    return None, None, None

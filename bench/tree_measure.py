"""Measures the speed-up of Skein's tree mode on the simulated SoC.

The firmware assigns the nodes. A speed-up is over one core that hashes the same message
sequentially and never waits, so the firmware's time counts against the tree alone.
"""

import csv
import io
from collections.abc import Iterator
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from hashsoc.bench import say
from hashsoc.bench.tree_model import Core, Tree
from hashsoc.gateware import catalogue
from hashsoc.host import DeviceError, connect
from hashsoc.soc.flow.outputs import Kind

ALGORITHM = "skein512-512"
UNIT = catalogue.find_engine("skein512:x8")
CORE = Core(
    block_bits=8 * UNIT.block_bytes,
    latency=UNIT.cycles_per_block,
    startup=UNIT.cycles_per_block,  # The configuration block.
    output=UNIT.cycles_per_block,
)
CORE_COUNTS = (1, 2, 4)
"""Each needs a simulator of its own."""
EXPONENTS = (1, 2, 4, 6, 8)
"""The tree parameters to try. Leaf size Yl and fan-out Yf both get the same value."""
SIZES = [2**power for power in range(12, 21, 2)]
MAX_LEAVES = 1024
"""Larger trees take long to simulate, and their speed-up hardly grows."""
COLUMNS = ("cores", "exponent", "size", "engine_cycles", "speedup", "model_speedup")
TABLE = Kind("a table of tree speed-ups", ",".join(COLUMNS).encode() + rb"\r?\n")


@dataclass(frozen=True)
class Point:
    cores: int
    exponent: int
    size: int
    engine_cycles: int

    @property
    def blocks(self) -> int:
        return self.size // UNIT.block_bytes

    @property
    def speedup(self) -> float:
        return CORE.sequential_cycles(self.blocks) / self.engine_cycles

    @property
    def model_speedup(self) -> float:
        return CORE.speedup(self.blocks, Tree(self.exponent, self.exponent), self.cores)


def measure() -> Iterator[Point]:
    """Yields the measurements. Raises if a digest depends on the number of cores."""
    digests: dict[tuple[int, int], list[str]] = {}
    for cores in CORE_COUNTS:
        engine = catalogue.find_engine(f"{UNIT.name}-par{cores}").name
        with connect(f"sim:{engine}", notify=say) as device:
            say(f"measuring {engine}")
            for exponent in EXPONENTS:
                longest = MAX_LEAVES * UNIT.block_bytes << exponent
                for size in (size for size in SIZES if size <= longest):
                    result = device.bench(ALGORITHM, size, 1, tree=Tree(exponent, exponent))
                    if digests.setdefault((exponent, size), result.digests) != result.digests:
                        raise DeviceError(f"{engine} gives another digest for {size} bytes")
                    yield Point(cores, exponent, size, result.engine_cycles)


def save(points: list[Point], path: Path) -> None:
    """Replaces an earlier table. Any other file at `path` is kept, and raises an `OSError`."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS)
    writer.writerows([*astuple(p), f"{p.speedup:.3f}", f"{p.model_speedup:.3f}"] for p in points)
    TABLE.write(path.parent, {path.name: text.getvalue().encode()})


def load(path: Path) -> list[Point]:
    with path.open(newline="") as file:
        rows = csv.DictReader(file)
        return [Point(*(int(row[field.name]) for field in fields(Point))) for row in rows]

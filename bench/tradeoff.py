"""Compares engines by throughput and area, estimates replicated ones, and recommends one."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from hashsoc.bench.results import Figures, Stage
from hashsoc.gateware import catalogue
from hashsoc.gateware.family import Algorithm, Engine


@dataclass(frozen=True)
class Point:
    engine: Engine
    luts: int
    mbit_s: float
    fmax_mhz: float
    stage: Stage
    estimated: bool = False
    """True if the figures are scaled from one unit, whose clock and `stage` are kept."""
    stale: bool = False

    @property
    def mbit_s_per_lut(self) -> float:
        return self.mbit_s / self.luts


def points(table: Mapping[str, Figures]) -> list[Point]:
    """Returns a point for each engine that has a measured clock and is in the catalogue."""
    found = []
    for row in table.values():
        if row.mbit_s and row.fmax_mhz:
            with suppress(catalogue.CatalogueError):
                engine = catalogue.find_engine(row.engine)
                measured = row.luts, row.mbit_s, row.fmax_mhz, row.stage
                found.append(Point(engine, *measured, stale=row.stale))
    return found


def pareto_front(among: Iterable[Point]) -> list[Point]:
    """Returns, smallest first, each point that is faster than all of equal or smaller area."""
    front: list[Point] = []
    for point in sorted(among, key=lambda point: (point.luts, -point.mbit_s)):
        if not front or point.mbit_s > front[-1].mbit_s:
            front.append(point)
    return front


def best_of_each(group: Literal["name", "family"], among: Iterable[Point]) -> list[Point]:
    """Returns the point with the most throughput per LUT in each group, the best first."""
    best: dict[str, Point] = {}
    for point in sorted(among, key=lambda point: -point.mbit_s_per_lut):
        best.setdefault(getattr(point.engine.core, group), point)
    return list(best.values())


def replicas(unit: Point, algorithm: Algorithm | None = None) -> list[Point]:
    """Estimates 1, 2, ... units at the same clock, until their shared input port limits them."""
    algorithm = algorithm or unit.engine.core.rated
    found: list[Point] = []
    for units in range(1, catalogue.MAX_LANES // unit.engine.lanes + 1):
        engine = replace(unit.engine, units=units)
        mbit_s = unit.mbit_s * _bits_a_cycle(engine, algorithm) / _bits_a_cycle(unit.engine)
        if found and mbit_s <= found[-1].mbit_s:
            break
        luts = units * unit.luts
        found.append(replace(unit, engine=engine, luts=luts, mbit_s=mbit_s, estimated=units > 1))
    return found


def choices(table: Mapping[str, Figures], algorithm: Algorithm) -> list[Point]:
    """Returns the Pareto front of all engines for the algorithm, with any number of units.

    A measurement is used where there is one, and an estimate otherwise.
    """
    plain = [
        point
        for point in points(table)
        if algorithm in point.engine.all_algorithms
        and point.engine == Engine(point.engine.core, point.engine.architecture, point.engine.units)
    ]
    units = (point for point in plain if point.engine.units == 1)
    by_name = {point.engine.name: point for unit in units for point in replicas(unit, algorithm)}
    for point in plain:
        scale = _bits_a_cycle(point.engine, algorithm) / _bits_a_cycle(point.engine)
        by_name[point.engine.name] = replace(point, mbit_s=scale * point.mbit_s)
    return pareto_front(by_name.values())


def recommend(front: list[Point], max_luts: int | None, min_mbit_s: float | None) -> Point | None:
    """Picks the smallest point that reaches `min_mbit_s`, or the fastest that fits if None."""
    fitting = [point for point in front if max_luts is None or point.luts <= max_luts]
    if min_mbit_s is None:
        return fitting[-1] if fitting else None
    return next((point for point in fitting if point.mbit_s >= min_mbit_s), None)


def _bits_a_cycle(engine: Engine, algorithm: Algorithm | None = None) -> float:
    block_bits = 8 * (algorithm or engine.core.rated).block_bytes
    return min(block_bits * engine.lanes / engine.cycles_per_block, engine.port_bits())

"""`make tree-plots`: the measured speed-up of Skein's trees, drawn against the model.

The panels follow Schorr's Figures 4.10 and 4.12 (speed-up over size) and 4.13 (efficiency).
"""

import sys
from math import log2
from pathlib import Path
from typing import Annotated

import typer
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from hashsoc.bench.tree_measure import CORE, TABLE, UNIT, Point, load, measure, save
from hashsoc.bench.tree_model import Tree
from hashsoc.soc.flow.outputs import Kind

PICTURE = Kind("a PNG, PDF or SVG picture", rb"\x89PNG|%PDF|<\?xml.*<svg")
COLUMNS = 3
MODEL_POINTS = 300
COLOURS = {n: colormaps["viridis"](0.3 * log2(n)) for n in range(1, 9)}


def draw(points: list[Point]) -> Figure:
    exponents = sorted({point.exponent for point in points})
    rows = len(exponents) // COLUMNS + 1
    figure = Figure(figsize=(4.2 * COLUMNS, 3.6 * rows + 0.8), layout="constrained")
    figure.suptitle(
        f"Skein tree hashing on {UNIT.name}-parN, nodes assigned by firmware, simulated"
    )
    longest = []
    for panel, exponent in enumerate(exponents, start=1):
        own = [point for point in points if point.exponent == exponent]
        _draw_speedup(figure.add_subplot(rows, COLUMNS, panel), own)
        size = max(point.size for point in own)
        longest += [point for point in own if point.size == size]
    _draw_efficiency(figure.add_subplot(rows, COLUMNS, len(exponents) + 1), longest)
    keys = [
        Line2D([], [], color="black", marker="o", linestyle="", label="measured"),
        Line2D([], [], color="black", linewidth=1, label="Schorr's model, corrected"),
        *(
            Line2D([], [], color=COLOURS[n], linewidth=6, label=f"N = {n}")
            for n in _by_cores(points)
        ),
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
    return figure


def _draw_speedup(axes: Axes, points: list[Point]) -> None:
    """Draws one panel. All `points` must have the same exponent."""
    tree = Tree(points[0].exponent, points[0].exponent)
    sizes = sorted({point.size for point in points})
    steps = (step / MODEL_POINTS for step in range(MODEL_POINTS + 1))
    between = {sizes[0] * (sizes[-1] / sizes[0]) ** step for step in steps}
    blocks = sorted({round(size / UNIT.block_bytes) for size in between.union(sizes)})
    for cores, own in _by_cores(points).items():
        model = [CORE.speedup(count, tree, cores) for count in blocks]
        axes.plot([count * UNIT.block_bytes for count in blocks], model, c=COLOURS[cores], lw=0.8)
        axes.plot([p.size for p in own], [p.speedup for p in own], "o", c=COLOURS[cores], ms=4.5)
    axes.set_xscale("log", base=2)
    axes.set_xticks(sizes, [_size_label(size) for size in sizes])
    axes.set_ylim(0, max(point.cores for point in points) + 0.3)
    axes.set(title=f"Yl = Yf = {tree.leaf}", xlabel="message, bytes")
    axes.set_ylabel("speed-up over an ideal sequential core")
    axes.grid(alpha=0.25)


def _draw_efficiency(axes: Axes, points: list[Point]) -> None:
    for cores, own in _by_cores(points).items():
        exponents = [point.exponent for point in own]
        axes.plot(exponents, [p.model_speedup / cores for p in own], c=COLOURS[cores], lw=0.8)
        axes.plot(exponents, [p.speedup / cores for p in own], "o", c=COLOURS[cores], ms=4.5)
    labels = {p.exponent: f"{p.exponent}\n{_size_label(p.size)}" for p in points}
    axes.set_xticks(list(labels), list(labels.values()))
    axes.set(title="Efficiency on the longest messages", ylim=(0, 1.04))
    axes.set(xlabel="Yl = Yf, and bytes", ylabel="speed-up ÷ N")
    axes.grid(alpha=0.25)


def _by_cores(points: list[Point]) -> dict[int, list[Point]]:
    counts = sorted({point.cores for point in points})
    return {cores: [point for point in points if point.cores == cores] for cores in counts}


def _size_label(size: int) -> str:
    return f"{size >> 20}Mi" if size >= 2**20 else f"{size >> 10}Ki"


def main(
    results: Annotated[Path, typer.Option(help="The CSV file of measurements.")] = Path(
        "bench/tree_speedup.csv"
    ),
    picture: Annotated[Path, typer.Option(help="The image file to draw.")] = Path(
        "docs/tree-speedup.png"
    ),
    redraw: Annotated[bool, typer.Option("--redraw", help="Plot without measuring.")] = False,
) -> None:
    """Measure tree hashing on 1, 2 and 4 simulated cores, and plot it against Schorr's model."""
    try:
        PICTURE.check(picture)
        if not redraw:
            TABLE.check(results)  # Refuse before the measurement, which takes minutes.
            save(list(measure()), results)
        draw(load(results)).savefig(picture, dpi=100)
    except OSError as error:
        sys.exit(f"hashsoc: {error.filename}: {error.strerror}" if error.filename else str(error))


if __name__ == "__main__":
    typer.run(main)

"""The pictures of `hashsoc report`, after Figures 4 to 8 of Homsirikamol, Rogawski and Gaj."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter
from matplotlib.transforms import Bbox

from hashsoc.bench import tradeoff
from hashsoc.bench.results import Figures, Stage
from hashsoc.bench.tradeoff import Point
from hashsoc.gateware import catalogue

DEVICE = "LFE5U-85F-8"
FAMILIES = list(dict.fromkeys(core.family for core in catalogue.cores()))
PALETTE = [colormaps["tab10"](i) for i in range(10)] + ["black", "navy", "gold", "teal"]
MARKERS = "osD"
"""The markers of a family's first, second and third core."""

Colour = str | tuple[float, float, float, float]


def draw(table: Mapping[str, Figures]) -> Iterator[tuple[str, Figure]]:
    """Yields each plot with its name.

    It draws only engines with a measured clock, and a `-pad` engine only if its plain core is
    absent.
    """
    points = [
        point
        for point in tradeoff.points(table)
        if not (point.engine.pad and replace(point.engine, pad=False).name in table)
    ]
    if not points:
        return
    best = tradeoff.best_of_each("family", points)
    named = list(dict.fromkeys([*best, *tradeoff.pareto_front(points)]))
    yield "all", _tradeoff("All families", points, {p: p.engine.name for p in named}, True)
    for family in FAMILIES:
        if own := [point for point in points if point.engine.core.family == family]:
            labels = {point: point.engine.name.partition(":")[2] for point in own}
            yield family, _tradeoff(family, own, labels, False)
    latencies = {p: us for p in points if (us := table[p.engine.name].latency_us)}
    if latencies:
        yield "latency", _latency(latencies)


def _tradeoff(
    title: str, points: Sequence[Point], labels: Mapping[Point, str], by_family: bool
) -> Figure:
    figure, axes = _chart(f"{title}: throughput against area on an {DEVICE}", "Mbit/s")
    places = {point: (point.luts, point.mbit_s) for point in points}
    colours, keys = _scatter(axes, places, by_family)
    _freeze_limits(axes)

    front = tradeoff.pareto_front(points)
    area, speed = [point.luts for point in front], [point.mbit_s for point in front]
    keys += axes.step(area, speed, where="post", c="0.45", lw=1.2, label="Pareto front", zorder=1)
    units = [point for point in points if point.engine.units == 1]
    for best in tradeoff.best_of_each("family" if by_family else "name", units):
        line = tradeoff.replicas(best)
        area, speed = [point.luts for point in line], [point.mbit_s for point in line]
        axes.plot(area, speed, ":", lw=1.2, c=colours[best], zorder=1)
    keys.append(Line2D([], [], ls=":", c="0.3", label="-parN of the best,\nestimated"))
    _finish(figure, axes, keys, places, labels)
    return figure


def _latency(latencies: Mapping[Point, float]) -> Figure:
    title = f"Latency of a short message on an {DEVICE}"
    figure, axes = _chart(title, "µs from first word to digest")
    places = {point: (point.luts, time) for point, time in latencies.items()}
    _, keys = _scatter(axes, places, by_family=True)
    _freeze_limits(axes)
    slowest_first = sorted(latencies, key=latencies.__getitem__, reverse=True)
    quickest = {point.engine.core.family: point for point in slowest_first}
    _finish(figure, axes, keys, places, {p: p.engine.name for p in quickest.values()})
    return figure


def _chart(title: str, quantity: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(10, 6.2), dpi=110, layout="constrained")
    axes = figure.add_subplot(xscale="log", yscale="log", xlabel="LUTs", ylabel=quantity)
    axes.set_title(title)
    axes.grid(alpha=0.25)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axis.set_minor_formatter(NullFormatter())
    return figure, axes


def _freeze_limits(axes: Axes) -> None:
    """Fixes the axes around the points, with room for labels. Later lines may be cut off."""
    box = axes.dataLim
    axes.set(xlim=(box.x0 / 1.6, box.x1 * 2.2), ylim=(box.y0 / 1.6, box.y1 * 2.2))


def _scatter(
    axes: Axes, places: Mapping[Point, tuple[int, float]], by_family: bool
) -> tuple[dict[Point, Colour], list[Line2D]]:
    """Draws the points. Returns each point's colour, and the legend's entries."""
    colours: dict[Point, Colour] = {}
    keys = []
    for core in catalogue.cores():
        rank = [other for other in catalogue.cores() if other.family == core.family].index(core)
        colour = PALETTE[(FAMILIES.index(core.family) if by_family else rank) % len(PALETTE)]
        marker = MARKERS[rank % len(MARKERS)]
        own = [point for point in places if point.engine.core == core]
        for point in own:
            colours[point] = colour
            face = colour if point.stage == Stage.ROUTED else "white"
            axes.plot(*places[point], marker, c=colour, mfc=face, ms=6)
        if own:
            keys.append(Line2D([], [], ls="", marker=marker, c=colour, label=core.name))
    if any(point.stage != Stage.ROUTED for point in places):
        keys.append(Line2D([], [], ls="", marker="o", c="0.3", mfc="white", label="only placed"))
    if stale := sum(point.stale for point in places):
        note = f"{stale} of {len(places)} are of\nearlier gateware"
        keys.append(Line2D([], [], ls="", label=note))
    return colours, keys


def _finish(
    figure: Figure,
    axes: Axes,
    keys: Sequence[Line2D],
    places: Mapping[Point, tuple[int, float]],
    labels: Mapping[Point, str],
) -> None:
    """Adds the legend, and puts each label on the side of its point where it covers least.

    A label is left out where it would cover an earlier one.
    """
    figure.legend(handles=keys, loc="outside right upper", frameon=False, fontsize=9)
    figure.draw_without_rendering()
    centres = [axes.transData.transform(place) for place in places.values()]
    markers = [Bbox([centre - 5, centre + 5]) for centre in centres]
    written: list[Bbox] = []
    for point, label in labels.items():
        text = axes.annotate(label, places[point], (0, 0), textcoords="offset points", fontsize=8)
        text.set_path_effects([withStroke(linewidth=2.5, foreground="white")])
        text.set_in_layout(False)
        options = []
        for (across, x), (upright, y) in product(
            {"right": -5, "left": 5, "center": 0}.items(),
            {"center": 0, "bottom": 5, "top": -5}.items(),
        ):
            style = {"ha": across, "va": upright, "position": (x, y)}
            text.set(**style)
            box = text.get_window_extent()
            inside = axes.bbox.contains(*box.min) and axes.bbox.contains(*box.max)
            if inside and (x or y) and not box.count_overlaps(written):
                options.append((box.count_overlaps(markers), style, box))
        text.set_visible(bool(options))
        if options:
            _, style, box = min(options, key=lambda option: option[0])
            text.set(**style)
            written.append(box)

"""`hashsoc report`: tables and plots from a sweep's results."""

import importlib.util
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import Annotated

from typer import Option

from hashsoc.bench import tradeoff
from hashsoc.bench.papers import PAPERS, Paper, find_paper
from hashsoc.bench.results import Figures
from hashsoc.host.cli import terminal
from hashsoc.host.cli.commands import Status
from hashsoc.host.cli.figures import HEADINGS, ResultsOption, cells, explain_stale, load
from hashsoc.soc.flow.outputs import Kind
from hashsoc.soc.flow.tools import ToolError

PLOT = Kind("a plot", rb"\x89PNG.*Software\x00Matplotlib")


def report(
    paper: Annotated[
        str | None, Option(metavar="NAME", help=f"Compare with one: {', '.join(PAPERS)}.")
    ] = None,
    results: ResultsOption = None,
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="The folder for the plots.")
    ] = Path("build/report"),
    plots: Annotated[bool, Option(help="Draw the plots.")] = True,
) -> Status:
    """Rank the measured engines beside the papers' figures, and plot them."""
    table = load(results)
    if paper is not None:
        table = {name: row for name, row in table.items() if name in find_paper(paper).results}
        _compare(find_paper(paper), table)
    elif tradeoff.points(table):
        _rank(table)
    if not tradeoff.points(table):
        terminal.say("nothing to plot: none of these engines has been placed; see `hashsoc sweep`")
        return Status.OK
    return _plot(table, output) if plots else Status.OK


def _rank(table: Mapping[str, Figures]) -> None:
    """Prints each core's best engine beside the best one in the papers."""
    best = tradeoff.best_of_each("name", tradeoff.points(table))
    published = sorted(
        (result.mbit_s_per_slice, engine, name)
        for name, paper in PAPERS.items()
        for engine, result in paper.results.items()
        if result
    )
    theirs = {engine.partition(":")[0]: (merit, engine, name) for merit, engine, name in published}
    cores = [point.engine.core.name for point in best]
    ranks = _ranks({core: theirs[core][0] for core in cores if core in theirs})

    def beside(core: str) -> tuple[object, ...]:
        if core not in theirs:
            return ("-",) * 4
        merit, engine, name = theirs[core]
        return ranks[core], engine, f"{merit:.2f}", name

    terminal.write_table(
        ("rank", "best", *HEADINGS, "papers' rank", "papers' best", "Mbit/s/slice", "paper"),
        (
            (rank, point.engine.name, *cells(table[point.engine.name]), *beside(core))
            for rank, (core, point) in enumerate(zip(cores, best, strict=True), 1)
        ),
    )
    terminal.write("")
    terminal.write("Ours are on ECP5; the papers' are on Virtex-5, whose slice has four LUT6.")
    explain_stale(table[point.engine.name] for point in best)


def _compare(paper: Paper, table: Mapping[str, Figures]) -> None:
    """Prints a paper's figures beside ours. Only engines that have both are ranked."""
    both = {
        name: (result.mbit_s_per_slice, merit)
        for name, result in paper.results.items()
        if result and name in table and (merit := table[name].mbit_s_per_lut)
    }
    theirs, ours = (_ranks({name: both[name][side] for name in both}) for side in (0, 1))
    rows = [
        (
            name,
            *((*result, f"{result.mbit_s_per_slice:.2f}") if result else "---"),
            theirs.get(name, "-"),
            *cells(table.get(name)),
            ours.get(name, "-"),
        )
        for name, result in paper.results.items()
    ]
    terminal.write(f'{paper.authors}, "{paper.title}"')
    terminal.write("The paper's figures for Virtex-5, then ours for ECP5.")
    terminal.write("")
    headings = ("engine", "slices", "Mbit/s", "Mbit/s/slice", "rank", *HEADINGS, "rank")
    terminal.write_table(headings, rows)
    explain_stale(table.values())


def _ranks(merits: Mapping[str, float]) -> dict[str, int]:
    order = sorted(merits, key=merits.__getitem__, reverse=True)
    return {name: rank for rank, name in enumerate(order, 1)}


def _plot(table: Mapping[str, Figures], folder: Path) -> Status:
    if importlib.util.find_spec("matplotlib") is None:
        raise ToolError("plots need matplotlib; install hashsoc's [plots] extra, or --no-plots")
    from hashsoc.bench.plots import draw

    pictures = {}
    for name, figure in draw(table):
        figure.savefig(picture := BytesIO(), format="png")
        pictures[f"{name}.png"] = picture.getvalue()
    try:
        PLOT.write(folder, pictures)
    except OSError as error:
        terminal.say_about(str(error.filename or folder), terminal.reason(error))
        return Status.FAILED
    terminal.say_about(str(folder), f"drew {', '.join(pictures)}")
    return Status.OK

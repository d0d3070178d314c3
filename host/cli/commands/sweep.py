"""`hashsoc sweep`: measures engines into a table."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hashsoc.bench import results
from hashsoc.bench.papers import PAPERS, find_paper
from hashsoc.bench.results import Goal, Stage
from hashsoc.gateware import catalogue
from hashsoc.host.cli import terminal
from hashsoc.host.cli.commands import Status
from hashsoc.host.cli.figures import HEADINGS, cells
from hashsoc.host.errors import UsageError
from hashsoc.soc.flow import tools


def sweep(
    names: Annotated[
        list[str] | None,
        Argument(metavar="[ENGINE]...", help="Engines or whole cores. The default is all."),
    ] = None,
    paper: Annotated[
        str | None, Option(metavar="NAME", help=f"A paper's engines: {', '.join(PAPERS)}.")
    ] = None,
    stage: Annotated[Stage, Option(help="The last stage to run.")] = Stage.ROUTED,
    goal: Annotated[Goal, Option(help="What to synthesise for.")] = Goal.BALANCED,
    seeds: Annotated[int, Option(min=1, metavar="N", help="Placements to take the best of.")] = 3,
    time_limit: Annotated[
        int, Option(min=1, metavar="SECONDS", help="The limit for each run of a tool.")
    ] = 1800,
    max_luts: Annotated[
        int | None, Option(min=1, metavar="N", help="Do not place engines above N LUTs.")
    ] = None,
    empty_rows: Annotated[
        int | None,
        Option(
            min=0,
            metavar="N",
            help="Keep one row of tiles in N empty. By default none, and then 2 if routing fails.",
        ),
    ] = None,
    artix7: Annotated[bool, Option(help="Also count Artix-7 cells, in a second synthesis.")] = True,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the jobs on this Dask cluster.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Default: bench/results.csv.")
    ] = None,
) -> Status:
    """Measure engines' cycles, area and clock on an ECP5."""
    engines, table = chosen_engines(names or [], paper), output or results.RESULTS
    if empty_rows == 1:
        raise UsageError("--empty-rows 1 would leave no row; take 0, or 2 or more")
    if not table.parent.is_dir():
        raise UsageError(f"there is no folder {table.parent}")
    tools.require_litex()
    from hashsoc.bench import flow, measure
    from hashsoc.bench.sweep import sweep as run

    most = min(max_luts or flow.DEVICE_LUTS, flow.DEVICE_LUTS)
    method = measure.Method(stage, goal, seeds, time_limit, most, empty_rows, artix7)
    status, done = Status.OK, 0

    def notify(engine: str, message: str) -> None:
        terminal.say(f"[{done + 1}/{len(engines)}] {engine}: {message}")

    for outcome in run(engines, method, table, scheduler, notify):
        usual = "measured" if len(outcome.row) > 1 else "up to date"
        notify(outcome.row["engine"], "; ".join(outcome.troubles) or usual)
        status = Status.DEVICE if outcome.troubles else status
        done += 1

    rows = results.figures(table)
    terminal.write_table(("engine", *HEADINGS), ((e, *cells(rows.get(e))) for e in engines))
    return status


def chosen_engines(names: list[str], paper: str | None) -> list[str]:
    known = [engine.name for engine in catalogue.engines()]
    chosen = [] if paper is None else find_paper(paper).engines
    for name in names:
        of_core = [engine for engine in known if engine.startswith(f"{name.lower()}:")]
        chosen += of_core or [name]
    if not names and paper is None:
        chosen = known + [engine for paper in PAPERS.values() for engine in paper.engines]
    return list(dict.fromkeys(catalogue.find_engine(name).name for name in chosen))

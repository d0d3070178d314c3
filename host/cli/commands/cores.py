"""`hashsoc cores`: the catalogue with its figures, and a recommendation. Needs no device."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from typer import Option

from hashsoc.bench import tradeoff
from hashsoc.bench.results import Figures
from hashsoc.gateware import catalogue
from hashsoc.gateware.family import Algorithm, Engine
from hashsoc.host.cli import terminal
from hashsoc.host.cli.commands import Status
from hashsoc.host.cli.commands.options import JsonOption
from hashsoc.host.cli.figures import HEADINGS, ResultsOption, cells, explain_stale, load
from hashsoc.host.errors import UsageError

KEYS = ("stage", "luts", "ffs", "fmax_mhz", "mbit_s", "mbit_s_per_lut", "stale")


def cores(
    as_json: JsonOption = False,
    algorithm: Annotated[
        str | None, Option("--algorithm", "-a", metavar="ALG", help="List only its engines.")
    ] = None,
    max_luts: Annotated[
        int | None, Option(min=1, metavar="N", help="Recommend the fastest within N ECP5 LUTs.")
    ] = None,
    min_gbps: Annotated[
        float | None, Option(min=0, metavar="X", help="Recommend the smallest that gives X Gbit/s.")
    ] = None,
    results: ResultsOption = None,
) -> Status:
    """List the engines that can be built, with their figures, or recommend one."""
    wanted = None if algorithm is None else catalogue.find_algorithm(algorithm)
    engines = [e for e in catalogue.engines() if wanted is None or wanted in e.all_algorithms]
    table = load(results)
    if max_luts is None and min_gbps is None:
        _list(engines, table, as_json)
        return Status.OK
    if wanted is None:
        raise UsageError("--max-luts and --min-gbps need an algorithm; give -a")

    placed = {point.engine for point in tradeoff.points(table)}
    if missing := [engine.name for engine in engines if engine not in placed]:
        terminal.say(f"not considered, until `hashsoc sweep` has placed them: {' '.join(missing)}")
    return _recommend(wanted, table, max_luts, min_gbps, as_json)


def _list(engines: Sequence[Engine], table: Mapping[str, Figures], as_json: bool) -> None:
    if as_json:
        terminal.write_json(
            [
                _description(engine) | {k: getattr(table.get(engine.name), k, None) for k in KEYS}
                for engine in engines
            ]
        )
        return
    terminal.write_table(
        ("engine", "lanes", "cycles/block", *HEADINGS, "algorithms"),
        (
            (
                *(engine.name, engine.lanes, engine.cycles_per_block),
                *cells(table.get(engine.name)),
                " ".join(algorithm.name for algorithm in engine.all_algorithms),
            )
            for engine in engines
        ),
    )
    terminal.write("")
    terminal.write("Figures are of the core alone on an ECP5 of speed grade 8; - is not measured.")
    explain_stale(table[engine.name] for engine in engines if engine.name in table)
    terminal.write("Add -lut or -bram to ECHO, Groestl or LANE for S-boxes that are tables.")
    terminal.write("Add -parN to any engine for N units side by side, as in cubehash:x1-par4.")
    terminal.write("Add -pad, before any -parN, for a core that pads for itself outside the SoC.")


def _recommend(
    algorithm: Algorithm,
    table: Mapping[str, Figures],
    max_luts: int | None,
    min_gbps: float | None,
    as_json: bool,
) -> Status:
    front = tradeoff.choices(table, algorithm)
    point = tradeoff.recommend(front, max_luts, None if min_gbps is None else 1000 * min_gbps)
    if point is None:
        terminal.say(
            f"no engine for {algorithm.name} is known to do that{_nearest(front, max_luts)}"
        )
        return Status.FAILED

    engine = point.engine
    if as_json:
        figures = {key: getattr(point, key) for key in (*KEYS, "estimated") if key != "ffs"}
        terminal.write_json([_description(engine) | {"units": engine.units} | figures])
        return Status.OK
    basis = f"estimated from one unit, {point.stage}" if point.estimated else point.stage
    basis += ", of an earlier version of the core" * point.stale
    terminal.write_fields(
        {
            "engine": engine.name,
            "units": engine.units,
            "LUTs": point.luts,
            "Gbit/s": f"{point.mbit_s / 1000:.2f} at {point.fmax_mhz:.1f} MHz",
            "needs": f"{terminal.counted(engine.lanes, 'message')} at a time",
            "figures": basis,
        }
    )
    return Status.OK


def _nearest(front: list[tradeoff.Point], max_luts: int | None) -> str:
    if not front:
        return ""
    point = tradeoff.recommend(front, max_luts, None) or front[0]
    figures = f"{point.luts} LUTs and {point.mbit_s / 1000:.2f} Gbit/s"
    return f"; the nearest is {point.engine.name}, with {figures}"


def _description(engine: Engine) -> dict[str, object]:
    return {
        "engine": engine.name,
        "algorithms": [algorithm.name for algorithm in engine.all_algorithms],
        "lanes": engine.lanes,
        "cycles_per_block": engine.cycles_per_block,
    }

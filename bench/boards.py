"""Builds boards and records the figures in boards.csv: `python -m hashsoc.bench.boards`."""

import math
import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from hashsoc.bench import say
from hashsoc.boards.support import shipped
from hashsoc.boards.support.board import all_boards, choose
from hashsoc.boards.support.build import build, design_hash
from hashsoc.boards.support.design import Design, choose_design
from hashsoc.boards.support.folder import WORK
from hashsoc.boards.support.records import BUILDS, builds
from hashsoc.boards.support.report import BuildReport
from hashsoc.boards.support.table import editing
from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.gateware.family import Engine
from hashsoc.host.errors import UsageError
from hashsoc.soc.flow import tools, yowasp
from hashsoc.soc.flow.ecp5.rom import PLACEHOLDER_RAMS
from hashsoc.soc.flow.report import Timing

RECORD = Path(__file__).with_name("boards.csv")
RESOURCES = ("luts", "flip_flops", "block_rams")
COLUMNS = BUILDS.columns

Row = dict[str, object]


def designs(names: Sequence[str]) -> Iterator[Design]:
    """Yields the design for each `BOARD[:VARIANT[:PROFILE]]`. `BOARD` alone means all variants."""
    for name in names or all_boards():
        board, _, rest = name.partition(":")
        variant, _, profile = rest.partition(":")
        variants = choose("board", board, all_boards()).variants
        for each in [variant] if variant else variants:
            yield choose_design(board, each, profile or None)


def mbit_s(engine: Engine, mhz: float) -> float:
    return 8 * engine.core.rated.block_bytes * engine.lanes * mhz / engine.cycles_per_block


def describe(design: Design, report: BuildReport | None) -> Row:
    """Returns the design's row of boards.csv. `report` is None if no seed met timing."""
    engines = design.plan.engines
    design = design.running_at(report.clocks) if report and report.clocks else design
    row: Row = {
        "board": design.board.name,
        "variant": design.variant,
        "profile": design.profile,
        "stage": report.stage if report else "failed",
        "timing_met": "true" if report and report.bitstream and not report.untimed else "false",
        "clocks_mhz": _pairs({name: round(mhz, 2) for name, mhz in design.mhz.items()}),
        "engines": " ".join(engine.name for engine in engines),
        "stale": "false",
    }
    if report:
        row |= {name: report.utilisation[name].used for name in RESOURCES}
        row |= {
            "seed": report.seed,
            "achieved_mhz": _pairs({name: t.achieved_mhz for name, t in report.clocks.items()}),
            "mbit_s": round(sum(mbit_s(engine, design.mhz[engine.name]) for engine in engines)),
            "tools": _pairs(report.tools),
            "design": report.design,
            "shell_luts": report.luts_by_part and report.luts_by_part.shell_luts,
        }
    return row


def record(row: Row, path: Path) -> None:
    """Replaces the design's row. The file is read again, because builds may run in parallel."""
    with editing(path, BUILDS) as table:
        table.set(
            {column: "" if row.get(column) is None else str(row[column]) for column in COLUMNS}
        )


def recorded(board: str, variant: str, profile: str) -> Mapping[str, str] | None:
    """Returns the row of a design, if that has met timing."""
    for _, row in builds().rows():
        if [row[c] for c in (*BUILDS.key, "timing_met")] == [board, variant, profile, "true"]:
            return row
    return None


def as_built(row: Mapping[str, str]) -> Design:
    """Returns a row's design, with the clocks that its build has set."""
    design = choose_design(row["board"], row["variant"], row["profile"])
    pairs = (pair.split("=") for pair in row["clocks_mhz"].split())
    return design.running_at({name: Timing(float(mhz), float(mhz)) for name, mhz in pairs})


def measure(design: Design, path: Path, seconds: float) -> bool:
    """Builds the design, and records its row and any shipped bitstream. False if that fails."""
    name = f"{design.board.name}-{design.variant}-{design.profile}"
    output = Path("build", "boards", name)
    try:
        report = build(
            design.board.name,
            variant=design.variant,
            profile=design.profile,
            output=output,
            notify=lambda message: say(f"{name}: {message}"),
            seconds=seconds,
            rebuild=True,
        )
    except (tools.ToolError, CatalogueError) as error:
        say(f"{name}: {error}")
        if isinstance(error, tools.TimingMissed):
            failed = {"design": design_hash(design, output / WORK)}
            record(describe(design, None) | failed, path)
        return False
    row = describe(design, report)
    if not design.part.artix7:
        row["minutes"] = math.ceil(yowasp.processor_seconds(output / WORK) / 60)
    if report.bitstream and shipped.is_shipped(design):
        rams = (output / WORK / PLACEHOLDER_RAMS).read_text()
        ready = shipped.Shipped(report.bitstream.read_bytes(), report, rams)
        ready.write(shipped.path_of(row, path.parent))
        row["sha256"] = ready.sha256
    record(row, path)
    print(f"{name}: {report.stage}, {report.utilisation['luts'].used:,} LUTs", flush=True)
    return True


def main(arguments: Sequence[str] | None = None) -> int:
    parser = ArgumentParser(description="Build boards, and record their figures.")
    parser.add_argument("names", nargs="*", metavar="BOARD[:VARIANT[:PROFILE]]")
    parser.add_argument("-o", "--output", type=Path, default=RECORD, metavar="FILE.csv")
    parser.add_argument("--time-limit", type=int, default=240, metavar="MINUTES")
    options = parser.parse_args(arguments)
    try:
        chosen = list(designs(options.names))
        with editing(options.output, BUILDS) as table:  # Fails now, and not after a build.
            table.refuse_renamed(COLUMNS)
    except (CatalogueError, UsageError) as error:
        parser.error(str(error))
    done = [measure(design, options.output, 60 * options.time_limit) for design in chosen]
    return 0 if all(done) else 1


def _pairs(values: Mapping[str, object]) -> str:
    return " ".join(f"{name}={value}" for name, value in values.items())


if __name__ == "__main__":
    tools.unwind_when_terminated()
    sys.exit(main())

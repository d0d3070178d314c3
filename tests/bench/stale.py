"""Marks the rows of results.csv and boards.csv that are not of today's gateware and flow.

    python -m tests.bench.stale

It generates every design's Verilog, which takes minutes, so the commands read only the marks.
It also renews `shell_luts`, which depends on both tables.
"""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from hashsoc.bench import boards, measure, results
from hashsoc.boards.support import area, build, records
from hashsoc.boards.support.design import choose_design
from hashsoc.boards.support.records import BUILDS
from hashsoc.boards.support.table import Layout, Row, Table, editing
from hashsoc.gateware.catalogue import find_engine
from hashsoc.soc.export import export


def engine_hash(row: Row) -> str:
    return measure.design_hash(export(find_engine(row["engine"])))


def board_hash(row: Row) -> str:
    design = choose_design(row["board"], row["variant"], row["profile"])
    with TemporaryDirectory() as folder:
        build.write_sources(design, Path(folder))
        return build.design_hash(design, Path(folder))


def marks(path: Path, layout: Layout, design_hash: Callable[[Row], str]) -> list[Row]:
    """Returns each row's key, and the value that its cell `stale` should have."""

    def is_stale(row: Row) -> bool:
        return not row.get("design") or row["design"] != design_hash(row)

    return [
        {column: row[column] for column in layout.key} | {"stale": str(is_stale(row)).lower()}
        for _, row in Table(path, layout).rows()
    ]


def shell_luts(row: Row) -> str:
    """The recorded figure stays if results.csv lacks one of the engines."""
    recorded = records.engine_luts()
    alone = [area.luts_alone(find_engine(name), recorded) for name in row["engines"].split()]
    is_known = row["shell_luts"] and row["stale"] == "false" and None not in alone
    return str(int(row["luts"]) - sum(alone)) if is_known else row["shell_luts"]


TABLES = ((results.RESULTS, results.LAYOUT, engine_hash), (boards.RECORD, BUILDS, board_hash))


def main() -> None:
    for path, layout, design_hash in TABLES:
        changes = marks(path, layout, design_hash)
        with editing(path, layout) as table:
            for change in changes:
                table.set(change)
        stale = sum(change["stale"] == "true" for change in changes)
        print(f"{path.name}: {stale} of {len(changes)} rows are stale")
    with editing(boards.RECORD, BUILDS) as table:
        for _, row in list(table.rows()):
            table.set(
                {column: row[column] for column in BUILDS.key} | {"shell_luts": shell_luts(row)}
            )


if __name__ == "__main__":
    main()

"""Copies the figures of the CSV files here into the docs' tables: `make figures`.

A table is marked by the line `<!-- figures: NAME.csv -->`. A row's first code span names its
record. Columns with a heading from `COLUMNS` are filled in, and all others are left as written.
"""

import csv
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

Row = Mapping[str, str]
FOLDER = Path(__file__).parent
KEYS = {
    "results.csv": ("engine",),
    "boards.csv": ("board", "variant", "profile"),
    "exports.csv": ("export",),
}
TABLE = re.compile(r"^<!-- figures: (\S+) -->\n\n?((?:\|.*\n)+)", re.M)
PEER = "The peer's"
STALE = " †"
"""Follows the name of a record that is of an earlier design."""


def _number(column: str, digits: int = 0, unit: int = 1) -> Callable[[Row], str]:
    return lambda row: f"{float(row[column]) / unit:,.{digits}f}" if row.get(column) else ""


def _clocks(row: Row) -> str:
    """Those of the DMA and the engines; the CPU's and Ethernet's are fixed."""
    pairs = (pair.split("=") for pair in row["clocks_mhz"].split())
    names = {name: name.partition(":")[0] for name in ("dma", *row["engines"].split())}
    return ", ".join(f"{names[name]} {float(mhz):.0f}" for name, mhz in pairs if name in names)


def _ratio(row: Row) -> str:
    """Our throughput per LUT, as a multiple of the figure in the table's column `PEER`."""
    return f"{float(row['mbit_s_per_lut']) / float(row[PEER]):.1f}×" if row[PEER] else ""


COLUMNS: dict[str, Callable[[Row], str]] = {
    "Stage": lambda row: row["stage"],
    "Engines": lambda row: ", ".join(f"`{name}`" for name in row["engines"].split()),
    "Lanes": _number("lanes"),
    "LUTs": _number("luts"),
    "Shell": _number("shell_luts"),
    "Flip-flops": lambda row: _number("ffs" if "ffs" in row else "flip_flops")(row),
    "Block RAMs": _number("block_rams"),
    "MHz": _number("fmax_mhz"),
    "MHz as built": _clocks,
    "Gbit/s": _number("mbit_s", 1, 1000),
    "Gbit/s by `bench`": _number("bench_mbit_s", 1, 1000),
    "Mbit/s per LUT": _number("mbit_s_per_lut", 2),
    "Minutes": _number("minutes"),
    "Shipped": lambda row: "Yes" * bool(row.get("sha256")),
    "Ratio": _ratio,
}


def records(name: str) -> dict[str, Row]:
    rows = csv.DictReader((FOLDER / name).read_text().splitlines())
    return {":".join(row[column] for column in KEYS[name]): row for row in rows}


def renewed(page: str) -> str:
    """Returns the page with today's figures."""
    return TABLE.sub(lambda t: t[0].replace(t[2], "".join(_lines(t[2], records(t[1])))), page)


def _lines(table: str, known: Mapping[str, Row]) -> Iterator[str]:
    head, rule, *body = table.splitlines(keepends=True)
    yield from (head, rule)
    for line in body:
        first, *cells = _cells(line)
        written = dict(zip(_cells(head)[1:], cells, strict=True))
        row = written | dict(known[first.split("`")[1]])
        first = first.removesuffix(STALE) + STALE * (row.get("stale") == "true")
        cells = [COLUMNS[name](row) if name in COLUMNS else cell for name, cell in written.items()]
        yield re.sub(" +", " ", f"| {' | '.join([first, *cells])} |\n")


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("|")[1:-1]]


if __name__ == "__main__":
    for path in (Path("README.md"), *Path("docs").glob("*.md")):
        path.write_text(renewed(path.read_text(encoding="utf-8")), encoding="utf-8")

"""The shipped table: what it covers, and how it stands against other open cores."""

import csv

import pytest

from hashsoc.bench import results, tradeoff
from hashsoc.bench.papers import PAPERS
from hashsoc.bench.results import Stage
from hashsoc.boards.support import records
from hashsoc.boards.support.table import Table
from hashsoc.gateware import catalogue
from tests.bench import stale
from tests.support import VECTORS

ROWS, FIGURES = results.read(), results.figures()
POINTS = tradeoff.points(FIGURES)


def test_it_is_sorted_and_adds_up():
    assert list(ROWS) == sorted(ROWS)
    for name, figures in FIGURES.items():
        engine, cycles = catalogue.find_engine(name), float(ROWS[name]["cycles_per_block"])
        bits = 8 * engine.core.rated.block_bytes * engine.lanes / cycles
        assert (figures.mbit_s or 0) == pytest.approx(bits * (figures.fmax_mhz or 0), abs=0.06)


def test_it_has_every_engine_of_the_papers_and_places_all_but_the_large():
    for name in (name for paper in PAPERS.values() for name in paper.engines):
        assert FIGURES[name].fmax_mhz or FIGURES[name].luts >= 40_000, name


def test_tree_controllers_are_measured_with_block_ram():
    trees = [row for name, row in ROWS.items() if catalogue.find_engine(name).tree]
    assert trees and all(int(row["block_rams"] or 0) for row in trees)


def test_each_familys_best_is_routed():
    best = tradeoff.best_of_each("family", POINTS)
    routed = {point.engine.core.family for point in best if point.stage == Stage.ROUTED}
    assert routed == {core.family for core in catalogue.cores()}


@pytest.mark.parametrize(
    ("name", "margins"), [("peers.csv", (1.5, 1.2)), ("peers-modern.csv", (2, 2))]
)
def test_routed_engines_beat_their_peers(name, margins):
    table = VECTORS.parent / name
    if not table.exists():
        pytest.skip(f"the figures of other cores, {name}, are not beside the official vectors")
    peers = list(csv.DictReader(table.read_text().splitlines()))
    assert peers
    for peer in peers:
        core, theirs = peer["core"], float(peer["mbit_s_per_lut"])
        ours = [p for p in POINTS if p.engine.core.name == core and p.stage == Stage.ROUTED]
        best, alone = (1, 1) if core == "keccak" else margins
        assert max(p.mbit_s_per_lut for p in ours) >= best * theirs, core
        assert max(p.mbit_s_per_lut for p in ours if p.engine.lanes == 1) >= alone * theirs, core


@pytest.mark.full
@pytest.mark.parametrize(("path", "layout", "design_hash"), stale.TABLES, ids=["cores", "boards"])
def test_exactly_the_stale_rows_are_marked(path, layout, design_hash):
    marked = [{c: row[c] for c in (*layout.key, "stale")} for _, row in Table(path, layout).rows()]
    assert marked == stale.marks(path, layout, design_hash), "run `make stale`"


def test_each_shell_is_its_soc_less_the_recorded_engines():
    rows = [row for _, row in records.builds().rows()]
    recorded = [row["shell_luts"] for row in rows]
    assert recorded == [stale.shell_luts(row) for row in rows], "run `make stale`"

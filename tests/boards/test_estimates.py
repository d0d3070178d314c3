"""The size and the time that `build` foretells, against the recorded builds."""

import pytest

from hashsoc.boards.support import fit, records
from hashsoc.boards.support.design import choose_design
from hashsoc.boards.support.table import Table
from hashsoc.gateware.catalogue import CatalogueError

ROWS = [row for _, row in Table(records.FOLDER / "boards.csv", records.BUILDS).rows()]


def name(row):
    return f"{row['board']}:{row['variant']}:{row['profile']}"


@pytest.mark.parametrize("row", [r for r in ROWS if r["stale"] == "false" and r["luts"]], ids=name)
def test_the_luts_are_within_a_tenth(row):
    design = choose_design(row["board"], row["variant"], row["profile"])
    assert fit.estimated_luts(design) == pytest.approx(int(row["luts"]), rel=0.1)


@pytest.mark.parametrize("row", [r for r in ROWS if r["stale"] == "false" and r["seed"]], ids=name)
def test_the_block_rams_of_an_ecp5_are_exact_unless_queues_stay_in_lut_ram(row):
    plan = choose_design(row["board"], row["variant"], row["profile"]).plan
    in_lut_ram = {"ulx3s:85F:bmw-max": 6, "ulx3s:85F:skein": 3}.get(name(row), 0)
    assert fit.least_block_rams(plan) <= int(row["block_rams"]) == fit.block_rams(plan) - in_lut_ram


def test_a_design_that_needs_too_many_block_rams_is_refused_before_synthesis():
    with pytest.raises(CatalogueError, match="about 112 block RAMs, and the 45F has 108"):
        fit.check_estimated_size(choose_design("ecpix5", "45F", "modern"), print)


def test_the_time_is_that_of_the_nearest_build(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "FOLDER", tmp_path)
    assert records.build_minutes(10_000) is None
    lines = [",".join(records.BUILDS.columns)]
    for board, luts, minutes in (("a", 10_000, 5), ("b", 30_000, ""), ("c", 60_000, 80)):
        cells = {"board": board, "variant": "v", "profile": "p", "luts": luts, "minutes": minutes}
        lines.append(",".join(str(cells.get(column, "")) for column in records.BUILDS.columns))
    (tmp_path / "boards.csv").write_text("\n".join(lines))
    assert [records.build_minutes(luts) for luts in (10_000, 30_000, 45_000)] == [5, 45, 45]

"""The record of builds, with a stand-in for the build."""

import csv
import hashlib

import pytest

from hashsoc.bench import boards
from hashsoc.boards.support import records, shipped
from hashsoc.boards.support.area import Area
from hashsoc.boards.support.design import choose_design
from hashsoc.boards.support.folder import WORK
from hashsoc.boards.support.report import BuildReport
from hashsoc.boards.support.table import Table
from hashsoc.gateware.catalogue import find_engine
from hashsoc.soc.flow import tools
from hashsoc.soc.flow.ecp5.rom import PLACEHOLDER_RAMS
from hashsoc.soc.flow.report import Timing, Usage
from tests.bench import stale


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Every build meets `fate`: a seed, or an exception. Gives the status, and rows by variant."""

    def run(fate, *names):
        def build(board, variant, profile, output, rebuild, **_):
            assert rebuild
            if isinstance(fate, Exception):
                raise fate
            (output / WORK).mkdir(parents=True, exist_ok=True)
            (output / WORK / PLACEHOLDER_RAMS).write_text("rams")
            (output / WORK / "yosys.log").write_text("Processor time: 50 s\n")
            (output / WORK / "nextpnr1.log").write_text("Info\nProcessor time: 100 s\n")
            (bitstream := output / "hashsoc.bit").write_text(variant)
            usage = {name: Usage(i, 9) for i, name in enumerate(boards.RESOURCES, 1)}
            clocks = {name: Timing(50, 66) for name in choose_design(board, variant, profile).mhz}
            rest = {"luts_by_part": Area({}, 7, [])}
            return BuildReport(board, variant, [], bitstream, fate, usage, clocks, **rest)

        monkeypatch.setattr(boards, "build", build)
        monkeypatch.chdir(tmp_path)
        status = boards.main([*names, "-o", str(tmp_path / "boards.csv")])
        with (tmp_path / "boards.csv").open() as file:
            return status, {row["variant"]: row for row in csv.DictReader(file)}

    return run


def test_a_build_replaces_its_own_row_only(run):
    run(1, "ulx3s")
    status, rows = run(3, "ULX3S:12f:default")
    assert status == 0
    assert [row["seed"] for row in rows.values()] == ["3", "1", "1", "1"]
    row = rows["12F"]
    assert (row["stage"], row["timing_met"], row["block_rams"]) == ("routed", "true", "3")
    assert row["clocks_mhz"] == "cpu=50.0 dma=50.0 sha256:x1=50.0"  # As the build set them.
    assert (row["shell_luts"], row["minutes"]) == ("7", "3")
    assert row["achieved_mhz"] == "cpu=66 dma=66 sha256:x1=66"
    assert row["mbit_s"] == str(round(512 * 50 / 65))


def test_a_default_is_shipped_beside_its_row_and_another_profile_is_not(run, tmp_path, monkeypatch):
    row = run(1, "ulx3s:45F")[1]["45F"]
    assert row["sha256"] == hashlib.sha256(b"45F").hexdigest()
    assert run(1, "ulx3s:85F:default", "ulx3s:85F:standards")[1]["85F"]["sha256"] == ""
    monkeypatch.setattr(records, "FOLDER", tmp_path)
    found = shipped.find(choose_design("ulx3s", "45F"))
    assert (found.bitstream, found.placeholder_rams, found.report.seed) == (b"45F", "rams", 1)


def test_a_miss_is_recorded_but_a_missing_tool_leaves_the_row(run, monkeypatch, tmp_path):
    run(3, "ulx3s")
    run(tools.ToolError("no gcc"), "ulx3s:12F")
    status, _ = run(tools.TimingMissed("slow"), "ulx3s:45F")
    assert status == 1
    monkeypatch.setattr(records, "FOLDER", tmp_path)
    seeds = {v: records.good_seeds(choose_design("ulx3s", v)) for v in ("12F", "45F")}
    assert seeds == {"12F": [3], "45F": []}


def test_a_wrong_name_is_refused_before_any_build(run, tmp_path, capsys):
    with pytest.raises(SystemExit):
        run(1, "ulx3s", "ulx3s:99F")
    assert "unknown variant '99F'" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_released_table_with_notes_gains_the_new_columns(run, tmp_path):
    released = [column for column in boards.COLUMNS if column not in records.BUILDS.optional]
    old = dict.fromkeys(released, "") | {"board": "arty", "variant": "A7-35T", "profile": "bmw"}
    lines = [[*old, "price"], [*old.values(), "129"]]
    (tmp_path / "boards.csv").write_text("".join(",".join(line) + "\n" for line in lines))
    status, rows = run(1, "ulx3s:12F")
    assert (status, rows["A7-35T"]["price"], rows["12F"]["stale"]) == (0, "129", "false")


def test_a_row_is_stale_unless_its_design_is_todays(tmp_path):
    path = tmp_path / "boards.csv"
    path.write_text("board,variant,profile,design\na,v,p,now\nb,v,p,then\nc,v,p,\n")
    marks = stale.marks(path, records.BUILDS, lambda _: "now")
    assert [mark["stale"] for mark in marks] == ["false", "true", "true"]


def test_each_current_routed_clock_is_near_what_it_reached():
    def pairs(cell):
        return {name: float(mhz) for name, mhz in (pair.split("=") for pair in cell.split())}

    rows = [row for _, row in Table(boards.RECORD, records.BUILDS).rows()]
    for row in (row for row in rows if (row["timing_met"], row["stale"]) == ("true", "false")):
        built, reached = pairs(row["clocks_mhz"]), pairs(row["achieved_mhz"])
        for name in ("dma", *row["engines"].split()):
            assert 0.8 <= built[name] / reached[name] <= 0.971, (row["board"], name)


def test_rates_count_lanes_and_keccak_at_1088_bits():
    assert boards.mbit_s(find_engine("cubehash:x1-par4"), 100) == 256 * 4 * 100 / 16
    keccak = find_engine("keccak:x1")
    assert boards.mbit_s(keccak, keccak.cycles_per_block) == 1088

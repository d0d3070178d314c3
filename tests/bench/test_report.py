"""`hashsoc report` and `hashsoc cores`, on a made-up table that covers a few engines."""

import json

import pytest

from hashsoc.bench import results, tradeoff
from hashsoc.gateware import catalogue
from tests.host.cli.helpers import refusal
from tests.support import hashsoc

TABLE = """engine,stage,luts,ffs,fmax_mhz,mbit_s,latency_cycles
bmw256:x1,synthesised,20000,1000,,,9
cubehash:f2h,placed,2000,1000,150,1200,400
cubehash:x1,routed,2500,1000,125,2000,200
cubehash:x1-par5,routed,12000,5000,100,8000,200
cubehash:x1-pad,routed,2400,1000,125,2000,200
gone:x1,routed,10,10,100,9999,1
keccak:x1,routed,6000,3000,120,5440,50
"""


@pytest.fixture
def table(tmp_path):
    (tmp_path / "table.csv").write_text(TABLE)
    return tmp_path / "table.csv"


def rows(result):
    assert result.returncode == 0, result.stderr
    return [line.split() for line in result.stdout.decode().splitlines()]


@pytest.mark.parametrize(
    ("algorithm", "max_luts", "min_mbit_s", "expected"),
    [
        ("cubehash512", 2499, None, ("cubehash:f2h", 2000, 1200, False)),
        ("cubehash512", 8000, None, ("cubehash:x1-par3", 7500, 6000, True)),
        ("cubehash512", None, 2100, ("cubehash:f2h-par2", 4000, 2400, True)),
        # Five units were measured, and are no faster than four are thought to be.
        ("cubehash512", None, 9000, ("cubehash:x1-par6", 15000, 12000, True)),
        ("cubehash512", 5000, 4001, None),
        ("sha3-512", 6000, None, ("keccak:x1", 6000, 2880, False)),
        # A second unit fills Keccak's port of 64 bits.
        ("sha3-256", 80000, None, ("keccak:x1-par2", 12000, 7680, True)),
        ("bmw256", 80000, None, None),
    ],
)
def test_recommendations(table, algorithm, max_luts, min_mbit_s, expected):
    front = tradeoff.choices(results.figures(table), catalogue.find_algorithm(algorithm))
    point = tradeoff.recommend(front, max_luts, min_mbit_s)
    assert expected == (
        point and (point.engine.name, point.luts, round(point.mbit_s), point.estimated)
    )


def test_cores_shows_figures_where_there_are_any(table):
    listed = json.loads(hashsoc("cores", "--results", table, "--json").stdout)
    figures = {row["engine"]: (row["luts"], row["mbit_s_per_lut"]) for row in listed}
    assert [figures[name] for name in ("cubehash:x1", "bmw256:x1", "jh:x1")] == (
        [(2500, 0.8), (20000, None), (None, None)]
    )
    lines = rows(hashsoc("cores", "--results", table, "-a", "cubehash224"))
    assert lines[1][:8] == ["cubehash:x1", "1", "16", "routed", "2500", "125.0", "2000", "0.800"]
    assert not any("jh:x1" in line for line in lines)


def test_cores_recommends_or_says_why_not(table):
    def cores(*arguments):
        return hashsoc("cores", "--results", table, *arguments)

    result = cores("-a", "sha3-256", "--min-gbps", "6")
    assert rows(result)[:2] == [["engine", "keccak:x1-par2"], ["units", "2"]]
    assert b"estimated" in result.stdout
    assert b"keccak:x1-ppl2" in result.stderr
    result = cores("-a", "cubehash256", "--max-luts", "100")
    assert (result.returncode, result.stdout) == (1, b"")
    assert b"the nearest is cubehash:f2h" in result.stderr
    assert "give -a" in refusal(cores("--max-luts", "100"), 2)


def test_report_ranks_and_draws_what_has_a_clock(table, tmp_path):
    lines = rows(hashsoc("report", "--results", table, "-o", tmp_path / "plots"))
    assert [(line[0], line[1], line[7], line[8]) for line in lines[1:3]] == [
        ("1", "keccak:x1", "1", "keccak:x1"),
        ("2", "cubehash:x1-pad", "2", "cubehash:x1"),
    ]
    drawn = {path.stem for path in (tmp_path / "plots").iterdir()}
    assert drawn == {"all", "cubehash", "keccak", "latency"}


def test_report_beside_a_paper(table):
    lines = rows(hashsoc("report", "--results", table, "--paper", "Lorentz", "--no-plots"))
    by_engine = {line[0]: " ".join(line[1:]) for line in lines if line}
    assert by_engine["cubehash:f2h"] == "624 1477 2.37 3 placed 2000 150.0 1200 0.600 3"
    assert by_engine["bmw256:x1"] == "6164 4168 0.68 - synthesised 20000 - - - -"
    assert by_engine["cubehash:x1-par9"] == " ".join("-" * 10)


def test_report_with_nothing_to_draw(table, tmp_path):
    table.write_text("engine\n")
    assert "nothing to plot" in refusal(hashsoc("report", "--results", table, cwd=tmp_path), 0)
    assert "does not exist" in refusal(hashsoc("report", "--results", tmp_path / "no.csv"), 2)

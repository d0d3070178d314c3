"""What a sweep decides, with stand-ins for Yosys and nextpnr; and those two on a small design."""

import socket
from dataclasses import replace
from types import SimpleNamespace

import pytest
from distributed import LocalCluster

from hashsoc.bench import flow, results
from hashsoc.bench import sweep as sweeping
from hashsoc.bench.measure import Method
from hashsoc.bench.results import Goal, Stage
from hashsoc.host.cli.commands.sweep import chosen_engines
from hashsoc.host.errors import UsageError
from hashsoc.soc.export import Export
from hashsoc.soc.flow import tools
from tests.host.cli.helpers import refusal
from tests.support import hashsoc

ENGINE = "sha256:x1"
LUTS = {"direct": 2000, "plain": 2100, "relaxed": 1900, "wide": 2500}


@pytest.fixture
def bench(monkeypatch, tmp_path):
    """Seed 2 is the fastest, and wide LUTs add 10 MHz. The cycles are really counted."""
    bench = SimpleNamespace(calls=[], hopeless=set(), table=tmp_path / "results.csv")

    def synthesise(core, mapping, seconds):
        bench.calls.append(mapping)
        return flow.Netlist(tmp_path, mapping, LUTS[mapping], 1000)

    def place(netlist, seed, route, empty_rows, seconds):
        bench.calls.append((seed, route, empty_rows))
        if (route, empty_rows) in bench.hopeless:
            raise tools.TimedOut("nextpnr did not finish")
        return 130 - abs(seed - 2) + 10 * (netlist.mapping == "wide")

    def count_artix7(core, seconds):
        bench.calls.append("artix7")
        return 1500, 700

    def run(engines=(ENGINE,), scheduler=None, **options):
        bench.calls.clear()
        method = Method(**options)
        outcomes = list(sweeping.sweep(engines, method, bench.table, scheduler, lambda *_: None))
        bench.troubles = [trouble for outcome in outcomes for trouble in outcome.troubles]
        return results.read(bench.table).get(ENGINE)

    for stand_in in (synthesise, place, count_artix7):
        monkeypatch.setattr(flow, stand_in.__name__, stand_in)
    bench.run = run
    return bench


def cells(row, *columns):
    return [row[column] for column in columns]


def test_a_row_has_the_best_seed_and_what_follows_from_it(bench):
    row = bench.run()
    assert cells(row, "stage", "seed", "fmax_mhz", "cycles_per_block", "port_bits") == (
        ["routed", "2", "130.00", "65", "64"]
    )
    assert cells(row, "mbit_s", "mbit_s_per_lut", "artix7_luts") == ["1024.0", "0.5120", "1500"]
    assert all(row.values())


@pytest.mark.parametrize(
    ("goal", "expected"), [(Goal.AREA, ["1900", "130.00"]), (Goal.SPEED, ["2500", "140.00"])]
)
def test_goals(bench, goal, expected):
    bench.run(seeds=2)
    assert cells(bench.run(goal=goal), "luts", "fmax_mhz") == expected


def test_only_what_is_missing_is_measured(bench):
    row = bench.run(stage=Stage.SYNTHESISED, artix7=False)
    assert (bench.calls, row["stage"], row["fmax_mhz"]) == (["direct"], "synthesised", "")
    routed = bench.run(seeds=1, artix7=False)
    assert bench.run(stage=Stage.PLACED, artix7=False) == routed
    assert bench.calls == []
    assert bench.run(seeds=1) == routed | {"artix7_luts": "1500", "artix7_ffs": "700"}
    assert bench.calls == ["artix7"]
    assert bench.run(seeds=2)["seed"] == "2"


def test_a_changed_design_keeps_none_of_its_figures(bench):
    bench.run()
    results.update(bench.table, [{"engine": ENGINE, "design": "earlier", "note": "mine"}])
    row = bench.run(stage=Stage.SYNTHESISED, artix7=False)
    assert cells(row, "stage", "mbit_s", "artix7_luts", "note") == ["synthesised", "", "", "mine"]


def test_a_congested_core_gets_empty_rows_or_else_stays_placed(bench):
    bench.hopeless = {(True, 0), (True, 2)}
    assert cells(bench.run(), "stage", "empty_rows") == ["placed", "0"]
    assert bench.troubles == ["not routed: nextpnr did not finish"]
    bench.hopeless = {(True, 0)}
    routed = bench.run()
    assert (cells(routed, "stage", "empty_rows"), bench.troubles) == (["routed", "2"], [])
    assert bench.run(empty_rows=0) == routed


def test_a_large_core_is_only_synthesised(bench):
    assert (bench.run(max_luts=1999)["stage"], bench.troubles) == ("synthesised", [])


def test_a_cluster_gives_the_same_table(bench, tmp_path):
    engines, here = [ENGINE, "sha256:x1-par2"], "127.0.0.1"
    bench.run(engines)
    alone = bench.table.read_text()
    bench.table.unlink()
    addresses = dict.fromkeys(("dashboard_address", "worker_dashboard_address"), f"{here}:0")
    options = {"processes": False, "protocol": "tcp", "host": here, "local_directory": tmp_path}
    with LocalCluster(n_workers=2, **options, **addresses) as cluster:
        bench.run([*engines, "sha256:x9"], cluster.scheduler_address)
    assert bench.table.read_text() == alone
    assert ["unknown engine" in trouble for trouble in bench.troubles] == [True]


def test_a_scheduler_that_is_not_there(bench, monkeypatch):
    monkeypatch.setattr(sweeping, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed, pytest.raises(tools.ToolError, match="no Dask scheduler"):
        closed.bind(("127.0.0.1", 0))
        bench.run(scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")


def test_an_update_sorts_and_keeps_other_rows_and_columns(tmp_path):
    table = tmp_path / "results.csv"
    table.write_text('note,engine,luts\n"a, b",z:x1,7\nkept,m:x1,8\n')
    results.update(table, [{"engine": "m:x1", "luts": "9"}, {"engine": "a:x1", "luts": "1"}])
    assert [cells(row, "engine", "luts", "note") for row in results.read(table).values()] == [
        ["a:x1", "1", ""],
        ["m:x1", "9", "kept"],
        ["z:x1", "7", "a, b"],
    ]


@pytest.mark.parametrize(
    "text", [b"name\nx\n", b"engine\na,b\n", b"\xff\xfe", b"engine,stage,luts,ffs\na,placed,0,1\n"]
)
def test_a_file_that_is_no_table_is_left_alone(bench, text):
    bench.table.write_bytes(text)
    with pytest.raises(UsageError):
        bench.run()
    assert bench.table.read_bytes() == text


def test_engines_by_name_core_and_paper():
    assert chosen_engines(["CubeHash:x1", "sha512"], "arsalan") == (
        ["blake256:x1", "blake256:f2h", "blake256:1g", "cubehash:x1", "sha512:x1"]
    )
    assert {"cubehash:x1-par33", "bmw256:f4h-ppl4"} <= set(chosen_engines([], None))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["sha256:x9"], "unknown engine"),
        (["--paper", "nobody"], "unknown paper"),
        ([ENGINE, "--empty-rows", "1"], "no row"),
        ([ENGINE, "-o", "nowhere/results.csv"], "no folder nowhere"),
    ],
)
def test_refusals(arguments, words):
    assert words in refusal(hashsoc("sweep", *arguments), 2)


def test_a_run_that_timed_out_is_repeated_only_with_more_time(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    limits = []

    def hang(tool, arguments, folder, log, seconds):
        limits.append(seconds)
        raise tools.TimedOut("too slow")

    monkeypatch.setattr(flow.yowasp, "run", hang)
    for seconds in (5, 5, 3, 6):
        with pytest.raises(tools.TimedOut):
            flow.synthesise(Export("a", 64, {"a.v": ""}), "plain", seconds)
    assert limits == [5, 6]


SMALL = """
module tiny (input clk, input [7:0] a, output reg [7:0] y);
    reg [7:0] r, s;
    always @(posedge clk) begin
        r <= a;
        s <= r ^ y;
        y <= s[r[2:0]] ? (r & s) ^ {y[6:0], ^r} : {8{^s}} ^ y;
    end
endmodule
"""


@pytest.mark.full
def test_the_tools_on_a_small_design():
    core = Export("tiny", 8, {"tiny.v": SMALL})
    plain, wide = (flow.synthesise(core, mapping, 600) for mapping in ("plain", "wide"))
    assert (plain.ffs, flow.count_artix7(core, 600)[1]) == (24, 24)
    assert ['"type": "PFUMX"' in n.path.read_text() for n in (plain, wide)] == [False, True]
    assert 100 < flow.place(plain, seed=1, route=False, empty_rows=0, seconds=3600) < 1000
    assert 100 < flow.place(plain, seed=1, route=True, empty_rows=2, seconds=3600) < 1000
    assert not flow.fits(replace(plain, luts=flow.DEVICE_LUTS * 2 // 3), 2)

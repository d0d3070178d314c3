"""The flow's own decisions, with a stand-in for the tools. `make boards` runs the real ones."""

import json
import re
import sys
from itertools import pairwise

import pytest

from hashsoc.soc.flow import ecp5, tools, yowasp
from hashsoc.soc.flow.ecp5 import area, ram_timing, spreading, tuning
from hashsoc.soc.flow.report import RESOURCES, Timing
from hashsoc.soc.flow.seeds import SEEDS
from tests.soc.flow.test_tuning import pll, tile

PART, CLOCKS = "LFE5U-85F-6BG381C", {"cpu": 50, "ethernet": 125}


BUILT = pll(cpu=11)


class Tools:
    """Seed i meets `fates[i - 1]`: so many MHz of slack, or an exception."""

    def __init__(self):
        self.fates, self.crossing_ns, self.hidden_words, self.runs = [1], 2, 0, []
        self.cpu_lag, self.needs_spare_rams, self.short_holds = 0, False, ()

    def run(self, tool, arguments, folder, log, *_):
        (folder / f"{log}.log").touch()
        options = dict(pairwise(arguments))
        getattr(self, tool.partition("-")[0])(folder, options)

    def yosys(self, folder, options):
        self.runs.append("yosys")
        wires = {"cpu_net": {"bits": [2]}, "cpu": {"bits": [2]}}
        cells = {"lut": {"type": "LUT4", "connections": {}}}
        top = {"attributes": {"top": 1}, "cells": cells, "netnames": wires, "ports": {}}
        (folder / "top.json").write_text(json.dumps({"modules": {"top": top}}))

    def nextpnr(self, folder, options):
        self.runs.append(options["--placer"] + options["--seed"])
        fate = self.fates[int(options["--seed"]) - 1]
        if isinstance(fate, Exception):
            raise fate
        clocks = {net: {"constraint": f, "achieved": f + fate} for net, f in CLOCKS.items()}
        clocks["cpu"]["achieved"] -= self.cpu_lag
        self.placed = json.loads((folder / "top.json").read_text())["modules"]["top"]["cells"]
        if self.needs_spare_rams and len(self.placed) == 1:
            (folder / "nextpnr.log").write_text("Info: \t    DP16KD:     129/    208    62%\n")
            raise tools.Stalled
        if int(options["--seed"]) in self.short_holds:
            (folder / "nextpnr.log").write_text(
                "Warning: Hold/min time violation for clock 'posedge cpu':\n"
            )
        cells = {cell: {"used": len(self.placed), "available": 2} for cell in RESOURCES}
        path = {"from": "posedge ethernet", "to": "posedge cpu"}
        paths = [path | {"path": [{"delay": self.crossing_ns}]}]
        report = {"fmax": clocks, "utilization": cells, "critical_paths": paths}
        (folder / options["--report"]).write_text(json.dumps(report))
        if "--sdf" in options:
            (folder / options["--sdf"]).touch()
        rom = (folder / "top_rom.init").read_text()
        (folder / options["--textcfg"]).write_text(f"{tile(BUILT, 0)}.bram_init 3\n{rom}")

    def ecpbram(self, folder, options):
        config = (folder / options["-i"]).read_text()
        old, new = ((folder / options[flag]).read_text().split() for flag in ("-f", "-t"))
        found = dict(list(zip(old, new, strict=True))[self.hidden_words :])
        config = re.sub(r"\b[0-9a-f]{8}\b", lambda word: found.get(word[0], word[0]), config)
        (folder / options["-o"]).write_text(config)

    def ecppack(self, folder, options):
        (folder / "top.bit").write_text((folder / "top.config").read_text())


@pytest.fixture
def flow(monkeypatch, tmp_path):
    stand_in = Tools()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(yowasp, "run", stand_in.run)
    for name, text in {"top.v": "design", "top.lpf": "", "top_rom.init": "00000001\n" * 4}.items():
        (tmp_path / name).write_text(text)
    tuning.write_layout(tmp_path, [BUILT])
    stand_in.implement = lambda **more: ecp5.implement(tmp_path, "top", PART, CLOCKS, print, **more)
    return stand_in


def test_further_seeds_are_tried_after_a_miss_or_the_time_limit(flow):
    flow.fates = [-1, tools.TimedOut("late"), 1]
    assert flow.implement().seed == 3
    assert flow.implement(seeds=[3, 1]).seed == 3
    assert flow.runs == ["yosys", "static1", "static2", "static3"]


def test_the_work_is_announced_once_unless_it_is_in_the_cache(flow):
    flow.fates = [-1, 1]
    for _ in range(2):
        flow.implement(before_work=lambda: flow.runs.append("notice"))
    assert flow.runs == ["notice", "yosys", "static1", "static2"]


def test_no_bitstream_is_left_if_timing_fails(flow, tmp_path):
    flow.fates = [-1] * len(SEEDS)
    with pytest.raises(tools.ToolError, match=r"not met.*cpu reaches 49 of 50.*ethernet .* 124"):
        flow.implement()
    assert not list(tmp_path.rglob("*.bit"))


def test_only_an_estimated_clock_is_lowered_to_meet_timing(flow, tmp_path):
    flow.cpu_lag, told = 8, []
    with pytest.raises(tools.ToolError, match="cpu reaches 43 of 50"):
        flow.implement(seeds=[1], estimates=["ethernet"])
    routed = flow.implement(estimates=["cpu"], rewrite_rom=told.append)
    assert (routed.clocks["cpu"], told) == (Timing(41.67, 43), [routed])
    assert (
        (tmp_path / "top.bit").read_text().startswith(tile(tuning.Pll(pll(cpu=12).outputs, 500), 0))
    )


def test_a_5g_part_is_judged_and_tuned_by_the_corrected_report(flow, tmp_path, monkeypatch):
    def correct(report, sdf):
        assert sdf.exists()
        report.write_text(report.read_text().replace('"achieved": 51', '"achieved": 43'))

    def implement(**more):
        return ecp5.implement(tmp_path, "top", "LFE5UM5G-85F-8BG554I", CLOCKS, print, [1], **more)

    monkeypatch.setattr(ram_timing, "correct", correct)
    assert flow.implement().clocks["cpu"] == Timing(50, 51)
    with pytest.raises(tools.TimingMissed, match="cpu reaches 43 of 50"):
        implement()
    assert implement(estimates=["cpu"]).clocks["cpu"] == Timing(41.67, 43)


def test_a_slow_crossing_fails_timing(flow):
    flow.crossing_ns = 8.1
    with pytest.raises(tools.ToolError, match=r"from 125 to 50.0 MHz takes 8.1 of 8.0 ns"):
        flow.implement(seeds=[1])


def test_a_hold_violation_fails_its_seed(flow, tmp_path):
    flow.fates, flow.short_holds = [1, 1], [1]
    with pytest.raises(tools.TimingMissed, match="Hold/min time violation for clock 'posedge cpu'"):
        flow.implement(seeds=[1])
    assert not list(tmp_path.rglob("*.bit"))
    assert flow.implement().seed == 2


def test_a_clock_that_nobody_named_fails(flow, tmp_path):
    with pytest.raises(tools.ToolError, match="the clock ethernet has no known frequency"):
        ecp5.implement(tmp_path, "top", PART, {"cpu": 50}, print)


def test_new_firmware_needs_no_new_routing_but_new_gateware_does(flow, tmp_path):
    flow.implement()
    (tmp_path / "top_rom.init").write_text("0000cafe\n" * 4)
    flow.implement()
    assert flow.runs == ["yosys", "static1"]
    assert (tmp_path / "top.bit").read_text().split()[-4:] == ["0000cafe"] * 4
    (tmp_path / "top.v").write_text("another design")
    flow.implement()
    assert flow.runs == ["yosys", "static1"] * 2


def test_empty_rows_need_a_new_routing_and_do_not_count_as_logic(flow):
    assert flow.implement().utilisation["luts"].used == len(flow.placed) == 1
    assert flow.implement(empty_rows=4).utilisation["luts"].used == 1
    assert flow.runs == ["yosys", "static1", "static1"]
    sites = [cell["attributes"]["BEL"] for cell in flow.placed.values() if "attributes" in cell]
    assert len(set(sites)) == 21 * 123 * 8
    assert len({site.split("/")[1] for site in sites}) == 21


@pytest.mark.parametrize(
    ("luts", "spacing"),
    [(25_000, 0), (35_000, 3), (47_000, 3), (52_000, 4), (57_000, 0)],
)
def test_a_large_design_gets_as_many_empty_rows_as_fit(flow, monkeypatch, luts, spacing):
    monkeypatch.setattr(area, "luts", lambda *_: luts)
    flow.implement(empty_rows=None)
    assert len(flow.placed) == 1 + len(spreading.empty_places(spacing))


def test_a_rom_that_ecpbram_cannot_wholly_replace_is_an_error(flow, tmp_path):
    flow.hidden_words = 1
    with pytest.raises(tools.ToolError, match="finds 96 of the ROM's 128 bits"):
        flow.implement()
    assert not list(tmp_path.rglob("*.bit"))


def test_a_stalled_seed_is_tried_again_with_spare_block_rams_that_do_not_count(flow):
    flow.needs_spare_rams = True
    for _ in range(2):
        routed = flow.implement()
        assert (routed.seed, routed.utilisation["block_rams"].used) == (1, 1)
        assert flow.runs == ["yosys", "static1", "static1"]
    assert [cell["type"] for cell in flow.placed.values()] == [*["DP16KD"] * 52, "LUT4"]


def test_a_placer_that_stalls_twice_is_replaced(flow):
    flow.fates = [tools.Stalled(), tools.Stalled(), 1]
    assert flow.implement().seed == 3
    assert flow.runs == ["yosys", "static1", "static2", "heap3"]


def test_a_placer_that_never_legalises_is_ended(tmp_path):
    log, late = tmp_path / "log", f"Info: iter={ecp5.STALLED_ITERATIONS} steplen=1.8"
    endless = [sys.executable, "-uc", f"import time; print({late!r}); time.sleep(60)"]
    with pytest.raises(tools.Stalled):
        tools.run(endless, log=log, stalled=lambda: ecp5.placer_stalled(log.read_text()))
    with pytest.raises(tools.TimedOut, match="did not finish"):
        tools.run(endless, log=log, seconds=1)
    assert not ecp5.placer_stalled(f"Info: Strict legalising 100 cells...\n{late}")


def test_too_many_block_rams_end_the_run(monkeypatch, tmp_path):
    def run(tool, arguments, folder, log, seconds, stalled):
        (folder / log).write_text("Info: \t    DP16KD:     119/    108   110%\n")
        stalled(folder / log)

    monkeypatch.setattr(yowasp, "run", run)
    with pytest.raises(tools.ToolError, match="needs 119 block RAMs, and the part has 108"):
        ecp5.place_and_route(tmp_path, [], 1)

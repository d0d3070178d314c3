"""The flow's own decisions, with a stand-in for the tools. `make boards` runs the real ones."""

import json
import re
from itertools import pairwise

import pytest

from hashsoc.soc.flow import ecp5, tools, yowasp
from hashsoc.soc.flow.ecp5 import placer, routed_timing, tuning
from hashsoc.soc.flow.report import RESOURCES, Timing
from hashsoc.soc.flow.seeds import SEEDS
from tests.soc.flow.test_tuning import pll, tile

PART, CLOCKS = "LFE5U-85F-6BG381C", {"cpu": 50, "ethernet": 125}


BUILT = pll(cpu=11)


class Tools:
    """Seed i meets `fates[i - 1]`: so many MHz of slack, or an exception."""

    def __init__(self):
        self.fates, self.crossing_ns, self.hidden_words, self.runs = [1], 2, 0, []
        self.cpu_lag, self.block_rams, self.short_holds = 0, 208, ()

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

    def place(self, netlist, part, mhz, seed, seconds):
        self.runs.append(f"seed {seed}")
        self.goals = {net: mhz(net) for net in ("$glbnet$cpu_net", "$glbnet$rx")}
        (netlist.parent / "placer.log").touch()
        return ""

    def nextpnr(self, folder, options):
        if "--write" in options:
            (folder / "pack.log").write_text(f"Info: \t DP16KD: {self.block_rams}/    208   99%\n")
            return
        fate = self.fates[int(options["--seed"]) - 1]
        if isinstance(fate, Exception):
            raise fate
        clocks = {net: {"constraint": f, "achieved": f + fate} for net, f in CLOCKS.items()}
        clocks["cpu"]["achieved"] -= self.cpu_lag
        if int(options["--seed"]) in self.short_holds:
            (folder / "nextpnr.log").write_text(
                "Warning: Hold/min time violation for clock 'posedge cpu':\n"
            )
        cells = {cell: {"used": 1, "available": 2} for cell in RESOURCES}
        path = {"from": "posedge ethernet", "to": "posedge cpu"}
        paths = [path | {"path": [{"delay": self.crossing_ns}]}]
        report = {"fmax": clocks, "utilization": cells, "critical_paths": paths}
        (folder / options["--report"]).write_text(json.dumps(report))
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
    monkeypatch.setattr(placer, "place", stand_in.place)
    monkeypatch.setattr(routed_timing, "correct", lambda *_: None)
    for name, text in {"top.v": "design", "top.lpf": "", "top_rom.init": "00000001\n" * 4}.items():
        (tmp_path / name).write_text(text)
    tuning.write_layout(tmp_path, [BUILT])
    stand_in.implement = lambda **more: ecp5.implement(tmp_path, "top", PART, CLOCKS, print, **more)
    return stand_in


def test_further_seeds_are_tried_after_a_miss_or_the_time_limit(flow):
    flow.fates = [-1, tools.TimedOut("late"), 1]
    assert flow.implement().seed == 3
    assert flow.implement(seeds=[3, 1]).seed == 3
    assert flow.runs == ["yosys", "seed 1", "seed 2", "seed 3"]


def test_the_placer_gets_each_clocks_frequency(flow):
    flow.implement()
    assert flow.goals == {"$glbnet$cpu_net": 50, "$glbnet$rx": 125}


def test_the_work_is_announced_once_unless_it_is_in_the_cache(flow):
    flow.fates = [-1, 1]
    for _ in range(2):
        flow.implement(before_work=lambda: flow.runs.append("notice"))
    assert flow.runs == ["notice", "yosys", "seed 1", "seed 2"]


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
    def correct(report, sdf, is_5g):
        assert sdf.exists()
        if is_5g:
            report.write_text(report.read_text().replace('"achieved": 51', '"achieved": 43'))

    def implement(**more):
        return ecp5.implement(tmp_path, "top", "LFE5UM5G-85F-8BG554I", CLOCKS, print, [1], **more)

    monkeypatch.setattr(routed_timing, "correct", correct)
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
    assert flow.runs == ["yosys", "seed 1"]
    assert (tmp_path / "top.bit").read_text().split()[-4:] == ["0000cafe"] * 4
    (tmp_path / "top.v").write_text("another design")
    flow.implement()
    assert flow.runs == ["yosys", "seed 1"] * 2


def test_a_rom_that_ecpbram_cannot_wholly_replace_is_an_error(flow, tmp_path):
    flow.hidden_words = 1
    with pytest.raises(tools.ToolError, match="finds 96 of the ROM's 128 bits"):
        flow.implement()
    assert not list(tmp_path.rglob("*.bit"))


def test_a_design_that_does_not_fit_is_not_placed(flow):
    flow.block_rams = 209
    with pytest.raises(tools.ToolError, match="needs 209 block RAMs, and the part has 208"):
        flow.implement()
    assert flow.runs == ["yosys"]

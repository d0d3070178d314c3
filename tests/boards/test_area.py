"""LUTs by part, with a real SoC's names and a small netlist in place of Yosys's."""

import json
import re

import pytest

from hashsoc.bench import area as tuning_command
from hashsoc.boards.support import area, build, records
from hashsoc.boards.support.design import choose_design
from hashsoc.soc.flow import ecp5
from hashsoc.soc.flow.report import Routed, Usage

ENGINES = ["cubehash:x1-par2", "sha256:x1"]
OWNERS = {"state": ENGINES[0], "words": ENGINES[1], "queue": "DMA", "VexRiscv": "CPU"}


def test_each_register_and_memory_has_its_part(tmp_path):
    build.write_sources(choose_design("ecpix5", engines=ENGINES), tmp_path)
    owners = json.loads((tmp_path / area.OWNERS).read_text())
    verilog = (tmp_path / "hashsoc.v").read_text()

    def parts(pattern):
        return {part for name, part in owners.items() if re.search(pattern, name)}

    def clocked_by(domain):
        blocks = re.findall(rf"^always @\(posedge {domain}_clk\).*?^end", verilog, re.M | re.S)
        names = re.findall(r"^\s+(\w+)\S* <= ", "".join(blocks), re.M)
        return {owners[name] for name in names if name in owners}

    assert set(owners.values()) == {*ENGINES, *area.SHELL_PARTS}
    assert owners.keys() >= set(re.findall(r"^// Memory (\w+)", verilog, re.M))
    assert (owners["VexRiscv"], parts("^buffer_column")) == ("CPU", {"buffer"})
    assert clocked_by("eth_rx") == {"Ethernet"}
    for i, engine in enumerate(ENGINES):
        assert clocked_by(f"engine{i}") - {area.REST} == {engine, "DMA"}


def cell(kind, **pins):
    directions = {pin: "output" if pin in ("Z", "Q", "COUT", "DO") else "input" for pin in pins}
    connections = {pin: [bit] for pin, bit in pins.items()}
    return {"type": kind, "connections": connections, "port_directions": directions}


@pytest.fixture
def flow(monkeypatch, tmp_path):
    cells = {
        "far": cell("LUT4", Z=2),  # Two steps from `state`, and three from `words`.
        "near": cell("LUT4", A=2, Z=3),
        "a": cell("TRELLIS_FF", DI=3, Q=4),
        "low": cell("CCU2C", A0=2, CIN="0", COUT=5),
        "high": cell("CCU2C", CIN=5, COUT=6),
        "b": cell("TRELLIS_FF", DI=6, Q=7),
        "address": cell("LUT4", Z=8),
        "unnamed": cell("TRELLIS_FF", DI=8, Q=9),
        "dma_clk_logic.queue.0.0": cell("TRELLIS_DPR16X4", RAD=9, DO=10),
        "write": cell("LUT4", Z=11),
        "VexRiscv.registers.0.0": cell("DP16KD", WEA=11),
        "pin": cell("LUT4", Z=12),
    }
    nets = {"state": {"bits": [4]}, "words_dat0": {"bits": [7]}}
    netlist = tmp_path / "top.json"
    netlist.write_text(json.dumps({"modules": {"top": {"cells": cells, "netnames": nets}}}))

    def write_sources(design, folder):
        (folder / area.OWNERS).write_text(json.dumps(OWNERS))

    def implement(folder, *_):
        (folder / "hashsoc.bit").write_bytes(b"\xff\x00")
        return Routed(1, {"luts": Usage(21, 0), "block_rams": Usage(1, 0)}, {})

    for module in (build, tuning_command):
        monkeypatch.setattr(module, "write_sources", write_sources)
    monkeypatch.setattr(ecp5, "implement", implement)
    monkeypatch.setattr(ecp5, "cached_netlist", lambda *_: netlist)
    monkeypatch.setattr(records, "engine_luts", lambda: {"cubehash:x1": 3})


def test_build_gives_the_parts_and_the_shell(flow, command, tmp_path):
    arguments = [
        "build",
        "ulx3s",
        *(f"--engine={name}" for name in ENGINES),
        "-o",
        tmp_path / "out",
    ]
    parts = {ENGINES[0]: 2, ENGINES[1]: 8, "CPU": 1, area.REST: 1, "DMA": 7, "packing": 2}
    expected = {"parts": parts, "shell_luts": 21 - 2 * 3 - 8, "unmeasured": [ENGINES[1]]}
    assert json.loads(command(*arguments, "--json")[1])["luts_by_part"] == expected
    assert re.search(
        r"^total +21\nshell +7 .*unmeasured.* sha256:x1$", command(*arguments)[1], re.M
    )


def test_synthesis_alone_gives_them_too(flow, capsys):
    tuning_command.main(["ulx3s:45F"])
    assert re.search(r"^DMA +7\ntotal +19\nshell +5 ", capsys.readouterr().out, re.M)

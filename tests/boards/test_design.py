"""Boards, their profiles, and what `hashsoc build` refuses before it starts."""

import inspect
import json
import re
from dataclasses import replace
from itertools import pairwise

import pytest
from litex.build.generic_platform import GenericPlatform
from migen import ClockDomain, ClockDomainsRenamer, Memory, Module, Record, Signal
from migen.fhdl import tracer

from hashsoc.bench.boards import mbit_s
from hashsoc.boards.support import build, fit, ports, records
from hashsoc.boards.support.board import all_boards
from hashsoc.boards.support.design import choose_design
from hashsoc.boards.support.parts import PARTS, PROFILES
from hashsoc.gateware import catalogue
from hashsoc.gateware.buffer import MessageBuffer
from hashsoc.soc.export import export
from hashsoc.soc.flow import ecp5, synthesis, tools
from hashsoc.soc.flow.report import Routed, Usage
from hashsoc.soc.naming import stable_names

VARIANTS = [(name, variant) for name, board in all_boards().items() for variant in board.variants]


def family(engine):
    return engine.core.hardware.partition(":")[0].partition(".")[0]


@pytest.mark.parametrize(("board", "variant"), VARIANTS)
def test_each_default_profile_fits_and_keeps_up_with_ethernet(board, variant):
    design = choose_design(board, variant)
    fit.check_estimated_size(design, print)
    fastest = max(mbit_s(engine, design.mhz[engine.name]) for engine in design.plan.engines)
    assert fastest >= 1000 or not design.board.ethernet
    assert design.board.cables and design.board.bridges
    assert {(b.vendor, b.product) for b in design.board.bridges} <= set(ports.BRIDGES)


@pytest.mark.parametrize("profile", PROFILES)
def test_each_profile_fits_the_large_parts(profile):
    large = [(board, v) for board, v in VARIANTS if PARTS[v].luts >= PARTS["85F"].luts]
    assert len(large) >= 3
    for board, variant in large:
        design = choose_design(board, variant, profile)
        assert (
            tuple(engine.name for engine in design.plan.engines) == design.board.profiles[profile]
        )
        fit.check_estimated_size(design, print)


@pytest.mark.full
@pytest.mark.parametrize(
    ("board", "variant", "profile"),
    [*((*pair, "default") for pair in VARIANTS), *(("ecpix5", "85F", name) for name in PROFILES)],
)
def test_the_firmware_fits_its_rom(board, variant, profile, tmp_path):
    design = choose_design(board, variant, profile)
    build.write_sources(design, tmp_path)
    assert (tmp_path / "firmware/firmware.bin").stat().st_size <= design.plan.rom_bytes


@pytest.mark.parametrize(("board", "variant"), VARIANTS)
def test_each_default_has_saved_state_and_all_but_the_12f_have_batches(board, variant):
    plan = choose_design(board, variant).plan
    assert next(engine for engine in plan.engines if engine.name == "sha256:x1").ctx
    assert plan.batches == (variant != "12F")
    assert variant != "25F" or plan.buffer_bytes <= 40 * 1024


@pytest.mark.full
@pytest.mark.parametrize(
    ("board", "engines", "has_kmac"),
    [
        ("colorlight-i5", ["keccak:x1"], False),
        ("colorlight-i5", ["sha256:x1", "sha512:x1", "keccak:x1"], False),
        ("ecpix5", ["keccak:x1"], True),
        ("ecpix5", ["keccak:x1", "sha256:x1"], True),
    ],
)
def test_keccaks_firmware_fits_with_kmac_or_without(board, engines, has_kmac, tmp_path):
    build.write_sources(choose_design(board, engines=engines), tmp_path)
    assert (b"kmac128" in (tmp_path / "firmware/firmware.bin").read_bytes()) == has_kmac


def test_a_profile_may_have_clocks_of_its_own(monkeypatch):
    monkeypatch.setitem(all_boards()["ecpix5"].profile_mhz, "throughput", 92)
    design = choose_design("ecpix5", profile="throughput")
    fit.check_estimated_size(design, print)
    assert [round(design.mhz[name]) for name in ("dma", "sha256:x64-ppl70")] == [92, 92]
    assert choose_design("ecpix5", profile="throughput", clocks={"dma": 55}).mhz["dma"] == 55


def test_ports_that_take_a_word_in_every_cycle_get_a_faster_dma():
    name = "luffa256:x8-ppl10-par2"
    mhz = choose_design("ecpix5", engines=[name]).mhz
    assert mhz["dma"] >= 1.25 * mhz[name]
    assert choose_design("ulx3s", engines=[name], clocks={name: 110}).mhz["dma"] == 137.5
    one_port = "luffa256:x8-ppl10"
    assert choose_design("ulx3s", engines=[one_port], clocks={one_port: 110}).mhz["dma"] == 110


@pytest.mark.full
@pytest.mark.parametrize("core", catalogue.cores(), ids=lambda core: core.name)
def test_the_firmware_of_each_core_alone_fits_the_planned_rom(core, tmp_path):
    design = choose_design("ecpix5", engines=[f"{core.name}:{core.default}"])
    build.write_sources(design, tmp_path)
    assert (tmp_path / "firmware/firmware.bin").stat().st_size <= design.plan.rom_bytes


def test_a_tree_controller_is_not_refused_for_the_luts_of_its_ram():
    fit.check_estimated_size(choose_design("ulx3s", engines=["skein512:x8-par4-tree"]), print)


def test_the_profiles_hold_every_family():
    named = {name.partition(":")[0] for engines in PROFILES.values() for name in engines}
    engines = list(catalogue.engines())
    assert {family(e) for e in engines if e.core.name in named} == set(map(family, engines))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["basys"], "unknown board 'basys'; choose from arty, "),
        (["arty", "--variant", "85F"], "choose from A7-35T, A7-100T"),
        (["arty", "--profile", "all"], "unknown profile 'all'"),
        (["arty", "--profile", "bmw", "--engine", "sha256:x1"], "not both"),
        (["arty", "--ip", "10.0.0.256"], "not an IPv4 address"),
        (["arty", "--ip", ""], "not an IPv4 address"),
        (["arty", "--ip", "224.0.0.1"], "cannot be the address"),
        (["ulx3s", "--ip", "10.0.0.2"], "no Ethernet"),
        (["arty", "--clock", "sha256:x1=8"], "9 to 275 MHz"),
        (["arty", "--engine", "cubehash:x1-par16"], "LUTs, and the A7-35T has 20,800"),
        (["colorlight-i5", "--engine", "cubehash:x1-par8"], "LUTs, and the 25F has 24,288"),
    ],
)
def test_refusals_leave_nothing_behind(command, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.setattr(records, "engine_luts", lambda: {"cubehash:x1": 3000})
    status, output, message = command("build", *arguments, "-o", tmp_path / "out")
    assert (status, output) == (2, "") and cause in message
    assert not (tmp_path / "out").exists()


def test_too_many_block_rams_are_refused():
    design = choose_design("colorlight-i5")
    greedy = replace(design, plan=replace(design.plan, ring_bytes=128 * 1024))
    with pytest.raises(catalogue.CatalogueError, match="block RAMs, and the 25F has 56"):
        fit.check_estimated_size(greedy, print)


def test_a_12f_is_held_to_its_own_size_and_loses_its_old_bitstream(tmp_path, monkeypatch):
    def write_sources(design, folder):
        (folder / "build_id.txt").write_text("id")

    def implement(folder, *_):
        (folder / "hashsoc.bit").write_text("bits")
        usage = {"luts": Usage(used, 24_288), "block_rams": Usage(32, 56)}
        return Routed(1, usage, {})

    monkeypatch.setattr(build, "write_sources", write_sources)
    monkeypatch.setattr(ecp5, "implement", implement)
    monkeypatch.setattr(ecp5, "cached_netlist", lambda *_: None)
    monkeypatch.setattr(build.area, "measure", lambda *_: None)
    used = 12_144
    report = build.build("ulx3s", variant="12F", output=tmp_path, rebuild=True)
    assert report.bitstream.read_text() == "bits" and report.utilisation["luts"].available == used
    used += 1
    with pytest.raises(catalogue.CatalogueError, match="exactly 12,145 LUTs"):
        build.build("ulx3s", variant="12F", output=tmp_path, rebuild=True)
    assert not list(tmp_path.rglob("*.bit"))


def test_one_design_gives_one_text_whatever_migen_finds_in_the_bytecode(tmp_path, monkeypatch):
    """Or neither the cache nor a recorded seed would be of any use, on another Python."""

    def texts(folder):
        folder.mkdir()
        build.write_sources(choose_design("ecpix5", engines=["sha256:x1"]), folder)
        return (folder / "hashsoc.v").read_text(), export(catalogue.find_engine("sha256:x1")).files

    def guess_otherwise(frame):
        named = inspect.currentframe().f_back.f_back.f_locals.get("self")
        return "other" if isinstance(named, Signal | Record | Memory) else guess(frame)

    first, guess = texts(tmp_path / "first"), tracer.get_var_name
    monkeypatch.setattr(tracer, "get_var_name", guess_otherwise)
    assert Signal().backtrace[-1][0] == "other"
    assert texts(tmp_path / "second") == first


def test_signals_of_one_name_are_numbered_alike_whatever_was_generated_before():
    def text():
        with stable_names():
            top, chain = Module(), [Signal(name_override="same") for _ in range(9)]
            top.comb += [after.eq(before) for before, after in pairwise(chain)]
            top.clock_domains.cd_sys = ClockDomain("sys")
            source = GenericPlatform("", []).get_verilog(top, ios={chain[0]}).main_source
        return re.findall("assign .*", source)

    names = ["same", *(f"same_{i}" for i in range(1, 9))]
    for _ in range(32):
        assert text() == [f"assign {after} = {before};" for before, after in pairwise(names)]


def test_the_ulx3s_pulls_up_the_esp32s_gpio0_on_every_revision(tmp_path):
    build.write_sources(choose_design("ulx3s", "12F"), tmp_path)
    pins = (tmp_path / "hashsoc.lpf").read_text()
    for pin in ("L2", "F1"):
        (port,) = re.findall(rf'LOCATE COMP (".*") SITE "{pin}"', pins)
        assert f"IOBUF PORT {port} PULLMODE=UP" in pins


@pytest.mark.full
def test_a_buffer_in_one_clock_takes_no_more_block_ram(tmp_path):
    buffer = MessageBuffer(8 * 1024, 64, [], banks=1, result_bits=32)
    ports = {
        *buffer.bus.flatten(),
        *buffer.results.flatten(),
        *buffer.addresses,
        buffer.row,
        buffer.row_parities,
    }
    top = ClockDomainsRenamer({"dma": "sys"})(buffer)
    top.clock_domains += (domain := ClockDomain("sys"))
    text = GenericPlatform("", []).get_verilog(
        top, ios=ports | {domain.clk, domain.rst}, name="top"
    )
    (tmp_path / "top.v").write_text(text.main_source)
    synthesis.run_yosys(ecp5.synthesis_script(["top.v"], "top"), tmp_path, 300)
    cells = json.loads((tmp_path / "top.json").read_text())["modules"]["top"]["cells"]
    assert sum(cell["type"] == "DP16KD" for cell in cells.values()) == 4


def test_a_build_tries_the_recorded_seeds_first(tmp_path, monkeypatch):
    def implement(folder, top, part, clocks, notify, seeds, *_):
        raise tools.TimingMissed(str(seeds))

    monkeypatch.setattr(records, "good_seeds", lambda _: [7, 2])
    monkeypatch.setattr(build, "write_sources", lambda *_: "part")
    monkeypatch.setattr(ecp5, "implement", implement)
    with pytest.raises(tools.TimingMissed, match=r"\[7, 2, 1, 3, 4\]"):
        build.build("ulx3s", output=tmp_path, rebuild=True)

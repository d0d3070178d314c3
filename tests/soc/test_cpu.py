"""The CPU's fetches and stores, measured by a program that runs in place of the firmware."""

import struct
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import pytest

from hashsoc.soc import cpu
from hashsoc.soc.flow import tools
from hashsoc.soc.generate import C_FLAGS, FIRMWARE
from tests.soc.running import build, line_to

INSTRUCTION_ACCESS_FAULT, LOAD_ACCESS_FAULT, STORE_ACCESS_FAULT = 1, 5, 7


def run_probe(simulator, folder):
    gcc, size = tools.RISCV_GCC.path(), simulator.plan.rom_bytes
    generated = simulator.folder / "firmware"
    sources = [FIRMWARE / "start.S", FIRMWARE / "drivers/terminal.c"]
    sources.append(Path(__file__).with_name("cpu_probe.c"))
    flags = [*C_FLAGS, "-O2", "-fno-lto", f"-DROM_BYTES={size}", f"-I{generated}", f"-I{FIRMWARE}"]
    link = [f"-L{generated}", f"-T{FIRMWARE / 'firmware.ld'}", "-o", "probe.elf"]
    tools.run([gcc, *flags, *sources, *link], folder)
    tools.run([gcc.removesuffix("gcc") + "objcopy", "-O", "binary", "probe.elf", "rom"], folder)
    words = struct.iter_unpack("<I", (folder / "rom").read_bytes().ljust(size, b"\0"))
    (folder / "hashsoc_rom.init").write_text("".join(f"{word:08x}\n" for (word,) in words))
    with line_to(replace(simulator, folder=folder)) as line, line.makefile() as text:
        return {name: int(value, 16) for name, value in map(str.split, iter(text.readline, "\n"))}


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    return run_probe(build(["sha256:x1"]), tmp_path_factory.mktemp("probe"))


def test_the_place_of_code_does_not_change_its_speed(measured):
    assert measured["far_calls"] == measured["near_calls"] > 0


def test_accesses_cost_the_documented_cycles(measured):
    stores = {"sram_store": 1, "csr_store": 2, "buffer_store": 1}
    costs = stores | {"sram_load": 1, "csr_load": 4, "buffer_load": 4}
    assert {name: measured[name] for name in costs} == costs


def test_a_load_straight_after_stores_gets_the_right_word(measured):
    assert measured["wrong_words"] == 0


def test_a_fetch_outside_the_rom_traps(measured):
    assert measured["past_rom"] == measured["in_sram"] == INSTRUCTION_ACCESS_FAULT


def test_a_load_or_a_store_where_there_is_no_such_memory_traps(measured):
    loads = ("load_null", "load_below_sram", "load_past_buffer")
    assert {measured[name] for name in loads} == {LOAD_ACCESS_FAULT}
    assert {measured[name] for name in ("store_rom", "store_past_sram")} == {STORE_ACCESS_FAULT}
    assert measured["load_rom"] == measured["store_buffer_end"] == 0


@pytest.mark.parametrize(
    "start", ["module VexRiscv (\n", "  InstructionCache ", "module InstructionCache ("]
)
def test_another_vexriscv_is_refused(start):
    verilog = (files("pythondata_cpu_vexriscv") / "verilog" / cpu.SOURCE).read_text()
    with pytest.raises(tools.ToolError, match="0 matches"):
        cpu.replace_cache(verilog.replace(start, "other"))
    with pytest.raises(tools.ToolError, match="2 matches"):
        cpu.replace_cache(verilog + verilog)

"""`build --program` and `run --board`: the memories and the stack that a program gets."""

import json
import re

import pytest

from hashsoc.boards.support import area, programs
from hashsoc.boards.support.design import choose_design
from hashsoc.soc.flow import ecp5
from hashsoc.soc.flow.report import Routed, Usage
from hashsoc.soc.program import ROM_IMAGE, Program, measure
from tests.host.cli.helpers import complaints
from tests.support import hashsoc

KIB = 1024
BOARD = ("ulx3s", "--variant", "25F")
SOURCE = """
const char constants[CONSTANTS] = {1};
char variables[VARIABLES];
__attribute__((noipa)) int descend(int depth) {
    volatile char frame[1000];
    frame[0] = constants[depth] + variables[depth];
    return depth ? descend(depth - 1) + frame[0] : 0;
}
int main(void) { return descend(DEPTH); }
"""


@pytest.fixture
def source(tmp_path):
    def write(constants=100, variables=100, depth=1):
        text = SOURCE.replace("CONSTANTS", str(constants)).replace("VARIABLES", str(variables))
        (tmp_path / "program.c").write_text(text.replace("DEPTH", str(depth)))
        return tmp_path / "program.c"

    return write


@pytest.fixture
def filling(source, tmp_path):
    """A program that needs this much ROM on a ULX3S, whatever the library takes."""

    def write(variant, rom_bytes, **sizes):
        design = choose_design("ulx3s", variant)
        trial = Program([source(4 * KIB, **sizes)])
        needs = measure(trial, design.plan, programs._headers(design), tmp_path)
        return source(4 * KIB + rom_bytes - needs.rom, **sizes)

    return write


@pytest.fixture
def build(command, tmp_path, monkeypatch):
    """Runs `hashsoc build`, with stand-ins for synthesis and routing."""

    def implement(folder, top, *_):
        (folder / f"{top}.bit").write_bytes(b"\xff\x00")
        return Routed(1, {"luts": Usage(1, 1), "block_rams": Usage(1, 1)}, {})

    monkeypatch.setattr(ecp5, "implement", implement)
    monkeypatch.setattr(ecp5, "cached_netlist", lambda *_: None)
    monkeypatch.setattr(area, "measure", lambda *_: None)
    return lambda *arguments: command("build", *arguments, "--rebuild", "-o", tmp_path / "out")


def test_a_large_stack_enlarges_the_sram_and_is_printed(build, source):
    status, output, message = build(*BOARD, "--program", source(), "--stack", 16 * KIB)
    assert status == 0
    assert re.search(r"^SRAM +24,576 bytes\nstack +16,384 bytes$", output, re.M)
    assert re.search("enlarging SRAM from 16 to 24 KiB .* need a routing", message)


@pytest.mark.parametrize(
    ("rom_bytes", "variables", "rom", "sram"),
    [
        (32 * KIB, 100, 32, 16),
        (32 * KIB + 16, 100, 40, 16),
        (40 * KIB, 100, 40, 16),
        (40 * KIB + 16, 100, 44, 16),
        (32 * KIB, 14 * KIB, 32, 24),
    ],
)
def test_memories_grow_in_steps(filling, rom_bytes, variables, rom, sram):
    usual = choose_design("ulx3s", "25F")
    design = programs.with_program(usual, Program([filling("25F", rom_bytes, variables=variables)]))
    assert (design.plan.rom_bytes, design.plan.sram_bytes) == (rom * KIB, sram * KIB)
    assert (design.plan == usual.plan) == ((rom, sram) == (32, 16))


@pytest.mark.parametrize(
    ("sizes", "more", "words"),
    [
        ({"constants": 100_000}, [], r"needs 1\d\d,\d+ bytes of ROM.* has 32,768; .* 25F has 56"),
        ({}, ["--stack", 2**40], r"needs 1,099,[\d,]+ bytes of SRAM.* has 16,384; .* 25F has 56"),
        ({}, ["--stack", 100], "at least 2048"),
    ],
)
def test_build_and_run_refuse_alike(build, command, source, tmp_path, sizes, more, words):
    built = build(*BOARD, "--program", source(**sizes), *more)
    assert built[:2] == (2, "") and re.search(words, built[2])
    assert not (tmp_path / "out").exists()
    assert command("run", "--board", "ulx3s:25F", source(**sizes), *more) == built


def test_run_refuses_engines_that_do_not_fit(command, source):
    status, _, message = command("run", "--board", "ulx3s:25F", "--profile", "bmw-max", source())
    assert status == 2 and "LUTs, and the 25F has 24,288" in message


@pytest.mark.parametrize("name", ["build", "flash"])
def test_a_stack_needs_a_program(command, name):
    assert command(name, "ulx3s", "--stack", 0) == (2, "", "hashsoc: --stack is for a --program")


@pytest.mark.full
def test_only_a_program_that_needs_more_changes_the_gateware(build, filling, source, tmp_path):
    def report(*more):
        return json.loads(build(*BOARD, "--json", *more)[1])

    usual, small = report(), report("--program", source())
    assert small["design"] == usual["design"] and usual["stack_bytes"] is None
    large, edited = (report("--program", filling("25F", n * KIB)) for n in (33, 39))
    assert large["design"] == edited["design"] != usual["design"]
    words = (tmp_path / "out/hashsoc-work" / ROM_IMAGE).read_text().split()
    assert 4 * len(words) == large["rom_bytes"] == 40 * KIB


@pytest.mark.full
@pytest.mark.parametrize(("variant", "rom"), [("12F", 24 * KIB), ("25F", 40 * KIB)])
def test_the_simulator_overflows_the_stack_that_the_board_has(build, filling, variant, rom):
    built = build("ulx3s", "--variant", variant, "--program", filling(variant, rom), "--json")
    stack = json.loads(built[1])["stack_bytes"]
    run = ("run", "--board", f"ulx3s:{variant}", "--stats")

    fitting = hashsoc(*run, filling(variant, rom, depth=stack // KIB - 1))
    assert fitting.returncode == 0
    assert complaints(fitting)[-1].endswith(f" of {stack:,} bytes of stack")
    deep = hashsoc(*run, filling(variant, rom, depth=stack // KIB + 1))
    assert deep.returncode == 3
    assert re.search(f"overflow .the stack has {stack} bytes.* in descend", complaints(deep)[-1])

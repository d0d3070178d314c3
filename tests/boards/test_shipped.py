"""The bitstreams that come with the package."""

import json
import re
import shutil
from dataclasses import replace

import pytest

from hashsoc.bench.boards import as_built
from hashsoc.boards.support import build, records, shipped
from hashsoc.boards.support.board import find_board
from hashsoc.boards.support.design import choose_design
from hashsoc.boards.support.folder import WORK
from hashsoc.boards.support.table import Table, editing
from hashsoc.soc import BUILD_ID
from hashsoc.soc.flow import ecp5, tools
from hashsoc.soc.flow.ecp5 import rom
from hashsoc.soc.program import ROM_IMAGE, write_rom
from tests.boards.bitstreams import read_rom, unpack
from tests.support import ROOT

ROWS = {
    ":".join(row[column] for column in records.BUILDS.key): row
    for _, row in Table(records.FOLDER / "boards.csv", records.BUILDS).rows()
    if row["sha256"] and row["stale"] == "false"
}
SMALL = "colorlight-i5:25F:default"
BOARD = SMALL.partition(":")[0]
PROGRAM = ["--program", ROOT / "examples/hello/hello.c", "--cflags=-DPICOLIBC_INTEGER_PRINTF_SCANF"]
ROUTED = "would route"

pytestmark = pytest.mark.skipif(SMALL not in ROWS, reason="stale; run `make boards`")


@pytest.fixture
def run(command, tmp_path, monkeypatch):
    """Runs `hashsoc build`, which fails where it would route."""

    def implement(*_):
        raise tools.ToolError(ROUTED)

    monkeypatch.setattr(ecp5, "implement", implement)
    return lambda *arguments: command("build", *arguments, "--json", "-o", tmp_path / "out")


@pytest.fixture
def no_tools(monkeypatch):
    def require_litex():
        raise tools.ToolError("no LiteX")

    monkeypatch.setattr(tools, "require_litex", require_litex)


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """The small design's file, in a copy of bench/."""
    copy = shutil.copytree(records.FOLDER, tmp_path / "bench")
    monkeypatch.setattr(records, "FOLDER", copy)
    return shipped.path_of(ROWS[SMALL], copy)


def image_bytes(image):
    return b"".join(int(word, 16).to_bytes(4, "little") for word in image.read_text().split())


def test_the_files_are_those_of_the_rows_and_take_at_most_16_mb():
    files = set((records.FOLDER / "bitstreams").iterdir())
    rows = [row for _, row in Table(records.FOLDER / "boards.csv", records.BUILDS).rows()]
    assert files == {shipped.path_of(row, records.FOLDER) for row in rows if row["sha256"]}
    assert sum(path.stat().st_size for path in files) <= 16e6


@pytest.mark.parametrize("name", ROWS)
def test_each_design_finds_its_own_bitstream(name):
    row, (board, variant, profile) = ROWS[name], name.split(":")
    ready = shipped.find(choose_design(board, variant, profile))
    report = ready.report
    assert (ready.sha256, report.design) == (row["sha256"], row["design"])
    assert (report.board, report.variant, report.engines) == (
        board,
        variant,
        row["engines"].split(),
    )
    assert re.match(rf"..Part: LFE5U\w*-{variant}-".encode(), ready.bitstream, re.S)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.full] * (name != SMALL)) for name in ROWS]
)
def test_a_bitstream_holds_its_part_build_id_and_firmware(name, tmp_path):
    ready, design = shipped.read(ROWS[name]), as_built(ROWS[name])
    part, image = build.write_sources(design, tmp_path), tmp_path / ROM_IMAGE
    assert build.design_hash(design, tmp_path) == ready.report.design, "run `make stale`"
    config = unpack(ready.bitstream, tmp_path)
    assert config.startswith(f".device {part.rpartition('-')[0]}\n")
    firmware = read_rom(config, ready.placeholder_rams, rom.placeholder(image))
    assert ready.report.build_id.encode() in firmware
    is_todays = (tmp_path / BUILD_ID).read_text() == ready.report.build_id
    assert (firmware == image_bytes(image)) == is_todays

    # Changing the ROM changes nothing else.
    write_rom(image, firmware, len(firmware))
    rom.replace_in_bitstream(ready.bitstream, ready.placeholder_rams, tmp_path, "hashsoc")
    assert (tmp_path / "hashsoc.bit").read_bytes() == ready.bitstream


def test_without_tools_it_is_used_as_it_is(run, no_tools, tmp_path):
    status, output, message = run(BOARD)
    assert status == 0 and "using the shipped bitstream" in message
    ready, report = shipped.read(ROWS[SMALL]), json.loads(output)
    assert (tmp_path / "out/hashsoc.bit").read_bytes() == ready.bitstream
    assert (report["shipped"], report["build_id"]) == (True, ready.report.build_id)
    assert report["utilisation"]["luts"]["used"] == int(ROWS[SMALL]["luts"])


@pytest.mark.parametrize(
    "more",
    [
        ["--ip", "10.0.0.2"],
        ["--rebuild"],
        ["--clock", "dma=110"],
        ["--engine", "sha256:x1"],
        PROGRAM,
    ],
)
def test_without_tools_nothing_else_gets_it(run, no_tools, more):
    assert run(BOARD, *more) == (3, "", "hashsoc: no LiteX")


@pytest.mark.parametrize(
    "more",
    [
        ["--ip", "10.0.0.2"],
        pytest.param(PROGRAM, marks=pytest.mark.full),
    ],
)
def test_an_address_or_a_program_goes_into_the_rom(run, tmp_path, more):
    status, _, message = run(BOARD, *more)
    assert status == 0 and message.endswith("in its ROM")
    ready, image = shipped.read(ROWS[SMALL]), tmp_path / "out" / WORK / ROM_IMAGE
    built = (tmp_path / "out/hashsoc.bit").read_bytes()
    assert built != ready.bitstream
    found = read_rom(unpack(built, tmp_path), ready.placeholder_rams, rom.placeholder(image))
    assert found == image_bytes(image)


def test_other_gateware_is_routed(run, monkeypatch):
    monkeypatch.setattr(build, "write_sources", lambda *_: "part")
    assert run(BOARD) == (3, "", f"hashsoc: {ROUTED}")


def test_a_stale_row_and_a_users_board_of_the_same_name_have_no_bitstream(installed):
    design = choose_design(BOARD)
    assert shipped.find(design)
    assert not shipped.find(replace(design, board=replace(find_board(BOARD), baud=9600)))
    with editing(records.FOLDER / "boards.csv", records.BUILDS) as table:
        table.set(
            {column: ROWS[SMALL][column] for column in records.BUILDS.key} | {"stale": "true"}
        )
    assert not shipped.find(design)


@pytest.mark.parametrize("damage", ["missing", "empty", "cut", "flipped", "another's"])
def test_a_damaged_file_is_refused(run, no_tools, installed, tmp_path, damage):
    data = installed.read_bytes()
    middle = len(data) // 2
    other = shipped.path_of(
        next(row for name, row in ROWS.items() if name != SMALL), records.FOLDER
    )
    installed.unlink()
    if damage != "missing":
        damaged = {
            "empty": b"",
            "cut": data[:middle],
            "flipped": data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :],
            "another's": other.read_bytes(),
        }
        installed.write_bytes(damaged[damage])
    status, _, message = run(BOARD)
    assert status == 3 and "is damaged" in message and not (tmp_path / "out").exists()

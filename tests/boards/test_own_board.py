"""A user's own board file, as the guide shows it."""

import re
from pathlib import Path

import pytest

from hashsoc.boards.support import build
from hashsoc.boards.support.design import choose_design
from hashsoc.boards.support.folder import WORK
from hashsoc.soc.flow import ecp5, tools

GUIDE = Path(__file__).parents[2] / "docs/boards.md"
(EXAMPLE,) = re.findall(r"```python\n(.*?)```", GUIDE.read_text(), re.S)


def test_the_guides_board_builds_as_far_as_verilog(command, tmp_path, monkeypatch):
    def implement(folder, top, part, *_):
        raise tools.ToolError(f"would route {part}")

    monkeypatch.setattr(ecp5, "implement", implement)
    monkeypatch.chdir(tmp_path)
    Path("my board.py").write_text(EXAMPLE, encoding="utf-8-sig", newline="\r\n")
    assert "would route LFE5U-45F-6BG381C" in command("build", "my board.py")[2]
    work = Path("build/my-board", WORK)
    assert "cubehash" in (work / "hashsoc.v").read_text()
    assert '"serial_tx" SITE "L4"' in (work / "hashsoc.lpf").read_text()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("BOARD =", "board =", "must set BOARD"),
        ("BOARD =", "BOARD", r"invalid syntax \(board.py, line \d+\)"),
        ("variants=", "varients=", r"board.py, line \d+: .*'varients'"),
        ('("45F",)', '("45F")', "needs a tuple of variants from 12F, "),
        ('"my-board"', '"../mine"', "needs a name of"),
        ("profiles=PROFILES", "profiles={}", "needs a profile named default"),
        ("speed_grade=6", "cpu_mhz=300", "needs a cpu_mhz of 9 to 275"),
        ("speed_grade=6", "speed_grade=9", "needs a speed_grade"),
        ('reset_button="reset"', 'reset_button="rst"', "not found: rst"),
        ("1e9 / 25e6", "1e9 / 12e6", "has 12 MHz, .* a multiple of 25"),
    ],
)
def test_a_wrong_file_gets_one_line(command, tmp_path, old, new, cause):
    assert old in EXAMPLE
    (tmp_path / "board.py").write_text(EXAMPLE.replace(old, new))
    status, _, message = command("build", tmp_path / "board.py", "-o", tmp_path / "out")
    assert status == 2 and re.search(cause, message)


def test_a_missing_file_is_named(command):
    status, _, message = command("build", "absent.py")
    assert status == 2 and message.endswith("absent.py: No such file or directory")


def test_the_5a_75b_never_resets_the_phy_that_gives_its_clock(tmp_path):
    build.write_sources(choose_design("colorlight-5a-75b", engines=["sha256:x1"]), tmp_path)
    pins = re.findall(r'LOCATE COMP "(.*)" SITE "(.*)"', (tmp_path / "hashsoc.lpf").read_text())
    used = [pin for _, pin in pins]
    assert ("eth_clocks0_rx", "J1") in pins and "R6" not in used and len(set(used)) == len(used)

"""`export -o`, `report -o` and `build -o` replace their own files and no others."""

import errno
import os
from pathlib import Path

import pytest
from matplotlib.figure import Figure

from hashsoc.bench import plots
from hashsoc.boards.support import build
from hashsoc.gateware.catalogue import find_engine
from hashsoc.soc import export
from hashsoc.soc.flow import ecp5, tools
from hashsoc.soc.flow.outputs import Kind
from hashsoc.soc.flow.report import Routed, Usage

BITS = b"\xff\x00Part: LFE5U"
WRITERS = {
    "sha256_x1.md": ["export", "sha256:x1"],
    "all.png": ["report"],
    "hashsoc.bit": ["build", "ulx3s"],
}


@pytest.fixture(scope="module")
def exported():
    return export.export(find_engine("sha256:x1"))


@pytest.fixture(autouse=True)
def quick_tools(monkeypatch, exported):
    def implement(folder, *_):
        (folder / "hashsoc.bit").write_bytes(BITS)
        return Routed(1, {"luts": Usage(1, 2)}, {})

    monkeypatch.setattr(export, "export", lambda *_, **__: exported)
    monkeypatch.setattr(plots, "draw", lambda _: [("all", Figure((1, 1)))])
    monkeypatch.setattr(build.shipped, "find", lambda _: None)
    monkeypatch.setattr(build, "write_sources", lambda *_: "part")
    monkeypatch.setattr(build.fit, "check_usage", lambda _, usage: usage)
    monkeypatch.setattr(ecp5, "implement", implement)
    monkeypatch.setattr(ecp5, "cached_netlist", lambda *_: None)
    monkeypatch.setattr(build.area, "measure", lambda *_: None)


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("obstacle", ["file", "link", "fifo", "folder"])
def test_something_else_of_the_same_name_is_refused(command, tmp_path, name, obstacle):
    mine, path = tmp_path / "mine", tmp_path / name
    mine.write_text("# sha256:x1\n\nMy notes.\n")
    {
        "file": lambda: path.hardlink_to(mine),
        "link": lambda: path.symlink_to(mine),
        "fifo": lambda: os.mkfifo(path),
        "folder": path.mkdir,
    }[obstacle]()
    inode = path.lstat().st_ino
    status, _, message = command(*WRITERS[name], "-o", tmp_path)
    assert status and f"{name}: it exists and is not" in message
    assert path.lstat().st_ino == inode and mine.read_text().endswith("My notes.\n")
    assert set(tmp_path.iterdir()) == {mine, path}


@pytest.mark.parametrize("name", WRITERS)
def test_a_second_run_replaces_the_first_also_through_a_link(command, tmp_path, name):
    folder, elsewhere = tmp_path / "out", tmp_path / "elsewhere"
    assert command(*WRITERS[name], "-o", folder)[0] == 0
    first = (folder / name).read_bytes()
    (folder / name).rename(elsewhere)
    (folder / name).symlink_to(elsewhere)
    for path in filter(Path.is_file, folder.iterdir()):
        path.write_bytes(path.read_bytes() + b"of another version")
    force = ["--force"] if WRITERS[name][0] == "export" else []
    assert command(*WRITERS[name], *force, "-o", folder)[0] == 0
    assert (folder / name).is_symlink() and elsewhere.read_bytes() == first


def test_a_work_folder_of_the_users_own_is_refused(command, tmp_path):
    (tmp_path / "hashsoc-work").mkdir()
    (mine := tmp_path / "hashsoc-work" / "notes").write_text("mine")
    status, _, message = command("build", "ulx3s", "-o", tmp_path)
    assert status == 3 and "hashsoc-work: it holds" in message and mine.read_text() == "mine"


def test_failed_builds_keep_the_last_bitstream_out_of_the_way(tmp_path, monkeypatch):
    def implement(*_):
        raise tools.TimingMissed

    (tmp_path / "hashsoc.bit").write_bytes(BITS)
    monkeypatch.setattr(ecp5, "implement", implement)
    for _ in range(2):
        with pytest.raises(tools.TimingMissed):
            build.build("ulx3s", output=tmp_path)
    assert not (tmp_path / "hashsoc.bit").exists()
    assert (tmp_path / "hashsoc-work" / "last-bitstream").read_bytes() == BITS


def test_a_disk_that_fills_up_leaves_all_the_old_files(tmp_path, monkeypatch):
    def write_bytes(path, data, real=Path.write_bytes):
        if real(path, data) > 5:
            raise OSError(errno.ENOSPC, "No space left on device")

    kind = Kind("a note", rb"note")
    kind.write(tmp_path, {"a": b"note", "b": b"note"})
    monkeypatch.setattr(Path, "write_bytes", write_bytes)
    with pytest.raises(OSError, match="No space") as caught:
        kind.write(tmp_path, {"a": b"note2", "b": b"note, longer"})
    assert caught.value.filename == str(tmp_path / "b")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"note"] * 2

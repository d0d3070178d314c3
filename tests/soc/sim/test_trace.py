"""`--trace` and `connect(trace=)`: a real FST file, and no other file lost."""

import os
import resource
import socket
import struct
import tempfile
import zlib

import pytest

from hashsoc.host import HashsocError, connect
from hashsoc.soc.flow.tools import ToolError
from hashsoc.soc.sim import traces
from hashsoc.soc.sim.simulator import Simulator, simulated_plan
from tests.host.cli.helpers import refusal
from tests.support import hashsoc

SMALLEST = "sim:sha256:x1"
OLD_TRACE = struct.pack(">BQ", 0, 329) + b"an earlier run"


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """The folder after a run that traced through a link to an earlier trace."""
    folder = tmp_path_factory.mktemp("a b")
    (folder / "real.fst").write_bytes(OLD_TRACE)
    (folder / "link.fst").symlink_to("real.fst")
    for name in ("link.fst.hier", "real.fst.hier"):
        (folder / name).write_text("mine")
    with connect(SMALLEST, trace=folder / "link.fst") as device:
        assert device.new("sha256", b"abc").hexdigest().startswith("ba7816bf")
    return folder


def test_a_trace_is_an_fst_file_with_the_socs_signals(written):
    data = (written / "real.fst").read_bytes()
    start, end, _, _, _, _, signals, sections = struct.unpack_from(">8Q", data, 9)
    assert end > start and signals > 1000 and sections > 0

    offset = 0
    while data[offset] != traces.GEOMETRY:
        offset += 1 + int.from_bytes(data[offset + 1 : offset + 9])
    length, unpacked, count = struct.unpack_from(">3Q", data, offset + 1)
    widths = zlib.decompress(data[offset + 25 : offset + 1 + length])
    assert (count, len(widths)) == (signals, unpacked)
    traces.check(written / "real.fst")


def test_a_link_and_the_files_beside_it_stay(written):
    assert (written / "link.fst").is_symlink() and len(list(written.iterdir())) == 4
    assert [path.read_text() for path in written.glob("*.hier")] == ["mine"] * 2


def test_a_trace_that_is_cut_short_is_an_error_and_replaces_nothing(written, tmp_path):
    data, draft, path = (written / "real.fst").read_bytes(), tmp_path / "draft", tmp_path / "a.fst"
    path.write_bytes(OLD_TRACE)
    for size in (0, 330, len(data) // 2, len(data) - 1):
        draft.write_bytes(data[:size])
        with pytest.raises(ToolError, match="incomplete"):
            traces.deliver(draft, path, 0)
    assert path.read_bytes() == OLD_TRACE


def test_a_simulator_that_cannot_write_its_trace_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    path = tmp_path / "a.fst"
    path.write_bytes(OLD_TRACE)
    simulator = Simulator.build(simulated_plan(["sha256:x1"]), trace=True)
    near, far = socket.socketpair()
    with (
        near,
        far,
        pytest.raises(ToolError, match=r"cannot write .*a\.fst"),
        simulator.run(far.fileno(), path) as process,
    ):
        resource.prlimit(process.pid, resource.RLIMIT_CORE, (0, 0))
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1000, 1000))
    assert path.read_bytes() == OLD_TRACE and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", ["mine.dat", "link", "fifo", "folder", "nowhere/a.fst"])
def test_a_path_that_is_no_place_for_a_trace_is_refused(tmp_path, name):
    mine, path = tmp_path / "mine.dat", tmp_path / name
    mine.write_text("mine")
    (tmp_path / "link").symlink_to(mine)
    os.mkfifo(tmp_path / "fifo")
    (tmp_path / "folder").mkdir()
    with pytest.raises((ToolError, HashsocError), match="cannot write"):
        connect(SMALLEST, trace=path)
    assert (tmp_path / "link").is_symlink() and (tmp_path / "fifo").is_fifo()
    assert mine.read_text() == "mine"


@pytest.mark.parametrize("arguments", [["sum", "-a", "sha256", "mine.dat"], ["sim"]])
def test_the_command_refuses_before_it_builds(tmp_path, monkeypatch, arguments):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (mine := tmp_path / "mine.dat").write_text("mine")
    result = hashsoc(*arguments, "--trace", mine.name, cwd=tmp_path)
    assert "mine.dat: it exists and is not an FST trace" in refusal(result, 3)
    assert mine.read_text() == "mine" and list(tmp_path.iterdir()) == [mine]

import subprocess
import threading
import time

import pytest

from hashsoc.host import connect
from hashsoc.soc.flow import tools
from hashsoc.soc.flow.cache import cached, fingerprint
from hashsoc.soc.sim import simulator


@pytest.fixture(autouse=True)
def cache_home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def test_an_interrupted_build_does_not_count():
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("things", "key", interrupted)
    folder = cached("things", "key", lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.glob("[a-z]*")] == ["whole"]


def test_tools_that_outlive_a_killed_build_do_not_disturb_the_next():
    def killed(folder):
        script = "echo; while :; do : > stray$((n += 1)); n=$((n % 500)); done 2>&-"
        orphans.append(subprocess.Popen(["bash", "-c", script], cwd=folder, stdout=subprocess.PIPE))
        orphans[0].stdout.readline()
        raise KeyboardInterrupt

    orphans = []
    with pytest.raises(KeyboardInterrupt):
        cached("things", "key", killed)
    with orphans[0] as orphan:
        try:
            folder = cached("things", "key", lambda folder: (folder / "whole").touch())
        finally:
            orphan.kill()
    assert [path.name for path in folder.glob("[a-z]*")] == ["whole"]


def test_two_who_want_one_thing_build_it_once():
    builds = []

    def build(folder):
        builds.append(folder)
        time.sleep(0.1)

    threads = [threading.Thread(target=cached, args=("things", "key", build)) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(builds) == 1


def test_fingerprints_tell_contents_and_boundaries_apart(tmp_path):
    file = tmp_path / "a.v"
    file.write_text("one")
    before = fingerprint([file])
    file.write_text("two")
    assert len({before, fingerprint([file]), fingerprint(["a", "b"]), fingerprint(["ab"])}) == 4


def test_a_simulator_depends_on_all_its_sources_and_tools():
    inputs = {getattr(part, "name", part) for part in simulator.design_inputs()}
    assert {"walker.py", "soc.py", "calls.c", "firmware.ld", "sha256.txt", "main.cpp"} <= inputs
    assert {tools.RISCV_GCC.version(), "2024.12"} <= inputs


def test_a_missing_tool_is_named_with_its_fix(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(
        tools.ToolError, match=r"verilator is missing; install it with .* verilator"
    ):
        tools.VERILATOR.version()


DAMAGE = {
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:-1]),
    "emptied": lambda path: path.write_bytes(b""),
    "altered": lambda path: path.write_bytes(path.read_bytes().swapcase()),
    "deleted": lambda path: path.unlink(),
}


@pytest.mark.parametrize("name", ["inner/file", ".complete"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_built_again_once(name, damage):
    builds = []

    def build(folder):
        builds.append(folder)
        (folder / "inner").mkdir()
        (folder / "inner" / "file").write_text("whole")

    DAMAGE[damage](cached("things", "key", build) / name)
    for _ in range(2):
        assert (cached("things", "key", build) / "inner" / "file").read_text() == "whole"
    assert len(builds) == 2


def test_a_program_that_is_no_longer_executable_is_built_again():
    def program():
        return cached("things", "key", lambda folder: (folder / "model").touch(0o700)) / "model"

    program().chmod(0o600)
    assert program().stat().st_mode & 0o100


@pytest.mark.full
def test_a_simulator_builds_and_is_repaired_in_an_awkward_path(tmp_path, monkeypatch):
    cache = tmp_path / "José's $cache #1 (50%): a;b"
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    for _ in range(2):
        with connect("sim:sha256:x1") as device:
            assert device.new("sha256", b"abc").hexdigest().startswith("ba7816bf")
        for pattern in ("designs/*/hashsoc_rom.init", "models/*/model"):
            (path,) = (cache / "hashsoc").glob(pattern)
            DAMAGE["emptied"](path)

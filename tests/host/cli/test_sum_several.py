"""The command with more than one -d."""

import hashlib
import os
import random
import signal
from pathlib import Path

import pytest

from tests.host.cli.helpers import children, complaints, is_running, refusal, started
from tests.models import model
from tests.support import SIM, SKEIN_SIM, hashsoc

TWO = ("-d", SIM, "-d", SIM)
DATA = random.Random(1).randbytes(70_000)


def line(name, data):
    return f"{hashlib.sha256(data).hexdigest()}  {name}\n".encode()


def test_output_keeps_its_order(tmp_path):
    contents = {f"f{i}": DATA[:size] for i, size in enumerate([70_000, 0, 3, 9000, 64])}
    for name, data in contents.items():
        (tmp_path / name).write_bytes(data)
    names = [*contents, "missing", "-", "f2"]
    result = hashsoc("sum", "-a", "sha256", *TWO, *names, input=b"piped", cwd=tmp_path)
    hashed = [*contents.items(), ("-", b"piped"), ("f2", DATA[:3])]
    assert (result.returncode, result.stdout) == (1, b"".join(line(*pair) for pair in hashed))
    assert complaints(result) == ["hashsoc: missing: No such file or directory"]


def test_checking_on_devices_with_different_engines(tmp_path):
    """Two of the three share the tree, which ends inside a byte and before the file does."""
    bits = 8 * 50_000 - 3
    (tmp_path / "long").write_bytes(DATA)
    (tmp_path / "short").write_bytes(DATA[:40_000])
    (tmp_path / "key").write_bytes(b"secret")
    tree = model("skein512-512").digest(DATA, bits, tree=(7, 1, 3), key=b"secret").hex()
    (tmp_path / "sums").write_text(
        "".join(f"MAC-SKEIN512-512:TREE=7,1,3 ({name}) = {tree}\n" for name in ("long", "short"))
    )
    devices = ("-d", SIM, "-d", SKEIN_SIM, "-d", SKEIN_SIM)
    options = ("--bits", str(bits), "--key-file", "key")
    result = hashsoc("sum", "-c", *devices, *options, "sums", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (1, b"long: OK\nshort: FAILED open or read\n")
    left_out, too_short, _ = complaints(result)
    assert left_out.startswith("hashsoc: device 1 is left out: this device has no skein512-512")
    assert too_short == f"hashsoc: short: shorter than {bits} bits"


def test_a_simulator_that_is_killed(tmp_path):
    """The command waits at the FIFO, with the files still to do."""
    os.mkfifo(tmp_path / "fifo")
    (tmp_path / "file").write_bytes(DATA[:20_000])
    names = ["fifo", *["file"] * 4]
    with started("sum", "-a", "sha256", *TWO, *names, cwd=tmp_path) as process:
        with (tmp_path / "fifo").open("wb"):
            os.kill(max(children(process.pid), key=start_time), signal.SIGKILL)
        output, errors = process.communicate()
    assert (process.returncode, output) == (0, line("fifo", b"") + line("file", DATA[:20_000]) * 4)
    assert errors.decode().splitlines()[-1].startswith("hashsoc: device 2: the simulator")
    assert errors.endswith(b"; going on without it\n")


def start_time(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[19])


def test_termination_while_a_pipe_is_silent(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    with (
        started("sum", "-a", "sha256", *TWO, "fifo", cwd=tmp_path) as process,
        (tmp_path / "fifo").open("wb"),
    ):
        simulators = children(process.pid)
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM
    assert [is_running(pid) for pid in simulators] == [False, False]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["info", *TWO], "takes one -d"),
        (["selftest", *TWO], "takes one -d"),
        (["bench", "-a", "sha256", *TWO], "takes one -d"),
        (["kat", "-a", "sha256", "cases", *TWO], "takes one -d"),
        (["sum", "-a", "sha256", "--trace", "waves.fst", *TWO], "only one device"),
        (["sum", "-a", "sha256", "-d", "./port", "-d", "./port"], "more than once"),
    ],
)
def test_refusals(tmp_path, arguments, complaint):
    (tmp_path / "cases").write_text(f"Len = 0\nMsg = 00\nMD = {'00' * 32}\n")
    assert complaint in refusal(hashsoc(*arguments, cwd=tmp_path), 2)

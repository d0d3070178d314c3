"""The command as a process: signals, pipes, terminals and `hashsoc sim`."""

import hashlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.host.cli.helpers import (
    children,
    complaints,
    is_running,
    read_to_end,
    refusal,
    started,
)
from tests.support import ENGINES, SIM, hashsoc

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc and /dev/full")

SUM = ("sum", "-a", "sha256", "-d", SIM)
SERVE = ("sim", *(f"--engine={engine}" for engine in ENGINES))


def finish(process):
    stdout, stderr = process.communicate(timeout=600)
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_ends_the_simulator_too(number, status):
    with started(*SUM, "/dev/null", "/dev/zero") as process:
        assert process.stdout.readline().endswith(b"/dev/null\n")
        (simulator,) = children(process.pid)
        process.send_signal(number)
        result = finish(process)
    assert (result.returncode, complaints(result)) == (status, [])
    assert not is_running(simulator)


def test_a_closed_pipe_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    with started(*SUM, "/dev/null", stdout=writer) as process:
        os.close(writer)
        result = finish(process)
    assert (result.returncode, complaints(result)) == (128 + signal.SIGPIPE, [])


def test_a_full_disk_is_reported():
    with Path("/dev/full").open("wb") as full, started("cores", stdout=full) as process:
        result = finish(process)
    assert result.returncode == 1
    assert complaints(result) == ["hashsoc: write error: No space left on device"]


def test_a_terminal_gets_progress_and_no_escape_from_a_name(tmp_path):
    name = "[bold]\x1b]0;title\x07"
    (tmp_path / name).touch()
    ours, theirs = os.openpty()
    streams = {"stdin": subprocess.PIPE, "stdout": theirs, "stderr": theirs}
    with started(*SUM, name, f"{name}gone", "-", cwd=tmp_path, **streams) as process:
        os.close(theirs)
        shown = b""
        while b"No such file" not in shown:
            shown += os.read(ours, 4096)
        time.sleep(1.1)
        process.communicate(b"slow input", timeout=60)
    shown += read_to_end(ours)
    os.close(ours)
    assert shown.count(rb"[bold]\x1b]0;title\x07") == 2
    assert b"\x1b]" not in shown
    assert b" left\r\x1b[K" + hashlib.sha256(b"slow input").hexdigest().encode() in shown


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_sim_serves_until_a_signal(number):
    with started(*SERVE) as server:
        port = server.stdout.readline().decode().strip()
        (simulator,) = children(server.pid)
        result = hashsoc("sum", "-a", "sha256", "-d", port, input=b"abc")
        assert result.stdout.split()[0].decode() == hashlib.sha256(b"abc").hexdigest()
        server.send_signal(number)
        assert finish(server).returncode == 0
    assert not is_running(simulator)


def test_a_busy_port_is_refused_and_its_user_undisturbed():
    with started(*SERVE) as server:
        port = server.stdout.readline().decode().strip()
        arguments = ("sum", "-a", "sha256", "-d", port, "/dev/null", "-")
        with started(*arguments, stdin=subprocess.PIPE) as first:
            first.stdout.readline()
            assert port in refusal(hashsoc("info", "-d", port), 3)
            stdout, _ = first.communicate(b"abc", timeout=60)
    assert stdout.split()[0].decode() == hashlib.sha256(b"abc").hexdigest()

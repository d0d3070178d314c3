"""The command in an interpreter from which the names that Windows or macOS lack are taken away."""

import hashlib
import subprocess
import sys

import pytest

from tests.host.cli.helpers import refusal
from tests.support import ENGINES, SIM, hashsoc

WINDOWS = """
# These pick their own code for each system, so they are loaded while the names are still there.
import pathlib, selectors, shutil, subprocess, serial, serial.tools.list_ports, typer
serial.tools.list_ports.comports = list

sys.modules.update(dict.fromkeys(["fcntl", "grp", "pwd", "termios", "tty", "pty", "resource"]))
remove(signal, "SIGHUP SIGPIPE SIGKILL SIGALRM SIGCHLD SIGQUIT SIGSTOP alarm pthread_sigmask")
remove(os, "killpg pread pwrite register_at_fork fork openpty ttyname getuid geteuid setsid")
remove(os, "mkfifo O_NONBLOCK sched_getaffinity")
remove(socket, "MSG_DONTWAIT AF_UNIX")
remove(select, "poll epoll")
selectors.DefaultSelector = selectors.SelectSelector

def absent(_):
    raise AttributeError("sendmsg or recvmsg")
socket.socket.sendmsg = socket.socket.recvmsg = property(absent)
sys.platform = "win32"
"""
MACOS = 'remove(socket, "SOCK_SEQPACKET")'
PROGRAM = """
import os, select, signal, socket, sys, sysconfig
sysconfig.get_config_vars()

def remove(module, names):
    for name in names.split():
        vars(module).pop(name, None)
{}
from hashsoc.host.cli.application import main
sys.exit(main())
"""


def command_on(system, *arguments):
    return [sys.executable, "-c", PROGRAM.format(system), *arguments]


def on_windows(*arguments):
    command = command_on(WINDOWS, *arguments)
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=600)


@pytest.fixture(scope="module")
def board():
    """A simulator on loopback, served without the names that macOS lacks."""
    engines = [f"--engine={name}" for name in ENGINES]
    command = command_on(MACOS, "sim", "--udp", "0", *engines)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            name = process.stdout.readline().strip()
            assert name.startswith("udp://127.0.0.1:")
            yield name
        finally:
            process.terminate()


@pytest.mark.parametrize(
    ("argument", "shown"),
    [("--version", b"hashsoc "), ("--help", b"selftest"), ("cores", b"sha256")],
)
def test_commands_that_need_no_device_run_on_windows(argument, shown):
    result = on_windows(argument)
    assert result.returncode == 0 and shown in result.stdout, result.stderr


def test_doctor_on_windows_asks_only_for_what_can_work_there():
    result = on_windows("doctor")
    assert b"WSL" in result.stdout and b"openFPGALoader" in result.stdout, result.stderr
    assert b"verilator" not in result.stdout


def test_windows_talks_to_a_board(board, tmp_path):
    (path := tmp_path / "data").write_bytes(data := bytes(range(256)) * 100)
    result = on_windows("sum", "-a", "sha256", "-d", board, path)
    assert result.stdout[:64].decode() == hashlib.sha256(data).hexdigest(), result.stderr
    result = on_windows("info", "-d", board)
    assert result.returncode == 0 and b"sha256:x1" in result.stdout, result.stderr


def test_a_simulator_serves_udp_without_seqpacket(board):
    result = hashsoc("sum", "-a", "sha256", "-d", board, input=b"abc")
    assert result.stdout.startswith(b"ba7816bf"), result.stderr


def test_windows_gets_a_shipped_bitstream(tmp_path):
    result = on_windows("build", "ulx3s", "-o", tmp_path)
    assert b"using the shipped bitstream" in result.stderr
    assert b"Part: LFE5U-85F" in (tmp_path / "hashsoc.bit").read_bytes()


@pytest.mark.parametrize(
    "arguments", [["info", "-d", SIM], ["sim", "--udp=0"], ["build", "ulx3s", "--rebuild"]]
)
def test_simulating_and_building_on_windows_get_one_line(arguments):
    assert "need Linux or macOS" in refusal(on_windows(*arguments), 3)

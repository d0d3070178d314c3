import signal
import sys

import pytest
from serial.tools import list_ports

from hashsoc.host.cli import application


@pytest.fixture(autouse=True)
def usb(monkeypatch):
    """The attached serial ports. No test sees a real one."""
    attached = []
    monkeypatch.setattr(list_ports, "comports", lambda: list(attached))
    monkeypatch.delenv("HASHSOC_DEVICE", raising=False)
    return attached


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `hashsoc` in this process. Gives its status, its output and its last message."""
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["hashsoc", *map(str, arguments)])
        status = application.main()
        output, messages = capsys.readouterr()
        return status, output, messages.strip().rpartition("\n")[2]

    return run

"""Simulators whose transport a test can get at."""

import shutil
import socket
from contextlib import contextmanager

from hashsoc.host.transport import SocketTransport
from hashsoc.soc.simulator import Simulator, simulated_plan
from tests.support import ENGINES


def build(engines=ENGINES, clocks=None):
    return Simulator.build(simulated_plan(engines, clocks))


def tampered(engines, folder, change):
    """A simulator whose top-level Verilog has been through `change`."""
    sound = build(engines)
    shutil.copytree(sound.folder, folder, dirs_exist_ok=True)
    top = folder / "hashsoc.v"
    before = top.read_text()
    top.write_text(change(before))
    assert top.read_text() != before
    return Simulator.compile(sound.plan, None, folder)


@contextmanager
def line_to(simulator, remains=None):
    near, far = socket.socketpair()
    with near, far, simulator.run(far.fileno(), remains=remains):
        near.settimeout(120)
        yield near


class Wire(SocketTransport):
    """Outlives each connection, as a board's line does."""

    def __init__(self, line):
        super().__init__(line)
        self.socket = line

    def close(self):
        pass

"""Simulators whose transport a test can get at."""

import os
import random
import re
import shutil
import socket
import tty
from contextlib import contextmanager

from hashsoc.host.link.transport import SocketTransport
from hashsoc.soc.sim.simulator import Simulator, simulated_plan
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


def full_name(verilog, ending):
    """The one signal whose name ends so. Migen chooses what comes before."""
    (name,) = re.findall(rf"^(?:reg|wire) +(?:\[\d+:0\] +)?((?:\w+_)?{ending})\b", verilog, re.M)
    return name


@contextmanager
def line_to(simulator, remains=None):
    near, far = socket.socketpair()
    with near, far, simulator.run(far.fileno(), remains=remains):
        near.settimeout(120)
        yield near


@contextmanager
def port_to(simulator):
    near, far = os.openpty()
    try:
        tty.setraw(far)
        with simulator.run(near):
            yield os.ttyname(far)
    finally:
        os.close(near)
        os.close(far)


class Wire(SocketTransport):
    """Outlives each connection, as a board's line does."""

    def __init__(self, line):
        super().__init__(line)
        self.socket = line

    def close(self):
        pass


class Noisy(Wire):
    """Drops, flips, inserts and repeats bytes, in both directions."""

    window, poll_seconds = 16, 0.05

    def __init__(self, line, one_in, seed=3):
        super().__init__(line)
        self.chance, self.one_in = random.Random(seed), one_in
        self.faults = self.carried = 0

    def damage(self, data):
        self.carried += len(data)
        chance, passed = self.chance, b""
        while (at := int(chance.expovariate(1 / self.one_in))) < len(data):
            byte, other = data[at], chance.randrange(256)
            instead = chance.choice([[], [byte ^ 1 << other % 8], [other, byte], [byte] * 2])
            passed, data = passed + data[:at] + bytes(instead), data[at + 1 :]
            self.faults += 1
        return passed + data

    def write(self, data):
        super().write(self.damage(data))

    def read(self, wait):
        return self.damage(super().read(wait))

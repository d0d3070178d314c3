"""The nearest thing to a board: the smallest one's netlist, from reset, over its UART's pins."""

import hashlib
from contextlib import contextmanager
from dataclasses import replace

import pytest

from hashsoc.boards.design import choose_design
from hashsoc.host import Device, EngineDisabledError, link
from tests.boards import netlist
from tests.soc.running import Wire, line_to

pytestmark = pytest.mark.full


class SlowWire(Wire):
    """Cell by cell, a simulated millisecond takes seconds."""

    poll_seconds, patience_seconds = 120, 1800


@pytest.fixture(autouse=True)
def slow_pulse(monkeypatch):
    monkeypatch.setattr(link, "PULSE_SECONDS", SlowWire.poll_seconds)


@pytest.fixture(scope="module")
def simulator(tmp_path_factory):
    return netlist.simulator(choose_design("ulx3s", "12F"), tmp_path_factory.mktemp("netlist"))


@contextmanager
def connected(simulator):
    with line_to(simulator) as line, Device(SlowWire(line)) as device:
        yield device


def test_the_netlist_passes_its_self_test_and_hashes(simulator):
    with connected(simulator) as device:
        assert device.info.build_id == (simulator.folder / "build_id.txt").read_text()
        (engine,) = device.selftest().engines
        assert engine.enabled and engine.passed > 0 and engine.failed == 0
        assert device.new("sha256", b"abc").digest() == hashlib.sha256(b"abc").digest()


def test_one_stuck_flip_flop_fails_the_self_test(simulator, tmp_path):
    (tmp_path / netlist.FAULT).touch()
    with connected(replace(simulator, folder=tmp_path)) as device:
        (engine,) = device.status().engines
        assert not engine.enabled and engine.failed > 0
        with pytest.raises(EngineDisabledError):
            device.new("sha256", b"abc").digest()

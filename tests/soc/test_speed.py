"""Speed in simulated cycles, which is the same on every machine."""

import hashlib
import random

import pytest

from hashsoc.boards.support.board import find_board
from hashsoc.host import connect
from hashsoc.host.connection import start
from hashsoc.soc.sim.simulator import Simulator, simulated_plan
from tests.models import model
from tests.support import SIM, pattern

KIB = 1024


@pytest.mark.full
def test_eight_cubehash_units_are_kept_busy():
    with connect("sim:cubehash:x1-par8") as device:
        result = device.bench("cubehash512", 256 * KIB, 8)
    blocks = 256 * KIB // 32 + 1 + 10  # The message, its padding, the finalisation.
    assert result.ideal_cycles == 8 * blocks * 16 // 8
    assert 0.95 <= result.ideal_cycles / result.engine_cycles <= 1
    messages = [pattern(i, 256 * KIB) for i in range(8)]
    assert result.digests == [model("cubehash512").digest(data).hex() for data in messages]


def test_one_short_sha512_message():
    with connect("sim:sha512:x1") as device:
        result = device.bench("sha512", KIB, 1)
    assert result.ideal_cycles == (8 + 1) * 81
    assert 0.7 <= result.ideal_cycles / result.engine_cycles <= 1
    assert result.digests == [hashlib.sha512(pattern(0, KIB)).hexdigest()]
    assert result.mbit_s == pytest.approx(8 * KIB * 50 / result.engine_cycles)


@pytest.mark.parametrize(
    ("engine", "name", "size", "limit"),
    [
        ("sha256:x1", "sha256", 32, 85),
        pytest.param("keccak:x1", "sha3-256", 64, 44, marks=pytest.mark.full),
        pytest.param("sha256:x1-par8", "sha256", 64, 25, marks=pytest.mark.full),
    ],
)
def test_cycles_a_message_in_a_batch(engine, name, size, limit):
    with connect(f"sim:{engine}") as device:
        result = device.bench(name, size, 256, batch=True)
    assert result.digests == [hashlib.new(name, pattern(i, size)).hexdigest() for i in range(256)]
    assert result.ideal_cycles <= result.engine_cycles <= 256 * limit


@pytest.mark.full
@pytest.mark.parametrize("units", [17, 25, 33])
def test_more_cubehash_units_than_one_port_could_feed(units):
    with connect(f"sim:cubehash:x1-par{units}") as device:
        result = device.bench("cubehash256", 256 * KIB, units)
    assert result.ideal_cycles == (256 * KIB // 32 + 1 + 10) * 16
    assert 0.9 <= result.ideal_cycles / result.engine_cycles <= 1
    messages = [pattern(i, 256 * KIB) for i in range(units)]
    assert result.digests == [model("cubehash256").digest(data).hex() for data in messages]


@pytest.mark.full
@pytest.mark.parametrize(
    ("engine", "name"),
    [("bmw256:f4h-ppl4-par2", "bmw256"), ("cubehash:x1-ppl2-par4", "cubehash256")],
)
def test_pipelines_that_need_every_cycle_of_their_port_are_kept_busy(engine, name):
    with connect(f"sim:{engine}") as device:
        result = device.bench(name, 64 * KIB, 8)
    assert 0.9 <= result.ideal_cycles / result.engine_cycles <= 1
    assert result.digests == [model(name).digest(pattern(i, 64 * KIB)).hex() for i in range(8)]


def test_cycles_are_the_engines_own():
    with connect(SIM, clocks={"sha256:x1": 10}) as device:
        result = device.bench("sha256", 4 * KIB + 3, 2)
    assert 0.9 <= result.ideal_cycles / result.engine_cycles <= 1
    assert result.digests == [hashlib.sha256(pattern(i, 4 * KIB + 3)).hexdigest() for i in (0, 1)]


def uart_seconds(sizes):
    """For each size, from asking the time to being told it after the digest, on the pins."""
    board = find_board("ulx3s")
    simulator = Simulator.build(simulated_plan(board.profiles["default"]), board.baud)
    with start(simulator, reply_delay=0.016) as device:
        for size in sizes:
            data, before = random.Random(size).randbytes(size), device.status().cycles
            assert device.new("sha256", data).digest() == hashlib.sha256(data).digest()
            yield (device.status().cycles - before) / device.info.cpu_hz


@pytest.mark.full
def test_the_uart_is_kept_full_despite_slow_replies():
    """More than the ring holds, so that credits count; the two round trips are taken off."""
    empty, full = uart_seconds([0, 80 * KIB])
    assert empty >= 2 * 0.016
    assert 0.95 <= 80 * KIB / (full - empty) / 300_000 <= 1


@pytest.mark.full
def test_a_long_file_on_the_uart_with_nothing_taken_off():
    (seconds,) = uart_seconds([512 * KIB])
    assert 0.95 <= 512 * KIB / seconds / 300_000 <= 1

"""Batches, and failed checks of the DMA, in the firmware compiled for the host."""

import subprocess

import pytest

from hashsoc.host import Device, DeviceError
from hashsoc.soc.generate import FIRMWARE, FIRMWARE_INCLUDES
from tests.firmware import native
from tests.firmware.native import stand_in_digest
from tests.firmware.test_native_hangs import CUBE, LARGE, POISON, SKEIN, assert_works, verdicts
from tests.lane_messages import new_on_lane
from tests.raw_records import hash_frames
from tests.support import pattern

SIZES = [[0, 1, 1, 31, 32, 32, 33], [55, 56, 64, 64, 200], [7] * 16] * 3
FRAMES = [[pattern(i, size) for i, size in enumerate(sizes)] for sizes in SIZES]
POISONED = [*FRAMES[:2], [POISON] * 8, *FRAMES[:2]]
KINDS = [(CUBE, None), ("sha256", None), ("sha256", b"key"), (SKEIN, None), (SKEIN, b"key")]


def assert_records_work(transport, plan, name, key):
    options = {"key": key} if key else {}
    expected = [stand_in_digest(name, record, **options) for frame in FRAMES for record in frame]
    assert hash_frames(transport, plan, name, FRAMES, key) == b"".join(expected)


@pytest.mark.parametrize(("name", "key"), KINDS)
def test_a_fault_fails_records_and_the_next_are_right(faults_program, faults_plan, name, key):
    with native.run(faults_program, CORRUPT=f"{8 * len(POISON)} 0") as transport:
        with pytest.raises(DeviceError, match="damaged data"):
            hash_frames(transport, faults_plan, name, POISONED, key)
        assert_records_work(transport, faults_plan, name, key)


@pytest.mark.parametrize(
    ("options", "repeats"), [({}, 0), ({"key": b"secret"}, 0), ({"key": b"secret"}, 1)]
)
def test_a_fault_fails_every_message_that_has_a_lane(faults_program, options, repeats):
    """A repeat strikes while the key is being wiped."""
    fault = f"{8 * len(POISON)} {repeats}"
    with native.run(faults_program, CORRUPT=fault) as transport, Device(transport) as device:
        bystander, victim = (
            new_on_lane(device, "sha256", LARGE),
            device.new(CUBE, POISON, **options),
        )
        for message in (victim, bystander):
            with pytest.raises(DeviceError, match="damaged data"):
                message.digest()
        assert_works(device)
        assert device.new(CUBE, b"a", key=b"k").digest() == stand_in_digest(CUBE, b"a", key=b"k")
        assert verdicts(device.selftest()) == ["OK"] * 3


def test_a_fault_fails_a_benchmark(faults_program):
    fault = f"{8 * len(POISON)} 0"
    with native.run(faults_program, CORRUPT=fault) as transport, Device(transport) as device:
        with pytest.raises(DeviceError, match="damaged data"):
            device.bench(CUBE, len(POISON), 8)
        assert_works(device)


@pytest.mark.parametrize("jams", [0, 1])
def test_a_lane_that_hangs_in_a_batch_is_found(faults_program, faults_plan, jams):
    with native.run(faults_program, HANG=f"{8 * len(POISON)} {1 << 2} {jams} 0") as transport:
        with pytest.raises(DeviceError, match="a lane hung"):
            hash_frames(transport, faults_plan, CUBE, POISONED)
        assert_records_work(transport, faults_plan, "sha256", None)
        with Device(transport) as device:
            assert verdicts(device.status()) == ["lane 2 HUNG, disabled", "OK", "OK"]
            assert_works(device)


def test_a_batch_that_cannot_work_is_refused(faults_program, tmp_path):
    tables = faults_program.parent
    sources = [FIRMWARE / "scheduler" / name for name in ("batch.c", "lane.c", "watchdog.c")]
    sources += [
        *FIRMWARE.glob("common/*.c"),
        *FIRMWARE.glob("constructions/*.c"),
        native.HERE / "batch_refusals.c",
    ]
    sources += [tables / "config.c"]
    flags = [*native.FLAGS, *native.SANITIZERS, f"-I{tables}", *FIRMWARE_INCLUDES]
    subprocess.run(["gcc", *flags, *sources, "-o", tmp_path / "refusals"], check=True)
    subprocess.run([tmp_path / "refusals"], check=True)

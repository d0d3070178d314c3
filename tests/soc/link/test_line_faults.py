"""Bytes that go astray on the serial line of the simulated SoC, and a device that is reset."""

import hashlib
import random

import pytest

from hashsoc.gateware.link.wire import Request
from hashsoc.host import Device, DeviceError, Job
from hashsoc.host.link import frames
from tests.soc.link.test_console import read_to_prompt
from tests.soc.running import Noisy, Wire, build, line_to


@pytest.fixture(scope="module")
def line():
    with line_to(build()) as line:
        read_to_prompt(line)
        yield line


def check(device, files):
    jobs = [Job(("sha512", "sha256")[i % 2], [data]) for i, data in enumerate(files)]
    assert list(device.hash_all(jobs)) == [
        hashlib.new(job.algorithm, *job.chunks).digest() for job in jobs
    ]


@pytest.mark.parametrize(
    ("one_in", "least"),
    [
        (10_000, 20),
        pytest.param(10_000, 1000, marks=pytest.mark.soak),
        pytest.param(1000, 9000, marks=pytest.mark.soak),
    ],
)
def test_every_file_finishes_on_a_noisy_line(line, one_in, least):
    wire, chance, count = Noisy(line, one_in), random.Random(least), 0
    while wire.faults < least:
        sizes = [70_000, *(chance.randrange(most) for most in [200, 200, 5000] * 10)]
        with Device(wire) as device:
            check(device, map(chance.randbytes, sizes))
        count += len(sizes)
    print(f"\n{wire.faults} faults in {wire.carried} bytes on the line; {count} files, all right")


def captured(connection, *kinds):
    """Frames as they are on the line, between lines for the console."""
    packed = [frames.pack_request(connection, kind, 0, connection, 0, b"", 0) for kind in kinds]
    return b"\rselftest\r\n".join([b"", *map(frames.stuff, packed), *packed, b""])


class Unframing(Wire):
    """One frame of data in three goes through `spoil`."""

    window, poll_seconds = 4, 0.05

    def __init__(self, line, spoil):
        super().__init__(line)
        self.spoil, self.chance, self.spoilt, self.heard = spoil, random.Random(1), 0, b""

    def send(self, frame):
        data = frames.stuff(frame)
        if frame[4] == Request.DATA and self.chance.random() < 1 / 3:
            data, self.spoilt = self.spoil(data), self.spoilt + 1
        self.write(data)

    def read(self, wait):
        data = super().read(wait)
        self.heard += data
        return data


def lay_bare(data):
    """Puts back the zeros that stuffing took out, so that captured frames are frames again."""
    return b"\0" + frames.unstuff(data.strip(b"\0")) + b"\0"


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda data: data.strip(b"\0"), id="no zeros"),
        pytest.param(lambda data: data[:700], id="no end"),
        pytest.param(lambda data: data[700:], id="no start"),
        pytest.param(lambda data: data.replace(b"\rself", b"\0\rself"), id="zeros before commands"),
        pytest.param(lambda data: data.replace(b"test\r\n", b"test\r\n\0"), id="and before frames"),
    ],
)
def test_a_file_is_never_taken_for_frames_or_commands(line, spoil):
    wire = Unframing(line, spoil)
    file = captured(77, Request.GOODBYE, Request.CANCEL) + captured(78, Request.HELLO)
    with Device(wire, connection=77) as device:
        check(device, [file * 60] * 2)
    assert wire.spoilt
    assert b"passed" not in wire.heard


def test_nor_if_frames_of_another_connection_are_laid_bare(line):
    wire = Unframing(line, lay_bare)
    with Device(wire) as device:
        check(device, [captured(78, Request.GOODBYE, Request.END, Request.SELFTEST) * 80])
    assert wire.spoilt
    assert b"passed" not in wire.heard


def test_a_greeting_that_is_laid_bare_ends_the_connection_with_no_digest(line):
    with Device(Unframing(line, lay_bare)) as device, pytest.raises(DeviceError, match="taken by"):
        check(device, [captured(78, Request.HELLO) * 400])


def test_a_reset_in_the_middle_of_a_frame_is_noticed(line):
    """From there on, the line leads to a device that has just been switched on."""

    class Reset(Wire):
        bytes_left = 20_000

        def write(self, data):
            if 0 <= self.bytes_left < len(data):
                super().write(data[: self.bytes_left])
                self._line, data = fresh, data[self.bytes_left :]
                self.bytes_left = -1
            self.bytes_left -= len(data)
            super().write(data)

    with line_to(build()) as fresh:
        with Device(Reset(line)) as device, pytest.raises(DeviceError, match="was reset"):
            check(device, [b"\rselftest\r" * 10_000])
        with Device(Wire(fresh)) as device:
            check(device, [b"abc"])

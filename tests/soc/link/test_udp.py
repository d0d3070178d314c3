"""The protocol over UDP, on a simulated ECPIX-5: its speed, and who owns the device."""

import random
import socket
from urllib.parse import urlsplit

import pytest
import serial

from hashsoc.bench import ethernet
from hashsoc.gateware.link.wire import Reply, Request
from hashsoc.host import Device, DeviceError, Job, UsageError, connect
from hashsoc.host.link import frames
from hashsoc.host.link.udp import UdpTransport
from hashsoc.soc.sim.simulator import serve_plan
from tests.models import model

ALGORITHM = ethernet.ALGORITHM


def digest(data):
    return model(ALGORITHM).digest(data)


@pytest.fixture(scope="module")
def server():
    with serve_plan(ethernet.board_plan("ecpix5"), round_trip=ethernet.ROUND_TRIP) as server:
        ethernet.transfer(server.udp, b"")  # Waits out the self-test.
        yield server


def patient(server, share=0.0, **options):
    transport = ethernet.LossyTransport(server.udp, share)
    transport.poll_seconds = 0.1
    return Device(transport, **options)


def test_many_files_on_a_very_bad_network(server):
    chance = random.Random(1)
    jobs = [Job(ALGORITHM, [chance.randbytes(size)]) for size in (30_000, *range(0, 3000, 50))]
    with patient(server, share=0.05) as device:
        assert list(device.hash_all(jobs)) == [digest(*job.chunks) for job in jobs]


@pytest.mark.full
def test_a_long_file_at_100_megabytes_a_second_and_half_that_with_mishaps(server):
    data = random.Random(0).randbytes(ethernet.FILE_BYTES)
    clean, unlucky = (ethernet.transfer(server.udp, data, share) for share in (0, 0.01))
    assert clean.digest == unlucky.digest == digest(data)
    assert clean.megabytes_a_second >= 100
    assert unlucky.megabytes_a_second >= clean.megabytes_a_second / 2
    assert unlucky.mishaps > 50


def test_another_host_is_told_that_it_is_busy(server):
    with patient(server) as owner:
        message = owner.new(ALGORITHM, bytes(5000))
        for name in (server.udp, server.port):
            with pytest.raises(DeviceError, match="is busy; another host"):
                connect(name)
        assert message.digest() == digest(bytes(5000))


def test_a_host_on_the_serial_line_keeps_the_device_too(server):
    with connect(server.port) as owner:
        message = owner.new(ALGORITHM, bytes(5000))
        with pytest.raises(DeviceError, match="is busy; another host"):
            connect(server.udp)
        assert message.digest() == digest(bytes(5000))


def test_another_host_with_the_same_id_can_neither_disturb_nor_read(server):
    address = urlsplit(server.udp)
    with patient(server, connection=77) as owner, socket.socket(type=socket.SOCK_DGRAM) as other:
        other.connect((address.hostname, address.port))
        other.settimeout(120)
        message = owner.new(ALGORITHM, bytes(3000))
        kinds = [Request.RESEND, Request.POLL, Request.CANCEL, Request.END]
        for sequence in range(77, 85):
            other.send(b"noise")
            other.send(frames.pack_request(77, Request.GOODBYE, 0, 0, 0, b"", 0))
            for kind in kinds:
                other.send(frames.pack_request(77, kind, 0, sequence, 77, b"", 0))
            for _ in kinds:
                answer = frames.unpack_reply(other.recv(2048))
                assert answer[1:] == (Reply.STRANGER, 0, 0, 0, 0, b"")
        assert message.digest() == digest(bytes(3000))


def test_the_console_is_muted_while_a_host_has_the_device(server):
    connect(server.port).close()  # So that no earlier host on its own line keeps it muted.
    with serial.Serial(server.port, timeout=1) as console:
        assert any(console.write(b"\r") and b"> " in console.read(1000) for _ in range(100))
        with patient(server) as owner:
            console.reset_input_buffer()
            message = owner.new(ALGORITHM, bytes(3000))
            console.write(b"selftest\r")
            owner.status()
            assert message.digest() == digest(bytes(3000))
            assert console.in_waiting == 0


def test_the_claim_of_a_dead_host_lapses(server):
    transport = ethernet.LossyTransport(server.udp, 0)
    with Device(transport) as dead:
        dead.new(ALGORITHM, bytes(5000))
        transport.send = lambda frame: None
    with patient(server) as device:
        assert device.new(ALGORITHM, b"abc").digest() == digest(b"abc")


def test_nothing_listens():
    with socket.socket(type=socket.SOCK_DGRAM) as placeholder:
        placeholder.bind(("127.0.0.1", 0))
        port = placeholder.getsockname()[1]
    with pytest.raises(DeviceError, match=f"udp://127.0.0.1:{port}: nothing listens"):
        connect(f"UDP://127.0.0.1:{port}/")


def test_a_device_that_stays_silent(monkeypatch):
    monkeypatch.setattr(UdpTransport, "patience_seconds", 0.1)
    with socket.socket(type=socket.SOCK_DGRAM) as muted:
        muted.bind(("127.0.0.1", 0))
        with pytest.raises(DeviceError, match="does not answer; is it running hashsoc at this"):
            connect(f"udp://127.0.0.1:{muted.getsockname()[1]}")


@pytest.mark.parametrize(
    "name", ["udp://", "udp://:5", "udp://127.0.0.1:0", "udp://127.0.0.1:70000"]
)
def test_names_that_are_no_device(name):
    with pytest.raises(UsageError, match="is not a device name"):
        connect(name)

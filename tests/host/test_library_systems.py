"""Other people's machines: small MTUs, many open files, and what Windows and macOS lack."""

import errno
import multiprocessing
import os
import random
import resource
import select
import socket
import threading
from contextlib import ExitStack, contextmanager

import pytest
import serial
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from hashsoc.bench.ethernet import ALGORITHM, board_plan, transfer
from hashsoc.boards.support import ports
from hashsoc.boards.support.usb import FT2232H
from hashsoc.host import DeviceError, StoredFile, UsageError, connect
from hashsoc.host.link import mtu
from hashsoc.host.link.polling import ready
from hashsoc.host.link.serial_port import SerialTransport
from hashsoc.host.link.udp import UdpTransport
from hashsoc.soc.sim.simulator import serve_plan
from tests.models import model
from tests.models.hmac import keyed_digest
from tests.support import SIM

DATA = random.Random(1).randbytes(4000)


@pytest.fixture(scope="module")
def board():
    with serve_plan(board_plan("ecpix5")) as server:
        transfer(server.udp, b"")  # Waits out the self-test.
        yield server


@contextmanager
def narrow_path(board, path_mtu):
    """A relay that drops what does not fit. Gives its name, and the sizes that it passed on."""
    passed, stop = [], threading.Event()

    def relay():
        while not stop.is_set() or ready(near.fileno(), 0):
            arrived = select.select([near, far], [], [], 0.02)[0]
            if near in arrived:
                datagram, host = near.recvfrom(2048)
                if 28 + len(datagram) <= path_mtu:
                    passed.append(28 + far.send(datagram))
            if far in arrived:
                near.sendto(far.recv(2048), host)

    with socket.socket(type=socket.SOCK_DGRAM) as near, socket.socket(type=near.type) as far:
        near.bind(("127.0.0.1", 0))
        far.connect(("127.0.0.1", int(board.udp.rpartition(":")[2])))
        thread = threading.Thread(target=relay)
        thread.start()
        try:
            yield f"udp://127.0.0.1:{near.getsockname()[1]}", passed
        finally:
            stop.set()
            thread.join()


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(UdpTransport, "poll_seconds", 0.2)
    monkeypatch.setattr(UdpTransport, "patience_seconds", 60)


@pytest.mark.parametrize(("path_mtu", "suffix"), [(1500, ""), (1280, ""), (256, "?mtu=256")])
def test_frames_fit_the_path(board, path_mtu, suffix):
    with narrow_path(board, path_mtu) as (name, passed), connect(name + suffix) as device:
        passed.clear()
        digest = device.new(ALGORITHM, DATA, key=DATA[:300]).digest()
    assert digest == keyed_digest(model(ALGORITHM), DATA, None, key=DATA[:300])
    assert max(passed) > path_mtu - 64


def test_the_error_names_the_option(board, monkeypatch):
    monkeypatch.setattr("hashsoc.host.link.reliable.MAX_REPEATS", 2)
    with (
        narrow_path(board, 1280) as (name, _),
        connect(f"{name}?mtu=1500") as device,
        pytest.raises(DeviceError, match=r"\?mtu=1280"),
    ):
        device.new(ALGORITHM, DATA).digest()
    with pytest.raises(UsageError, match="at least 256"):
        connect(f"{name}?mtu=100")


def test_the_search_for_any_limit():
    for limit in range(192, 1457):
        assert limit - 32 < mtu.find_payload(limit.__ge__) <= limit


def test_without_what_windows_lacks(board, monkeypatch, tmp_path):
    for module, name in [(socket, "MSG_DONTWAIT"), (select, "poll"), (os, "pread")]:
        monkeypatch.delattr(module, name)
    monkeypatch.setattr(UdpTransport, "segmenting", False)
    (tmp_path / "file").write_bytes(DATA)
    part = b"".join(StoredFile(tmp_path / "file").read(5, 3000))
    with connect(board.udp) as device:
        assert device.new(ALGORITHM, part).digest() == model(ALGORITHM).digest(DATA[5:3000])


def test_with_1500_files_open(board):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= limits[1] < 2000:
        pytest.skip("this system allows too few open files")
    with ExitStack() as stack:
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(2000, limits[0]), limits[1]))
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        for _ in range(1500):
            stack.callback(os.close, os.open(__file__, os.O_RDONLY))
        for name in (board.udp, board.port, SIM):
            with connect(name) as device:
                assert device.new(ALGORITHM, b"a").digest() == model(ALGORITHM).digest(b"a")


@pytest.fixture
def terminal():
    ends = os.openpty()
    yield os.ttyname(ends[1])
    for end in ends:
        os.close(end)


def test_a_forked_child_does_not_keep_a_port_locked(terminal):
    forking, transport = multiprocessing.get_context("fork"), SerialTransport(terminal)
    with forking.Pool(1):
        with pytest.raises(DeviceError, match="busy"):
            SerialTransport(terminal)
        transport.close()
        SerialTransport(terminal).close()


def test_a_pseudo_terminal_that_refuses_the_rate_as_on_macos(terminal, monkeypatch):
    refused = []

    def refuse(self, baud):
        refused.append(baud)
        raise OSError(errno.ENOTTY, "Inappropriate ioctl for device")

    monkeypatch.setattr(serial.Serial, "_set_special_baudrate", refuse)
    SerialTransport(terminal, 3_000_001).close()
    assert refused == [3_000_001]


@pytest.mark.parametrize(
    "channels",
    [
        [("/dev/ttyUSB0", "1-2:1.0", "FT1"), ("/dev/ttyUSB1", "1-2:1.1", "FT1")],
        [("/dev/cu.usbserial-FT10", "20-2", "FT1"), ("/dev/cu.usbserial-FT11", "20-2", "FT1")],
        [("/dev/cu.usbserial-FT11", "20-2", "FT1")],
        [("COM3", None, "FT1A"), ("COM4", None, "FT1B")],
    ],
    ids=["linux", "macos", "macos-jtag-claimed", "windows"],
)
def test_the_jtag_channel_is_left_out(monkeypatch, channels):
    attached = []
    for name, location, number in reversed(channels):
        attached.append(port := ListPortInfo(name, skip_link_detection=True))
        port.vid, port.pid = FT2232H.vendor, FT2232H.product
        port.location, port.serial_number = location, number
    monkeypatch.setattr(list_ports, "comports", lambda: attached)
    assert ports.attached_boards() == [channels[-1][0]]

"""The things that carry frames, unreliably."""

import errno
import socket
import struct
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress

import serial

from hashsoc.gateware.link import wire
from hashsoc.host.errors import DeviceError
from hashsoc.host.link import frames
from hashsoc.host.link.mtu import payload_for
from hashsoc.host.link.polling import PollingSerial, ready

DEFAULT_BAUD = 3_000_000
PSEUDO_TERMINAL_BAUD = 38_400
"""Any standard rate would do: a pseudo-terminal ignores it."""
UDP_SEGMENT = 103
"""Linux's option for sending many datagrams in one call."""
LOSSES = (errno.ENOBUFS, errno.EMSGSIZE)
"""Errors that mean only that a datagram was lost: to a full queue, or to the path's MTU."""


class Transport(ABC):
    name: str
    window: int
    """Frames to have in flight: enough to cover the round trip, and few to repeat after a loss."""
    poll_seconds: float
    """Silence after which the device is asked what it has."""
    patience_seconds: float
    """Silence after which it is given up."""
    burst = 1
    """Frames to send at a time."""
    silence_hint = "is it running hashsoc, at this baud rate?"
    loss_hint = ""
    """Ends the error for a link that loses every frame."""
    max_payload = wire.MAX_PAYLOAD
    size_unknown = False
    """The path may drop frames shorter than `max_payload` allows, so it has to be probed."""

    @abstractmethod
    def send(self, frame: bytes) -> None: ...

    def send_alike(self, burst: Sequence[bytes]) -> None:
        """Frames of one length, and no more than `window`."""
        for frame in burst:
            self.send(frame)

    @abstractmethod
    def receive(self, wait: bool) -> list[bytes]:
        """The frames that have arrived. With `wait`, waits up to `poll_seconds` for some bytes."""

    @abstractmethod
    def close(self) -> None: ...


class ByteTransport(Transport):
    """Frames on a stream of bytes."""

    _unfinished = b""

    def send(self, frame: bytes) -> None:
        try:
            self.write(frames.stuff(frame))
        except OSError as error:
            raise self._lost() from error

    def receive(self, wait: bool) -> list[bytes]:
        try:
            *stuffed, rest = (self._unfinished + self.read(wait)).split(b"\0")
        except OSError as error:
            raise self._lost() from error
        self._unfinished = rest[-2 * wire.MAX_FRAME :]
        return [frames.unstuff(frame) for frame in stuffed if frame]

    def _lost(self) -> DeviceError:
        return DeviceError(f"{self.name}: the device is gone, or takes no more data")

    @abstractmethod
    def write(self, data: bytes) -> None: ...

    @abstractmethod
    def read(self, wait: bool) -> bytes: ...


class SerialTransport(ByteTransport):
    """A serial port, locked while it is open."""

    window = 16
    poll_seconds = 0.1
    _jammed = False

    def __init__(self, port: str, baud: int = DEFAULT_BAUD) -> None:
        self.name = port
        self.patience_seconds = 3 + 20 * wire.MAX_FRAME / baud
        try:
            try:
                self._port = self._open(baud)
            except OSError as error:
                if error.errno != errno.ENOTTY:
                    raise
                # macOS sets other than standard rates by an ioctl that a pseudo-terminal lacks.
                self._port = self._open(PSEUDO_TERMINAL_BAUD)
        except (OSError, ValueError, OverflowError) as error:
            raise DeviceError(f"{port}: {_explain(error)}") from error

    def _open(self, baud: int) -> serial.Serial:
        return (PollingSerial if sys.platform == "linux" else serial.Serial)(
            self.name,
            baud,
            timeout=self.poll_seconds,
            write_timeout=self.patience_seconds,
            exclusive=True,
        )

    def write(self, data: bytes) -> None:
        """A device that is slow to take data, but still speaks, has only lost this frame."""
        if self._jammed:
            raise serial.SerialTimeoutException
        unread = self._port.in_waiting
        try:
            self._port.write(data)
        except serial.SerialTimeoutException:
            if self._port.in_waiting == unread:
                self._jammed = True
                self._port.reset_output_buffer()  # Or closing the port would wait for it to drain.
                raise

    def read(self, wait: bool) -> bytes:
        first = self._port.read(1) if wait else b""
        return first + self._port.read(self._port.in_waiting)

    def close(self) -> None:
        # Unlocks it, or a forked child's copy would keep the lock. Windows refuses this.
        with suppress(OSError, ValueError):
            self._port.exclusive = False
        self._port.close()


class SocketTransport(ByteTransport):
    """The serial line of a simulator of our own, whose time runs slowly and which loses nothing."""

    name = "the simulator"
    window = 64
    poll_seconds = 2.0
    patience_seconds = 120.0

    def __init__(self, line: socket.socket) -> None:
        self._line = line
        line.settimeout(self.patience_seconds)

    def write(self, data: bytes) -> None:
        self._line.sendall(data)

    def read(self, wait: bool) -> bytes:
        if not ready(self._line.fileno(), self.poll_seconds if wait else 0):
            return b""
        if data := self._line.recv(1 << 16):
            return data
        raise ConnectionResetError

    def close(self) -> None:
        self._line.close()


class UdpTransport(Transport):
    """A frame in each datagram."""

    window = 36
    burst = 16
    poll_seconds = 0.002
    patience_seconds = 5.0
    silence_hint = "is it running hashsoc at this address, and is its Ethernet link up?"
    segmenting = sys.platform == "linux" and hasattr(socket.socket, "sendmsg")
    """A call for each datagram would cost more time than a gigabit leaves."""

    def __init__(self, host: str, port: int = wire.UDP_PORT, mtu: int | None = None) -> None:
        self.name = f"udp://{host}:{port}"
        self.loss_hint = f"; if the path has a small MTU, give it, as in {self.name}?mtu=1280"
        self.size_unknown = mtu is None
        if mtu is not None:
            self.max_payload = payload_for(mtu)
        try:
            self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        except OSError as error:
            raise self._lost(error) from error
        try:
            self._socket.connect((host, port))
        except (OSError, TypeError) as error:
            self.close()
            raise self._lost(error) from error
        self._socket.setblocking(False)

    def send(self, frame: bytes) -> None:
        try:
            self._socket.send(frame)
        except BlockingIOError:
            if ready(self._socket.fileno(), self.patience_seconds, write=True):
                UdpTransport.send(self, frame)
        except OSError as error:
            if error.errno not in LOSSES:
                raise self._lost(error) from error

    def send_alike(self, burst: Sequence[bytes]) -> None:
        if self.segmenting and len(burst) > 1:
            size = socket.IPPROTO_UDP, UDP_SEGMENT, struct.pack("H", len(burst[0]))
            try:
                self._socket.sendmsg(burst, [size])
                return
            except BlockingIOError:
                pass
            except OSError:
                self.segmenting = False  # Not every network driver can. Other errors come again.
        super().send_alike(burst)

    def receive(self, wait: bool) -> list[bytes]:
        arrived: list[bytes] = []
        if wait:
            ready(self._socket.fileno(), self.poll_seconds)
        try:
            while len(arrived) < 2 * self.window:
                arrived.append(self._socket.recv(wire.MAX_FRAME))
        except BlockingIOError:
            pass
        except OSError as error:
            if error.errno not in LOSSES:
                raise self._lost(error) from error
        return arrived

    def close(self) -> None:
        self._socket.close()

    def _lost(self, error: Exception) -> DeviceError:
        # Windows reports a closed port as a reset.
        refused = isinstance(error, ConnectionRefusedError | ConnectionResetError)
        cause = "nothing listens there" if refused else getattr(error, "strerror", "no such host")
        return DeviceError(f"{self.name}: {cause}")


def _explain(error: Exception) -> str:
    causes = {
        errno.ENOENT: "no such port; is the board plugged in?",
        errno.EACCES: "permission denied; join the group that owns the port (often dialout)",
        errno.EAGAIN: "the port is busy; another program is using it",
        errno.EBUSY: "the port is busy; another program is using it",
    }
    # On Windows pyserial gives no number, only the text of the system's exception.
    for text, number in ("FileNotFoundError(", errno.ENOENT), ("PermissionError(", errno.EBUSY):
        if text in str(error):
            return causes[number]
    return causes.get(getattr(error, "errno", 0), "not a serial port that takes this baud rate")

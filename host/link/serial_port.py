"""The transport for a serial port."""

import errno
import sys
from contextlib import suppress

import serial

from hashsoc.gateware.link import wire
from hashsoc.host.errors import DeviceError
from hashsoc.host.link.polling import PollingSerial
from hashsoc.host.link.transport import ByteTransport

DEFAULT_BAUD = 3_000_000
PSEUDO_TERMINAL_BAUD = 38_400
"""Any standard rate would do: a pseudo-terminal ignores it."""


class SerialTransport(ByteTransport):
    """A serial port, locked while it is open."""

    window = 16
    poll_seconds = 0.1
    _blocked = False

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
        """Writes a frame. If that times out while the device still sends, the frame is lost."""
        if self._blocked:
            raise serial.SerialTimeoutException
        unread = self._port.in_waiting
        try:
            self._port.write(data)
        except serial.SerialTimeoutException:
            if self._port.in_waiting == unread:
                self._blocked = True
                self._port.reset_output_buffer()  # Or closing the port would wait for it to drain.
                raise

    def read(self, wait: bool) -> bytes:
        first = self._port.read(1) if wait else b""
        return first + self._port.read(self._port.in_waiting)

    def close(self) -> None:
        # Unlock the port, or a forked child's copy would keep the lock. Windows refuses this.
        with suppress(OSError, ValueError):
            self._port.exclusive = False
        self._port.close()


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

"""Waits on file descriptors with `poll`, because Unix's `select` fails from number 1024 on."""

import os
import select
import time
from contextlib import suppress
from typing import Any

import serial


def ready(descriptor: int, seconds: float, write: bool = False) -> bool:
    """Returns whether the descriptor becomes ready, or fails, within `seconds`."""
    if not hasattr(select, "poll"):  # Windows, whose `select` takes any socket.
        wanted = ([], [descriptor]) if write else ([descriptor], [])
        return any(select.select(*wanted, [], seconds))
    poll = select.poll()
    poll.register(descriptor, select.POLLOUT if write else select.POLLIN)
    return bool(poll.poll(1000 * seconds))


class PollingSerial(serial.Serial):
    """A serial port for Linux that uses `poll`. pyserial's classes all call `select` to write."""

    def read(self, size: int = 1) -> bytes:
        """Returns up to `size` bytes. Waits at most `timeout` for the first one."""
        if not size or not ready(self.fileno(), self.timeout or 0):
            return b""
        if data := os.read(self.fileno(), size):
            return data
        raise serial.SerialException("the port is disconnected")

    def write(self, data: Any) -> int:
        rest, deadline = memoryview(data), time.monotonic() + (self.write_timeout or 0)
        while rest:
            left = deadline - time.monotonic()
            if left < 0 or not ready(self.fileno(), left, write=True):
                raise serial.SerialTimeoutException
            with suppress(BlockingIOError):
                rest = rest[os.write(self.fileno(), rest) :]
        return len(data)

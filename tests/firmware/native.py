"""The firmware compiled for the host, under ASan and UBSan, with stand-ins for its drivers."""

import select
import socket
import subprocess
import zlib
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from hashsoc.host.errors import DeviceError
from hashsoc.host.transport import Transport
from hashsoc.soc.firmware_tables import config_header, config_source, known_answers
from hashsoc.soc.generate import FIRMWARE
from tests.models import model
from tests.support import pattern

FLAGS = ["-std=gnu11", "-Wall", "-Wextra", "-Werror", "-g", "-O1"]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


def stand_in_digest(name, data, bits=None, before=0, crc=0):
    """What the stand-in engines give if the firmware pads as the model does.

    `before` bits, whose CRC is `crc`, have gone ahead of `data`.
    """
    bits = 8 * len(data) if bits is None else bits
    crc = zlib.crc32(model(name).pad(data, bits, before), crc)
    words = range(model(name).digest_bytes // 4)
    return b"".join(((crc + i) % 2**32).to_bytes(4, "little") for i in words)


def build(plan, folder):
    def for_stand_in(answer):
        data = pattern(answer.seed, answer.bits // 8 + 1)
        return replace(answer, digest=stand_in_digest(answer.algorithm, data, answer.bits))

    answers = {e.core.name: list(map(for_stand_in, known_answers(e.core))) for e in plan.engines}
    (folder / "config.h").write_text(config_header(plan, "native"))
    (folder / "config.c").write_text(config_source(plan, "native", answers))
    sources = [path for path in FIRMWARE.glob("*.c") if path.name != "runtime.c"]
    sources += [Path(__file__).with_name("native_drivers.c"), "config.c"]
    command = [
        "gcc",
        *FLAGS,
        *SANITIZERS,
        "-I.",
        f"-I{FIRMWARE}",
        *sources,
        "-lz",
        "-o",
        "firmware",
    ]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "firmware"


class NativeTransport(Transport):
    name, window, poll_seconds, patience_seconds = "native firmware", 32, 0.05, 20

    def __init__(self, line):
        self.line = line

    def send(self, frame):
        self.line.send(frame)

    def receive(self, wait):
        frames = []
        while select.select([self.line], [], [], self.poll_seconds * (wait and not frames))[0]:
            frames.append(self.line.recv(2048))
            if not frames[-1]:
                raise DeviceError("the firmware has stopped")
        return frames

    def close(self):
        """The line outlives each connection, as a board's does."""


@contextmanager
def run(program):
    near, far = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with subprocess.Popen([program], stdin=far) as process:
        far.close()
        try:
            yield NativeTransport(near)
        finally:
            near.shutdown(socket.SHUT_WR)
            status = process.wait(20)
            near.close()
    assert status == 0

"""The firmware compiled for the host, under ASan and UBSan, with stand-ins for its drivers."""

import os
import select
import socket
import struct
import subprocess
import zlib
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from hashsoc.gateware import catalogue
from hashsoc.gateware.family import Construction
from hashsoc.host.errors import DeviceError
from hashsoc.host.link.transport import Transport
from hashsoc.soc.firmware_tables import config_files, known_answers
from hashsoc.soc.generate import FIRMWARE_INCLUDES, firmware_sources
from tests.firmware.selftest_vectors import answer
from tests.models import model
from tests.models.blake3 import Blake3
from tests.models.common.base import Model
from tests.models.hmac import keyed_digest
from tests.models.skein import Skein

HERE = Path(__file__).parent
FLAGS = ["-std=gnu11", "-Wall", "-Wextra", "-Werror", "-g", "-O1"]
STAND_INS = [HERE / "stand_in.c", HERE / "stand_in_batches.c"]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


class PaddedStandIn(Model):
    """Pads as the real model does. Its state is the CRC of all the blocks."""

    def __init__(self, name):
        real, self.algorithm = model(name), catalogue.find_algorithm(name)
        self.real, self.block_bytes, self.has_own_key = real, real.block_bytes, real.has_own_key

    def digest(self, data, bits=None, length=None, before=0, crc=0, **arguments):
        """`before` bits, whose CRC is `crc`, have gone ahead of `data`."""
        output, length = b"", length or catalogue.output_bits(self.algorithm.name)
        bits, loaded = (
            8 * len(data) if bits is None else bits,
            self.real.loaded(length, **arguments),
        )
        crc ^= zlib.crc32(loaded) ^ zlib.crc32(bytes(len(loaded)))
        crc = zlib.crc32(self.real.framed(data, bits, length, before, **arguments), crc)
        while 8 * len(output) < length:
            output += counted(crc, self.algorithm.digest_bits // 8)
            crc = zlib.crc32(bytes(self.block_bytes), crc)
        return output[: length // 8]


class SkeinStandIn(Skein):
    def compress(self, chain, block):
        side = struct.pack("<QI??", block.count, block.tweak, block.first, block.last)
        return counted(zlib.crc32(chain + side + block.data, self.constant), self.block_bytes)


class Blake3StandIn(Blake3):
    iv = bytes(32)

    def compress(self, chain, block, counter, length, flags):
        return counted(zlib.crc32(chain + struct.pack("<QII", counter, length, flags) + block), 64)


def counted(start, size):
    return b"".join(((start + i) % 2**32).to_bytes(4, "little") for i in range(size // 4))


def stand_in(name):
    """A model of what the stand-in engines give, if the firmware does right."""
    algorithm = catalogue.find_algorithm(name)
    if algorithm.construction == Construction.UBI:
        return SkeinStandIn(algorithm.block_bytes, algorithm.mode)
    if algorithm.construction == Construction.BLAKE3:
        return Blake3StandIn()
    return PaddedStandIn(name)


def stand_in_digest(name, data, bits=None, **options):
    return keyed_digest(stand_in(name), data, bits, **options)


def configure(plan, folder, cases=known_answers):
    """Writes the tables, with each core's `cases` as its self-test. Returns the sources."""

    def for_stand_in(known):
        options = {
            **{argument.name.lower(): known.key_bytes for argument in known.arguments},
            "tree": known.tree * any(known.tree),
            "length": 8 * len(known.digest),
        }
        options = {name: value for name, value in options.items() if value}
        return replace(
            known, digest=answer(stand_in(known.algorithm), known.bits, known.seed, options)
        )

    answers = {e.core.name: list(map(for_stand_in, cases(e.core))) for e in plan.engines}
    for name, text in config_files(plan, "native", answers).items():
        (folder / name).write_text(text)
    sources = [
        path
        for path in firmware_sources()
        if path.name != "runtime.c" and path.parent.name != "drivers"
    ]
    return [*sources, folder / "config.c"]


def build(plan, folder):
    sources = [*configure(plan, folder), HERE / "native_drivers.c", *STAND_INS]
    command = [
        "gcc",
        *FLAGS,
        *SANITIZERS,
        "-I.",
        *FIRMWARE_INCLUDES,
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
def run(program, **environment):
    near, far = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with subprocess.Popen([program], stdin=far, env=os.environ | environment) as process:
        far.close()
        try:
            yield NativeTransport(near)
        finally:
            near.shutdown(socket.SHUT_WR)
            status = process.wait(20)
            near.close()
    assert status == 0

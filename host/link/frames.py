"""Encodes and decodes frames: headers, CRCs and byte stuffing."""

import struct
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from hashsoc.gateware.link import wire

REQUEST_HEADER = struct.Struct("<IBBHHH")
REPLY_HEADER = struct.Struct("<IBBHHHI")
LONGEST_RUN = 254


class ReplyFrame(NamedTuple):
    connection: int
    kind: int
    tag: int
    sequence: int
    ack: int
    credit: int
    payload: bytes


def pack_request(
    connection: int, kind: int, tag: int, sequence: int, ack: int, payload: bytes, bits: int
) -> bytes:
    return pack_requests(connection, kind, tag, sequence, ack, [payload], bits)[0]


def pack_requests(
    connection: int,
    kind: int,
    tag: int,
    sequence: int,
    ack: int,
    payloads: Sequence[bytes | memoryview],
    bits: int,
) -> list[bytes]:
    """Returns frames numbered from `sequence` on. The payloads must have equal lengths."""
    fill, header = bytes(-len(payloads[0]) % 4), REQUEST_HEADER.pack
    bodies = [
        b"".join((header(connection, kind, tag, bits, number & 0xFFFF, ack), payload, fill))
        for number, payload in enumerate(payloads, sequence)
    ]
    return [body + zlib.crc32(body).to_bytes(wire.CRC_BYTES, "little") for body in bodies]


def unpack_reply(frame: bytes) -> ReplyFrame | None:
    """Decodes a reply. Returns None if the frame is damaged."""
    body, crc = frame[: -wire.CRC_BYTES], frame[-wire.CRC_BYTES :]
    if len(body) < REPLY_HEADER.size or zlib.crc32(body) != int.from_bytes(crc, "little"):
        return None
    connection, kind, tag, bits, sequence, ack, credit = REPLY_HEADER.unpack_from(body)
    payload = body[REPLY_HEADER.size :][: bits // 8]
    return ReplyFrame(connection, kind, tag, sequence, ack, credit, payload)


def pack_options(options: dict[wire.Option, int]) -> bytes:
    values = {
        kind: value.to_bytes(-(-value.bit_length() // 8), "little")
        for kind, value in options.items()
    }
    return b"".join(bytes([kind, len(value)]) + value for kind, value in values.items())


def stuff(frame: bytes) -> bytes:
    """Encodes a frame with COBS, which removes its zeros, and puts a zero at each end."""
    stuffed = bytearray(1)
    for run in frame.split(b"\0"):
        while len(run) >= LONGEST_RUN:
            stuffed += b"\xff" + run[:LONGEST_RUN]
            run = run[LONGEST_RUN:]
        stuffed.append(len(run) + 1)
        stuffed += run
    stuffed.append(0)
    return bytes(stuffed)


def unstuff(stuffed: bytes) -> bytes:
    """Decodes the bytes between two zeros. It checks nothing: the CRC detects damage."""
    frame, at = bytearray(), 0
    while at < len(stuffed):
        code = stuffed[at]
        frame += stuffed[at + 1 : at + code]
        at += code
        if code <= LONGEST_RUN and at < len(stuffed):
            frame.append(0)
    return bytes(frame)

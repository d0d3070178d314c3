"""Packs and unpacks the Ethernet, ARP and IPv4 packets that the simulator exchanges."""

import struct
import zlib
from ipaddress import IPv4Address
from typing import NamedTuple

PREAMBLE = b"\x55" * 7 + b"\xd5"
BROADCAST = b"\xff" * 6
LEAST_BYTES = 60
IP, ARP = 0x0800, 0x0806
ICMP, UDP = 1, 17
ARP_REQUEST, ARP_REPLY = 1, 2

ETHERNET_HEADER = struct.Struct(">6s6sH")
ARP_BODY = struct.Struct(">HHBBH6s4s6s4s")
IP_HEADER = struct.Struct(">BBHHHBBH4s4s")
UDP_HEADER = struct.Struct(">HHHH")


class Frame(NamedTuple):
    target: bytes
    source: bytes
    kind: int
    payload: bytes

    def pack(self) -> bytes:
        body = (ETHERNET_HEADER.pack(*self[:3]) + self.payload).ljust(LEAST_BYTES, b"\0")
        return PREAMBLE + body + zlib.crc32(body).to_bytes(4, "little")

    @classmethod
    def unpack(cls, data: bytes) -> "Frame | None":
        """Parses a frame. Returns None if its preamble, length or CRC is wrong."""
        body, check = data[len(PREAMBLE) : -4], int.from_bytes(data[-4:], "little")
        if not data.startswith(PREAMBLE) or len(body) < LEAST_BYTES or zlib.crc32(body) != check:
            return None
        target, source, kind = ETHERNET_HEADER.unpack_from(body)
        return cls(target, source, kind, body[ETHERNET_HEADER.size :])


class Packet(NamedTuple):
    """An IPv4 packet."""

    target: IPv4Address
    source: IPv4Address
    protocol: int
    payload: bytes

    def pack(self) -> bytes:
        size, ends = IP_HEADER.size + len(self.payload), (self.source.packed, self.target.packed)

        def header(check: int) -> bytes:
            return IP_HEADER.pack(0x45, 0, size, 0, 0x4000, 64, self.protocol, check, *ends)

        return header(checksum(header(0))) + self.payload

    @classmethod
    def unpack(cls, data: bytes) -> "Packet | None":
        """Parses a packet. Returns None if its version, length or header checksum is wrong."""
        version, _, size, *_, protocol, _, source, target = IP_HEADER.unpack_from(data)
        if version != 0x45 or size > len(data) or checksum(data[: IP_HEADER.size]):
            return None
        return cls(IPv4Address(target), IPv4Address(source), protocol, data[IP_HEADER.size : size])


def checksum(data: bytes) -> int:
    """Returns the Internet checksum. It is 0 for data that includes a correct checksum."""
    return -int.from_bytes(data + bytes(len(data) % 2), "big") % 0xFFFF


def arp_request(mac: bytes, ip: IPv4Address, wanted: IPv4Address) -> Frame:
    body = ARP_BODY.pack(1, IP, 6, 4, ARP_REQUEST, mac, ip.packed, bytes(6), wanted.packed)
    return Frame(BROADCAST, mac, ARP, body)


def arp_answer(frame: Frame) -> tuple[bytes, IPv4Address] | None:
    """Returns the sender's MAC and IP address if the frame is an ARP reply, or else None."""
    *_, operation, mac, ip, _, _ = ARP_BODY.unpack_from(frame.payload)
    return (mac, IPv4Address(ip)) if (frame.kind, operation) == (ARP, ARP_REPLY) else None

"""Bridges the simulator's Ethernet frames to a UDP socket on loopback.

The "cable" is a Unix datagram socket on which each datagram is one Ethernet frame.
"""

import errno
import selectors
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ipaddress import IPv4Address

from hashsoc.gateware.link import wire
from hashsoc.soc.flow.tools import ToolError
from hashsoc.soc.sim import packets
from hashsoc.soc.sim.packets import UDP_HEADER, Frame, Packet

LOOPBACK = "127.0.0.1"
HOST_MAC = bytes.fromhex("020000000001")
MAX_DATAGRAM = 1472
CABLE_BUFFER_BYTES = 1 << 18
"""macOS gives a Unix datagram socket only 4 KiB unless it is asked for more."""


class Bridge:
    """Forwards datagrams with their source address, so the device can tell hosts apart."""

    def __init__(self, cable: socket.socket, port: socket.socket, device_ip: str) -> None:
        self._cable, self._port, self._device_ip = cable, port, IPv4Address(device_ip)
        self._device_mac: bytes | None = None

    def run(self) -> None:
        """Forwards in both directions until the cable socket is shut down."""
        with suppress(ConnectionError), selectors.DefaultSelector() as selector:
            for end in (self._cable, self._port):
                selector.register(end, selectors.EVENT_READ)
            while True:
                ready = [key.fileobj for key, _ in selector.select()]
                if self._cable in ready:
                    if not (data := self._cable.recv(1 << 16)):
                        return
                    self._from_device(Frame.unpack(data))
                if self._port in ready:
                    payload, (ip, port) = self._port.recvfrom(1 << 16)
                    self._to_device(payload, IPv4Address(ip), port)

    def _to_device(self, payload: bytes, ip: IPv4Address, port: int) -> None:
        """The datagram is lost if ARP has not been answered yet, or if it would need fragments."""
        if self._device_mac is None:
            self._send(packets.arp_request(HOST_MAC, ip, self._device_ip))
        elif len(payload) <= MAX_DATAGRAM:
            header = UDP_HEADER.pack(port, wire.UDP_PORT, UDP_HEADER.size + len(payload), 0)
            packet = Packet(self._device_ip, ip, packets.UDP, header + payload)
            self._send(Frame(self._device_mac, HOST_MAC, packets.IP, packet.pack()))

    def _send(self, frame: Frame) -> None:
        try:
            self._cable.send(frame.pack())
        except OSError as error:
            if error.errno != errno.ENOBUFS:  # On a full cable Linux waits; macOS drops the frame.
                raise

    def _from_device(self, frame: Frame | None) -> None:
        if frame is None or frame.target != HOST_MAC:
            return
        if answer := packets.arp_answer(frame):
            self._device_mac = answer[0]
        packet = Packet.unpack(frame.payload) if frame.kind == packets.IP else None
        if packet and packet.protocol == packets.UDP and packet.target.is_loopback:
            source, port, size, _ = UDP_HEADER.unpack_from(packet.payload)
            if (packet.source, source, size) == (
                self._device_ip,
                wire.UDP_PORT,
                len(packet.payload),
            ):
                self._port.sendto(packet.payload[UDP_HEADER.size :], (str(packet.target), port))


@contextmanager
def bridged(device_ip: str, port: int = 0) -> Iterator[tuple[int, str]]:
    """Runs a bridge. Yields the descriptor of the simulator's cable socket, and the device name.

    With `port` 0, the system picks one.
    """
    near, far = socket.socketpair(type=socket.SOCK_DGRAM)
    with near, far, socket.socket(type=socket.SOCK_DGRAM) as outside:
        for end in (near, far):
            for option in (socket.SO_SNDBUF, socket.SO_RCVBUF):
                end.setsockopt(socket.SOL_SOCKET, option, CABLE_BUFFER_BYTES)
        try:
            outside.bind((LOOPBACK, port))
        except OSError as error:
            raise ToolError(f"cannot serve UDP port {port}: {error.strerror}") from error
        thread = threading.Thread(target=Bridge(near, outside, device_ip).run, daemon=True)
        thread.start()
        try:
            yield far.fileno(), f"udp://{LOOPBACK}:{outside.getsockname()[1]}"
        finally:
            if thread.is_alive():  # False in a forked child, which must not shut the socket.
                near.shutdown(socket.SHUT_RDWR)
                thread.join()

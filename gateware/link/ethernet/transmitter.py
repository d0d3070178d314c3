"""Builds the three kinds of reply from templates, a byte at a time."""

from collections.abc import Iterable
from enum import IntEnum

from litex.soc.interconnect import stream
from migen import Array, C, If, Mux, Signal

from hashsoc.gateware.link import wire
from hashsoc.gateware.link.ethernet.checksum import OnesComplementSum
from hashsoc.gateware.link.ethernet.mac import MacTransmitter
from hashsoc.gateware.link.ethernet.mailbox import Mailbox
from hashsoc.gateware.link.ethernet.receiver import HEADER_BYTES, IP_LENGTH, IP_START, IP_TARGET
from hashsoc.gateware.logic import Logic, Value, gate, lookup, split

LEAST_BYTES = 60
IP_CHECKSUM = 24
TRIAL_BYTES = 64
"""A frame's start is built twice: first unsent, to find the IP length and checksum."""


class Kind(IntEnum):
    """The index of a reply's mailbox and template."""

    ARP = 0
    PING = 1
    DATAGRAM = 2


class Source(IntEnum):
    """A template's entry is a source and a byte: the constant, or an index into the source."""

    CONSTANT = 0
    MAILBOX = 1
    ADDRESS = 2
    PING_CHECKSUM = 3


def entries(source: Source, values: Iterable[int]) -> list[int]:
    return [source << 8 | value for value in values]


def constant(digits: str) -> list[int]:
    return entries(Source.CONSTANT, bytes.fromhex(digits))


def stored(*offsets: int) -> list[int]:
    return entries(Source.MAILBOX, offsets)


OWN_IP = entries(Source.ADDRESS, (3, 2, 1, 0))
OWN_MAC = constant(f"{wire.MAC_PREFIX:04x}") + OWN_IP


def ip_headers(mac: list[int], ip: list[int], length: list[int], protocol: int) -> list[int]:
    ethernet = mac + OWN_MAC + constant("0800")
    rest = constant(f"0000 0000 80 {protocol:02x} 0000")
    return ethernet + constant("45 00 00") + length + rest + OWN_IP + ip


# Each template ends with the first byte of the body. The rest follows that one in the mailbox.
ARP_REPLY = [  # The mailbox has bytes 16 to 31 of the request.
    *stored(*range(6, 12)),
    *OWN_MAC,
    *constant("0806 0001 0800 06 04 0002"),
    *OWN_MAC,
    *OWN_IP,
    *stored(*range(6, 16), 0),
]
ECHO_REPLY = [  # The mailbox has the request.
    *ip_headers(stored(*range(6, 12)), stored(*range(26, 30)), stored(IP_LENGTH), protocol=1),
    *constant("00 00"),
    *entries(Source.PING_CHECKSUM, (1, 0)),
    *stored(*range(38, 43)),
]
DATAGRAM = [  # The mailbox has the envelope, in little-endian words, and the payload.
    *ip_headers(stored(11, 10, 9, 8, 7, 6), stored(3, 2, 1, 0), stored(13), protocol=17),
    *constant(f"{wire.UDP_PORT:04x}"),
    *stored(5, 4),
    *constant("00"),
    *stored(12),
    *constant("0000"),
    *stored(16),
]


class Transmitter(Logic):
    """Sends a frame for each message in the mailboxes, in the order `arp`, `ping`, `ring`.

    The IP length is less than 256. The unsent trial also makes the gap between frames.
    Its clock must be enabled only with `mac.advance`.

    | Stage | Holds |
    |---|---|
    | 0 | `position` |
    | 1 | The template's entry |
    | 2 | The offset in the mailbox |
    | 3 to 5 | The mailboxes' addresses and bytes |
    | 6 | The byte, but for the IP checksum and padding |
    | 7 | The MAC's input |
    """

    def __init__(
        self,
        phy: stream.Endpoint,
        address: Value,
        ping_checksum: Value,
        arp: Mailbox,
        ping: Mailbox,
        ring: Mailbox,
    ) -> None:
        self.submodules.mac = mac = MacTransmitter(phy)
        self.running = running = Signal(name="running")
        # It counts from the IP header, so it equals the IP length after the last byte.
        self.position = position = Signal(9, name="position", reset_less=True)
        self.kind = kind = Signal(2, name="kind")
        boxes = (arp, ping, ring)
        self.sync += If(running, position.eq(position + 1)).Else(
            position.eq(-(TRIAL_BYTES + IP_START) % 2 ** len(position)),
            running.eq(arp.pending | ping.pending | ring.pending),
            kind.eq(Kind.DATAGRAM.value),
            If(ping.pending, kind.eq(Kind.PING.value)),
            If(arp.pending, kind.eq(Kind.ARP.value)),
        )

        is_ip = self.wire("is_ip", kind != Kind.ARP.value)
        length = Signal(8, name="length", reset_less=True)
        ends = self.delay("ends", position == length)  # The first byte after the end, in stage 1.
        byte = self._build(address, ping_checksum, boxes, ends)
        at_length = self.delay("at_length", self._before(IP_LENGTH - TRIAL_BYTES, 6))
        self.sync += [
            If(at_length & is_ip, length.eq(byte)),
            If(~running, length.eq(HEADER_BYTES - IP_START)),
        ]

        summing = self._from("summing", self._before(IP_START - TRIAL_BYTES, 6))
        summed = self._from("summed", self._before(IP_TARGET + 1 - TRIAL_BYTES, 6))
        self.submodules.sum = OnesComplementSum(gate(summing & ~summed, byte), C(1), ~running)
        at_checksum = self.delay("at_checksum", self._before(IP_CHECKSUM, 6) & is_ip)
        in_checksum = at_checksum | self.delay("at_checksum_low", at_checksum)

        padding = self._from("padding", self.delay_by("ends", ends, 4))
        long_enough = self._from("long_enough", self._before(LEAST_BYTES, 6))
        done = self.wire("done", running & padding & long_enough)
        self.sync += [
            mac.data.eq(Mux(padding, 0, Mux(in_checksum, ~self.sum.half, byte))),
            If(self._before(0, 7), mac.valid.eq(1)),
            If(done, mac.valid.eq(0), running.eq(0)),
        ]
        self.comb += [
            box.release.eq(done & mac.advance & (kind == i)) for i, box in enumerate(boxes)
        ]

    def _before(self, index: int, stage: int) -> Value:
        """Set in the cycle before byte `index` is in `stage`. The trial's indices are negative."""
        return self.position == (index - IP_START + stage - 1) % 2 ** len(self.position)

    def _from(self, name: str, event: Value) -> Signal:
        """A flag that is set from the cycle after `event` to the end of the frame."""
        flag = Signal(name=name)
        self.sync += flag.eq(self.running & (flag | event))
        return flag

    def _build(
        self, address: Value, ping_checksum: Value, boxes: tuple[Mailbox, ...], ends: Value
    ) -> Value:
        """Stages 1 to 6."""
        rows = []
        for template in (ARP_REPLY, ECHO_REPLY, DATAGRAM):
            table = template + [0] * (TRIAL_BYTES - len(template))
            row = lookup(table[IP_START:] + table[:IP_START], self.position[:6], 10)
            rows.append(self.wire("row", row))
        entry = self.delay("entry", Array(rows)[self.kind], 10)
        value, source = entry[:8], entry[8:]
        in_body = self._from("in_body", self._before(HEADER_BYTES + 1, 1))

        offset = Signal(8, name="offset", reset_less=True)
        self.sync += offset.eq(Mux(in_body, offset + 1, value))
        start, at = Signal(8, name="ring_start"), Signal(8, name="at", reset_less=True)
        from_ring = self.wire("from_ring", self.kind == Kind.DATAGRAM.value)
        self.sync += [
            at.eq(offset + gate(from_ring, start)),
            If(self.delay_by("ends", ends, 2) & from_ring, start.eq(at)),
        ]
        for box in boxes:
            self.comb += box.read.address.eq(at), box.read.enable.eq(self.mac.advance)
        from_box = Array(box.read.byte for box in boxes)[self.kind]

        own = Mux(
            source == Source.CONSTANT.value,
            value,
            Mux(
                source == Source.ADDRESS.value,
                Array(split(address, 8))[value[:2]],
                Array(split(ping_checksum, 8))[value[0]],
            ),
        )
        is_stored = self.delay_by("is_stored", in_body | (source == Source.MAILBOX.value), 4)
        return self.delay("byte", Mux(is_stored, from_box, self.delay_by("own", own, 4)))

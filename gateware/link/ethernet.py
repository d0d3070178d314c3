"""One UDP port, ARP and ping, from LiteEth's parts."""

from types import SimpleNamespace
from typing import Any

from liteeth import common as eth
from liteeth.core.arp import LiteEthARPRX, LiteEthARPTX
from liteeth.core.icmp import LiteEthICMPEcho, LiteEthICMPRX, LiteEthICMPTX
from liteeth.core.ip import LiteEthIP
from liteeth.core.udp import LiteEthUDP
from liteeth.mac.common import LiteEthMACCrossbar, LiteEthMACDepacketizer, LiteEthMACPacketizer
from liteeth.mac.core import LiteEthMACCore
from litex.soc.interconnect import stream
from migen import C, Cat, If, Mux, Record, Signal

from hashsoc.gateware.link import wire
from hashsoc.gateware.link.deframer import FRAME_LAYOUT
from hashsoc.gateware.logic import Logic, Value

BITS = 32
"""The datapath's width. At 50 MHz it exceeds 1 Gbit/s, so only PHY and FIFOs need 125 MHz."""
PING_BYTES = 128
PEER = [("ip", 32), ("port", 16), ("mac", 48)]


class Ethernet(Logic):
    """`received` gives datagrams from `sender`; `to_send` takes `length` bytes for `recipient`.

    `to_send` must give a word in every cycle until its `last`. `length` and `recipient` must not
    change while `sending` is set. Every reply goes to the MAC address that its request came from.
    So the device never sends an ARP request or waits for its reply, and needs no netmask or
    gateway.
    """

    def __init__(self, phy: Any, address: Value) -> None:
        self.received = stream.Endpoint(FRAME_LAYOUT, name="datagram")
        self.to_send = stream.Endpoint([("data", BITS)], name="reply")
        self.sender, self.recipient = Record(PEER, name="sender"), Record(PEER, name="recipient")
        self.length = Signal(16, name="reply_length")
        self.address = address
        self.mac_address = self.wire("mac_address", Cat(address, C(wire.MAC_PREFIX, 16)))

        self._add_mac(phy)
        self._answer_arp()
        table = SimpleNamespace(
            request=stream.Endpoint(eth.arp_table_request_layout, name="arp_request"),
            response=stream.Endpoint(eth.arp_table_response_layout, name="arp_response"),
        )
        self.submodules.ip = LiteEthIP(
            self, self.mac_address, address, table, with_broadcast=False, dw=BITS
        )
        is_ping = self.wire("is_ping", self.ip.tx.packetizer.sink.protocol == eth.icmp_protocol)
        pinger = self._answer_pings(is_ping)
        self.comb += [
            table.request.ready.eq(1),
            table.response.valid.eq(1),
            table.response.mac_address.eq(Mux(is_ping, pinger, self.recipient.mac)),
        ]
        self._add_port()

    def _add_mac(self, phy: Any) -> None:
        """As `LiteEthMAC`, with registers that cut the long paths of `ready`."""
        core = LiteEthMACCore(
            phy, BITS, with_sys_datapath=True, tx_cdc_depth=16, rx_cdc_depth=16,
            tx_cdc_buffered=True, rx_cdc_buffered=True,
        )  # fmt: skip
        layout = eth.eth_phy_description(BITS)
        arriving = stream.SyncFIFO(layout, 16, buffered=True)
        leaving = stream.Buffer(layout, pipe_ready=True)
        unpack, pack = LiteEthMACDepacketizer(BITS), LiteEthMACPacketizer(BITS)
        self.submodules.crossbar = crossbar = LiteEthMACCrossbar(BITS)
        self.submodules += core, arriving, leaving, unpack, pack
        self.submodules += [
            stream.Pipeline(core.source, arriving, unpack, crossbar.master.sink),
            stream.Pipeline(crossbar.master.source, pack, leaving, core.sink),
        ]
        self.comb += self.sender.mac.eq(unpack.source.sender_mac)

    def _answer_arp(self) -> None:
        port = self.crossbar.get_port(eth.ethernet_type_arp, BITS)
        rx = LiteEthARPRX(self.mac_address, self.address, BITS)
        tx = LiteEthARPTX(self.mac_address, self.address, BITS)
        self.submodules += rx, tx
        question, answer = rx.source, tx.sink
        self.comb += port.source.connect(rx.sink), tx.source.connect(port.sink), answer.reply.eq(1)
        self.sync += [
            If(answer.ready, answer.valid.eq(0)),
            If(
                ~answer.valid,
                answer.valid.eq(question.valid & question.request),
                answer.ip_address.eq(question.ip_address),
                answer.mac_address.eq(question.mac_address),
            ),
        ]

    def _answer_pings(self, is_ping: Value) -> Value:
        """Answers one ping at a time. Returns the MAC address that it came from.

        A frame is cut where its header says that it ends: a longer one would hang the echo.
        """
        port = self.ip.crossbar.get_port(eth.icmp_protocol, BITS)
        rx, tx = LiteEthICMPRX(self.address, BITS), LiteEthICMPTX(self.address, BITS)
        echo = LiteEthICMPEcho(BITS, PING_BYTES)
        self.submodules += rx, tx, echo
        ping, sent = rx.source, self.ip.tx.source

        answering, skipping = Signal(name="answering"), Signal(name="skipping")
        count = Signal(max=PING_BYTES + 1, reset=4, name="ping_bytes")
        wanted = self.wire("wanted", ~answering & ~skipping & (ping.length <= PING_BYTES))
        ends = self.wire("ping_ends", ping.last | (count >= ping.length[: len(count)]))
        final_byte = self.wire("final_byte", ping.length[:2] - 1, 2)
        self.comb += [
            port.source.connect(rx.sink),
            ping.connect(echo.sink, omit={"valid", "ready", "last", "last_be"}),
            ping.ready.eq(1),
            echo.sink.valid.eq(ping.valid & wanted),
            If(ends, echo.sink.last.eq(1), echo.sink.last_be.eq(1 << final_byte)),
            echo.source.connect(tx.sink),
            tx.source.connect(port.sink),
        ]
        self.sync += [
            If(is_ping & sent.valid & sent.ready & sent.last, answering.eq(0)),
            If(
                ping.valid,
                count.eq(Mux(ping.last, 4, count + 4)),
                skipping.eq(~ping.last & (ends | ~wanted)),
                If(wanted & ends, answering.eq(1)),
            ),
        ]
        return self.delay("pinger", self.sender.mac, enable=~answering)

    def _add_port(self) -> None:
        self.submodules.udp = udp = LiteEthUDP(self.ip, self.address, BITS)
        port = udp.crossbar.get_port(wire.UDP_PORT, BITS)
        rx, tx = port.source, port.sink
        self.sending = self.wire("sending", udp.tx.source.valid | self.ip.tx.buffer.source.valid)
        self.comb += [
            rx.connect(self.received, keep={"valid", "ready", "last", "data"}),
            self.received.error.eq((rx.error != 0) | (rx.length[:2] != 0) | (rx.src_port == 0)),
            self.sender.ip.eq(rx.ip_address),
            self.sender.port.eq(rx.src_port),
            self.to_send.connect(tx),
            If(tx.last, tx.last_be.eq(1 << BITS // 8 - 1)),
            tx.length.eq(self.length),
            tx.ip_address.eq(self.recipient.ip),
            tx.src_port.eq(wire.UDP_PORT),
            tx.dst_port.eq(self.recipient.port),
        ]

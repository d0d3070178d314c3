"""A core on AXI4-Lite."""

from litex.soc.interconnect.axi import RESP_OKAY, RESP_SLVERR
from litex.soc.interconnect.stream import Endpoint
from migen import If, Mux

from hashsoc.gateware.bus.hasher import BusCore, registered
from hashsoc.gateware.bus.register_map import BUS_BITS
from hashsoc.gateware.bus.registers import Registers
from hashsoc.gateware.bus.selection import Selection
from hashsoc.gateware.bus.wiper import Wiper

CHANNELS = {
    "aw": "write address",
    "w": "write data",
    "b": "write response",
    "ar": "read address",
    "r": "read data",
}
FIELDS = {
    "addr": "A byte address. The low two bits are ignored.",
    "data": "A register's value.",
    "strb": "All ones; any other write is refused.",
    "resp": "OKAY, or SLVERR for a refused access.",
}


class AxiLite(BusCore):
    """A write and a read in every two cycles. No output depends on an input in the same cycle.

    LiteX's bridge from AXI4-Lite can neither delay a write nor refuse it, so it is not used.
    """

    standard = "AXI4-Lite"

    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self.submodules.registers = registers = Registers(selection)
        self.submodules.wiper = Wiper([registers], registers.wiping, registers.wipe)
        access, bits = registers.access, registers.address_bits
        aw = registered(self, "write_address", self._channel("aw", addr=bits))
        w = registered(self, "write_data", self._channel("w", data=BUS_BITS, strb=4))
        b = self._channel("b", resp=2)
        ar = registered(self, "read_address", self._channel("ar", addr=bits))
        r = self._channel("r", data=BUS_BITS, resp=2)
        self.output("irq", registers.irq, "High while a lane has an enabled event.")

        response = self.wire("response", Mux(registers.refused, RESP_SLVERR, RESP_OKAY), 2)
        self.comb += [
            access.write.eq(aw.valid & w.valid & ~b.valid),
            access.valid.eq(access.write | ar.valid & ~r.valid),
            access.address.eq(Mux(access.write, aw.addr, ar.addr)),
            access.data.eq(w.data),
            access.strobes.eq(w.strb),
            aw.ready.eq(access.write & access.ready),
            w.ready.eq(aw.ready),
            ar.ready.eq(ar.valid & ~r.valid & ~access.write & access.ready),
        ]
        self.sync += [
            If(aw.ready, b.valid.eq(1), b.resp.eq(response)).Elif(b.ready, b.valid.eq(0)),
            If(ar.ready, r.valid.eq(1), r.resp.eq(response), r.data.eq(registers.read_data)).Elif(
                r.ready, r.valid.eq(0), r.data.eq(0)
            ),
        ]

    def _channel(self, name: str, **fields: int) -> Endpoint:
        channel = Endpoint(list(fields.items()), name=name)
        is_answer = name in ("b", "r")
        forward, backward = (self.output, self.input) if is_answer else (self.input, self.output)
        for field in fields:
            forward(f"s_axi_{name}{field}", getattr(channel, field), FIELDS[field])
        forward(f"s_axi_{name}valid", channel.valid, f"The {CHANNELS[name]} is valid.")
        backward(f"s_axi_{name}ready", channel.ready, f"The {CHANNELS[name]} is taken.")
        return channel

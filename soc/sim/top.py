"""The simulator's top level: the SoC with the ports that the C++ harness drives."""

from pathlib import Path

from liteeth.common import eth_phy_description
from litex.build.generic_platform import GenericPlatform
from litex.soc.cores.uart import UARTInterface, UARTPads
from litex.soc.interconnect.stream import Endpoint
from migen import Cat, ClockDomain, If, Module, Mux, Signal

from hashsoc.gateware.link.cobs import Decoder
from hashsoc.gateware.link.uart import Uart
from hashsoc.soc import TOP
from hashsoc.soc.generate import generate
from hashsoc.soc.naming import without_callers_names
from hashsoc.soc.plan import Plan
from hashsoc.soc.sim.cpu_probe import PROBES, add_probes
from hashsoc.soc.sim.host_calls import HostCall
from hashsoc.soc.sim.host_port import HostPort
from hashsoc.soc.soc import HashSoC, engine_domain


class Ports(Module):
    """Adds clocks, reset and the serial line: UART pins with `baud`, else byte streams."""

    def __init__(self, plan: Plan, baud: int | None) -> None:
        self.signals: set[Signal] = set()
        reset = self.port("reset", Signal())
        for name in ("sys", "dma", *map(engine_domain, range(len(plan.engines)))):
            domain = ClockDomain(name)
            self.clock_domains += domain
            self.port(f"clock_{name}", domain.clk)
            self.comb += domain.rst.eq(reset)

        if baud:
            pads = UARTPads()
            self.phy = Uart(pads, plan.cpu_hz, baud)
            self.port("rx_pin", pads.rx)
            self.port("tx_pin", pads.tx)
        else:
            self.phy = Module()
            ends = UARTInterface()
            self.phy.sink, self.phy.source = ends.sink, ends.source
            self.comb += ends.sink.ready.eq(1)
            for name in ("valid", "data", "ready"):
                self.port(f"rx_{name}", getattr(ends.source, name))
            for name in ("valid", "data"):
                self.port(f"tx_{name}", getattr(ends.sink, name))
        self.ethernet_phy = self._ethernet(reset) if plan.ip else None

    def _ethernet(self, reset: Signal) -> Module:
        """Adds GMII-like ports: one byte per cycle each way, including preamble and CRC."""
        clock = self.port("clock_ethernet", Signal())
        for name in ("eth_rx", "eth_tx"):
            domain = ClockDomain(name)
            self.clock_domains += domain
            self.comb += domain.clk.eq(clock), domain.rst.eq(reset)
        phy = Module()
        phy.dw = 8
        phy.sink, phy.source = (Endpoint(eth_phy_description(phy.dw)) for _ in range(2))
        self.comb += phy.sink.ready.eq(1)
        for name in ("valid", "data", "last"):
            self.port(f"ethernet_rx_{name}", getattr(phy.source, name))
        for name in ("valid", "data"):
            self.port(f"ethernet_tx_{name}", getattr(phy.sink, name))
        return phy

    def add_word_input(self, decoder: Decoder) -> None:
        """Adds ports that put a frame's words straight into the decoder's output register."""
        valid = self.port("word_valid", Signal())
        data, last = self.port("word_data", Signal(32)), self.port("word_last", Signal())
        word = decoder.source
        decoder.sync += If(
            valid, word.valid.eq(1), word.data.eq(data), word.last.eq(last), word.error.eq(0)
        )

    def port(self, name: str, signal: Signal) -> Signal:
        signal.name_override = name
        self.signals.add(signal)
        return signal


def engine_is_busy(soc: HashSoC, index: int) -> Signal:
    """Whether the DMA has unfinished work for this engine. An idle one's clock is stopped."""
    datapath, clearing, signs = soc.dma.datapath, soc.dma.clear.storage, []
    chosen, writer = datapath.chosen, datapath.writer
    for port, lanes in zip(datapath.ports, datapath.port_lanes, strict=True):
        if port.domain == engine_domain(index):
            own = chosen.valid & chosen.ready & (chosen.lane >= lanes.start)
            given, read = (Signal(10, name=f"descriptors_{name}") for name in ("given", "read"))
            soc.sync += given.eq(Mux(clearing, 0, given + (own & (chosen.lane < lanes.stop))))
            soc.sync.dma += read.eq(Mux(clearing, 0, read + port.input.descriptor_read))
            signs += [given != read, port.words.source.valid]
            signs += [writer.pushed.counts[i] != writer.popped.counts[i] for i in lanes]
    busy = Signal(name="engine_busy")
    soc.sync += busy.eq(Cat(clearing, *signs) != 0)
    return busy


@without_callers_names()
def generate_simulated(plan: Plan, baud: int | None, folder: Path) -> None:
    platform = GenericPlatform("sim", [], name="sim")
    ports = Ports(plan, baud)
    soc = HashSoC(platform, plan, ports, ports.phy, ports.ethernet_phy)
    if not baud:
        ports.add_word_input(soc.serial.decoder)
    ports.port("idle", soc.system.show.fields.idle)
    ports.port("skip_millisecond", soc.system.skip)
    for i in range(len(plan.engines)):
        ports.port(f"busy_{engine_domain(i)}", engine_is_busy(soc, i))
    if plan.hosted:
        soc.host = host = HostPort()
        call = {"calls": host.call.re, "kind": host.call.fields.kind, "byte": host.call.fields.byte}
        for name, value in call.items():
            soc.comb += ports.port(f"host_{name}", Signal(len(value))).eq(value)
        ports.port("host_answer", host.answer.status)
        soc.cpu.cpu_params.update({f"o_{name}": ports.port(name, Signal(32)) for name in PROBES})

    def write_verilog() -> None:
        platform.get_verilog(soc, ios=ports.signals, name=TOP).write(f"{TOP}.v")

    generate(soc, plan, folder, write_verilog)
    if plan.hosted:
        add_probes(folder)
    domains = map(engine_domain, range(len(plan.engines)))
    clocks = ", ".join(f"{{&top.clock_{name}, &top.busy_{name}}}" for name in domains)
    (folder / "ports.h").write_text(
        f"#define ENGINE_CLOCKS(top) {clocks}\n#define SERIAL_PINS {int(baud is not None)}\n"
        f"#define ETHERNET {int(plan.ip is not None)}\n"
        + "".join(f"#define HOST_CALL_{call.name} {call.value}\n" for call in HostCall)
    )

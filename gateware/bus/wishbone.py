"""A core on Wishbone B4, with classic cycles."""

from migen import Signal

from hashsoc.gateware.bus.hasher import BusCore
from hashsoc.gateware.bus.registers import Registers
from hashsoc.gateware.bus.selection import Selection
from hashsoc.gateware.bus.wiper import Wiper


class Wishbone(BusCore):
    """An access takes two cycles.

    A refused access is acknowledged like any other: many masters have no `err` input, and would
    wait for ever.
    """

    standard = "Wishbone"
    clock = "wb_clk_i"
    reset = "wb_rst_i"
    reset_is_low = False

    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self.submodules.registers = registers = Registers(selection)
        self.submodules.wiper = Wiper([registers], registers.wiping, registers.wipe)
        access = registers.access
        cycle = self.input("wb_cyc_i", Signal(), "A bus cycle is in progress.")
        strobe = self.input("wb_stb_i", Signal(), "The access is valid.")
        self.input("wb_we_i", access.write, "The access is a write.")
        self.input("wb_adr_i", access.address, "A byte address. The low two bits are ignored.")
        self.input("wb_sel_i", access.strobes, "All ones for a write; any other write is refused.")
        self.input("wb_dat_i", access.data, "The value to write.")

        done = Signal(name="access_done")
        self.comb += access.valid.eq(cycle & strobe & ~done)
        self.sync += done.eq(access.valid & access.ready)
        data = self.delay("held_read_data", registers.read_data, enable=access.valid)
        self.output("wb_dat_o", data, "The value that was read.")
        self.output("wb_ack_o", cycle & strobe & done, "The access has ended, also if refused.")
        self.output("irq", registers.irq, "High while a lane has an enabled event.")

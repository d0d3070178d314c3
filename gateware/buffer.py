"""The message buffer: block RAM that is written a word and read a row at a time."""

from collections.abc import Sequence

from litex.soc.interconnect import wishbone
from litex.soc.interconnect.stream import Endpoint
from migen import READ_FIRST, Array, Cat, If, Memory, Signal

from hashsoc.gateware.core import Layout
from hashsoc.gateware.logic import Logic, index_bits


def write_layout(address_bits: int) -> Layout:
    """A word, and its address in bytes."""
    return [("address", address_bits), ("data", 32)]


class MessageBuffer(Logic):
    """One 32-bit port in `sys`, and one port of a whole row in `dma`.

    `writers` have the narrow port in order of priority, and `bus` when none of them wants it.
    `row` shows the row that holds byte `row_address`, a cycle after `read`.
    """

    def __init__(self, size: int, row_bits: int, writers: Sequence[Endpoint]) -> None:
        self.bus = bus = wishbone.Interface(data_width=32, address_width=32, addressing="word")
        self.read = Signal(name="row_read")
        self.row_address = Signal(index_bits(size), name="row_address")
        self.row = Signal(row_bits, name="row")

        banks = row_bits // 32
        bank_bits = banks.bit_length() - 1
        word_address = Signal(index_bits(size // 4), name="word_address")
        data, byte_enables = Signal(32, name="write_data"), Signal(4, name="byte_enables")
        serving_bus = Signal(name="serving_bus")

        choice = [
            serving_bus.eq(bus.cyc & bus.stb & ~bus.ack),
            word_address.eq(bus.adr),
            data.eq(bus.dat_w),
            If(serving_bus & bus.we, byte_enables.eq(bus.sel)),
        ]
        for writer in reversed(writers):
            write = [word_address.eq(writer.address[2:]), data.eq(writer.data), byte_enables.eq(15)]
            choice = [If(writer.valid, write).Else(choice)]
        self.comb += choice
        for i, writer in enumerate(writers):
            self.comb += writer.ready.eq(Cat(0, *(other.valid for other in writers[:i])) == 0)

        bank = self.wire("bank", word_address & banks - 1, index_bits(banks))
        words, row_words = [], []
        for i in range(banks):
            memory = Memory(32, size // (4 * banks), name=f"buffer_bank{i}")
            narrow = memory.get_port(write_capable=True, we_granularity=8, mode=READ_FIRST)
            wide = memory.get_port(has_re=True, mode=READ_FIRST, clock_domain="dma")
            self.specials += memory, narrow, wide
            self.comb += [
                narrow.adr.eq(word_address[bank_bits:]),
                narrow.dat_w.eq(data),
                If(bank == i, narrow.we.eq(byte_enables)),
                wide.adr.eq(self.row_address[2 + bank_bits :]),
                wide.re.eq(self.read),
            ]
            words.append(narrow.dat_r)
            row_words.append(wide.dat_r)

        self.sync += bus.ack.eq(serving_bus)
        self.comb += [
            bus.dat_r.eq(Array(words)[self.delay("bank_read", bank)]),
            self.row.eq(Cat(*row_words)),
        ]

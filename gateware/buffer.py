"""The message buffer: block RAM with a narrow port for the CPU and a wide one for the DMA.

Each byte is stored with a parity bit, which costs nothing: block RAM has nine bits to the byte.
"""

from collections.abc import Sequence

from litex.soc.interconnect import wishbone
from litex.soc.interconnect.stream import Endpoint
from migen import READ_FIRST, Array, Cat, If, Memory, Replicate, Signal

from hashsoc.gateware.core.layouts import Layout
from hashsoc.gateware.logic import Logic, Value, gate, index_bits, split
from hashsoc.gateware.parity import byte_parities

ROW_LATENCY = 3
"""A cycle each for the block RAM, its output register, and the choice among the RAMs."""
SLICE_ROWS = 2048
"""The depth of a block RAM of 9 bits. Synthesis would build a deeper memory with a multiplexer
in front of our register, which could then not be the RAM's own."""
MOST_SLICES = 16
"""Only `hashsoc run` has a deeper buffer. That stays whole, as each slice slows the simulator."""


def write_layout(address_bits: int) -> Layout:
    """A word, and its address in bytes."""
    return [("address", address_bits), ("data", 32)]


def words_layout(address_bits: int, bits: int) -> Layout:
    """The words of the aligned `bits` at `address`, with parities, and a write enable for each."""
    return [
        *(("address", address_bits), ("data", bits)),
        *(("parities", bits // 8), ("enables", bits // 32)),
    ]


class MessageBuffer(Logic):
    """A row is `banks` banks side by side, which the DMA reads at independent addresses.

    | port            | domain | meaning                                                        |
    |-----------------|--------|----------------------------------------------------------------|
    | `writers`       | sys    | words; they have the narrow port in this order of priority     |
    | `results`       | sys    | `result_bits` at a time, when no writer wants the port         |
    | `bus`           | sys    | the CPU, when nothing else does; a store ends in that cycle    |
    | `fault`         | sys    | strobe: the CPU has read a word with bad parity                |
    | `addresses`     | dma    | for each bank, the byte address that it reads                  |
    | `row`           | dma    | what they read, `ROW_LATENCY` later; with `row_parities`       |
    """

    def __init__(
        self, size: int, row_bits: int, writers: Sequence[Endpoint], banks: int, result_bits: int
    ) -> None:
        address_bits = index_bits(size)
        self.bus = bus = wishbone.Interface(data_width=32, address_width=32, addressing="word")
        self.results = Endpoint(words_layout(address_bits, result_bits), name="result_write")
        self.addresses = [Signal(address_bits, name=f"bank_address{i}") for i in range(banks)]
        self.row = Signal(row_bits, name="row")
        self.row_parities = Signal(row_bits // 8, name="row_parities")

        self.reading = reading = Signal(name="bus_reading")
        address, stored, enables, serving_bus = self._share_narrow_port(writers, address_bits)
        columns, shift = row_bits // 32, index_bits(row_bits // 8)
        rows = size // (row_bits // 8)
        step = SLICE_ROWS if rows <= MOST_SLICES * SLICE_ROWS else rows
        high = shift + index_bits(step)
        depths = [min(step, rows - first) for first in range(0, rows, step)]
        column = self.wire("column", address[2:shift])
        slice_ = self.wire("slice", address >> high, index_bits(len(depths)))
        read_slices = [self._read_slice(a >> high, len(slice_)) for a in self.addresses]

        words, row_words = [], []
        for i in range(columns):
            bank, part = i * banks // columns, i % len(stored)
            is_written = (column | len(stored) - 1) == (i | len(stored) - 1)
            narrow_words, wide_words = [], []
            for j, depth in enumerate(depths):
                memory = Memory(36, depth, name=f"buffer_column{i}_{j}")
                narrow = memory.get_port(write_capable=True, we_granularity=9, mode=READ_FIRST)
                wide = memory.get_port(mode=READ_FIRST, clock_domain="dma")
                output = Signal(36, name="ram_output", reset_less=True)
                self.specials += memory, narrow, wide
                self.comb += [
                    narrow.adr.eq(address[shift:]),
                    narrow.dat_w.eq(stored[part]),
                    If(is_written & (slice_ == j), narrow.we.eq(split(enables, 4)[part])),
                    wide.adr.eq(self.addresses[bank][shift:]),
                ]
                self.sync.dma += output.eq(wide.dat_r)
                narrow_words.append(narrow.dat_r)
                wide_words.append(output)
            words.append(Array(narrow_words))
            row_words.append(Signal(36, name="row_word", reset_less=True))
            self.sync.dma += row_words[-1].eq(Array(wide_words)[read_slices[bank]])

        slice_read, column_read = (
            self.delay("slice_read", slice_),
            self.delay("column_read", column),
        )
        word = self.wire("bus_word", Array(each[slice_read] for each in words)[column_read])
        self.fault = Signal(name="buffer_fault")
        was_read, read = self.delay("was_read", reading), self.delay("read", word, enable=reading)
        self.sync += [
            reading.eq(serving_bus & ~bus.we),
            self.fault.eq(0),
            If(was_read, self.fault.eq(byte_parities(Cat(*_data(read))) != _parities(read))),
        ]
        self.comb += [
            bus.ack.eq(reading | (serving_bus & bus.we)),
            bus.dat_r.eq(Cat(*_data(word))),
            self.row.eq(Cat(*map(_data, row_words))),
            self.row_parities.eq(Cat(*map(_parities, row_words))),
        ]

    def _read_slice(self, slice_: Value, bits: int) -> Value:
        """`slice_`, as late as the word that it selects."""
        first, second = (Signal(bits, name="read_slice", reset_less=True) for _ in range(2))
        self.sync.dma += first.eq(slice_), second.eq(first)
        return second

    def _share_narrow_port(
        self, writers: Sequence[Endpoint], address_bits: int
    ) -> tuple[Value, list[Value], Value, Value]:
        """Returns the address, the stored words, their byte enables, and whether it is the bus."""
        bus, results = self.bus, self.results
        address, word = Signal(address_bits, name="write_address"), Signal(32, name="write_word")
        count = len(results.enables)
        word_enables, enables = Signal(4, name="word_enables"), Signal(4 * count, name="enables")
        serving_bus = Signal(name="serving_bus")

        choice = [
            serving_bus.eq(bus.cyc & bus.stb & ~self.reading),
            address.eq(bus.adr << 2),
            If(serving_bus & bus.we, word_enables.eq(bus.sel)),
        ]
        choice = [If(results.valid, address.eq(results.address)).Else(choice), word.eq(bus.dat_w)]
        for writer in reversed(writers):
            write = [address.eq(writer.address), word.eq(writer.data), word_enables.eq(15)]
            choice = [If(writer.valid, write).Else(choice)]
        self.comb += choice
        for i, writer in enumerate([*writers, results]):
            self.comb += writer.ready.eq(Cat(0, *(other.valid for other in writers[:i])) == 0)

        stored = [Signal(36, name=f"stored_word{i}") for i in range(count)]
        single = self.wire("stored_single", _stored(word, byte_parities(word)))
        given = zip(split(results.data, 32), split(results.parities, 4), strict=True)
        place = self.wire("place", address[2:] & count - 1, index_bits(count))
        self.comb += If(
            results.valid & results.ready,
            [target.eq(_stored(*each)) for target, each in zip(stored, given, strict=True)],
            enables.eq(Cat(Replicate(enable, 4) for enable in split(results.enables, 1))),
        ).Else(
            [target.eq(single) for target in stored],
            enables.eq(Cat(gate(place == i, word_enables) for i in range(count))),
        )
        return address, stored, enables, serving_bus


def _stored(word: Value, parities: Value) -> Value:
    return Cat(Cat(byte, parities[i]) for i, byte in enumerate(split(word, 8)))


def _data(stored: Value) -> list[Value]:
    return [stored[at : at + 8] for at in range(0, 36, 9)]


def _parities(stored: Value) -> Value:
    return Cat(stored[at] for at in range(8, 36, 9))

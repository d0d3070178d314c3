"""A Wishbone master that reads blocks at any byte address, and gives them as a stream.

Only the bus words that hold the blocks are read, in incrementing bursts. A burst starts when the
FIFO has room for all of it, and the bus is released after each.
"""

from litex.soc.interconnect import wishbone
from litex.soc.interconnect.stream import Endpoint, SyncFIFO
from migen import Array, Cat, If, Mux, Signal

from hashsoc.gateware.logic import Logic, index_bits, split

BURST_WORDS = 16
"""A burst ends at a multiple of so many bus words, or at the last word to read."""
FIFO_BYTES = 512
"""The FIFO's largest size; `hash_scrub` must send as much. It shortens bursts above 128 bits."""


class BusReader(Logic):
    """`source` has `bits`: a power of two that divides every block, and at most the bus's width.

    | port          | direction | meaning                                                       |
    |---------------|-----------|---------------------------------------------------------------|
    | `start`       | in        | strobe: read `blocks` blocks, at least one, from `address`    |
    | `address`     | in        | of the first byte; hold it until the last word is taken       |
    | `block_bytes` | in        | hold it likewise                                              |
    | `source`      | out       | a word a cycle, if the bus keeps up; it may stall at any time |
    | `stop`        | in        | strobe after the last word: drops the rest of its bus word    |

    A read that ends in a bus error ends its burst, and gives undefined data.
    """

    def __init__(self, bus: wishbone.Interface, bits: int) -> None:
        self.start, self.stop = Signal(name="start"), Signal(name="stop")
        self.address, self.blocks = Signal(32, name="address"), Signal(32, name="blocks")
        self.block_bytes = Signal(8, name="block_bytes")
        self.source = Endpoint([("data", bits)], name="source")

        depth = min(2 * BURST_WORDS, 8 * FIFO_BYTES // bus.data_width)
        self.submodules.fifo = SyncFIFO([("data", bus.data_width)], depth, buffered=True)
        self._read_bursts(bus, depth // 2)
        self._align(self.fifo.source)

    def _read_bursts(self, bus: wishbone.Interface, burst_words: int) -> None:
        """Adds up the blocks one a cycle, ahead of the bursts, which saves a multiplier."""
        fifo, bus_bytes = self.fifo, bus.data_width // 8
        shift = index_bits(bus_bytes)
        uncounted = Signal(32, name="uncounted_blocks")
        # Starts with `bus_bytes` - 1 too many, so that `words` is rounded up.
        unread = Signal(max=2 * burst_words * bus_bytes + 256, name="unread_bytes")
        words = unread[shift:]

        counts = self.wire("counts", (uncounted != 0) & (words < 2 * burst_words))
        length_known = Mux(uncounted == 0, words != 0, words >= burst_words)
        answered = self.wire("answered", bus.cyc & (bus.ack | bus.err))
        aligned = bus.adr[: index_bits(burst_words)] == burst_words - 1
        burst_ends = self.wire("burst_ends", aligned | (words == 1))
        self.comb += [
            bus.stb.eq(bus.cyc),
            bus.sel.eq(2**bus_bytes - 1),
            bus.cti.eq(Mux(burst_ends, wishbone.CTI_BURST_END, wishbone.CTI_BURST_INCREMENTING)),
            fifo.sink.valid.eq(answered),
            fifo.sink.data.eq(bus.dat_r),
        ]
        self.sync += [
            If(counts, uncounted.eq(uncounted - 1)),
            unread.eq(unread + Mux(counts, self.block_bytes, 0) - Mux(answered, bus_bytes, 0)),
            If(length_known & (fifo.level <= burst_words), bus.cyc.eq(1)),
            If(answered, bus.adr.eq(bus.adr + 1), If(burst_ends | bus.err, bus.cyc.eq(0))),
            If(
                self.start,
                bus.adr.eq(self.address[shift:]),
                uncounted.eq(self.blocks),
                unread.eq(self.address[:shift] + bus_bytes - 1),
            ),
        ]

    def _align(self, words: Endpoint) -> None:
        """Cuts bus words into parts of `source`'s width. An unaligned word spans two parts."""
        source, bits = self.source, len(self.source.data)
        parts, shift = split(words.data, bits), index_bits(bits // 8)
        index = Signal(index_bits(len(parts)), name="part_index")
        earlier, priming = Signal(bits, name="earlier"), Signal(name="priming")
        offset = self.address[:shift]

        part = self.wire("part", Array(parts)[index])
        pair = self.wire("pair", Cat(earlier, part))
        shifted = [pair[i : i + bits] for i in range(8, bits, 8)]
        taken = self.wire("taken", words.valid & (source.ready | priming))
        self.comb += [
            source.valid.eq(words.valid & ~priming),
            source.data.eq(Array([part, *shifted])[offset]),
            words.ready.eq((taken & (index == len(parts) - 1)) | self.stop),
        ]
        self.sync += If(taken, earlier.eq(part), priming.eq(0))
        self.sync += If(self.start, priming.eq(offset != 0))
        if len(parts) > 1:
            self.sync += If(taken, index.eq(index + 1))
            self.sync += If(self.start, index.eq(self.address[shift:]))

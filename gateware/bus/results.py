"""Where a core with registers keeps its results, so that the engine never waits for the bus."""

from collections.abc import Sequence

from migen import Array, Cat, If, Mux, Signal

from hashsoc.gateware.bus.hasher import Hasher
from hashsoc.gateware.bus.register_map import BUS_BITS
from hashsoc.gateware.bus.selection import Selection
from hashsoc.gateware.lane_memory import LaneMemory
from hashsoc.gateware.logic import Logic, Value, index_bits, lookup

LEAST_RING_WORDS = 32
"""Four of BLAKE3's results. With fewer under way, a reader would wait for the core's latency."""


class Results(Logic):
    """A RAM with `1 << bits` words for each lane. A message's first result starts at word 0."""

    def __init__(self, selection: Selection, hasher: Hasher) -> None:
        self.selection, self.hasher, self.lanes = selection, hasher, selection.engine.lanes
        words = max(selection.result_bytes) // 4
        self.bits = index_bits(max(2 * words, LEAST_RING_WORDS) if selection.xof else words)
        self.submodules.ram = LaneMemory("digests", BUS_BITS, self.lanes << self.bits)
        self.comb += hasher.source.ready.eq(1)

    def read(self, lane: Value, index: Value) -> Value:
        return self.ram.read(self._address(lane, index))

    def keep_digests(self) -> None:
        """Each result replaces the one before."""
        words, index = self.hasher.source, Signal(self.bits, name="digest_index")
        self.sync += If(words.valid, index.eq(Mux(words.last, 0, index + 1)))
        self.ram.write(words.valid, self._address(words.lane, index), words.data)

    def keep_rings(self, lanes: Sequence[Value]) -> list["Ring"]:
        """Each result follows the one before. `lanes` have `start`, `squeezing` and `algorithm`."""
        words, squeezer, rings = self.hasher.source, self.hasher.squeezer, []
        sizes = [count // 4 for count in self.selection.result_bytes]
        for number, lane in enumerate(lanes):
            stores = words.valid & (words.lane == number)
            size = lookup(sizes, lane.algorithm)
            rings.append(Ring(self.bits, lane, stores, squeezer.granted[number], size, max(sizes)))
            setattr(self.submodules, f"ring{number}", rings[-1])
        self.comb += squeezer.wanted.eq(Cat(ring.wants for ring in rings))
        index = Array(ring.written for ring in rings)[words.lane]
        self.ram.write(words.valid, self._address(words.lane, index), words.data)
        return rings

    def _address(self, lane: Value, index: Value) -> Value:
        return Cat(self.wire("index", index, self.bits), *[lane] * (self.lanes > 1))


class Ring(Logic):
    """One lane's counts of words: `read`, `written`, and `asked` of the core.

    While the lane squeezes, it asks for every result that has room. `take` is a strobe.
    """

    def __init__(
        self, bits: int, lane: Value, stores: Value, granted: Value, size: Value, largest: int
    ) -> None:
        self.take = Signal(name="take")
        self.read, self.written, asked = (
            Signal(bits + 1, name=name) for name in ("read", "written", "asked")
        )
        held = self.wire("held", asked - self.read, bits + 1)
        self.wants = self.wire("wants", lane.squeezing & (held <= 2**bits - largest))
        self.is_empty = self.wire("is_empty", self.read == self.written)
        self.is_filling = self.wire(
            "is_filling", self.wants | lane.squeezing & (asked != self.written)
        )
        self.sync += [
            If(stores, self.written.eq(self.written + 1)),
            If(self.take, self.read.eq(self.read + 1)),
            If(~lane.squeezing, asked.eq(self.written)).Elif(granted, asked.eq(asked + size)),
            If(lane.start, self.read.eq(0), self.written.eq(0)),
        ]

"""BLAKE2, on BLAKE's ring of half-Gs. G adds no constant, and words are little-endian.

A `first` block starts from the default parameter block: no key, and the longest digest. For any
other, a `load` block goes straight before it, and starts with the chaining value IV ^ parameters.
That takes the time of a block. `count` is in bits, as for every core; `last` is the final flag.
"""

from collections.abc import Mapping, Sequence

from migen import Array, Cat, If, Mux, Replicate, Signal

from hashsoc.gateware.cores.blake.function import ROTATIONS, Rotations
from hashsoc.gateware.cores.blake.ring import Ring
from hashsoc.gateware.cores.sha2.function import IV as SHA2_IV
from hashsoc.gateware.families.blake2 import ROUNDS
from hashsoc.gateware.lane_memory import LaneMemory
from hashsoc.gateware.logic import Value, gate, split

SEQUENTIAL = 0x01010000
"""In the first word of the parameter block: a fan-out and a depth of 1."""


class Blake2(Ring):
    rounds_by_bits = ROUNDS
    rotations_by_bits: Mapping[int, Rotations] = ROTATIONS | {64: ((32, 16), (24, 63))}

    def _fetch(self, stage: int, indices: Sequence[tuple[int, int]]) -> Value:
        return self.message.little_endian_word(stage, self.passes[stage], [x for x, _ in indices])

    def _chain(self, v: list[Value]) -> list[Value]:
        times, lanes = self.message.times, self.engine.lanes
        start, end = times.start, times.end
        self.submodules.chains = chains = LaneMemory("h", 8 * self.bits, lanes)
        iv = SHA2_IV[f"sha{8 * self.bits}"]
        default = [iv[0] ^ SEQUENTIAL ^ self.engine.core.rated.digest_bits // 8, *iv[1:]]

        loaded = Array(Signal(name=f"loaded{lane}") for lane in range(lanes))
        self.sync += If(start.valid, loaded[start.lane].eq(start.load))
        first = self.wire("first", start.valid & start.first & ~loaded[start.lane])
        load = self.wire("load", start.valid & start.load)
        compressed = self.wire("compressed", end.valid & ~end.load)

        old, given = split(chains.read(start.lane), self.bits), split(start.data, self.bits)
        fed = [old[i] ^ gate(compressed, v[i] ^ v[i + 8]) for i in range(8)]
        h = self.wires("h", [Mux(load, given[i], Mux(first, default[i], fed[i])) for i in range(8)])
        chains.write(self.message.may_start, start.lane, Cat(*h))
        self.comb += times.result.connect(self.send_results(chains.read(times.result.lane)))

        t0, t1 = split(self.wire("t", start.count[3:], 2 * self.bits), self.bits)
        f0 = Replicate(start.last, self.bits)
        return [*h, *iv[:4], t0 ^ iv[4], t1 ^ iv[5], f0 ^ iv[6], iv[7]]

"""What one SoC holds, and the sizes that follow from it. Needs no LiteX."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import accumulate

from hashsoc.gateware.catalogue import MAX_LANES, CatalogueError, find_engine
from hashsoc.gateware.family import Algorithm, Construction, CoreType, Engine
from hashsoc.gateware.link.wire import MAX_RUNS, PATTERN_DIGEST_BYTES, RECORD_DIGEST_BYTES
from hashsoc.gateware.result_width import choose_result_bits
from hashsoc.soc.algorithm_tables import construction_of, copy_blocks

DEFAULT_ENGINES = ("cubehash:x1-par4", "sha256:x1")
WAITING_MESSAGES = 24
"""Beyond one for each lane, so that small files keep flowing over a link with a long delay."""
SMALL_ROM_BYTES = 32 * 1024
SLOW_PORT_LOAD, SHARED_CHANNEL_LOAD = 0.6, 0.95
"""The most words in a DMA cycle for a port that shares a channel, and for all its ports together.
The first is what a port's FIFO allows: 16 words for a reservation's round trip of 25 cycles."""
PATTERN_PERIOD = 256
SHARED_BYTES = 256
TREE_UPPER_SLOTS = 2
TREE_SLOTS_RATIO = 4
"""With batches, each level of a tree has this many times the slots of the next."""
RUN_SLOTS_PER_LANE = 64
RUN_RING_BYTES = 16 * 1024
"""With batches, the leaves' ring grows towards `RUN_SLOTS_PER_LANE`, up to this size."""
CHUNK_SLOTS = 256
"""The most chunks that are hashed before their parents are."""
SMALL_RING_BYTES = 32 * 1024
"""A part with no larger ring is short of block RAM, and has smaller limits."""
SMALL_MAX_RUNS, SMALL_RECORD_DIGEST_BYTES, SMALL_RUN_RING_BYTES = 6, 384, 2048
RECORD_GROUPS = 4
"""Frames of records whose digests may wait for their replies. Two can be in the engine."""


def round_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit


def leaf_slots(engine: Engine) -> int:
    """The fewest leaves of a tree that may be under way or wait for their parent."""
    return 1 << (10 * engine.lanes - 1).bit_length()


def split_units(engine: Engine, clock_ratio: float) -> list[Engine]:
    """The units behind each port: the fewest ports that keep all of them busy."""

    def part(units: int) -> Engine:
        return replace(engine, units=units)

    counts = range(engine.units, 0, -1)
    fitting = (n for n in counts if _port_load(part(n), clock_ratio) <= 1)
    ports = 1 if engine.tree else -(-engine.units // next(fitting, 1))
    return [part((engine.units + i) // ports) for i in reversed(range(ports))]


def _port_load(engine: Engine, clock_ratio: float) -> float:
    """The share of its port's cycles that the engine uses, at the slower of the two clocks."""
    bits = 8 * engine.block_bytes * engine.lanes * max(clock_ratio, 1.0) / engine.cycles_per_block
    return bits / engine.port_bits(clock_ratio)


def find_engines(names: Iterable[str]) -> tuple[Engine, ...]:
    engines = [find_engine(name).with_implied_ctx for name in names]
    for engine in engines:
        if engines.count(engine) > 1:
            raise CatalogueError(f"{engine.name} is named twice; the suffix -parN gives N units")
    return tuple(engines)


def choose_clocks(
    usual: Mapping[str, float], asked: Mapping[str, float], limits: tuple[float, float]
) -> dict[str, float]:
    """MHz by engine name, and for `dma`."""
    mhz = dict(usual)
    for name, value in asked.items():
        key = name if name == "dma" else find_engine(name).name
        if key not in mhz:
            raise CatalogueError(
                f"a clock is given for {name}, but there are only {', '.join(mhz)}"
            )
        if not limits[0] <= value <= limits[1]:
            raise CatalogueError("a clock here runs at {} to {} MHz".format(*limits))
        mhz[key] = value
    return mhz


@dataclass(frozen=True)
class Plan:
    """The buffer holds the link's ring, each lane's workspace, and each engine's shared space."""

    name: str
    engines: tuple[Engine, ...]
    engine_hz: tuple[int, ...]
    cpu_hz: int
    dma_hz: int
    ring_bytes: int = 64 * 1024
    ip: str | None = None
    """The address at power-on of a SoC with Ethernet."""
    small_cpu: bool = False
    """VexRiscv's `lite` variant, and programs' library compiled for size."""
    rom_limit: int = 2**20
    sram_limit: int = 2**20
    planned_hz: tuple[int, ...] = ()
    """The engines' clocks for which the gateware was made, if they have been changed since."""
    batches: bool = True
    """Whether it has the DMA's batch sequencer, and the firmware that uses it."""
    row_limit: int = 1024
    """The most bits that all banks of the buffer may give in a cycle. Each 16 take a block RAM."""
    planned_dma_hz: int = 0
    """The DMA's clock that goes with `planned_hz`."""
    port_room: float = 1.0
    """Ports are wide enough for this many times the planned clock. It adds no port, and no bank."""
    hosted: bool = False
    """Simulated for `hashsoc run`: it has a port to the computer, and no firmware."""
    chosen_rom_bytes: int = 0
    chosen_sram_bytes: int = 0
    """The sizes for a user's program. With 0, a memory has the size that the firmware needs."""

    def __post_init__(self) -> None:
        for engine in self.engines:
            if engine.pad:
                raise CatalogueError(
                    f"{engine.name} is for designs without firmware; "
                    f"a SoC's firmware pads, so use {replace(engine, pad=False).name}"
                )
        if self.lanes > MAX_LANES:
            raise CatalogueError(f"these engines have {self.lanes} lanes; a SoC holds {MAX_LANES}")
        if self.max_bench_messages < max(engine.lanes for engine in self.engines):
            raise CatalogueError("these engines have too many lanes for the self-test's memory")

    @property
    def lanes(self) -> int:
        return sum(engine.lanes for engine in self.engines)

    @property
    def small_rom(self) -> bool:
        """Whether the firmware is compiled for size."""
        return self.rom_limit <= SMALL_ROM_BYTES

    @property
    def small_buffer(self) -> bool:
        return self.ring_bytes <= SMALL_RING_BYTES

    @property
    def max_runs(self) -> int:
        """Of equal records, in one frame."""
        return SMALL_MAX_RUNS if self.small_buffer else MAX_RUNS

    @property
    def record_digest_bytes(self) -> int:
        """The room for the digests of one frame."""
        return SMALL_RECORD_DIGEST_BYTES if self.small_buffer else RECORD_DIGEST_BYTES

    @property
    def run_ring_bytes(self) -> int:
        return SMALL_RUN_RING_BYTES if self.small_buffer else RUN_RING_BYTES

    def algorithms(self, core: CoreType) -> tuple[Algorithm, ...]:
        """Those that the SoC offers. A small ROM has no room for those that firmware adds."""
        return core.algorithms if self.small_rom else core.all_algorithms

    @property
    def rom_bytes(self) -> int:
        """An estimate from above: the common code, the engines' tables, trees and saved state."""
        if self.chosen_rom_bytes:
            return self.chosen_rom_bytes
        wanted = 40 * 1024 + sum(1024 + 512 * len(e.algorithms) for e in self.engines)
        wanted += 2048 * any(e.core.firmware_algorithms for e in self.engines)
        wanted += 12 * 1024 * bool(self.tree_engines) + 4096 * any(e.ctx for e in self.engines)
        wanted += 7 * 1024 * any(e.chunks for e in self.engines)
        kinds = {a.construction for e in self.engines for a in e.algorithms}
        wanted += 5 * 1024 * bool(kinds - {Construction.PADDED, Construction.SPONGE})
        return min(self.rom_limit, round_up(wanted, 16 * 1024))

    @property
    def sram_bytes(self) -> int:
        """An estimate from above. The firmware's variables take about 330 bytes for each lane."""
        if self.chosen_sram_bytes:
            return self.chosen_sram_bytes
        wanted = 16 * 1024 + 384 * self.lanes + 4096 * len(self.tree_engines)
        return min(self.sram_limit, round_up(wanted, 8 * 1024))

    @property
    def planned_clocks(self) -> dict[str, int]:
        """The frequency for which the gateware is made: of `cpu`, `dma` and each engine."""
        engines = zip(self.engines, self.planned_hz or self.engine_hz, strict=True)
        clocks = {"cpu": self.cpu_hz, "dma": self.planned_dma_hz or self.dma_hz}
        return clocks | {engine.name: hz for engine, hz in engines}

    @property
    def _clock_ratios(self) -> list[tuple[Engine, float]]:
        hz = self.planned_clocks
        return [(engine, self.port_room * hz[engine.name] / hz["dma"]) for engine in self.engines]

    @property
    def ports(self) -> list[list[Engine]]:
        """For each engine, the units behind each of its ports."""
        return [split_units(e, ratio / self.port_room) for e, ratio in self._clock_ratios]

    @property
    def port_bits(self) -> list[int]:
        """For each engine, the width of its ports."""
        pairs = zip(self.ports, self._clock_ratios, strict=True)
        return [ports[0].port_bits(ratio) for ports, (_, ratio) in pairs]

    @property
    def result_bits(self) -> list[int]:
        """For each engine, the width of its ports' results."""
        hz, limit = self.planned_clocks, 8 * self.granule
        return [
            choose_result_bits(ports[0], hz[engine.name], hz["cpu"], limit)
            for engine, ports in zip(self.engines, self.ports, strict=True)
        ]

    @property
    def _port_loads(self) -> list[tuple[int, float]]:
        """For each port of each engine, its width, and the words that it takes in a DMA cycle."""
        engines = zip(self.ports, self.port_bits, self._clock_ratios, strict=True)
        return [
            (bits, ratio * 8 * units.block_bytes * units.lanes / units.cycles_per_block / bits)
            for ports, bits, (_, ratio) in engines
            for units in ports
        ]

    @property
    def channels(self) -> list[int]:
        """For each port of each engine, its DMA channel. Slow ports of one width share one."""
        numbers: list[int] = []
        shared: dict[int, tuple[int, float]] = {}  # The open channel and its load, by width.
        for bits, load in self._port_loads:
            number, total = shared.get(bits, (0, 1.0))
            if load > SLOW_PORT_LOAD or total + load > SHARED_CHANNEL_LOAD:
                number, total = max(numbers, default=-1) + 1, 0.0
            if load <= SLOW_PORT_LOAD:
                shared[bits] = number, total + load
            numbers.append(number)
        return numbers

    @property
    def banks(self) -> int:
        """One if it can feed all ports. Else about two for each read in a cycle, as reads clash."""
        reads, banks = sum(min(load / self.port_room, 1) for _, load in self._port_loads), 1
        while banks < 2 * reads - 1 and 16 * banks * self.granule <= self.row_limit:
            banks *= 2
        return banks

    @property
    def row_bits(self) -> int:
        return 8 * self.granule * self.banks

    @property
    def granule(self) -> int:
        """The width of a bank in bytes; everything that the DMA reads starts on one."""
        return max(64, *self.port_bits) // 8

    @property
    def slack(self) -> int:
        """The most that padding adds to a message."""
        return round_up(
            max(
                a.block_bytes + round_up(a.padding.least_bits, 8) // 8
                for engine in self.engines
                for a in engine.algorithms
            ),
            self.granule,
        )

    def state_space(self, engine: Engine) -> int:
        """The room for a saved state, as the blocks that load it."""
        most = max(engine.load_blocks(a) * a.block_bytes for a in engine.algorithms)
        return round_up(most, self.granule) * engine.ctx

    def workspace_bytes(self, engine: Engine) -> int:
        """The size of one lane's workspace; firmware/modes/frames.h lays it out."""

        def needed(a: Algorithm) -> int:
            value = round_up(a.digest_bits + a.padding.least_bits, 8 * a.block_bytes) // 8
            made_up = max(a.block_bytes + value, a.made_up_blocks * a.block_bytes)
            copied = copy_blocks(engine, a) * a.block_bytes
            return copied + made_up * bool(construction_of(a) or a.chunks)

        common = round_up(max(map(needed, self.algorithms(engine.core))), self.granule)
        return common + self.state_space(engine)

    @property
    def workspaces(self) -> list[int]:
        """The address of each engine's first workspace, and then the end of the last."""
        sizes = (engine.lanes * self.workspace_bytes(engine) for engine in self.engines)
        return list(accumulate(sizes, initial=self.discard + SHARED_BYTES))

    @property
    def zeros(self) -> int:
        """The address of `zeros_bytes` that always hold zeros."""
        return self.ring_bytes

    @property
    def zeros_bytes(self) -> int:
        initial = max(e.architecture.initial_blocks * e.block_bytes for e in self.engines)
        return round_up(max(initial, 1), SHARED_BYTES)

    @property
    def discard(self) -> int:
        """The address of `SHARED_BYTES` for discarded results."""
        return self.zeros + self.zeros_bytes

    @property
    def tree_engines(self) -> list[Engine]:
        return [e for e in self.engines if e.tree_mode]

    @property
    def tree_levels(self) -> int:
        return max((e.tree_mode.levels for e in self.engines if e.tree_mode), default=1)

    def tree_slots(self, engine: Engine) -> list[int]:
        """For each level of a tree, from the leaves up, the values that its ring holds."""
        if not self.batches:
            return [leaf_slots(engine)] + [TREE_UPPER_SLOTS] * (self.tree_levels - 1)
        wanted = 1 << (RUN_SLOTS_PER_LANE * engine.lanes - 1).bit_length()
        leaves = max(leaf_slots(engine), min(wanted, self.run_ring_bytes // engine.block_bytes))
        levels = range(self.tree_levels)
        return [max(leaves // TREE_SLOTS_RATIO**level, TREE_UPPER_SLOTS) for level in levels]

    def chunk_slots(self, engine: Engine) -> list[int]:
        """The same for an engine with `chunks`; see firmware/modes/blake3/blake3_parents.c."""
        wanted = 1 << (RUN_SLOTS_PER_LANE * engine.lanes - 1).bit_length()
        most = CHUNK_SLOTS // 4 if self.small_buffer else CHUNK_SLOTS
        leaves = min(wanted, most) if self.batches else leaf_slots(engine)
        levels = range(engine.chunks.levels if engine.chunks else 0)
        return [max(leaves >> min(level, level // 2 + 1), TREE_UPPER_SLOTS) for level in levels]

    def tail_bytes(self, engine: Engine) -> int:
        """The most that the last bytes of a message take, with their padding."""
        return max(
            round_up(
                round_up(8 * a.block_bytes - 8 + a.padding.least_bits, 8 * a.block_bytes) // 8,
                self.granule,
            )
            for a in engine.algorithms
        )

    @property
    def shared_spaces(self) -> dict[Engine, range]:
        """For each engine, the bytes of a message that has all its lanes: a tree, or records.

        firmware/modes/tree/, blake3/ and records.c lay them out.
        """
        spaces, end = {}, self.workspaces[-1]
        for engine in self.engines:
            digests = (RECORD_GROUPS + 2) * self.record_digest_bytes
            tails = (2 * self.max_runs + 1) * self.tail_bytes(engine)
            size = (digests + tails) * self.batches
            if engine.tree_mode:
                blocks = sum(self.tree_slots(engine)) + self.tree_levels
                size = max(size, round_up(blocks * engine.block_bytes, self.granule))
            values = sum(self.chunk_slots(engine)) * engine.core.rated.digest_bits // 8
            size = max(size, round_up(values, self.granule))
            spaces[engine] = range(end, end + size)
            end += size
        return spaces

    @property
    def buffer_bytes(self) -> int:
        return round_up(max(space.stop for space in self.shared_spaces.values()), 1024)

    @property
    def max_messages(self) -> int:
        return self.lanes + WAITING_MESSAGES

    # The self-test and the benchmark borrow the ring for the pattern, then tails, then digests.

    @property
    def pattern_tails(self) -> int:
        return self.granule * PATTERN_PERIOD

    @property
    def pattern_tail_bytes(self) -> int:
        return round_up(max(e.block_bytes for e in self.engines), self.granule) + self.slack

    @property
    def pattern_digests(self) -> int:
        return self.pattern_tails + max(e.lanes for e in self.engines) * self.pattern_tail_bytes

    @property
    def max_bench_messages(self) -> int:
        return (self.ring_bytes - self.pattern_digests) // PATTERN_DIGEST_BYTES - 1

    @property
    def bench_bytes(self) -> int:
        """The room for the messages and digests of `bench --batch`."""
        return (self.ring_bytes - self.pattern_digests - 2 * self.granule) * self.batches

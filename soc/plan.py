"""What one SoC holds, and the sizes that follow from it. Needs no LiteX."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from hashsoc.gateware.catalogue import MAX_LANES, CatalogueError, find_engine
from hashsoc.gateware.family import Engine

DEFAULT_ENGINES = ("cubehash:x1-par4", "sha256:x1")
WAITING_MESSAGES = 24
"""Beyond one for each lane, so that small files keep flowing over a link with a long delay."""
PATTERN_PERIOD = 256
PATTERN_DIGEST_BYTES = 128


def round_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit


def find_engines(names: Iterable[str]) -> tuple[Engine, ...]:
    engines = [find_engine(name) for name in names]
    for engine in engines:
        if engines.count(engine) > 1:
            raise CatalogueError(f"{engine.name} is named twice; the suffix -parN gives N units")
    return tuple(engines)


@dataclass(frozen=True)
class Plan:
    """The buffer starts with the link's ring. After it, each lane has a workspace."""

    name: str
    engines: tuple[Engine, ...]
    engine_hz: tuple[int, ...]
    cpu_hz: int
    dma_hz: int
    ring_bytes: int = 64 * 1024

    def __post_init__(self) -> None:
        if self.lanes > MAX_LANES:
            raise CatalogueError(f"these engines have {self.lanes} lanes; a SoC holds {MAX_LANES}")
        if self.max_bench_messages < max(engine.lanes for engine in self.engines):
            raise CatalogueError("these engines have too many lanes for the self-test's memory")

    @property
    def lanes(self) -> int:
        return sum(engine.lanes for engine in self.engines)

    @property
    def port_bits(self) -> list[int]:
        clocks = zip(self.engines, self.engine_hz, strict=True)
        return [engine.port_bits(hz / self.dma_hz) for engine, hz in clocks]

    @property
    def granule(self) -> int:
        """Bytes in a row of the buffer; everything that the DMA reads starts on one."""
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

    def workspace_bytes(self, engine: Engine) -> int:
        """Of one lane: room for its result."""
        return round_up(max(a.digest_bits for a in engine.algorithms) // 8, self.granule)

    @property
    def workspaces(self) -> list[int]:
        """Where each engine's start, and where the last end."""
        sizes = (engine.lanes * self.workspace_bytes(engine) for engine in self.engines)
        return list(accumulate(sizes, initial=self.ring_bytes))

    @property
    def buffer_bytes(self) -> int:
        return round_up(self.workspaces[-1], 1024)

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

"""What a device says about itself."""

import json
from dataclasses import dataclass, fields
from typing import Any, Self, TypeVar

from hashsoc.host.errors import DeviceError

T = TypeVar("T")


@dataclass(frozen=True)
class AlgorithmInfo:
    name: str
    digest_bits: int
    """Of one result of the core."""
    block_bytes: int
    padding_bits: int
    """The least that padding adds."""
    final_blocks: int
    """What follows the last block, in block times."""
    construction: int
    """A `hashsoc.gateware.family.Construction`."""


@dataclass(frozen=True)
class EngineInfo:
    name: str
    lanes: int
    """Those that work, unless none does."""
    cycles_per_block: int
    clock_hz: int
    port_bytes: int
    salt_bytes: int
    tree_limits: tuple[int, int]
    """The largest Yl and Yf that its tree controller takes; 0 if it has none."""
    algorithms: tuple[AlgorithmInfo, ...]

    @property
    def blocks_per_second(self) -> float:
        return self.lanes * self.clock_hz / self.cycles_per_block


@dataclass(frozen=True)
class DeviceInfo:
    name: str
    """The board, or `sim`."""
    build_id: str
    protocol: int
    cpu_hz: int
    dma_hz: int
    buffer_bytes: int
    ring_bytes: int
    max_messages: int
    """Messages that may be open or waiting for a lane at one time."""
    max_bench_messages: int
    """Messages in one bench request; the library splits longer runs."""
    engines: tuple[EngineInfo, ...]

    @classmethod
    def parse(cls, text: bytes) -> Self:
        try:
            device = json.loads(text)
            for engine in device["engines"]:
                engine["algorithms"] = tuple(_known(AlgorithmInfo, a) for a in engine["algorithms"])
                engine["tree_limits"] = tuple(engine["tree_limits"])
            device["engines"] = tuple(_known(EngineInfo, engine) for engine in device["engines"])
            return _known(cls, device)
        except (ValueError, KeyError, TypeError) as error:
            raise DeviceError("the device's description cannot be read; upgrade hashsoc") from error


@dataclass(frozen=True)
class EngineStatus:
    name: str
    enabled: bool
    """False once the engine has failed a self-test, or has hung and has no lane to go on with."""
    passed: int
    """Cases of the latest self-test, summed over the lanes."""
    failed: int
    blocks: int
    """Blocks delivered. This and the two counts of DMA cycles wrap at 2^32."""
    stall_cycles: int
    """The DMA had data, and the engine no room for it."""
    wait_cycles: int
    """The DMA had data and the engine room, but another engine had the buffer."""
    disabled_lanes: tuple[int, ...] = ()
    """Those that have hung, counted from 0."""

    @property
    def healthy(self) -> bool:
        return self.enabled and not self.disabled_lanes

    @property
    def verdict(self) -> str:
        if not self.enabled:
            return "FAILED, disabled"
        if not self.disabled_lanes:
            return "OK"
        noun = "lane" if len(self.disabled_lanes) == 1 else "lanes"
        return f"{noun} {', '.join(map(str, self.disabled_lanes))} HUNG, disabled"


@dataclass(frozen=True)
class DeviceStatus:
    cycles: int
    """Of the CPU's clock, since power-on."""
    damaged_frames: int
    refused_frames: int
    """Intact, but out of sequence, beyond the credit or from another connection."""
    engines: tuple[EngineStatus, ...]


def _known(record: type[T], values: dict[str, Any]) -> T:
    """Builds a record, passing over keys that a newer device may have added."""
    return record(**{field.name: values[field.name] for field in fields(record)})  # type: ignore[arg-type]

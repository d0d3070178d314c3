"""A hash engine in someone else's LiteX SoC, and the C library that drives it."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hashsoc.firmware import common
from hashsoc.gateware import catalogue
from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.gateware.family import Algorithm, Engine
from hashsoc.gateware.peripheral import HashPeripheral
from hashsoc.soc.firmware_tables import Code, constants_header, initialiser, padding_fields

LIBRARY = [
    path
    for module in (__file__, common.__file__)
    for path in sorted(Path(module).parent.glob("*.[ch]"))
]
REGISTERS = (
    *("address", "blocks", "count_low", "count_high", "tweak", "control", "busy", "errors"),
    *("result_index", "result", "ev_pending", "ev_enable"),
)


@dataclass(frozen=True)
class AddedEngine:
    name: str
    engine: Engine

    def write_library(self, folder: str | Path) -> None:
        """The library's sources, and `name`.h, which defines the `struct hash_engine` `name`."""
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        for source in LIBRARY:
            shutil.copy(source, folder)
        (folder / "hash_constants.h").write_text(constants_header())
        (folder / f"{self.name}.h").write_text(self._header())

    def _header(self) -> str:
        name, engine = self.name, self.engine
        algorithms = [algorithm_fields(algorithm) for algorithm in engine.algorithms]
        fields = {
            "registers": {r: Code(f"CSR_{name}_{r}_ADDR".upper()) for r in REGISTERS},
            "algorithms": Code(f"{name}_algorithms"),
            "lane_states": Code(f"hash_{name}_lane_states"),
            "latest_serial": Code(f"&hash_{name}_latest_serial"),
            "algorithm_count": len(algorithms),
            "lanes": engine.lanes,
            "salt_bytes": engine.core.salt_bytes * engine.salt,
        }
        return (
            f"/* {engine.name}, written by hashsoc. */\n#pragma once\n\n"
            '#include <generated/csr.h>\n\n#include "hash_engine.h"\n\n'
            f'_Static_assert({engine.block_bytes} <= HASH_MAX_BLOCK_BYTES, "a block must fit");\n\n'
            "/* Weak, so that all the files that include this header share one copy. */\n"
            f"__attribute__((weak)) struct hash_lane hash_{name}_lane_states[{engine.lanes}];\n"
            f"__attribute__((weak)) uint64_t hash_{name}_latest_serial;\n\n"
            f"static const struct hash_algorithm {name}_algorithms[] = {initialiser(algorithms)};\n"
            f"\nstatic const struct hash_engine {name} = {initialiser(fields)};\n"
        )


def add_hash_engine(
    soc: Any, engine: str | Engine, name: str = "hasher", clock_domain: str = "sys"
) -> AddedEngine:
    """Adds registers under `name`, a bus master and, if the SoC has interrupts, one of those.

    The engine runs in `clock_domain`, which may be unrelated to `sys` but must be reset with it.
    """
    engine = catalogue.find_engine(engine) if isinstance(engine, str) else engine
    if engine.pad or engine.tree:
        raise CatalogueError(f"the library has no use for -pad or -tree, as in {engine.name}")
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or name.startswith("hash_"):
        raise ValueError(f"{name!r} must be a lower-case C name that does not start with hash_")
    if soc.csr.data_width != 32 or getattr(soc.cpu, "endianness", "little") != "little":
        raise ValueError("a hash engine needs 32-bit CSRs and a little-endian CPU")

    peripheral = HashPeripheral(engine, clock_domain)
    soc.add_module(name, peripheral)
    # A CPU that keeps its caches coherent has a bus for DMA.
    getattr(soc, "dma_bus", soc.bus).add_master(name, peripheral.bus)
    if soc.irq.enabled:
        soc.irq.add(name, use_loc_if_exists=True)
    return AddedEngine(name, engine)


def algorithm_fields(algorithm: Algorithm) -> dict[str, object]:
    """The fields of a `struct hash_algorithm`."""
    return {
        "name": algorithm.name,
        "construction": Code(f"HASH_{algorithm.construction.name}"),
        "padding": padding_fields(algorithm.padding),
        "block_bytes": algorithm.block_bytes,
        "result_bytes": algorithm.digest_bits // 8,
        "digest_bytes": algorithm.usual_bits // 8,
        "mode": algorithm.mode,
    }

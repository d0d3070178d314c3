"""A hash engine in someone else's LiteX SoC, and the C library that drives it."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hashsoc.firmware import api, common
from hashsoc.gateware import catalogue
from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.gateware.family import Algorithm, Construction, Engine
from hashsoc.gateware.peripheral import HashPeripheral
from hashsoc.soc.firmware_tables import Code, constants_header, initialiser, padding_fields

LIBRARY = [
    path
    for module in (__file__, api.__file__, common.__file__)
    for path in sorted(Path(module).parent.glob("*.[ch]"))
]
REGISTERS = (
    *("address", "blocks", "count_low", "count_high", "tweak", "control", "busy", "errors"),
    *("ev_pending", "ev_enable", "result_next", "cycles_low", "cycles_high", "ending"),
)
CONSTRUCTIONS = {
    *(Construction.PADDED, Construction.UBI, Construction.SPONGE),
    *(Construction.BLAKE2, Construction.BLAKE3, Construction.CXOF),
    *(Construction.CSHAKE, Construction.KMAC, Construction.KMACXOF),
}
"""Those that hash_modes.c has."""


@dataclass(frozen=True)
class AddedEngine:
    name: str
    engine: Engine
    in_soc: list["AddedEngine"] = field(default_factory=list, compare=False, repr=False)
    """All the engines that have been added to the same SoC, which `hash_find` searches."""
    regions: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """Those of the SoC's bus. If one starts at address 0, NULL points to data."""

    def write_library(self, folder: str | Path) -> None:
        """Writes the library's sources, and for each of the SoC's engines so far a header.

        An engine's header is `name`.h, and defines the `struct hash_engine` `name`.
        """
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        for source in LIBRARY:
            shutil.copy(source, folder)
        added = self.in_soc or [self]
        levels = max(each.engine.chunks.levels if each.engine.chunks else 0 for each in added)
        at_zero = sum(r.size for r in self.regions.values() if r.origin == 0 and not r.linker)
        (folder / "hash_constants.h").write_text(
            f"{constants_header()}#define HASH_TREE_LEVELS {levels}\n"
            f"#define HASH_BYTES_AT_ZERO {at_zero}u\n"
        )
        for each in added:
            (folder / f"{each.name}.h").write_text(each._header())
        includes = "".join(f'#include "{each.name}.h"\n' for each in added)
        table = initialiser([*(Code(f"&{each.name}") for each in added), Code("NULL")])
        (folder / "hash_engines.c").write_text(
            f"/* Written by hashsoc. */\n\n{includes}\n"
            f"const struct hash_engine *const hash_engines[] = {table};\n"
        )

    def _header(self) -> str:
        name, engine = self.name, self.engine
        algorithms = [
            algorithm_fields(a) | {"number": i} for i, a in enumerate(engine.all_algorithms)
        ]
        fields = {
            "registers": {r: Code(f"CSR_{name}_{r}_ADDR".upper()) for r in REGISTERS},
            "algorithms": Code(f"{name}_algorithms"),
            "lane_states": Code(f"hash_{name}_lane_states"),
            "latest_serial": Code(f"&hash_{name}_latest_serial"),
            "algorithm_count": len(algorithms),
            "lanes": engine.lanes,
            "salt_bytes": engine.core.salt_bytes * engine.salt,
            "has_side_band": engine.side_band.count or engine.side_band.tweak_bits > 0,
        }
        return (
            f"/* {engine.name}, written by hashsoc. */\n#pragma once\n\n"
            '#include <generated/csr.h>\n\n#include "hash_engine.h"\n\n'
            f'_Static_assert({engine.block_bytes} <= HASH_MAX_BLOCK_BYTES, "a block must fit");\n\n'
            "/* Weak, so that all the files that include this header share one copy. */\n"
            f"__attribute__((weak)) struct hash_lane hash_{name}_lane_states[{engine.lanes}];\n"
            f"__attribute__((weak)) uint32_t hash_{name}_latest_serial;\n\n"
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
    engine = engine.with_implied_ctx
    if engine.pad or engine.tree:
        raise CatalogueError(f"the library has no use for -pad or -tree, as in {engine.name}")
    if not CONSTRUCTIONS.issuperset(a.construction for a in engine.all_algorithms):
        raise CatalogueError(f"the library cannot drive {engine.name}; see `hashsoc export --bus`")
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or re.match("hash_|hashsoc$", name):
        raise ValueError(f"{name!r} must be a lower-case C name, and not hashsoc or hash_...")
    if soc.csr.data_width != 32 or getattr(soc.cpu, "endianness", "little") != "little":
        raise ValueError("a hash engine needs 32-bit CSRs and a little-endian CPU")

    peripheral = HashPeripheral(engine, getattr(soc, "dma_bus", soc.bus).data_width, clock_domain)
    soc.add_module(name, peripheral)
    # A CPU that keeps its caches coherent has a bus for DMA.
    getattr(soc, "dma_bus", soc.bus).add_master(name, peripheral.bus)
    if soc.irq.enabled:
        soc.irq.add(name, use_loc_if_exists=True)
    in_soc = vars(soc).setdefault("hashsoc_engines", [])
    in_soc.append(AddedEngine(name, engine, in_soc, soc.bus.regions))
    return in_soc[-1]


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
        "quick": algorithm.plain and not algorithm.padding.counts_blocks,
    }

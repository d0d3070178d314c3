"""A hash engine in someone else's LiteX SoC, and the C library that drives it."""

import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hashsoc.firmware import api, common, constructions
from hashsoc.gateware import catalogue
from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.gateware.family import Engine
from hashsoc.gateware.peripheral import HashPeripheral
from hashsoc.soc.algorithm_tables import algorithms_source, constants_header, tree_levels
from hashsoc.soc.c_source import Code, initialiser, macros

LIBRARY = [
    path
    for module in (__file__, api.__file__, common.__file__, constructions.__file__)
    for path in sorted(Path(module).parent.glob("*.[ch]"))
]
WRITTEN = "/* Written by hashsoc. */"
REGISTERS = (
    *("address", "blocks", "count_low", "count_high", "tweak", "control", "busy", "errors"),
    *("ev_pending", "ev_enable", "result_next", "cycles_low", "cycles_high", "ending"),
)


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
            shutil.copy(source, folder / _copied_name(source))
        added = self.in_soc or [self]
        at_zero = sum(r.size for r in self.regions.values() if r.origin == 0 and not r.linker)
        target = {
            "HASH_MEMORY": Code("__attribute__((aligned(128)))"),
            "HASH_BYTES_AT_ZERO": Code(f"{at_zero}u"),
            "HASH_TREE_LEVELS": tree_levels(each.engine for each in added),
            "HASH_ENGINE_COUNT": len(added),
            "HASH_LANE_COUNT": sum(each.engine.lanes for each in added),
        }
        table = initialiser([Code(f"&{each.name}") for each in added])
        files = {
            "hash_constants.h": [constants_header()],
            "hash_target.h": ["#pragma once", *macros(target)],
            "hashsoc.c": [
                '#include <generated/csr.h>\n\n#include "hash_library.h"\n',
                *(each._definition(added[:i]) for i, each in enumerate(added)),
                f"const struct hash_engine *const hash_engines[] = {table};",
                *(f'#include "{_copied_name(path)}"' for path in LIBRARY if path.suffix == ".c"),
            ],
        }
        for each in added:
            files[f"{each.name}.h"] = [
                '#pragma once\n\n#include <generated/csr.h>\n\n#include "hash_engine.h"\n',
                f"extern const struct hash_engine {each.name}; /* {each.engine.name} */",
            ]
        for name, lines in files.items():
            (folder / name).write_text("\n".join([WRITTEN, *lines, ""]))

    def _definition(self, earlier: Sequence["AddedEngine"]) -> str:
        name, engine = self.name, self.engine
        fields = {
            "registers": {r: Code(f"CSR_{name}_{r}_ADDR".upper()) for r in REGISTERS},
            "algorithms": Code(f"{name}_algorithms"),
            "algorithm_count": len(engine.all_algorithms),
            "index": len(earlier),
            "first_lane": sum(each.engine.lanes for each in earlier),
            "lanes": engine.lanes,
            "state_bytes": engine.core.state_bytes * engine.ctx,
            "port_bytes": 4,  # Any address will do, but the CPU copies words.
            "has_side_band": engine.side_band.count or engine.side_band.tweak_bits > 0,
            "loads": engine.core.side_band.load or engine.salt,
        }
        algorithms = algorithms_source(f"{name}_algorithms", engine, engine.all_algorithms)
        return f"{algorithms}const struct hash_engine {name} = {initialiser(fields)};\n"


def _copied_name(source: Path) -> str:
    """hashsoc.c includes the other C files, so that calls between them can be inlined."""
    return source.with_suffix(".inc").name if source.suffix == ".c" else source.name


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

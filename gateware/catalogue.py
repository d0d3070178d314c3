"""Every algorithm and engine that can be built, by name."""

import difflib
import pkgutil
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from importlib import import_module

from hashsoc.gateware import families
from hashsoc.gateware.family import Algorithm, CoreType, Engine

MAX_LANES = 128
"""Of one engine, and of one SoC."""


class CatalogueError(ValueError):
    """A name that stands for nothing which can be built."""


@cache
def cores() -> tuple[CoreType, ...]:
    modules = pkgutil.iter_modules(families.__path__, f"{families.__name__}.")
    return tuple(core for module in modules for core in import_module(module.name).CORES)


def algorithms() -> list[Algorithm]:
    return [algorithm for core in cores() for algorithm in core.algorithms]


def engines() -> list[Engine]:
    """One unit of every architecture. Each also takes the suffix `-parN`."""
    return [Engine(core, architecture) for core in cores() for architecture in core.architectures]


def find_algorithm(name: str) -> Algorithm:
    known = {algorithm.name: algorithm for algorithm in algorithms()}
    if name.lower() not in known:
        raise _unknown("algorithm", name, known)
    return known[name.lower()]


def find_engine(name: str) -> Engine:
    known = {engine.name: engine for engine in engines()}
    parts = re.fullmatch(r"(.*?)(-salt)?(?:-par([0-9]{1,9}))?(-tree)?", name.lower())
    if not parts or parts[1] not in known:
        raise _unknown("engine", name, known)
    engine = replace(
        known[parts[1]], salt=bool(parts[2]), units=int(parts[3] or 1), tree=bool(parts[4])
    )
    if engine.salt and not engine.core.salt_bytes:
        raise CatalogueError(f"{engine.core.name} takes no salt, so no -salt")
    if engine.tree and not engine.core.tree:
        raise CatalogueError(f"{engine.core.name} has no tree mode, so no -tree")
    if not 1 <= engine.lanes <= MAX_LANES:
        raise CatalogueError(
            f"{name} would have {engine.lanes} lanes; 1 to {MAX_LANES} can be built"
        )
    return engine


def default_engine(algorithm_name: str) -> Engine:
    """The engine for a command that names only an algorithm."""
    algorithm = find_algorithm(algorithm_name)
    core = next(core for core in cores() if algorithm in core.algorithms)
    return find_engine(f"{core.name}:{core.default}")


def _unknown(kind: str, name: str, known: Iterable[str]) -> CatalogueError:
    near = difflib.get_close_matches(name.lower(), list(known), n=4, cutoff=0.55)
    hint = f"did you mean {', '.join(near)}?" if near else "`hashsoc cores` lists them"
    return CatalogueError(f"unknown {kind} {name!r}; {hint}")

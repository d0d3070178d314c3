"""Names the signals of a flattened module, and finds the submodule that drives each."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, count

from litex.gen.fhdl.verilog import _ieee_1800_2017_verilog_reserved_keywords as keywords
from migen import Memory, Module
from migen.fhdl.tools import list_targets

from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.gateware.logic import Value

KEYWORDS = frozenset(word.strip() for word in keywords)
MAX_NAME = 64


def default_module_name(engine: str, bus: str | None) -> str:
    return re.sub(r"\W", "_", f"{engine}_{bus}" if bus else engine)


def check_module_name(name: str) -> str:
    """Returns `name` if it can name a Verilog module, files, and the start of C identifiers."""
    if not re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", name) or len(name) > MAX_NAME:
        raise CatalogueError(
            f"{name!r} cannot name a module; start with a letter, and use up to {MAX_NAME} letters"
            " and digits, with single underscores between them"
        )
    if name in KEYWORDS:
        raise CatalogueError(f"{name!r} cannot name a module; it is a keyword of SystemVerilog")
    return name


@dataclass(frozen=True)
class Part:
    """A submodule. `path` is empty for the top one."""

    order: int
    path: tuple[str, ...]
    kind: str

    @property
    def title(self) -> str:
        return f"{'.'.join(self.path)}: {self.kind}" if self.path else self.kind


class Names:
    """Gives each signal a working name, and in the end the shortest that says what it is."""

    def __init__(
        self,
        top: Module,
        ports: Mapping[str, Value],
        outputs: Iterable[Value],
        reserved: Iterable[str] = (),
    ) -> None:
        """`top` must be finalised. No signal gets one of the names in `reserved`."""
        self.parts = dict.fromkeys(outputs, Part(0, (), type(top).__name__))
        # A finalised module has its submodules' statements too, so the innermost comes last.
        for order, (path, module) in enumerate(walk(top, ())):
            fragment = module._fragment
            memories = [special for special in fragment.specials if isinstance(special, Memory)]
            read = [port.dat_r for memory in memories for port in memory.ports]
            driven = [*list_targets(fragment), *memories, *read]
            self.parts |= dict.fromkeys(driven, Part(order, path, type(module).__name__))

        self._names = {signal: name for name, signal in ports.items()}
        self._items = dict(ports)
        self._reserved = {*ports, *reserved, *KEYWORDS}
        self.final: dict[Value, str] = {}
        self.wishes: dict[Value, str] = {}
        """For all but ports: the name that it gets if no other wants the same."""
        for item in sorted(self.parts.keys() - self._names.keys(), key=lambda item: item.duid):
            self.add(item, _given_name(item))

    def add(self, item: Value, wish: str) -> None:
        self.wishes[item], self._names[item] = wish, f"_{len(self._items)}_"
        self._items[self._names[item]] = item

    def transfer(self, port: Value, inner: Value) -> None:
        """`inner` takes the place of `port`."""
        self._names[inner] = name = self._names.pop(port)
        self._items[name] = inner
        del self.wishes[inner]

    def find(self, name: str) -> Value:
        """Returns the signal or memory that has this working name, or None."""
        return self._items.get(name)

    def get(self, item: Value) -> str | None:
        return self._names.get(item)

    def __getitem__(self, item: Value) -> str:
        return self._names[item]

    def with_final_names(self, text: str, items: Iterable[Value]) -> str:
        """Where submodules wish for one name, each gets as much of its path as tells them apart."""
        rivals: dict[str, list[Value]] = {}
        for item in (item for item in items if item in self.wishes):
            rivals.setdefault(self.wishes[item], []).append(item)
        self.final, taken = {}, set(self._reserved)
        for wish, group in rivals.items():
            paths = {self.parts[item].path for item in group}
            depth = int(wish in self._reserved)
            while len({_last(path, depth) for path in paths}) < len(paths):
                depth += 1
            for item in group:
                name = "_".join([*_last(self.parts[item].path, depth), wish])
                copies = (f"{name}_{number}" for number in count(1))
                self.final[item] = next(n for n in chain([name], copies) if n not in taken)
                taken.add(self.final[item])
        return re.sub(r"\b_\d+_", lambda found: self.final[self.find(found[0])], text)


def _last(path: tuple[str, ...], parts: int) -> tuple[str, ...]:
    return path[-parts:] if parts else ()


def walk(module: Module, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Module]]:
    yield path, module
    for name, inner in module._submodules:
        yield from walk(inner, (*path, name or type(inner).__name__.lower()))


def _given_name(item: Value) -> str:
    return (item.name_override or item.backtrace[-1][0] or "signal").replace("payload_", "")

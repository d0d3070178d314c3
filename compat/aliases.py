"""Keeps released modules and names importable after they have been moved or renamed.

The table is `aliases.toml`. An old name gives the very same object as the new one.
"""

import sys
import tomllib
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

TABLE: dict[str, dict[str, str]] = tomllib.loads(
    Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
)
MODULES = TABLE.pop("modules")
"""New module names by old ones. What remains of `TABLE` holds each module's old names."""
_PARENTS = {old.rpartition(".")[0] for old in MODULES}


def install() -> None:
    sys.meta_path.insert(0, _Finder())


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in MODULES:
            return ModuleSpec(name, _MovedModule())  # type: ignore[arg-type]
        if name not in TABLE and name not in _PARENTS:
            return None
        others = (finder for finder in sys.meta_path if not isinstance(finder, _Finder))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec:
            spec.loader = _WithOldNames(spec.loader)  # type: ignore[assignment]
        return spec


class _MovedModule:
    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        """An import returns whatever `sys.modules` holds at this point."""
        sys.modules[module.__name__] = import_module(MODULES[module.__name__])


class _WithOldNames:
    """Loads a module as usual, and then adds its old names."""

    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._loader.exec_module(module)
        names = TABLE.get(module.__name__, {})

        def old_attribute(name: str) -> Any:
            if name in names:
                new = names[name]
                return resolve_name(new if ":" in new else f"{module.__name__}:{new}")
            if (submodule := f"{module.__name__}.{name}") in MODULES:
                return import_module(submodule)
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

        vars(module)["__getattr__"] = old_attribute
        for old, new in names.items():
            if "." in old:
                owner, member = old.split(".")
                setattr(getattr(module, owner), member, _Member(new))


class _Member:
    """A renamed method, property or field of a class."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type) -> Any:
        return (
            getattr(owner, self._name, None) if instance is None else getattr(instance, self._name)
        )

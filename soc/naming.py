"""Signal names that are the same on every version of Python, and in every process.

Migen guesses a signal's name from the bytecode that creates it, and bytecode differs between
versions. Names decide the order in which Yosys works, so they change a design's size and timing.
"""

import inspect
import threading
import traceback
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any
from unittest.mock import patch

from litex.gen.fhdl import verilog
from migen import Module
from migen.fhdl import specials, tracer
from migen.genlib import record

_MIGEN = threading.RLock()
"""Only one thread may use Migen at a time, because it numbers objects with global counters."""
_DECLARE_SIGNALS = verilog._generate_signals


class _Tracer:
    """Names a signal by the classes of the modules that create it, and by its given name."""

    def __init__(self) -> None:
        self.numbers: defaultdict[str, Iterator[int]] = defaultdict(count)
        self.modules: dict[Module, tuple[str, int]] = {}

    def trace_back(self, name: str | None = None) -> list[tuple[str, int]]:
        path, frame = [self._numbered(name or "signal")], inspect.currentframe()
        while frame := frame and frame.f_back:
            # A comprehension has a frame only before Python 3.12; `self` is not its argument.
            is_method = frame.f_code.co_varnames[: frame.f_code.co_argcount][:1] == ("self",)
            if is_method and isinstance(module := frame.f_locals["self"], Module):
                if module not in self.modules:
                    self.modules[module] = self._numbered(type(module).__name__.lower())
                if self.modules[module] != path[-1]:
                    path.append(self.modules[module])
        return path[::-1]

    def _numbered(self, name: str) -> tuple[str, int]:
        name = tracer.remove_underscore(name)
        return name, next(self.numbers[name])


def _given_or_default(name: str | None, default: str) -> str:
    return name or default


def _declare_in_order(fragment: Any, ios: Any, name: str, namespace: Any, *options: Any) -> str:
    """Gives signals of one name their suffixes in the order of their creation.

    LiteX takes the order of a set, which depends on how many objects the process made before.
    """
    for signal in sorted(namespace.name_dict, key=lambda signal: signal.duid):
        namespace.get_name(signal)
    return _DECLARE_SIGNALS(fragment, ios, name, namespace, *options)


@contextmanager
def stable_names() -> Iterator[None]:
    """Within this, signals, records and memories have only the names that they are given.

    CSRs and clock domains are still named after their attributes, as Migen requires.
    """
    with (
        _MIGEN,
        patch.object(tracer, "trace_back", _Tracer().trace_back),
        patch.object(record, "get_obj_var_name", _given_or_default),
        patch.object(specials, "get_obj_var_name", _given_or_default),
        patch.object(verilog, "_generate_signals", _declare_in_order),
    ):
        yield


@contextmanager
def without_callers_names() -> Iterator[None]:
    """Within this, Migen guesses names as usual, which suits waveforms, but not from our callers.

    It would look at the whole stack, where a variable's name need not even be legal in Verilog.
    """
    callers = {frame for frame, _ in traceback.walk_stack(inspect.currentframe())}
    with _MIGEN:
        guess = tracer.get_var_name
        with patch.object(tracer, "get_var_name", lambda f: None if f in callers else guess(f)):
            yield

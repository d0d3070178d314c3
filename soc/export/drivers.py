"""Groups Migen's statements by the signal that they drive."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from migen import Case, Cat, Constant, If, Signal
from migen.fhdl.structure import _ArrayProxy, _Assign, _Slice
from migen.util.misc import flat_iteration

from hashsoc.gateware.logic import Value


@dataclass(frozen=True, eq=False)
class Write:
    """An assignment to the bits `start` to `stop - 1` of a signal."""

    start: int
    stop: int
    value: Value


@dataclass(frozen=True, eq=False)
class Branch:
    condition: Value
    then: list["Step"]
    otherwise: list["Step"]


@dataclass(frozen=True, eq=False)
class Choice:
    key: Value
    cases: dict[int, list["Step"]]
    default: list["Step"]


Step = Write | Branch | Choice
Drivers = dict[Value, list[Step]]


def drivers(statements: Iterable[Value]) -> Drivers:
    """Returns the steps that drive each signal, in order. The last write wins."""
    found: Drivers = defaultdict(list)
    for statement in flat_iteration(statements):
        for signal, step in _steps(statement):
            found[signal].append(step)
    return found


def table(array: Value, bits: int) -> Choice:
    """Returns a `Choice` that reads an `Array`. An index past the end gives the last entry."""
    entries: list[list[Step]] = [[Write(0, bits, entry)] for entry in array.choices]
    return Choice(array.key, dict(enumerate(entries[:-1])), entries[-1])


def _steps(statement: Value) -> Iterator[tuple[Value, Step]]:
    match statement:
        case _Assign():
            yield from _writes(statement.l, 0, len(statement.l), statement.r)
        case If() if isinstance(statement.cond, Constant):
            for inner in flat_iteration(statement.t if statement.cond.value else statement.f):
                yield from _steps(inner)
        case If():
            then, otherwise = drivers(statement.t), drivers(statement.f)
            for signal in then | otherwise:
                yield signal, Branch(statement.cond, then[signal], otherwise[signal])
        case Case():
            cases = {key: drivers(body) for key, body in statement.cases.items()}
            default = cases.pop("default", drivers([]))
            for signal in dict.fromkeys(s for body in (*cases.values(), default) for s in body):
                bodies = {key.value: body[signal] for key, body in cases.items()}
                needed = {key: body for key, body in bodies.items() if body or default[signal]}
                yield signal, Choice(statement.test, needed, default[signal])
        case _:
            raise NotImplementedError(f"no Verilog for {statement!r}")


def _writes(target: Value, start: int, stop: int, value: Value) -> Iterator[tuple[Value, Step]]:
    match target:
        case Signal():
            yield target, Write(start, stop, value)
        case _Slice():
            yield from _writes(target.value, target.start + start, target.start + stop, value)
        case Cat():
            at = 0
            for part in target.l:
                low, high = max(start, at), min(stop, at + len(part))
                if low < high:
                    share = _Slice(value, low - start, high - start)
                    yield from _writes(part, low - at, high - at, share)
                at += len(part)
        case _ArrayProxy():
            last = len(target.choices) - 1
            for i, entry in enumerate(target.choices):
                chosen = target.key >= i if i == last else target.key == i
                for signal, step in _writes(entry, start, min(stop, len(entry)), value):
                    yield signal, Branch(chosen, [step], [])
        case _:
            raise NotImplementedError(f"no Verilog for a write to {target!r}")

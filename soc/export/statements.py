"""The statements that drive one signal, as Verilog, without those that can have no effect."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from hashsoc.soc.export import terms
from hashsoc.soc.export.drivers import Branch, Choice, Step, Write
from hashsoc.soc.export.expressions import Printer
from hashsoc.soc.export.terms import Number, Selection

INDENT = "    "


class Assign(NamedTuple):
    target: Selection
    value: str


class IfElse(NamedTuple):
    condition: str
    then: list["Statement"]
    otherwise: list["Statement"]


class Case(NamedTuple):
    key: str
    cases: dict[str, list["Statement"]]
    default: list["Statement"]


Statement = Assign | IfElse | Case


def printed(steps: Sequence[Step], target: Selection, printer: Printer) -> list[Statement]:
    """Returns the statements of `steps`. `target` is all that is left of their signal."""
    statements: list[Statement] = []
    for step in steps:
        for statement in _printed(step, target, printer):
            if _covers(statement, target):
                statements.clear()
            statements.append(statement)
    return statements


def assignments(statements: Sequence[Statement]) -> Iterator[Assign]:
    for statement in statements:
        if isinstance(statement, Assign):
            yield statement
        for path in _paths(statement):
            yield from assignments(path)


def shape(statements: Sequence[Statement]) -> Hashable:
    """What registers must have in common to share a block: all but what they are assigned."""
    return tuple(
        None if isinstance(s, Assign) else (s[0], *getattr(s, "cases", ()), *map(shape, _paths(s)))
        for s in statements
    )


def merged(bodies: Sequence[list[Statement]]) -> list[Statement]:
    """Returns one body that does what all of `bodies` do, which have one `shape`."""
    statements: list[Statement] = []
    for alike in zip(*bodies, strict=True):
        match alike[0]:
            case Assign():
                statements += alike
            case IfElse(condition):
                statements.append(IfElse(condition, *_merged_paths(alike)))
            case Case(key, cases):
                *paths, default = _merged_paths(alike)
                statements.append(Case(key, dict(zip(cases, paths, strict=True)), default))
    return statements


def block(head: str, statements: Sequence[Statement], arrow: str) -> list[str]:
    """Returns the lines of `head` with its body."""

    def lines(statement: Statement) -> Iterator[str]:
        match statement:
            case Assign(target, value):
                yield f"{target} {arrow} {value};"
            case IfElse(condition, then, otherwise):
                yield from block(f"if ({condition})", then, arrow)
                if len(otherwise) == 1 and isinstance(otherwise[0], IfElse):
                    first, *rest = lines(otherwise[0])
                    yield from (f"else {first}", *rest)
                elif otherwise:
                    yield from block("else", otherwise, arrow)
            case Case(key, cases, default):
                yield f"case ({key})"
                for label, body in (*cases.items(), ("default", default)):
                    yield from (INDENT + line for line in block(f"{label}:", body, arrow))
                yield "endcase"

    if len(statements) == 1 and isinstance(statements[0], Assign):
        return [f"{head} {next(lines(statements[0]))}"]
    body = [INDENT + line for statement in statements for line in lines(statement)]
    return [f"{head} begin", *body, "end"] if statements else [f"{head} ;"]


def _printed(step: Step, target: Selection, printer: Printer) -> list[Statement]:
    match step:
        case Write(start, stop, value):
            if start >= (stop := min(stop, target.width)):
                return []
            part = terms.select(target.name, target.width, start, stop)
            return [Assign(part, printer.fit(value, stop - start))]
        case Branch(condition, then, otherwise):
            paths = (printed(path, target, printer) for path in (then, otherwise))
            return _branch(printer.condition(condition), *paths)
        case Choice():
            return _choice(step, target, printer)


def _branch(condition: str, then: list[Statement], otherwise: list[Statement]) -> list[Statement]:
    if isinstance(condition, Number):
        return then if condition.value else otherwise
    if then == otherwise:
        return then
    match then, otherwise:
        case [], _:
            return _branch(terms.invert(condition), otherwise, [])
        case _, [IfElse(second, same, rest)] if same == then:
            return _branch(terms.combine("|", condition, second), then, rest)
        case [IfElse(second, inner, [])], []:
            return _branch(terms.combine("&", condition, second), inner, [])
    return [IfElse(condition, then, otherwise)]


def _choice(step: Choice, target: Selection, printer: Printer) -> list[Statement]:
    key_bits = max(printer.width(step.key), max(step.cases, default=0).bit_length())
    key = printer.fit(step.key, key_bits)
    if isinstance(key, Number):
        return printed(step.cases.get(key.value, step.default), target, printer)
    default = printed(step.default, target, printer)
    cases: dict[str, list[Statement]] = {
        terms.number(value, key_bits): printed(step.cases[value], target, printer)
        for value in sorted(step.cases)
    }
    different = [(label, body) for label, body in cases.items() if body != default]
    match different:
        case []:
            return default
        case [(label, body)]:
            return _branch(terms.compare("==", key, label, key_bits), body, default)
    return [Case(key, cases, default)]


def _merged_paths(statements: Sequence[Statement]) -> list[list[Statement]]:
    return [merged(paths) for paths in zip(*map(_paths, statements), strict=True)]


def _paths(statement: Statement) -> list[list[Statement]]:
    if isinstance(statement, Assign):
        return []
    if isinstance(statement, IfElse):
        return [statement.then, statement.otherwise]
    return [*statement.cases.values(), statement.default]


def _covers(statement: Statement, target: Selection) -> bool:
    """Returns whether the statement writes all of `target` on every path."""
    if isinstance(statement, Assign):
        return statement.target == target
    return all(any(_covers(inner, target) for inner in path) for path in _paths(statement))

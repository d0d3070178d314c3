"""Converts a Migen module with one clock to one readable, lint-clean Verilog-2001 module."""

import re
import textwrap
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from itertools import groupby

from migen import Module, Signal

from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.gateware.logic import Value
from hashsoc.soc.export import statements
from hashsoc.soc.export.names import KEYWORDS
from hashsoc.soc.export.netlist import Clocking, Definition, Netlist, span
from hashsoc.soc.export.statements import INDENT
from hashsoc.soc.export.terms import select

COLUMNS = 100
AS_IN_A_SOC = Clocking()


def convert(
    top: Module,
    name: str,
    ports: Mapping[str, Value],
    outputs: Collection[str],
    clocking: Clocking = AS_IN_A_SOC,
) -> str:
    """Returns a Verilog module with a clock, a reset and `ports`. `outputs` names the outputs."""
    ports = {clocking.clock: Signal(), clocking.reset: Signal(), **ports}
    if name in ports:
        raise CatalogueError(f"{name!r} cannot name this module; it is one of its ports")
    return module_text(name, Netlist(top, name, ports, outputs, clocking))


def without_names(text: str) -> str:
    """Returns the words of a Verilog text, with each name replaced by its number of appearance."""
    numbers: dict[str, int] = {}
    return " ".join(
        f"n{numbers.setdefault(word, len(numbers))}"
        if word.isidentifier() and word not in KEYWORDS
        else word
        for word in re.findall(r"'?\w+|\S", re.sub("//.*", "", text))
    )


def module_text(name: str, netlist: Netlist) -> str:
    parts, definitions = netlist.names.parts, netlist.definitions
    outside = set(netlist.ports.values())
    ports = [
        f"output {definitions[signal].declaration}"
        if signal in definitions
        else f"input  wire {span(len(signal))}{port}"
        for port, signal in netlist.ports.items()
    ]
    items = sorted(definitions, key=lambda item: (parts[item].order, netlist.places[item]))
    declarations, logic = [], []
    for part, group in groupby(items, parts.__getitem__):
        members = list(group)
        if inner := [f"{definitions[i].declaration};" for i in members if i not in outside]:
            declarations += ["", f"// {part.title}", *inner]
        logic += _heading(part.title)
        for lines in _logic(netlist, members):
            logic += lines if len(lines) == 1 else ["", *lines, ""]
    if unread := ", ".join(_unread(netlist, items)):
        logic += [*_heading("Bits that nothing reads"), f"wire unused = &{{1'd0, {unread}}};"]
    header = [f"module {name} (", *(f"{INDENT}{port}," for port in ports[:-1])]
    lines = [*header, INDENT + ports[-1], ");", *declarations, *logic, "", "endmodule"]
    text = netlist.names.with_final_names("\n".join(_without_repeated_gaps(lines)), items)
    return "".join(f"{_wrap(line)}\n" for line in text.splitlines())


def _logic(netlist: Netlist, items: Sequence[Value]) -> Iterator[list[str]]:
    """Registers that change under the same conditions share a block."""
    groups: dict[Hashable, list[Definition]] = {}
    for item in items:
        definition = netlist.definitions[item]
        groups.setdefault(statements.shape(definition.clocked) or item.duid, []).append(definition)
    for first, *others in groups.values():
        body = statements.merged([each.clocked for each in (first, *others)])
        yield statements.block(netlist.clocked, body, "<=") if others else first.lines


def _unread(netlist: Netlist, items: Sequence[Value]) -> Iterator[str]:
    """Such as an address's low bits, or those of a sum of which only the carry is needed."""
    masks = netlist.bits_read()
    for item in dict.fromkeys([*netlist.ports.values(), *items]):
        bits = netlist.width(item)
        for run in re.finditer("0+", f"{masks.get(item, 0):0{bits}b}"[::-1]):
            yield select(netlist.names[item], bits, *run.span())


def _heading(title: str) -> list[str]:
    return ["", f"// ---- {title} ".ljust(COLUMNS, "-"), ""]


def _without_repeated_gaps(lines: Sequence[str]) -> Iterator[str]:
    return (line for before, line in zip(["", *lines], lines, strict=False) if line or before)


def _wrap(line: str) -> str:
    if len(line) <= COLUMNS:
        return line
    margin = line[: len(line) - len(line.lstrip())] + 2 * INDENT
    return textwrap.fill(
        line, COLUMNS, subsequent_indent=margin, break_long_words=False, break_on_hyphens=False
    )

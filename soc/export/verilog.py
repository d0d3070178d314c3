"""Converts a Migen module with one clock to one readable, lint-clean Verilog-2001 module.

Each signal is driven in one place, and what no output depends on is left out.
"""

import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import inf
from typing import NamedTuple

from migen import READ_FIRST, Constant, Memory, Module, Signal
from migen.fhdl.structure import _ArrayProxy

from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.gateware.logic import Value
from hashsoc.soc.export.anonymous import with_names
from hashsoc.soc.export.drivers import Branch, Choice, Step, Write, covers, drivers, table
from hashsoc.soc.export.expressions import Printer, number, select
from hashsoc.soc.export.names import Names

INDENT = "    "
COLUMNS = 100
WIDE = 16
"""Logic at least this wide uses `always @*`, which Icarus runs up to 10 times as fast as `assign`.
"""


@dataclass(frozen=True)
class Clocking:
    """The clock and reset ports. The reset is synchronous."""

    clock: str = "clk"
    reset: str = "rst"
    reset_is_low: bool = False
    initial_values: bool = True
    """If not, the reset sets every register, and only a ROM has initial contents."""


AS_IN_A_SOC = Clocking()


class Verilog(NamedTuple):
    text: str
    unnamed: str
    """The same module, before the signals of Migen's and LiteX's own parts got their names."""


def convert(top: Module, name: str, ports: Mapping[str, Value], outputs: Collection[str]) -> str:
    """Returns a Verilog module with `clk`, `rst` and `ports`. `outputs` names the output ports."""
    return write(top, name, ports, outputs).text


def write(
    top: Module,
    name: str,
    ports: Mapping[str, Value],
    outputs: Collection[str],
    clocking: Clocking = AS_IN_A_SOC,
) -> Verilog:
    """Works like `convert`, with any `clocking`."""
    ports = {clocking.clock: Signal(), clocking.reset: Signal(), **ports}
    if name in ports:
        raise CatalogueError(f"{name!r} cannot name this module; it is one of its ports")
    writer = _Writer(top, name, ports, outputs, clocking)
    text = writer.module()
    return Verilog(with_names(text, top, writer.names), text)


def span(bits: int) -> str:
    return f"[{bits - 1}:0] " if bits > 1 else ""


class _Writer:
    def __init__(
        self,
        top: Module,
        name: str,
        ports: Mapping[str, Value],
        outputs: Collection[str],
        clocking: Clocking,
    ) -> None:
        fragment = top.get_fragment()
        self.name, self.initial_values = name, clocking.initial_values
        self.clocked = f"always @(posedge {clocking.clock})"
        self.reset = ~ports[clocking.reset] if clocking.reset_is_low else ports[clocking.reset]
        self.wanted = [signal for port, signal in ports.items() if port in outputs]
        self.ports, self.names = ports, Names(top, ports, self.wanted, reserved=[name])
        self.comb, self.sync = drivers(fragment.comb), drivers(fragment.sync.get("sys", []))
        memories = [special for special in fragment.specials if isinstance(special, Memory)]
        self.reads = {port.dat_r: (memory, port) for memory in memories for port in memory.ports}
        self.printer = Printer(self._use, self._wire)

        self.wires: dict[tuple[int, int], Value] = {}
        self.places: dict[Value, tuple[int, float]] = {}
        self.declarations: dict[Value, str] = {}
        self.logic: dict[Value, list[str]] = {}
        while self.wanted:
            self.current = item = self.wanted.pop()
            if item not in self.logic:
                self.places.setdefault(item, (item.duid, inf))
                self.declarations[item], self.logic[item] = self._define(item)

    def module(self) -> str:
        parts, outside = self.names.parts, set(self.ports.values())
        ports = [
            f"output {self.declarations[signal]}"
            if signal in self.logic
            else f"input  wire {span(len(signal))}{port}"
            for port, signal in self.ports.items()
        ]
        items = sorted(self.logic, key=lambda item: (parts[item].order, self.places[item]))
        declarations, logic = [], []
        for part, members in groupby(items, parts.__getitem__):
            declarations += ["", f"// {part.title}"]
            logic += ["", f"// ---- {part.title} ".ljust(COLUMNS, "-"), ""]
            for item in members:
                if item not in outside:
                    declarations.append(f"{self.declarations[item]};")
                lines = self.logic[item]
                logic += lines if len(lines) == 1 else ["", *lines, ""]
        header = [f"module {self.name} (", *(f"{INDENT}{port}," for port in ports[:-1])]
        lines = [*header, INDENT + ports[-1], ");", *declarations, *logic, "", "endmodule"]
        return "".join(f"{_wrap(line)}\n" for line in _without_repeated_gaps(lines))

    def _use(self, item: Value) -> str | None:
        if item in self.names.parts:
            self.wanted.append(item)
        return self.names.get(item)

    def _wire(self, value: Value, bits: int) -> Value:
        """Returns a wire for `value`, named after its first reader and placed just before it."""
        if (id(value), bits) not in self.wires:
            self.wires[id(value), bits] = signal = Signal(bits)
            suffix = "choice" if isinstance(value, _ArrayProxy) else "term"
            self.names.add(signal, f"{self.names[self.current]}_{suffix}")
            self.names.parts[signal] = self.names.parts[self.current]
            self.places[signal] = self.places[self.current][0], len(self.places)
            self.comb[signal] = [Write(0, bits, value)]
        return self.wires[id(value), bits]

    def _text(self, signal: Value) -> str:
        return self.printer.fit(signal, len(signal))

    def _define(self, item: Value) -> tuple[str, list[str]]:
        """Returns the declaration of a signal or memory, and the lines that drive it."""
        if isinstance(item, Memory):
            return self._memory(item)
        name, bits = self.names[item], len(item)
        wire, reg = f"wire {span(bits)}{name}", f"reg  {span(bits)}{name}"
        register = f"{reg} = {number(item.reset.value, bits)}" if self.initial_values else reg
        if item in self.reads:
            memory, port = self.reads[item]
            word = f"{self._use(memory)}[{self._text(port.adr)}]"
            if port.async_read:
                return wire, [f"assign {name} = {word};"]
            if port.mode != READ_FIRST:
                raise NotImplementedError(f"no Verilog for {name}, which is not READ_FIRST")
            enable = "" if port.re is None else f"if ({self._text(port.re)}) "
            return register, [f"{self.clocked} {enable}{name} <= {word};"]

        initial = Write(0, bits, item.reset)
        if item in self.sync:
            steps = self.sync[item]
            if not (item.reset_less and self.initial_values):
                steps = [Branch(self.reset, [initial], steps)]
            return register, self._block(self.clocked, steps, item, "<=")

        steps = self.comb.get(item, [])
        starts = [i for i, step in enumerate(steps) if covers(step, bits)]
        match steps[starts[-1] :] if starts else [initial, *steps]:
            case [Write(value=_ArrayProxy() as array)] if len(array) == bits:
                steps = [table(array, bits)]
            case [Write(value=value)]:
                known = len(self.wanted)
                text = self.printer.fit(value, bits)
                if bits >= WIDE and len(self.wanted) - known > 1:
                    return reg, [f"always @* {name} = {text};"]
                return wire, [f"assign {name} = {text};"]
            case effective:
                steps = effective
        if isinstance(steps[0], Choice) and isinstance(steps[0].key, Constant) and not steps[1:]:
            # `always @*` would never run.
            self.comb[item] = steps[0].cases.get(steps[0].key.value, steps[0].default)
            return self._define(item)
        return reg, self._block("always @*", steps, item, "=")

    def _memory(self, memory: Memory) -> tuple[str, list[str]]:
        name, width, contents = self.names[memory], memory.width, memory.init or []
        at = f"{name}_at"
        loop = f"for ({at} = 0; {at} < {memory.depth}; {at} = {at} + 1)"
        lines = [f"integer {at};", "initial begin"]
        lines.append(f"{INDENT}{loop} {name}[{at}] = {number(0, width)};")
        lines += [f"{INDENT}{name}[{i}] = {number(v, width)};" for i, v in enumerate(contents) if v]
        lines.append("end")
        if not self.initial_values and any(port.we is not None for port in memory.ports):
            if any(contents):
                raise NotImplementedError(f"no reset can give the RAM {name} its contents")
            lines = []
        for port in memory.ports:
            if port.we is not None:
                if len(port.we) > 1:
                    raise NotImplementedError(f"no Verilog for writing part of a word of {name}")
                enable, address, data = map(self._text, (port.we, port.adr, port.dat_w))
                lines.append(f"{self.clocked} if ({enable}) {name}[{address}] <= {data};")
        return f"reg  {span(width)}{name} [0:{memory.depth - 1}]", lines

    def _block(self, head: str, steps: Sequence[Step], signal: Value, arrow: str) -> list[str]:
        if len(steps) == 1 and isinstance(steps[0], Write):
            return [f"{head} {next(self._lines(steps[0], signal, arrow))}"]
        body = [INDENT + line for step in steps for line in self._lines(step, signal, arrow)]
        return [f"{head} begin", *body, "end"] if steps else [f"{head} ;"]

    def _lines(self, step: Step, signal: Value, arrow: str) -> Iterator[str]:
        match step:
            case Write(start, stop, value):
                target = select(self.names[signal], len(signal), start, stop)
                yield f"{target} {arrow} {self.printer.fit(value, stop - start)};"
            case Branch(condition, then, otherwise):
                head = f"if ({self.printer.condition(condition)})"
                yield from self._block(head, then, signal, arrow)
                if len(otherwise) == 1 and isinstance(otherwise[0], Branch):
                    first, *rest = self._lines(otherwise[0], signal, arrow)
                    yield from (f"else {first}", *rest)
                elif otherwise:
                    yield from self._block("else", otherwise, signal, arrow)
            case Choice(key, cases, default):
                bits = max(self.printer.width(key), max(cases, default=0).bit_length())
                yield f"case ({self.printer.fit(key, bits)})"
                labelled = [(number(value, bits), cases[value]) for value in sorted(cases)]
                for label, body in (*labelled, ("default", default)):
                    lines = self._block(f"{label}:", body, signal, arrow)
                    yield from (INDENT + line for line in lines)
                yield "endcase"


def _without_repeated_gaps(lines: Sequence[str]) -> Iterator[str]:
    return (line for before, line in zip(["", *lines], lines, strict=False) if line or before)


def _wrap(line: str) -> str:
    if len(line) <= COLUMNS:
        return line
    margin = line[: len(line) - len(line.lstrip())] + 2 * INDENT
    return textwrap.fill(
        line, COLUMNS, subsequent_indent=margin, break_long_words=False, break_on_hyphens=False
    )

"""Prints each signal and memory of a Migen module that an output depends on.

A signal that only repeats another, or a constant, is replaced by that. A signal loses the high bits
that nothing reads. Both affect the signals around it, which are then printed again.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from math import inf

from migen import READ_FIRST, Memory, Module, Signal
from migen.fhdl.structure import _ArrayProxy

from hashsoc.gateware.logic import Value
from hashsoc.soc.export import statements, terms
from hashsoc.soc.export.anonymous import name_all
from hashsoc.soc.export.drivers import Branch, Write, drivers, table
from hashsoc.soc.export.expressions import Printer
from hashsoc.soc.export.names import Names
from hashsoc.soc.export.statements import INDENT, Assign, IfElse, Statement
from hashsoc.soc.export.terms import Number, Selection, number

WIDE = 16
"""Logic at least this wide uses `always @*`, which Icarus runs up to 10 times as fast as `assign`.
"""
REFERENCE = re.compile(r"(?<![\w'])([A-Za-z_]\w*)(?:\[(\d+)(?::(\d+))?\])?")


@dataclass(frozen=True)
class Clocking:
    """The clock and reset ports. The reset is synchronous."""

    clock: str = "clk"
    reset: str = "rst"
    reset_is_low: bool = False
    initial_values: bool = True
    """If not, the reset sets every register, and only a ROM has initial contents."""


@dataclass
class Definition:
    declaration: str
    lines: list[str]
    same_as: str | None = None
    """The constant or the whole signal that it always equals."""
    clocked: list[Statement] = field(default_factory=list)
    """For a register, the statements of `lines`."""
    reads: dict[Value, int] = field(default_factory=dict)
    """For each signal or memory that `lines` read, a mask of those bits."""


def span(bits: int) -> str:
    return f"[{bits - 1}:0] " if bits > 1 else ""


class Netlist:
    """`definitions` has what is left. `ports` has the signal that each port has become."""

    def __init__(
        self,
        top: Module,
        name: str,
        ports: Mapping[str, Value],
        outputs: Collection[str],
        clocking: Clocking,
    ) -> None:
        fragment = top.get_fragment()
        self.clocking, self.clocked = clocking, f"always @(posedge {clocking.clock})"
        self.reset = ~ports[clocking.reset] if clocking.reset_is_low else ports[clocking.reset]
        self.ports, self.outputs = dict(ports), outputs
        self.names = Names(top, ports, [ports[port] for port in outputs], reserved=[name, "unused"])
        name_all(top, self.names)
        self.comb, self.sync = drivers(fragment.comb), drivers(fragment.sync.get("sys", []))
        memories = [special for special in fragment.specials if isinstance(special, Memory)]
        self.read_ports = {port.dat_r: (m, port) for m in memories for port in m.ports}
        self.printer = Printer(self._read, self._wire)

        self.wires: dict[tuple[int, int], Value] = {}
        self.places: dict[Value, tuple[int, float]] = {}
        self.widths: dict[Value, int] = {}
        self.replaced: dict[Value, Value | int] = {}
        self.definitions: dict[Value, Definition] = {}
        self._settle()
        self._name_after_ports()
        self._settle()

    def width(self, item: Value) -> int:
        return item.width if isinstance(item, Memory) else self.widths.get(item, len(item))

    def bits_read(self) -> dict[Value, int]:
        """A mask for each signal and memory that is read. All of an output is."""
        masks = {self.ports[port]: 2 ** len(self.ports[port]) - 1 for port in self.outputs}
        for definition in self.definitions.values():
            for item, mask in definition.reads.items():
                masks[item] = masks.get(item, 0) | mask
        return masks

    def _settle(self) -> None:
        while True:
            self._define_what_is_read()
            changed = set()
            for item, mask in self.bits_read().items():
                if item in self.definitions and (self._replace(item) or self._narrow(item, mask)):
                    changed.add(item)
            if not changed:
                return
            self._forget(changed)

    def _define_what_is_read(self) -> None:
        wanted = [signal for port, signal in self.ports.items() if port in self.outputs]
        known, self.definitions = self.definitions, {}
        while wanted:
            self.current = item = wanted.pop()
            if item in self.names.parts and item not in self.definitions:
                self.places.setdefault(item, (item.duid, inf))
                self.definitions[item] = known.get(item) or self._with_reads(self._define(item))
                wanted += self.definitions[item].reads

    def _forget(self, changed: set[Value]) -> None:
        self.definitions = {
            item: definition
            for item, definition in self.definitions.items()
            if item not in changed and changed.isdisjoint(definition.reads)
        }

    def _replace(self, item: Value) -> bool:
        same = self.definitions[item].same_as
        if same is None or item in self.replaced:
            return False
        self.replaced[item] = same.value if isinstance(same, Number) else self.names.find(same)
        return True

    def _narrow(self, item: Value, mask: int) -> bool:
        """A sum or a shift in a wire of its own keeps its width, which is what it is there for."""
        keeps_width = isinstance(item, Memory) or item in self.read_ports
        if keeps_width or self.places[item][1] != inf or mask.bit_length() >= self.width(item):
            return False
        self.widths[item] = mask.bit_length()
        return True

    def _name_after_ports(self) -> None:
        """An inner signal that an output repeats becomes that output."""
        for port in (port for port in self.ports if port in self.outputs):
            same = self.definitions[self.ports[port]].same_as
            if isinstance(same, Selection) and same not in self.ports:
                inner = self.names.find(same)
                if len(inner) == self.width(inner):
                    self._forget({self.ports[port], inner})
                    self.names.transfer(self.ports[port], inner)
                    self.ports[port] = inner
                    self._define_what_is_read()

    def _read(self, signal: Value, start: int, stop: int) -> str:
        while signal in self.replaced:
            signal = self.replaced[signal]
            if isinstance(signal, int):
                return number(signal >> start, stop - start)
        if self.names.get(signal) is None:
            return number(signal.reset.value >> start, stop - start)
        return terms.select(self.names[signal], self.width(signal), start, stop)

    def _wire(self, value: Value, bits: int) -> Value:
        """Returns a wire for `value`, named after its first reader and placed just before it."""
        if (id(value), bits) not in self.wires:
            self.wires[id(value), bits] = signal = Signal(bits)
            suffix = "choice" if isinstance(value, _ArrayProxy) else "term"
            reader = self.names.wishes.get(self.current) or self.names[self.current]
            self.names.add(signal, f"{reader}_{suffix}")
            self.names.parts[signal] = self.names.parts[self.current]
            self.places[signal] = self.places[self.current][0], len(self.places)
            self.comb[signal] = [Write(0, bits, value)]
        return self.wires[id(value), bits]

    def _with_reads(self, definition: Definition) -> Definition:
        """Only the text shows what is read, as an operand may have been folded away."""
        target = rf"\b{self.names[self.current]}(\[[\d:]+\])? <?= "
        for name, high, low in REFERENCE.findall(re.sub(target, "", " ".join(definition.lines))):
            if (item := self.names.find(name)) is not None:
                whole = not high or isinstance(item, Memory)
                stop, start = (self.width(item), 0) if whole else (int(high) + 1, int(low or high))
                definition.reads[item] = definition.reads.get(item, 0) | 2**stop - 2**start
        return definition

    def _text(self, signal: Value) -> str:
        return self._read(signal, 0, len(signal))

    def _define(self, item: Value) -> Definition:
        if isinstance(item, Memory):
            return self._memory(item)
        name, bits = self.names[item], self.width(item)
        wire, reg = f"wire {span(bits)}{name}", f"reg  {span(bits)}{name}"
        initial = number(item.reset.value, bits)
        register = f"{reg} = {initial}" if self.clocking.initial_values else reg
        if item in self.read_ports:
            memory, port = self.read_ports[item]
            word = f"{self.names[memory]}[{self._text(port.adr)}]"
            if port.async_read:
                return Definition(wire, [f"assign {name} = {word};"])
            if port.mode != READ_FIRST:
                raise NotImplementedError(f"no Verilog for {name}, which is not READ_FIRST")
            return Definition(register, self._clocked(port.re, f"{name} <= {word}"))

        default, target = Write(0, bits, item.reset), terms.select(name, bits, 0, bits)
        if item in self.sync:
            steps = self.sync[item]
            if not (item.reset_less and self.clocking.initial_values):
                steps = [Branch(self.reset, [default], steps)]
            body = statements.printed(steps, target, self.printer)
            if any(each != (target, initial) for each in statements.assignments(body)):
                return Definition(register, statements.block(self.clocked, body, "<="), None, body)
            return Definition(wire, [f"assign {name} = {initial};"], initial)

        steps = [default, *self.comb.get(item, [])]
        match steps[-1]:
            case Write(0, stop, _ArrayProxy() as array) if len(array) == stop == len(item):
                steps = [table(array, stop)]
        match body := statements.printed(steps, target, self.printer):
            case [Assign(value=value)]:
                pass
            case [IfElse(condition, [Assign(value=one)], [Assign(value=zero)])] | [
                Assign(value=zero),
                IfElse(condition, [Assign(value=one)], []),
            ] if all(each.target == target for each in statements.assignments(body)):
                value = terms.choose(condition, one, zero)
            case _:
                return Definition(reg, statements.block("always @*", body, "="))
        if bits >= WIDE and len(REFERENCE.findall(value)) > 1:
            return Definition(reg, [f"always @* {name} = {value};"])
        is_plain = isinstance(value, Number) or (
            isinstance(value, Selection) and value == value.name
        )
        return Definition(wire, [f"assign {name} = {value};"], value if is_plain else None)

    def _clocked(self, enable: Value, assignment: str) -> list[str]:
        condition = number(1, 1) if enable is None else self._text(enable)
        if isinstance(condition, Number):
            return [f"{self.clocked} {assignment};"] * condition.value
        return [f"{self.clocked} if ({condition}) {assignment};"]

    def _memory(self, memory: Memory) -> Definition:
        name, writers = self.names[memory], [p for p in memory.ports if p.we is not None]
        lines: list[str] = []
        if self.clocking.initial_values or not writers:
            lines += _initial_contents(name, memory)
        elif any(memory.init or []):
            raise NotImplementedError(f"no reset can give the RAM {name} its contents")
        for port in writers:
            if len(port.we) > 1:
                raise NotImplementedError(f"no Verilog for writing part of a word of {name}")
            address, data = self._text(port.adr), self._text(port.dat_w)
            lines += self._clocked(port.we, f"{name}[{address}] <= {data}")
        return Definition(f"reg  {span(memory.width)}{name} [0:{memory.depth - 1}]", lines)


def _initial_contents(name: str, memory: Memory) -> Iterable[str]:
    at = f"{name}_at"
    loop = f"for ({at} = 0; {at} < {memory.depth}; {at} = {at} + 1)"
    yield from (f"integer {at};", "initial begin")
    yield f"{INDENT}{loop} {name}[{at}] = {number(0, memory.width)};"
    for i, value in enumerate(memory.init or []):
        if value:
            yield f"{INDENT}{name}[{i}] = {number(value, memory.width)};"
    yield "end"

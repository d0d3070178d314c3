"""Names the signals that Migen's and LiteX's own parts, such as FSMs and FIFOs, leave unnamed."""

import re
from collections.abc import Iterator, Sequence

from litex.soc.interconnect.stream import Endpoint
from migen import Module, Signal
from migen.genlib.fsm import FSM

from hashsoc.gateware.logic import Value
from hashsoc.soc.export.drivers import Branch, Step, Write, drivers
from hashsoc.soc.export.names import Names, walk

ANONYMOUS = re.compile(r"(.*_)?signal(_\d+)?")


def with_names(text: str, top: Module, names: Names) -> str:
    """Returns the Verilog `text` of `top` with better names. `names` gets them too."""
    renamed: dict[Value, tuple[str, str]] = {}
    for signal, wish in _wishes(top, names):
        if signal in names.parts and signal not in renamed:
            renamed[signal] = names.rename(signal, wish)
    new = dict(renamed.values())

    def replacement(found: re.Match[str]) -> str:
        return new.get(found[0], found[0])

    return re.sub(r"//.*|'?\w+", replacement, text)


def _wishes(top: Module, names: Names) -> Iterator[tuple[Value, str]]:
    """Yields signals with a name for each. The first name for a signal is the best."""

    def is_anonymous(value: Value) -> bool:
        return isinstance(value, Signal) and bool(ANONYMOUS.fullmatch(names.get(value) or ""))

    library = [
        ("_".join(part.strip("_") for part in path[-2:]), module)
        for path, module in walk(top, ())
        if not type(module).__module__.startswith("hashsoc") and path
    ]
    for prefix, module in library:
        for attribute, value in vars(module).items():
            if is_anonymous(value):
                yield value, f"{prefix}_{attribute}"
            elif isinstance(value, Endpoint) and not value.name:
                payload = (name for name, *_ in value.payload.layout)
                for field in ("valid", "ready", "first", "last", *payload):
                    yield getattr(value, field), f"{prefix}_{attribute}_{field}"
        for state, statements in module.actions.items() if isinstance(module, FSM) else ():
            for statement in statements:  # `FSM.ongoing` adds an assignment.
                if is_anonymous(target := getattr(statement, "l", None)):
                    yield target, f"{prefix}_in_{str(state).lower()}"

    # What is left is local to a function of the library, and is named after what it drives.
    for prefix, module in reversed(library):
        fragment = module._fragment
        for memory in sorted(fragment.specials, key=lambda special: special.duid):
            for port in getattr(memory, "ports", ()):
                role = "read" if port.we is None else "write"
                for value, _ in _inputs(drivers(fragment.comb)[port.adr]):
                    if is_anonymous(value):
                        yield value, f"{prefix}_{role}_pointer"
        next_value = "next" if isinstance(module, FSM) else "input"
        for register, steps in drivers(fragment.sync.get("sys", [])).items():
            if is_anonymous(register):
                yield register, f"{prefix}_state"
            for value, is_condition in _inputs(steps):
                if is_anonymous(value):
                    yield value, f"{names[register]}_{'enable' if is_condition else next_value}"


def _inputs(steps: Sequence[Step]) -> Iterator[tuple[Value, bool]]:
    """Yields each value that is written and each condition, with whether it is a condition."""
    for step in steps:
        if isinstance(step, Write):
            yield step.value, False
        elif isinstance(step, Branch):
            yield step.condition, True
            yield from _inputs([*step.then, *step.otherwise])

"""Names the signals that Migen's and LiteX's own parts, such as FSMs and FIFOs, leave unnamed."""

from collections.abc import Iterator, Sequence
from itertools import product

from litex.soc.interconnect.stream import Endpoint
from migen import Memory, Module, Signal
from migen.genlib.fsm import FSM

from hashsoc.gateware.logic import Value
from hashsoc.soc.export.drivers import Branch, Step, Write, drivers
from hashsoc.soc.export.names import Names, walk

ANONYMOUS = ("signal", "mem")
PORT_ROLES = {"adr": "address", "dat_r": "out", "dat_w": "in", "we": "write", "re": "read"}


def name_all(top: Module, names: Names) -> None:
    """Changes the wishes of `names`."""
    named = set()
    for signal, wish in _wishes(top, names):
        if signal in names.wishes and signal not in named:
            named.add(signal)
            names.wishes[signal] = wish


def _wishes(top: Module, names: Names) -> Iterator[tuple[Value, str]]:
    """Yields signals with a name for each. The first name for a signal is the best."""

    def is_anonymous(value: Value) -> bool:
        return isinstance(value, Signal | Memory) and names.wishes.get(value) in ANONYMOUS

    library, prefixes = [], dict[tuple[str, ...], str]()
    for path, module in walk(top, ()):
        if not type(module).__module__.startswith("hashsoc") and path:
            prefixes[path] = f"{prefixes.get(path[:-1], '')}_{path[-1].strip('_')}".lstrip("_")
            library.append((prefixes[path], module))

    for memory in [item for item in names.wishes if isinstance(item, Memory)]:
        if is_anonymous(memory):
            yield memory, f"{prefixes[names.parts[memory].path]}_words"
        for port, (role, word) in product(memory.ports, PORT_ROLES.items()):
            yield getattr(port, role), f"{names.wishes[memory]}_{word}"

    for prefix, module in library:
        for attribute, value in vars(module).items():
            if is_anonymous(value):
                yield value, f"{prefix}_{attribute}"
            elif isinstance(value, Endpoint) and not value.name:
                side = prefix if attribute == "source" else f"{prefix}_{attribute}"
                payload = (name for name, *_ in value.payload.layout)
                for field in ("valid", "ready", "first", "last", *payload):
                    yield getattr(value, field), f"{side}_{field}"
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
                    driven = names.wishes.get(register) or names[register]
                    yield value, f"{driven}_{'enable' if is_condition else next_value}"


def _inputs(steps: Sequence[Step]) -> Iterator[tuple[Value, bool]]:
    """Yields each value that is written and each condition, with whether it is a condition."""
    for step in steps:
        if isinstance(step, Write):
            yield step.value, False
        elif isinstance(step, Branch):
            yield step.condition, True
            yield from _inputs([*step.then, *step.otherwise])

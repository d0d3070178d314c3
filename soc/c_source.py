"""Python values as C."""

import json
from collections.abc import Mapping
from enum import IntEnum


class Code(str):
    """C source text, which `initialiser` does not quote."""


def initialiser(value: object) -> str:
    """A Python value as a C initialiser."""
    match value:
        case Code():
            return value
        case str():
            return json.dumps(value)
        case int():
            return str(int(value))
        case bytes():
            return f"(const uint8_t[]){{{', '.join(map(str, value))}}}"
        case dict():
            return (
                f"{{{', '.join(f'.{name} = {initialiser(item)}' for name, item in value.items())}}}"
            )
        case list():
            return "{\n" + "".join(f"    {initialiser(item)},\n" for item in value) + "}"
    raise TypeError(f"no C for {value!r}")


def macros(constants: Mapping[str, object]) -> list[str]:
    return [f"#define {name} {initialiser(value)}" for name, value in constants.items()]


def enumeration(name: str, members: type[IntEnum]) -> str:
    values = ", ".join(f"{name.upper()}_{member.name} = {member.value}" for member in members)
    return f"enum {name} {{{values}}};"

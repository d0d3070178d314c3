"""Lists what the installed hashsoc offers, an item a line: `python tests/release/surface.py`.

Run it on a release, and keep the output as COMMIT.txt beside this file.
"""

import ast
import dataclasses
import inspect
import pkgutil
import re
from enum import Enum
from importlib import import_module
from pathlib import Path

import typer.main

from hashsoc.boards.support.board import all_boards
from hashsoc.gateware import catalogue
from hashsoc.host.cli.application import app
from hashsoc.soc.export import export
from hashsoc.soc.peripheral import LIBRARY

PACKAGES = ("bench", "boards", "firmware", "gateware", "host", "soc")
SUFFIXED = (
    *("sha256:x1-pad", "sha256:x1-par2", "blake256:f4h4v-salt", "blake256:f4h4v-salt-pad"),
    *("skein256:x1-pad", "skein256:x1-par2-tree", "keccak:x1-pad", "lane256:f6v-bram"),
    *("cubehash:x1-par17", "cubehash:x1-ppl2", "bmw256:f4h-ppl4"),
)


def modules():
    for name in PACKAGES:
        package = import_module(f"hashsoc.{name}")
        yield package
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            yield import_module(found.name)


def defined_names(module):
    """Those that the module defines or lists in `__all__`, and not those it only imports."""
    names = list(getattr(module, "__all__", ()))
    for node in ast.parse(inspect.getsource(module)).body:
        targets = getattr(node, "targets", [getattr(node, "target", node)])
        names += [n.id for t in targets if t is not node for n in ast.walk(t) if hasattr(n, "id")]
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.append(node.name)
    return sorted({name for name in names if not name.startswith("_")})


def parameters(value):
    """As in `a b= * c **`, where `=` marks an optional one. None if `value` is not our function."""
    ours = getattr(value, "__module__", "").startswith("hashsoc")
    if not (ours and callable(value)) or isinstance(value, type(Enum)):
        return None
    try:
        found = inspect.signature(value).parameters.values()
    except ValueError:  # An exception's class.
        return None
    words = []
    for parameter in found:
        if parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_POSITIONAL):
            words += ["*"] * ("*" not in words)
        if parameter.kind == parameter.VAR_KEYWORD:
            words.append("**")
        elif parameter.kind != parameter.VAR_POSITIONAL:
            words.append(parameter.name + "=" * (parameter.default is not parameter.empty))
    return words


def members(owner):
    fields = dataclasses.fields(owner) if dataclasses.is_dataclass(owner) else ()
    names = {*vars(owner), *getattr(owner, "__members__", ()), *(field.name for field in fields)}
    return sorted(name for name in names if not name.startswith("_"))


def python_names():
    def line(path, value):
        words = parameters(value)
        return f"python {path}" + ("" if words is None else f" ( {' '.join([*words, ')'])}")

    for module in modules():
        yield f"python {module.__name__}"
        for name in defined_names(module):
            value, path = getattr(module, name), f"{module.__name__}:{name}"
            yield line(path, value)
            if isinstance(value, type) and value.__module__ == module.__name__:
                yield from (line(f"{path}.{m}", getattr(value, m, None)) for m in members(value))


def commands():
    top = typer.main.get_command(app)
    for name, command in {"hashsoc": top, **top.commands}.items():
        yield f"command {name}"
        flags = (f for p in command.params for f in (*p.opts, *p.secondary_opts) if f[0] == "-")
        yield from (f"command {name} {flag}" for flag in flags)


def designs():
    yield from (f"engine {engine.name}" for engine in catalogue.engines())
    yield from (f"algorithm {algorithm.name}" for algorithm in catalogue.algorithms())
    for name, board in all_boards().items():
        yield from (f"board {name} {choice}" for choice in (*board.variants, *board.profiles))


def protocol():
    wire = import_module("hashsoc.gateware.link.wire")
    for kind in (wire.Request, wire.Reply, wire.Option, wire.Argument, wire.Refusal):
        yield from (f"protocol {kind.__name__}.{member.name} {member.value}" for member in kind)


def c_names():
    text = "".join(path.read_text() for path in LIBRARY if path.suffix == ".h")
    code = re.sub(r"/\*.*?\*/", "", text, flags=re.S)
    yield from (f"c {name}" for name in sorted(set(re.findall(r"\b(?:hash|HASH)_\w+", code))))


def ports(engine):
    core = export(catalogue.find_engine(engine))
    header = core.files[core.source].partition(");")[0]
    found = re.findall(r"(in|out)put +\w+ +(?:\[(\d+):0\] +)?(\w+)", header)
    assert len(found) == len(re.findall(r"^ +(?:in|out)put", header, re.M))
    words = (f"{way}:{name}:{int(top or 0) + 1}" for way, top, name in found)
    return f"ports {engine} {core.module} {' '.join(words)}"


def exports():
    defaults = [f"{core.name}:{core.default}" for core in catalogue.cores()]
    return map(ports, dict.fromkeys([*defaults, *SUFFIXED]))


def listed(commit, kind):
    lines = Path(__file__).with_name(f"{commit}.txt").read_text().splitlines()
    return [line for line in lines if line.startswith(f"{kind} ")]


if __name__ == "__main__":
    for part in (python_names, commands, designs, protocol, c_names, exports):
        print(*part(), sep="\n")

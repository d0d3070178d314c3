"""Nothing that a release offered has gone."""

import dataclasses
from importlib import import_module

import pytest

from tests.release import surface
from tests.release.checkout import RELEASES

QUICK_EXPORTS = ("sha256:x1", "sha256:x1-pad", "sha256:x1-par2", "blake256:f4h4v-salt")


def resolve(path):
    module, _, names = path.partition(":")
    value = import_module(module)
    for name in filter(None, names.split(".")):
        fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
        is_field = name in (field.name for field in fields)
        value = getattr(value, name, None) if is_field else getattr(value, name)
    return value


def takes_the_same_calls(old, new):
    """Whether every call that fits the parameters `old` fits `new`; see `surface.parameters`."""

    def positional(words):
        named = words[: words.index("*")] if "*" in words else words
        return [word.rstrip("=") for word in named if word != "**"]

    kept = all(word in new or f"{word}=" in new for word in old if word != "*")
    no_more_needed = all(word in old for word in new if word[-1] not in "=*")
    return kept and no_more_needed and positional(new)[: len(positional(old))] == positional(old)


@pytest.mark.parametrize(
    ("new", "fits"),
    [
        ("a b= * c=", True),
        ("a= b= d= * c= e=", True),
        ("a b * c=", False),
        ("a d= b= * c=", False),
        ("a b= * c= e", False),
        ("a b=", False),
    ],
)
def test_the_comparison_of_parameters(new, fits):
    assert takes_the_same_calls(["a", "b=", "*", "c="], new.split()) == fits


@pytest.mark.parametrize("release", RELEASES)
def test_python_names_and_their_parameters(release):
    broken = []
    for line in surface.listed(release, "python"):
        _, path, *words = line.split()
        try:
            now = surface.parameters(resolve(path))
        except (ImportError, AttributeError):
            broken.append(f"{path} is gone")
            continue
        if words and (now is None or not takes_the_same_calls(words[1:-1], now)):
            broken.append(f"{path} took {words[1:-1]}, and takes {now}")
    assert not broken, "\n".join(broken)


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize(
    ("kind", "today"),
    [
        ("command", surface.commands),
        ("engine", surface.designs),
        ("algorithm", surface.designs),
        ("board", surface.designs),
        ("protocol", surface.protocol),
        ("c", surface.c_names),
    ],
)
def test_names_and_numbers(release, kind, today):
    then = set(surface.listed(release, kind))
    assert then
    assert then - set(today()) == set()


@pytest.mark.parametrize(
    "line",
    [
        pytest.param(line, id=name, marks=[] if name in QUICK_EXPORTS else [pytest.mark.full])
        for release in RELEASES
        for line in surface.listed(release, "ports")
        for name in [line.split()[1]]
    ],
)
def test_exported_ports(line):
    assert surface.ports(line.split()[1]) == line

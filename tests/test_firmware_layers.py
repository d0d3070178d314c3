"""The firmware's layers, as its object files show them."""

import re
import subprocess
from graphlib import TopologicalSorter
from itertools import permutations

import pytest

from hashsoc.soc.flow import tools
from hashsoc.soc.generate import C_FLAGS, FIRMWARE, FIRMWARE_INCLUDES, firmware_sources
from tests.soc.running import build

LAYERS = {
    "drivers": 0,
    "common": 0,
    "constructions": 0,
    "scheduler": 1,
    "modes": 2,
    "link": 3,
    "selftest": 3,
}
OUTSIDE = {"config.c": 0, "runtime.c": 0, "main.c": 4}
PROGRAM = """
#include "modes/modes.h"
#include "scheduler/message.h"
int main(void) {
    static struct parameters parameters;
    messages_reset();
    parameters_complete(&parameters);
    message_open(messages, &parameters, 0);
    return messages_poll();
}
"""


def layer(source):
    return (
        OUTSIDE[source.name]
        if source.name in OUTSIDE
        else LAYERS[source.relative_to(FIRMWARE).parts[0]]
    )


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    """The compiler's command, and each source's object file."""
    folder, generated = tmp_path_factory.mktemp("objects"), build().folder / "firmware"
    flags = [flag for flag in C_FLAGS if flag not in ("-flto", "-Wl,--gc-sections")]
    gcc = [tools.RISCV_GCC.path(), *flags, "-Os", f"-I{generated}", *FIRMWARE_INCLUDES]
    sources = [*firmware_sources(), generated / "config.c"]
    subprocess.run([*gcc, "-c", *sources], cwd=folder, check=True)
    link = [*gcc, f"-L{generated}", f"-T{FIRMWARE / 'firmware.ld'}"]
    return link, {source: folder / f"{source.stem}.o" for source in sources}


def symbols(path, kind):
    nm = tools.RISCV_GCC.path().removesuffix("gcc") + "nm"
    return {line.split()[-1] for line in tools.run([nm, "-g", kind, path]).splitlines()}


def test_no_file_uses_a_higher_layer_and_there_is_no_cycle(compiled):
    _, objects = compiled
    home = {name: s for s, path in objects.items() for name in symbols(path, "--defined-only")}
    uses = {
        source: {home[name] for name in symbols(path, "--undefined-only") if name in home}
        for source, path in objects.items()
    }
    assert FIRMWARE / "drivers/dma.c" in uses[FIRMWARE / "scheduler/lane.c"]
    assert [(a.name, b.name) for a in uses for b in uses[a] if layer(b) > layer(a)] == []
    TopologicalSorter(uses).prepare()


def test_no_two_files_call_each_other_in_any_configuration():
    """The objects above lack what their SoC leaves out, and the programs' runtime."""
    comments = re.compile(r"/\*.*?\*/", re.S)
    texts = {path: comments.sub("", path.read_text()) for path in FIRMWARE.rglob("*.c")}
    definition = re.compile(r"^(?!static)\w[^;{}=]*?(\w+)\([^;{}()]*\) \{", re.M)
    defined = {path: set(definition.findall(text)) for path, text in texts.items()}
    names = {path: set(re.findall(r"\w+", text)) for path, text in texts.items()}
    calls = {(a, b) for a, b in permutations(texts, 2) if names[a] & defined[b] - defined[a]}
    assert (FIRMWARE / "link/protocol.c", FIRMWARE / "link/link.c") in calls
    mutual = [(a, b) for a, b in calls if (b, a) in calls and a.parent == b.parent]
    assert [(a.name, b.name) for a, b in mutual] == []


def test_a_program_links_with_the_lower_layers_alone(compiled, tmp_path):
    link, objects = compiled
    (tmp_path / "program.c").write_text(PROGRAM)
    lower = [path for source, path in objects.items() if layer(source) <= LAYERS["modes"]]
    command = [*link, FIRMWARE / "start.S", "program.c", *lower, "-lgcc"]
    subprocess.run(command, cwd=tmp_path, check=True)

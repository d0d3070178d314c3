"""What a program has hashed is gone from the library's memory and, after a scrub, from the SoC."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from hashsoc.soc.program import ROM_IMAGE, Program, link
from hashsoc.soc.program.runtime import FIRMWARE
from hashsoc.soc.sim.simulator import Simulator, simulated_plan
from tests.models import model
from tests.soc import running
from tests.soc.test_keys import in_buffer
from tests.support import CTX_ENGINES, MODERN_ENGINES, SKEIN_ENGINES

SOURCE, SECRET = Path(__file__).with_name("wiping.c"), bytes.fromhex("c59e37d1")
LARGER_ROMS = {SKEIN_ENGINES: 80 * 1024}
"""The program uses every call. With Skein's trees it outgrows the ROM, which `build` enlarges."""


def found_after(engines, name, tmp_path, *, scrub):
    """The words of the secret and of its last digest that any register or RAM still holds."""
    plan = replace(simulated_plan(engines), chosen_rom_bytes=LARGER_ROMS.get(engines, 0))
    simulator, folder, remains = Simulator.build(plan), tmp_path / "design", tmp_path / "remains"
    shutil.copytree(simulator.folder, folder)
    defined = {"NAME": f'"{name}"', "SECRET": f"{int.from_bytes(SECRET, 'little')}u"}
    defined |= {"SCRUB": int(scrub), "OPEN": int(name.startswith("sha"))}
    defined["KEYED"] = int(not name.startswith("shake"))
    flags = [f"-D{macro}={value}" for macro, value in defined.items()]
    flags += [f"-I{FIRMWARE}", f"-I{folder / 'firmware'}", "-fno-strict-aliasing"]
    flags.append("-DPICOLIBC_INTEGER_PRINTF_SCANF")
    linked = link(Program([SOURCE], flags), simulator.plan, folder / "firmware", tmp_path)
    linked.write_rom(folder / ROM_IMAGE, simulator.plan.rom_bytes)
    with running.line_to(replace(simulator, folder=folder), remains) as line:
        text = b""
        while not text.endswith(b";"):
            text += line.recv(1)
    assert text.split() == b"exit status 0;".split(), "lines of wiping.c"

    digest, memory = model(name).digest(100 * SECRET), remains.read_bytes()
    words = [SECRET, *(digest[at : at + 4] for at in range(0, len(digest), 4))]
    return [form for w in words for form in (w, w[::-1], in_buffer(w)) if form in memory]


@pytest.mark.parametrize(
    ("engines", "name"),
    [
        (("sha256:x1",), "sha256"),
        (CTX_ENGINES, "sha256"),
        (MODERN_ENGINES, "shake128"),
        pytest.param(MODERN_ENGINES, "blake2b", marks=pytest.mark.full),
        pytest.param(SKEIN_ENGINES, "skein256-256", marks=pytest.mark.full),
    ],
)
def test_nothing_is_left_after_a_scrub(engines, name, tmp_path):
    assert not found_after(engines, name, tmp_path, scrub=True)


def test_the_search_finds_what_an_engine_holds(tmp_path):
    assert found_after(("sha256:x1",), "sha256", tmp_path, scrub=False)

"""Contexts that nest, copies, squeezes and prefixes: mixed at random, and counted in cycles."""

import hashlib
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from hashsoc.soc.sim.running import hosted_plan
from hashsoc.soc.sim.simulator import Simulator
from tests.programs.cases import random_calls
from tests.programs.running import KECCAK, MIXED, SHA256, run_sources

MAIN = """
#include <stdio.h>
void put_character(char character) { putchar(character); }
void take_steps(void);
int main(void) { take_steps(); return 0; }
"""


def check_random_calls(run, folder, engines, names, seed):
    script = random_calls.Script(names, seed, 400)
    (folder / "steps.h").write_text(script.header())
    assert run(engines, MAIN, random_calls.SOURCE).output.split() == script.lines


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


@pytest.mark.parametrize("seed", [1, full(2), full(3)])
@pytest.mark.parametrize(
    ("engines", "names"),
    [
        (SHA256, ["sha256", "sha224"]),
        (KECCAK, ["sha3-256", "sha3-512", "shake128", "shake256"]),
        full(MIXED, ["sha256"]),
        full(("sha512:x1-par2", "keccak:x1-ppl2"), ["sha384", "sha512", "shake128", "sha3-224"]),
        full(("blake3:f2h-par2",), ["blake3"]),
        full(("skein512:x8-ctx", "cubehash:x1-ctx"), ["skein512-512", "cubehash256"]),
    ],
    ids=lambda value: ",".join(value),
)
def test_random_calls(run, tmp_path, engines, names, seed):
    check_random_calls(run, tmp_path, engines, names, seed)


@pytest.mark.full
def test_random_calls_on_a_soc_without_batches(run, tmp_path):
    simulator = Simulator.build(replace(hosted_plan([*SHA256, *KECCAK]), batches=False))
    check_random_calls(run, tmp_path, simulator, ["sha256", "shake128"], 4)


DATA = bytes(7 * i % 256 for i in range(1360))
ITEMS = [bytes([i % 256, i // 256] * 8) for i in range(1024)]
COSTS = {
    "pieces": (SHA256, 700, hashlib.sha256(DATA[:52]).digest()),
    "other-length": (SHA256, 500, hashlib.sha256(DATA[:32]).digest()),
    "prefix": (SHA256, 90, hashlib.sha256(DATA[:64] + ITEMS[-1]).digest()),
    "ten-updates": (KECCAK, 5000, hashlib.sha3_256(DATA).digest()),
    "squeeze": (KECCAK, 2000, hashlib.shake_128(DATA[:34]).digest(504)),
}
"""For each line of costs.c: its engines, the most cycles, and its last output."""


@cache
def measured(engines):
    """The cycles and the last output of each line."""
    with TemporaryDirectory() as folder:
        result = run_sources(engines, [Path(__file__).with_name("costs.c")], Path(folder))
    assert result.status == 0
    return {name: (int(cycles), bytes.fromhex(output)) for name, cycles, output in result.lines}


@pytest.mark.parametrize("name", COSTS)
def test_the_timed_calls_give_hashlibs_output(name):
    engines, _, output = COSTS[name]
    print(measured(engines)[name][0], "cycles")
    assert measured(engines)[name][1] == output


MISSED = pytest.mark.xfail(strict=True, reason="see Programs in docs/performance.md")


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[MISSED] * (name == "ten-updates")) for name in COSTS]
)
def test_ordinary_calls_are_cheap(name):
    engines, most, _ = COSTS[name]
    assert measured(engines)[name][0] <= most


def test_ten_updates_miss_their_target_by_less_than_a_tenth():
    assert measured(KECCAK)["ten-updates"][0] <= 1.1 * COSTS["ten-updates"][1]

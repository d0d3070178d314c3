"""<hashsoc.h> on the simulated SoC."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from hashsoc.gateware import catalogue
from hashsoc.soc.program.runtime import FIRMWARE
from hashsoc.soc.sim.running import hosted_plan
from hashsoc.soc.sim.simulator import Simulator
from tests.programs.cases import api_cases
from tests.programs.running import KECCAK, MIXED, SHA256, simulator_for

MAIN = """
#include <stdio.h>
void put_character(char character) { putchar(character); }
void try_cases(void);
int main(void) { try_cases(); return 0; }
"""


def run_cases(run, folder, simulator, names=None):
    for engine in simulator.plan.engines:
        for algorithm in engine.all_algorithms:
            if algorithm.name in (names or [algorithm.name]):
                cases = api_cases.cases_for(engine, algorithm.name)
                (folder / "cases.h").write_text(api_cases.header(cases))
                result = run(simulator, MAIN, api_cases.SOURCE)
                api_cases.check(cases, result.lines, [engine])


@pytest.mark.parametrize(
    ("engines", "name"),
    [(SHA256, "sha256"), (KECCAK, "shake128"), (MIXED, "sha224"), (MIXED, "skein256-256")],
)
def test_every_call_gives_the_models_digest(run, tmp_path, engines, name):
    run_cases(run, tmp_path, simulator_for(engines), [name])


@pytest.mark.full
@pytest.mark.parametrize(
    "engines",
    [
        KECCAK,
        ("blake2s:f2h", "ascon:x1", "blake256:f2h-salt", "cubehash:x1-ppl2"),
        ("blake3:f2h-par2",),
        ("skein512:x8-ctx", "keccak:x1-ctx"),
    ],
    ids=",".join,
)
def test_every_call_on_every_kind_of_engine(run, tmp_path, engines):
    run_cases(run, tmp_path, simulator_for(engines))


@pytest.mark.full
def test_every_call_on_a_soc_without_batches(run, tmp_path):
    simulator = Simulator.build(replace(hosted_plan(SHA256), batches=False))
    run_cases(run, tmp_path, simulator, ["sha256"])


@pytest.mark.parametrize("part", ["mistakes", pytest.param("hang", marks=pytest.mark.full)])
def test_no_misuse_or_fault_gives_a_wrong_digest(run, part):
    flags = [f"-I{FIRMWARE}", f"-I{simulator_for(MIXED).folder / 'firmware'}"]
    result = run(MIXED, Path(__file__).with_name("misuse.c"), flags=flags, arguments=[part])
    assert (result.output, result.status) == ("", 0)


def test_an_engine_that_fails_its_self_test_gives_no_digest(run, tmp_path):
    sound, folder = simulator_for(SHA256), tmp_path / "design"
    shutil.copytree(sound.folder, folder)
    tables = folder / "firmware/config.c"
    wrong, changes = re.subn(r"\.signature = ", r"\g<0>1 ^ ", tables.read_text(), count=1)
    assert changes
    tables.write_text(wrong)
    source = """
    #include <hashsoc.h>
    #include <stdio.h>
    static HASH_MEMORY uint8_t memory[64];
    int main(void) {
        struct hash_context context;
        struct hash_batch batch = {.algorithm = "sha256", .count = 1, .digests = memory};
        puts(hash_status_text(hash_compute("sha256", "abc", 3, memory)));
        puts(hash_status_text(hash_init(&context, hash_find("sha256"), "sha256", NULL)));
        puts(hash_status_text(hash_batch(&batch)));
        return memory[0];
    }
    """
    result = run(replace(sound, folder=folder), source)
    assert (result.status, result.output) == (0, "the engine has failed\n" * 3)
    assert result.errors == "sha256:x1 failed its self-test, and gives no digests\n"


def test_a_short_message_costs_at_most_400_cycles(run):
    source = """
    #include <hashsoc.h>
    #include <stdio.h>
    int main(void) {
        uint8_t value[32] = {0};
        uint64_t start = cycles();
        for (int i = 0; i < 100; i++)
            if (hash_compute("sha256", value, 32, value) != HASH_OK)
                return 1;
        printf("each %u\\n", (unsigned)(cycles() - start) / 100);
        return 0;
    }
    """
    assert (
        catalogue.find_engine("sha256:x1").cycles_per_block
        < run(SHA256, source).number("each")
        <= 400
    )

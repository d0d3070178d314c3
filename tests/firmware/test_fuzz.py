"""The firmware under libFuzzer; fuzz/fuzz.h says how."""

import sys

import pytest

from tests.firmware.fuzz.fuzzer import Fuzzer

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs an ELF linker script")


@pytest.fixture(scope="module")
def fuzzer(tmp_path_factory):
    return Fuzzer.build(tmp_path_factory.mktemp("fuzzer"))


@pytest.mark.parametrize(
    ("seed", "runs"), [(1, 4000), pytest.param(2, 60_000, marks=pytest.mark.soak)]
)
def test_no_script_breaks_a_rule(fuzzer, tmp_path, seed, runs):
    log = fuzzer.run(tmp_path, seed, runs)
    assert f"Done {runs} runs" in log, f"see {tmp_path}\n{log[-6000:]}"


def bug(name, right, wrong, complaint, marks=pytest.mark.full):
    return pytest.param(name, right, wrong, complaint, marks=marks, id=name)


@pytest.mark.parametrize(
    ("name", "right", "wrong", "complaint"),
    [
        bug("modes/frames.c", "if (parameters_have(parameters, i))", "", "depends on another", ()),
        bug("link/options.c", "within(value, ENGINE_COUNT - 1)", "REFUSAL_NONE", "out of bounds"),
        bug("link/console.c", "line_length < sizeof line - 1", "line_length < 99", "out of bounds"),
        bug("link/ring.c", " && !record->payload.users", "", "only its message's"),
        bug(
            "modes/calls.c",
            "value_address(message));\n            absorb_prefix",
            "value_address(message) + 1024);\n            absorb_prefix",
            "own place",
        ),
        bug("modes/records.c", " && bytes == frame->bits / 8", " && bytes", "only its message's"),
        bug("scheduler/message.c", "retry_later(waiter);", "", "rests only with an empty ring"),
        bug(
            "link/link.c",
            "connection && peer_equals(&notice->peer, &host)",
            "connection",
            "owner keeps",
        ),
    ],
)
def test_a_planted_bug_is_found(fuzzer, tmp_path, name, right, wrong, complaint):
    log = fuzzer.with_bug(tmp_path, name, right, wrong).run(tmp_path, seed=1, runs=20_000)
    assert complaint in log, f"see {tmp_path}"

"""BLAKE3 on the simulated SoC: against the model and `b3sum`."""

import random
import shutil
import subprocess
from dataclasses import replace

import pytest

from hashsoc.host import Device, Job, connect
from hashsoc.soc.sim.simulator import Simulator, simulated_plan
from tests.blake3_cases import random_case
from tests.models import model
from tests.soc.running import Wire, build, line_to
from tests.soc.test_keys import in_buffer
from tests.support import BLAKE3_SIM, hashsoc, pattern, running

HASHER = model("blake3")
needs_b3sum = pytest.mark.skipif(not shutil.which("b3sum"), reason="b3sum is not installed")


@pytest.fixture(scope="module")
def device():
    with connect(BLAKE3_SIM) as device:
        yield device


def b3sum(*arguments, **options):
    return subprocess.run(["b3sum", *arguments], capture_output=True, check=True, **options).stdout


def check_random_cases(device):
    chance = random.Random(1)
    cases = [random_case(chance, HASHER, None, most_chunks=12) for _ in range(40)]
    assert list(device.hash_all(job for job, _ in cases)) == [digest for _, digest in cases]


def test_random_lengths_keys_and_contexts(device):
    check_random_cases(device)


def test_short_messages_go_as_records_and_batches(device):
    messages, key = [pattern(i, 37 * i) for i in range(30)], bytes(range(32))
    digests = device.hash_all(Job("blake3", message) for message in messages)
    assert list(digests) == [HASHER.digest(message) for message in messages]
    digests = device.hash_records("blake3", b"".join(m[:64] for m in messages[2:]), 64, key=key)
    assert list(digests) == [HASHER.digest(message[:64], key=key) for message in messages[2:]]

    result = device.bench("blake3", 1024, 32, batch=True)
    assert result.digests[-1] == HASHER.digest(pattern(31, 1024)).hex()
    assert 0.85 <= result.ideal_cycles / result.engine_cycles <= 1


@needs_b3sum
def test_one_message_keeps_four_lanes_busy(device):
    size = 2 * 1024 * 1024
    result = device.bench("blake3", size, 1)
    assert result.digests == [b3sum("--raw", input=pattern(0, size)).hex()]
    one_lane = (size // 64 + size // 1024 - 1) * result.cycles_per_block
    assert result.ideal_cycles == -(-one_lane // 4)
    assert 3.85 <= one_lane / result.engine_cycles <= 4


@pytest.mark.parametrize("mode", ["key", "customization", None])
def test_a_key_and_key_material_are_wiped(mode, tmp_path):
    """An unkeyed message is not wiped, which shows that the search works."""
    data, key, remains = *map(random.Random(2).randbytes, (3000, 32)), tmp_path / "remains"
    options = {"key": {"key": key}, "customization": {"customization": b"c"}}.get(mode, {})
    with line_to(build([BLAKE3_SIM[4:]]), remains) as line, Device(Wire(line)) as device:
        assert device.new("blake3", data, **options).digest() == HASHER.digest(data, **options)
    secret = key if mode == "key" else data[-64:] + data[:64]
    words, memory = [secret[at : at + 4] for at in range(0, len(secret), 4)], remains.read_bytes()
    assert any(word in memory or in_buffer(word) in memory for word in words) == (mode is None)


@needs_b3sum
def test_sum_and_b3sum_accept_each_other(tmp_path):
    names = ["empty", "two words", "back\\slash", "new\nline"]
    for size, name in zip((0, 1024, 1025, 9000), names, strict=True):
        (tmp_path / name).write_bytes(pattern(1, size))
    ours = hashsoc("sum", "-d", running(BLAKE3_SIM), "-a", "blake3", *names, cwd=tmp_path).stdout
    assert ours == b3sum(*names, cwd=tmp_path)
    assert b3sum("--check", input=ours, cwd=tmp_path).count(b": OK") == len(names)

    (tmp_path / "key").write_bytes(key := pattern(7, 32))
    for their_options, our_options in (
        (["--length", "100"], []),
        (["--keyed"], ["--key-file", "key"]),
        (["--derive-key", "café 2026"], ["--customization", "café 2026"]),
    ):
        theirs = b3sum(*their_options, *names, input=key, cwd=tmp_path)
        arguments = ["sum", "-d", running(BLAKE3_SIM), "-a", "blake3", "--check", *our_options]
        result = hashsoc(*arguments, input=theirs, cwd=tmp_path)
        assert (result.stdout.count(b": OK"), result.returncode) == (len(names), 0)


@pytest.mark.full
def test_a_soc_without_batches():
    plan = replace(simulated_plan(["blake3:f2h-par2"]), batches=False, small_cpu=True)
    with line_to(Simulator.build(plan)) as line, Device(Wire(line)) as device:
        check_random_cases(device)
        result = device.bench("blake3", 100_001, 1)
    assert result.digests == [HASHER.digest(pattern(0, 100_001)).hex()]

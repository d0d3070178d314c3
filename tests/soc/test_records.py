"""Short messages as records and batches, on the simulated SoC."""

import hashlib
import hmac
import random

import pytest

from hashsoc.host import Job, Options, UsageError, connect
from tests.models import model
from tests.support import SIM, SKEIN_SIM, pattern

COUNT = 1000
KEY = bytes(range(32))


@pytest.fixture(scope="module")
def sha256():
    with connect("sim:sha256:x1") as device:
        yield device


@pytest.fixture(scope="module")
def mixed():
    with connect(SIM) as device:
        yield device


@pytest.fixture(scope="module")
def skein():
    with connect(SKEIN_SIM) as device:
        yield device


def short_messages(count, longest):
    chance = random.Random(count)
    return [chance.randbytes(chance.randint(0, longest)) for _ in range(count)]


def cycles_each(device, digests, expected):
    """Runs the lazy `digests` between two readings of the device's counter."""
    before = device.status().cycles
    digests = list(digests)
    cycles = device.status().cycles - before
    assert digests == expected
    print(f"{cycles / len(expected):.0f} cycles a message")
    return cycles / len(expected)


def test_cycles_of_short_jobs(sha256):
    messages = short_messages(COUNT, 128)
    digests = sha256.hash_all(Job("sha256", data) for data in messages)
    assert cycles_each(sha256, digests, [hashlib.sha256(m).digest() for m in messages]) <= 600


@pytest.mark.full  # On a busy computer, the cycles spent waiting for the host could fail it.
def test_cycles_of_records(sha256):
    data = random.Random(1).randbytes(64 * 4 * COUNT)
    expected = [hashlib.sha256(data[at : at + 64]).digest() for at in range(0, len(data), 64)]
    assert cycles_each(sha256, sha256.hash_records("sha256", data, 64), expected) <= 200


def test_cycles_of_short_hmacs(sha256):
    messages = short_messages(COUNT, 128)
    digests = sha256.hash_all(Job("sha256", data, options=Options(key=KEY)) for data in messages)
    assert cycles_each(sha256, digests, [hmac.digest(KEY, m, "sha256") for m in messages]) <= 1500


@pytest.mark.parametrize("name", ["sha224", "sha384", "sha512-224"])
@pytest.mark.parametrize("key", [None, b"", bytes(range(200))], ids=["plain", "empty", "long"])
def test_lengths_round_the_padding(mixed, name, key):
    sizes = (1, 2, 0, 0, 55, 56, 63, 64, 64, 65, 111, 112, 119, 120, 127, 128, 129, 700, 3, 3)
    messages, theirs = [pattern(i, size) for i, size in enumerate(sizes)], name.replace("-", "_")
    assert list(mixed.hash_all(Job(name, m, options=Options(key=key)) for m in messages)) == [
        hashlib.new(theirs, m).digest() if key is None else hmac.digest(key, m, theirs)
        for m in messages
    ]


@pytest.mark.parametrize("size", [1, 32, 45])
def test_records_on_several_lanes(mixed, size):
    data = pattern(size, 9 * size + size // 2)
    expected = [model("cubehash224").digest(data[i : i + size]) for i in range(0, len(data), size)]
    assert list(mixed.hash_records("cubehash224", data, size)) == expected


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("skein256-256", {}),
        ("skein256-520", {}),
        ("skein512-160", {"key": KEY, "nonce": b"once"}),
        ("skein1024-1024", {"person": b"me"}),
    ],
)
def test_skein(skein, name, options):
    sizes = [5, 6, 0, 1, 32, 32, 33, 64, 65, 128, 129, *[7] * 10]
    messages = [pattern(i, size) for i, size in enumerate(sizes)]
    digests = skein.hash_all(Job(name, data, options=Options(**options)) for data in messages)
    state, bits = name.removeprefix("skein").split("-")
    reference = model(f"skein{state}-{state}")
    assert list(digests) == [reference.digest(m, length=int(bits), **options) for m in messages]


def test_a_batch_benchmark_in_two_requests(sha256):
    count = sha256.info.bench_bytes // (1000 + 32) + 2
    result = sha256.bench("sha256", 1000, count, batch=True)
    assert result.digests == [hashlib.sha256(pattern(i, 1000)).hexdigest() for i in range(count)]
    assert result.ideal_cycles == count * 16 * 65 <= result.engine_cycles


def test_a_skein_batch_has_no_configuration_call_for_each_message(skein):
    result = skein.bench("skein512-512", 64, 6, batch=True)
    assert result.digests == [model("skein512-512").digest(pattern(i, 64)).hex() for i in range(6)]
    assert result.ideal_cycles == 6 * 2 * result.cycles_per_block <= result.engine_cycles


@pytest.mark.parametrize(
    ("name", "size", "tree", "reason"),
    [
        ("skein512-512", 64, (1, 1, 255), "cannot hold trees"),
        ("skein512-520", 64, None, "up to 512 bits"),
        ("skein512-512", 2**20, None, r"messages of up to \d+ bytes"),
    ],
)
def test_what_cannot_be_a_batch(skein, name, size, tree, reason):
    with pytest.raises(UsageError, match=reason):
        skein.bench(name, size, 2, tree=tree, batch=True)

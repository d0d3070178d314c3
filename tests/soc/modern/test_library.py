"""BLAKE2, Ascon, cSHAKE and KMAC on the simulated SoC, through the library."""

import hashlib
import random

import pytest

from hashsoc.gateware import catalogue
from hashsoc.host import Job, Options, UsageError
from tests.models import model
from tests.support import pattern

BLAKE2 = ("blake2s", "blake2b")
SPONGES = ("ascon-xof128", "ascon-cxof128", "cshake128", "cshake256")
SPONGES += ("kmac128", "kmac256", "kmacxof128", "kmacxof256")


def near_blocks(chance, block):
    step = chance.choice([-1, 0, 0, 1, chance.randrange(block)])
    return max(0, chance.choice([0, 1, 2, 25]) * block + step)


def some_arguments(chance, algorithm):
    """Each is absent, empty, of the greatest size or of any."""
    return {
        argument.name.lower(): chance.randbytes(chance.choice([0, sizes[-1], chance.choice(sizes)]))
        for argument, sizes in algorithm.takes.arguments.items()
        if argument in algorithm.takes.required or chance.random() < 0.6
    }


@pytest.mark.parametrize("count", [60, pytest.param(1500, marks=pytest.mark.full)])
@pytest.mark.parametrize("name", BLAKE2)
def test_blake2_agrees_with_hashlib(device, name, count):
    chance, algorithm, jobs, expected = random.Random(count), catalogue.find_algorithm(name), [], []
    for _ in range(count):
        data = chance.randbytes(near_blocks(chance, algorithm.block_bytes))
        bits = chance.choice([algorithm.digest_bits, chance.choice(algorithm.takes.lengths)])
        arguments = some_arguments(chance, algorithm)
        jobs.append(Job(name, data, options=Options(length=bits, **arguments)))
        expected.append(getattr(hashlib, name)(data, digest_size=bits // 8, **arguments).digest())
    assert list(device.hash_all(jobs)) == expected


@pytest.mark.parametrize("name", SPONGES)
def test_the_sponges_at_any_bit_length_of_input_and_output(device, name):
    chance, algorithm, jobs, expected = random.Random(name), catalogue.find_algorithm(name), [], []
    for _ in range(8):
        bits = near_blocks(chance, 8 * algorithm.block_bytes) % 4096
        data, options = chance.randbytes(-(-bits // 8)), some_arguments(chance, algorithm)
        options["length"] = chance.randint(1, 3 * algorithm.digest_bits)
        jobs.append(Job(name, data, bits, options=Options(**options)))
        expected.append(model(name).digest(data, bits, **options))
    assert list(device.hash_all(jobs)) == expected


def test_cshake_without_a_string_is_shake(device):
    expected = hashlib.shake_256(b"abc").digest(64)
    assert device.new("cshake256", b"abc").digest() == expected
    assert device.new("cshake256", b"abc", customization=b"").digest() == expected


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("blake2s", {}),
        ("blake2s", {"key": b"k"}),
        ("blake2b", {"length": 168, "salt": b"salt", "person": b"me"}),
        ("ascon-hash256", {}),
        ("ascon-cxof128", {}),
        ("cshake128", {}),
        ("cshake128", {"customization": b"S"}),
        ("kmac256", {"key": b"k"}),
    ],
)
@pytest.mark.parametrize("size", [21, 128])
def test_records(device, name, options, size):
    data = pattern(1, 3 * size + 5)
    records = [data[at : at + size] for at in range(0, len(data), size)]
    expected = [model(name).digest(record, **options) for record in records]
    assert list(device.hash_records(name, data, size, **options)) == expected


@pytest.mark.parametrize("name", [*BLAKE2, "ascon-hash256", "ascon-cxof128", "cshake128"])
@pytest.mark.parametrize("size", [0, 128, 257])
def test_benchmarks_give_the_right_digests(device, name, size):
    expected = [model(name).digest(pattern(i, size)).hex() for i in range(3)]
    assert device.bench(name, size, 3).digests == expected
    if name == "ascon-cxof128":
        with pytest.raises(UsageError, match="cannot be a batch"):
            device.bench(name, size, 3, batch=True)
    else:
        assert device.bench(name, size, 3, batch=True).digests == expected


@pytest.mark.parametrize("name", [*BLAKE2, "ascon-hash256"])
def test_a_long_message_keeps_the_core_busy(device, name):
    result = device.bench(name, 32 * 1024, 1)
    assert 0.95 <= result.ideal_cycles / result.engine_cycles <= 1


def test_blake2_refuses_a_partial_byte_and_keeps_its_lane(device):
    with pytest.raises(UsageError, match="blake2s takes whole bytes"):
        list(device.hash_all([Job("blake2s", b"a", 5)]))
    assert device.new("blake2s", b"a").digest() == hashlib.blake2s(b"a").digest()

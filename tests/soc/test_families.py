"""Every family in one SoC, and the standards beside the competition."""

import hashlib
import hmac
import random

import pytest

from hashsoc.gateware import catalogue
from hashsoc.host import Job, Options, connect
from tests.models import model
from tests.models.hmac import keyed_digest
from tests.support import SIM, hashsoc, pattern, running, vectors

ONE_OF_EACH = (
    "ascon:x1",
    "blake256:f4h-salt",
    "blake2s:f4h",
    "blake3:f4h",
    "bmw256:f32h",
    "cubehash:x1",
    "echo256:2x1-salt",
    "groestl256:f8v-pq",
    "hamsi256:x1",
    "jh:x1",
    "keccak:x1",
    "lane256:f6v",
    "luffa256:x1",
    "sha256:x1",
    "skein256:x8",
)
ALL_FAMILIES = "sim:" + ",".join(ONE_OF_EACH)


@pytest.fixture
def device():
    with connect(running(ALL_FAMILIES)) as device:
        yield device


def test_no_family_is_left_out():
    def families(cores):
        return {core.hardware.partition(":")[0].partition(".")[0] for core in cores}

    held = [catalogue.find_engine(name).core for name in ONE_OF_EACH]
    assert families(held) == families(catalogue.cores())


def test_all_engines_hash_at_once(device):
    chance = random.Random(1)
    names = [engine.algorithms[:2][-1].name for engine in device.info.engines]
    messages, contents = [device.new(name) for name in names], [b""] * len(names)
    for _ in range(4):
        for i, message in enumerate(messages):
            data = chance.randbytes(chance.randrange(3000))
            message.update(data)
            contents[i] += data
    assert [message.digest() for message in messages] == [
        model(name).digest(data) for name, data in zip(names, contents, strict=True)
    ]


def test_hmac_and_salt_for_the_competitors(device):
    chance = random.Random(2)
    cases = [
        (algorithm.name, {"key": chance.randbytes(chance.choice([0, 20, 300]))})
        for engine in device.info.engines
        for algorithm in engine.algorithms
        if catalogue.find_algorithm(algorithm.name).has_hmac
    ]
    cases += [
        (name, {"salt": pattern(1, 16), **more})
        for name in ("blake256", "echo256")
        for more in ({}, {"key": b"k"})
    ]
    data = chance.randbytes(333)
    digests = device.hash_all(Job(name, [data], options=Options(**o)) for name, o in cases)
    assert list(digests) == [keyed_digest(model(name), data, **o) for name, o in cases]


@pytest.mark.full
def test_the_cores_that_the_papers_only_propose():
    data, engines = pattern(3, 1000), ("cubehash:x1-ppl2", "cubehash:f32h", "skein512:f4v")
    with connect("sim:" + ",".join(engines)) as device:
        for engine, name in zip(
            engines, ("cubehash224", "cubehash512", "skein512-512"), strict=True
        ):
            assert device.new(name, data, engine=engine).digest() == model(name).digest(data)


def test_a_spread_of_the_competitors_vectors():
    folders = ("blake", "bmw", "echo", "groestl", "hamsi", "jh", "luffa")
    files = [
        *(vectors(folder, "ShortMsgKAT_256.txt.xz") for folder in folders),
        vectors("echo", "generated_SaltedMsgKAT_224.txt.xz"),
        vectors("lane", "generated_ShortMsgKAT_224.txt.xz"),
    ]
    result = hashsoc("kat", "-d", running(ALL_FAMILIES), "--limit", "14", *files)
    assert (result.stdout.splitlines()[-1:], result.returncode) == ([b"126 passed, 0 failed"], 0)


@pytest.mark.parametrize(
    ("simulator", "names"),
    [
        ("sim:keccak:x1", ["sha3-224", "sha3-256", "sha3-384", "sha3-512", "shake128", "shake256"]),
        (SIM, ["sha224", "sha256", "sha384", "sha512", "sha512-224", "sha512-256"]),
    ],
    ids=["sha3", "sha2"],
)
def test_the_standards_agree_with_hashlib_and_hmac(simulator, names):
    chance, jobs, expected = random.Random(3), [], []
    for name in names * 20:
        block = catalogue.find_algorithm(name).block_bytes

        def size(block=block):
            return max(
                0,
                chance.choice([0, 1, 2, 12]) * block
                + chance.choice([-1, 0, 1, chance.randrange(block)]),
            )

        data, theirs = chance.randbytes(size()), name.replace("-", "_").replace("ke", "ke_")
        if name.startswith("shake"):
            length = size() or 1
            options, digest = Options(length=8 * length), hashlib.new(theirs, data).digest(length)
        elif chance.random() < 0.6:
            key = chance.randbytes(size())
            options, digest = Options(key=key), hmac.digest(key, data, theirs)
        else:
            options, digest = Options(), hashlib.new(theirs, data).digest()
        jobs.append(Job(name, [data], options=options))
        expected.append(digest)
    with connect(simulator) as device:
        assert list(device.hash_all(jobs)) == expected


@pytest.mark.full
@pytest.mark.parametrize(
    ("engine", "name"),
    [
        ("blake256:f2h-ppl4", "blake256"),
        ("groestl256:x1-ppl2", "groestl256"),
        ("jh:x1-par4", "jh256"),
        ("keccak:x1-ppl2", "keccak256"),
    ],
)
def test_every_lane_is_kept_busy(engine, name):
    size, lanes = 256 * 1024, catalogue.find_engine(engine).lanes
    with connect(f"sim:{engine}") as device:
        result = device.bench(name, size, lanes)
    blocks = len(model(name).blocks(bytes(size), 8 * size)) + (name == "groestl256")
    assert result.ideal_cycles == blocks * result.cycles_per_block
    assert 0.95 <= result.ideal_cycles / result.engine_cycles <= 1
    assert result.digests[-1] == model(name).digest(pattern(lanes - 1, size)).hex()


@pytest.mark.full
@pytest.mark.parametrize(("name", "blocks"), [("echo256", 10_923), ("lane256", 32_769)])
def test_one_long_message_keeps_a_wide_core_busy(name, blocks):
    size = 2 * 1024 * 1024
    with connect(f"sim:{name}:x1") as device:
        result = device.bench(name, size, 1)
    assert result.ideal_cycles == blocks * result.cycles_per_block
    assert 0.95 <= result.ideal_cycles / result.engine_cycles <= 1
    assert result.digests == [model(name).digest(pattern(0, size)).hex()]

"""The test that every architecture of every family gets, by being in the catalogue.

`make test` takes each core's default engine and those in `QUICK`; `make test-full` takes every
architecture, and the engines with suffixes in `VARIANTS`.
"""

import random
import re
from dataclasses import replace

import pytest

from hashsoc.gateware import catalogue
from tests.gateware.core_bench import CoreBench
from tests.models import model
from tests.models.common.base import Block
from tests.support import defined_bits

QUICK = {
    "ascon:x4",
    "blake256:f2h-ppl2",
    "blake256:f4h4v-salt",
    "blake3:x1-ppl4",
    "bmw256:f4h-ppl4",
    "bmw256:x1",
    "cubehash:f2h-par5, 64 bits",
    "cubehash:f2h",
    "cubehash:f32h",
    "cubehash:x1-ppl2",
    "cubehash:x1-ppl2 in a SoC",
    "groestl256:f8v-pq",
    "groestl256:x1-ppl2",
    "hamsi256:x1-ppl2-par3",
    "keccak:x1-ctx, 64 bits",
    "keccak:x1-ppl2",
    "sha256:x1-par3, 128 bits",
    "sha256:x1-par5",
    "sha256:x4-ppl6-ctx",
    "skein256:f2v",
    "skein256:x1",
    "skein256:x4-ppl5",
    "skein256:x8-par2-tree",
}
VARIANTS = {
    "ascon:x2-par3",
    "blake256:f2h-salt-par6",
    *(f"skein{bits}:x8-par{units}-tree" for bits in (256, 512, 1024) for units in (2, 4)),
    "skein256:x8-par8-tree",
    "skein512:x8-ppl10-tree",
    "blake256:1g-salt",
    "blake256:f2h-ppl4-salt",
    "blake256:f4h-salt",
    "blake256:x1-par4",
    "blake256:x1-salt-par2",
    "blake512:f2h-ppl2-salt",
    "blake512:f4h4v-salt",
    "cubehash:f32h-ctx in a SoC",
    "cubehash:x1-ppl2-par3",
    "cubehash:x1-ppl2-par3 in a SoC",
    "cubehash:x1-ppl2-par4",
    "cubehash:x1-ppl2-par4 in a SoC",
    "cubehash:x1-ppl2-par6 in a SoC",
    "cubehash:x1-par10",
    "echo256:1x2-bram-salt",
    "echo512:2x1-salt",
    "groestl256:f8v-lut",
    "groestl256:f8v-pq-bram",
    "lane256:f6v-bram-par2",
    "lane256:f6v-lut",
    "sha256:x1-par3",
    "sha256:x4-ppl6-par2",
    "sha256:x4-ppl6-par5",
    "sha256:x64-ppl70-ctx, 256 bits",
    "bmw256:f4h-ppl4-par2, 64 bits",
    "bmw256:f4h-ppl4-par4",
    "bmw256:x1-ppl18, 256 bits",
    "blake256:f2h-par9, 64 bits",
    "blake256:1g, 64 bits",
    "blake3:x1-ppl4, 256 bits",
    "cubehash:f32h in a SoC, 256 bits",
    "cubehash:x1-par11",
    "cubehash:x1-ppl2-par16 in a SoC, 64 bits",
    "keccak:x1, 128 bits",
    "sha256:x1-par16, 64 bits",
    "skein256:f2v, 128 bits",
    "skein256:x4-ppl5, 256 bits",
    "skein256:x8-par2-tree, 64 bits",
    *(f"{core.name}:{core.default}, 256 bits" for core in catalogue.cores()),
}
SAVING = {
    *(
        f"{e.name}-ctx"
        for e in catalogue.engines()
        if e.core.state_bytes and e.architecture.saves_state
    ),
    "sha256:x1-ctx-par6",
    "skein256:x8-ctx-par2-tree",
    "bmw256:f4h-ppl4-ctx, 128 bits",
    "keccak:x1-ctx, 64 bits",
    "keccak:x1-ctx, 256 bits",
    "keccak:x1-ppl2-ctx, 128 bits",
    "sha512:x1-ctx, 128 bits",
}


def described(text):
    """The engine of `NAME[ in a SoC][, BITS bits]`, where BITS is the width of its results."""
    name, in_soc, bits = re.fullmatch(r"(\S+)( in a SoC)?(?:, (\d+) bits)?", text).groups()
    engine = catalogue.find_engine(name)
    return replace(engine.in_soc if in_soc else engine, result_bits=int(bits or 32))


def parameters(quick, others):
    names = sorted(quick | others)
    return [pytest.param(n, marks=[] if n in quick else [pytest.mark.full]) for n in names]


def engines():
    quick = QUICK | {f"{core.name}:{core.default}" for core in catalogue.cores()}
    return parameters(quick, VARIANTS | SAVING | {engine.name for engine in catalogue.engines()})


@pytest.fixture(scope="module", params=engines())
def bench(request):
    return CoreBench(described(request.param))


class Traffic:
    """Messages for each lane, and what they must give."""

    def __init__(self, bench, seed):
        self.bench, self.random = bench, random.Random(seed)
        self.blocks = [[] for _ in range(bench.engine.lanes)]
        self.expected = {}

    def transcript(self, algorithm, data, bits, before=0):
        """On a `-salt` engine each message has a salt of its own, in a block that goes ahead."""
        engine, hasher = self.bench.engine, model(algorithm.name)
        if engine.fed_initial_blocks:
            (opening, *rest), results = hasher.transcript(data, bits, before)
            zeros = bytes(algorithm.block_bytes)
            initial = [
                Block(zeros, first=i == 0) for i in range(engine.architecture.initial_blocks)
            ]
            return [*initial, replace(opening, first=False), *rest], results
        if not engine.salt:
            return hasher.transcript(data, bits, before)
        load = Block(self.random.randbytes(algorithm.block_bytes), load=True)
        salt = load.data[: engine.core.salt_bytes]
        blocks, results = hasher.salted(salt).transcript(data, bits, before)
        return [load, *blocks], results

    def add(self, lane, algorithm, bits, before=0, abandon=False):
        bits = defined_bits(algorithm, bits)
        data = self.random.randbytes(bits // 8 + 1)
        blocks, results = self.transcript(algorithm, data, bits, before)
        if abandon:
            blocks = blocks[: next(i for i, block in enumerate(blocks) if block.last)]
        else:
            self.expected.setdefault(lane, []).extend(results)
        self.blocks[lane] += [(algorithm.mode, block) for block in blocks]

    def add_random(self, lane, most_blocks, **options):
        algorithm = self.random.choice(self.bench.engine.algorithms)
        bits = self.random.randrange(8 * algorithm.block_bytes * most_blocks)
        self.add(lane, algorithm, bits, **options)

    def words(self, shuffle=False):
        """The lanes' blocks, in turn or in any order."""
        commands, queues = [], {lane: iter(b) for lane, b in enumerate(self.blocks)}
        while queues:
            for lane in [self.random.choice(list(queues))] if shuffle else list(queues):
                if entry := next(queues[lane], None):
                    commands += self.bench.send(lane, *entry, self.random if shuffle else None)
                else:
                    del queues[lane]
        return commands

    def finish(self):
        """Waits for the results, and a while longer for any that should not come."""
        return [f"await {sum(map(len, self.expected.values()))}", "idle 3000"]

    def check(self, *prologue, shuffle=False):
        (outcome,) = self.bench.run([*prologue, *self.words(shuffle), *self.finish()])
        assert outcome.results == self.bench.in_beats(self.expected)
        return outcome


def test_lengths_round_every_boundary(bench):
    traffic, lanes = Traffic(bench, 1), bench.engine.lanes
    for algorithm in bench.engine.algorithms:
        block = 8 * algorithm.block_bytes
        fits = -algorithm.padding.least_bits % block
        edges = {0, fits, block, block + fits, 2 * block}
        lengths = sorted({edge + step for edge in edges for step in (-8, -1, 0, 1, 8)})
        for i, bits in enumerate(bits for bits in lengths if bits >= 0):
            traffic.add(i % lanes, algorithm, bits)
    traffic.check()


@pytest.mark.parametrize(("sink", "source"), [(0, 0), (50, 0), (0, 90), (30, 60)])
def test_lanes_interleaved_with_stalls(bench, sink, source):
    traffic = Traffic(bench, sink + source)
    for i in range(max(12, 2 * bench.engine.lanes)):
        traffic.add_random(i % bench.engine.lanes, most_blocks=4)
    traffic.check(f"stalls {sink + source} {sink} {source}", shuffle=True)


def test_each_lane_works_alone(bench):
    for lane in range(bench.engine.lanes):
        traffic = Traffic(bench, lane)
        traffic.add_random(lane, most_blocks=3)
        traffic.check()


def test_a_first_block_abandons_the_message_before(bench):
    traffic = Traffic(bench, 2)
    for i in range(max(6, bench.engine.lanes)):
        traffic.add_random(i % bench.engine.lanes, most_blocks=4, abandon=True)
        traffic.add_random(i % bench.engine.lanes, most_blocks=2)
    traffic.check()
    traffic.check("stalls 2 40 40", shuffle=True)


def test_reset_in_mid_message(bench):
    before, after = Traffic(bench, 3), Traffic(bench, 4)
    for lane in range(bench.engine.lanes):
        before.add_random(lane, most_blocks=3)
        before.add_random(lane, most_blocks=3)
        after.add_random(lane, most_blocks=2)
    interrupted, words = before.words(), after.words()
    scripts = [
        [
            *interrupted[: before.random.randint(1, len(interrupted))],
            f"idle {before.random.randrange(3 * bench.engine.cycles_per_block + 20)}",
            "reset",
            *words,
            *after.finish(),
        ]
        for _ in range(12)
    ]
    expected = bench.in_beats(after.expected)
    assert [outcome.results for outcome in bench.run(*scripts)] == [expected] * 12


def test_counts_past_32_bits(bench):
    traffic = Traffic(bench, 5)
    for algorithm in bench.engine.algorithms:
        block = 8 * algorithm.block_bytes
        for edge in (2**32, 2**35, 2**63):
            traffic.add(0, algorithm, 3 * block + 5, before=(edge // block - 1) * block)
    traffic.check()


def check_wipe(bench, fill):
    """After a message of zeros, no register or RAM in the model depends on what `fill` sent."""
    engine = bench.engine
    algorithm, lane = max(engine.algorithms, key=lambda a: a.block_bytes), engine.lanes - 1
    blocks, results = Traffic(bench, 0).transcript(algorithm, b"", 0)
    wipe = [replace(block, data=bytes(len(block.data))) for block in blocks]
    wiping = [word for block in wipe for word in bench.send(lane, algorithm.mode, block)]

    def script(seed, wiped):
        secret = Traffic(bench, seed)
        fill(secret, lane, algorithm)
        due = len(secret.expected.get(lane, [])) + len(results)
        ending = [*wiping, f"await {due}", "idle 300"] if wiped else []
        return [*secret.words(), *secret.finish(), *ending, "dump"]

    a, b, wiped_a, wiped_b = bench.run(*(script(s, w) for w in (False, True) for s in (6, 7)))
    assert a.memory != b.memory
    assert wiped_a.memory == wiped_b.memory


def test_a_message_of_zeros_wipes_a_lane(bench):
    check_wipe(bench, lambda secret, lane, a: secret.add(lane, a, 20 * a.block_bytes))


@pytest.mark.parametrize(
    ("name", "algorithm", "cycles"),
    [
        ("sha256:x1", "sha256", 66),
        ("keccak:x1", "sha3-256", 35),
        ("keccak:x1-ctx, 64 bits", "sha3-256", 25),
        ("keccak:x1-ctx, 64 bits", "shake128", 49),
        pytest.param("sha256:x1-par8, 64 bits", "sha256", 66, marks=pytest.mark.full),
        pytest.param("sha256:x1-par16, 64 bits", "sha256", 66, marks=pytest.mark.full),
    ],
)
def test_cycles_per_short_message(name, algorithm, cycles):
    """From one message of a lane to its next, with all lanes busy."""
    bench = CoreBench(described(name))

    def last_cycle(messages):
        traffic = Traffic(bench, 9)
        for i in range(messages * bench.engine.lanes):
            traffic.add(i % bench.engine.lanes, catalogue.find_algorithm(algorithm), 256)
        return traffic.check().last_cycle

    assert last_cycle(8) - last_cycle(3) == 5 * cycles


def test_cycles_per_block(bench):
    engine = bench.engine
    algorithm = max(engine.algorithms, key=lambda a: a.block_bytes)

    def cycles(blocks):
        traffic = Traffic(bench, 8)
        for lane in range(engine.lanes):
            traffic.add(lane, algorithm, 8 * algorithm.block_bytes * blocks)
        return traffic.check().last_cycle

    # Results from ahead of the message share one port, and must not be what the last waits for.
    *early, _ = model(algorithm.name).transcript(b"", 0)[1]
    blocks = 4 + engine.lanes * sum(map(len, early)) // 4 // engine.cycles_per_block
    assert cycles(blocks + 6) - cycles(blocks) == 6 * engine.cycles_per_block

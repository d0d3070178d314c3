"""Skein's tree controller, against the model. `test_cores.py` covers the blocks that pass by it."""

import random
from dataclasses import replace
from functools import cache

import pytest

from hashsoc.gateware import catalogue
from hashsoc.gateware.cores.skein_tree import store
from hashsoc.gateware.families.skein import TREE_MAX_FANOUT, TREE_MAX_LEAF, Tweak
from tests.gateware.core_bench import CoreBench
from tests.models import model
from tests.models.common.base import Block
from tests.models.skein import MESSAGE, OUTPUT

QUICK = "skein256:x8-par2-tree"
FULL = [
    "skein256:x1-tree",
    "skein256:x4-ppl2-tree",
    "skein256:x4-ppl5-par3-tree",
    "skein512:x8-par4-tree",
    "skein512:x8-ppl10-tree",
    "skein1024:x8-par2-tree",
]


@cache
def bench_of(name):
    return CoreBench(catalogue.find_engine(name))


@pytest.fixture(params=[QUICK, *(pytest.param(name, marks=pytest.mark.full) for name in FULL)])
def bench(request):
    return bench_of(request.param)


class Script:
    """Commands for lane 0, and the results that they must give."""

    def __init__(self, bench, seed, *commands):
        self.bench, self.random = bench, random.Random(seed)
        self.commands, self.expected = list(commands), []
        self.block_bytes = bench.engine.block_bytes
        self.block_bits = 8 * self.block_bytes
        self.choose_version()

    def choose_version(self):
        algorithm = self.random.choice(self.bench.engine.algorithms)
        self.mode, self.skein = algorithm.mode, model(algorithm.name)

    def send(self, blocks):
        for block in blocks:
            self.commands += self.bench.send(0, self.mode, block, self.random)

    def tree_blocks(self, g, data, bits, shape, before=0):
        tweak = int.from_bytes(bytes(shape), "little") | 1 << Tweak.TREE
        blocks = [Block(g, load=True), *self.skein.ubi_blocks(data, bits, MESSAGE, before=before)]
        return [replace(block, tweak=tweak) for block in blocks]

    def tree(self, bits, shape, abandon_after=None):
        """Returns G and the message."""
        g, data = self.random.randbytes(self.block_bytes), self.random.randbytes(bits // 8 + 1)
        self.send(self.tree_blocks(g, data, bits, shape)[:abandon_after])
        if abandon_after is None:
            self.expected.append(self.skein.tree(g, data, bits, shape))
        return g, data

    def plain(self, data):
        blocks, results = self.skein.transcript(data, 8 * len(data))
        self.send(blocks)
        self.expected += results

    def random_shape(self):
        leaf = self.random.randint(1, TREE_MAX_LEAF)
        fanout = self.random.randint(1, TREE_MAX_FANOUT)
        return leaf, fanout, self.random.choice([2, 3, 4, 66, 255])

    def finished(self):
        """Waits for the results, and a while longer for any that should not come."""
        return [*self.commands, f"await {len(self.expected)}", "idle 3000", "dump"]

    def check(self):
        (outcome,) = self.bench.run(self.finished())
        assert outcome.results == ({0: self.expected} if self.expected else {})
        return outcome


@pytest.mark.parametrize("shape", [(1, 1, 255), (1, 2, 2), (2, 1, 3)], ids=str)
def test_lengths_round_every_boundary(bench, shape):
    script = Script(bench, 1)
    leaf, fanout, _ = shape
    for blocks in (0, 1, *(1 << leaf + level * fanout for level in range(4))):
        for bits in (blocks * script.block_bits + step for step in (-8, -1, 0, 1, 8)):
            if bits >= 0:
                script.tree(bits, shape)
    script.check()


@pytest.mark.parametrize(("sink", "source"), [(0, 0), (70, 0), (0, 90), (30, 60)])
def test_random_trees_with_stalls(bench, sink, source):
    script = Script(bench, sink + source, f"stalls {sink + source} {sink} {source}")
    for _ in range(24):
        script.choose_version()
        blocks = script.random.choice([4, 40, 200])
        script.tree(script.random.randrange(blocks * script.block_bits), script.random_shape())
        if script.random.random() < 0.3:
            script.plain(script.random.randbytes(script.random.randrange(200)))
    script.check()


@pytest.mark.parametrize(
    "shape", [(1, 1, 255), (1, TREE_MAX_FANOUT, 255), (TREE_MAX_LEAF, 1, 255), (1, 1, 2)], ids=str
)
def test_a_message_longer_than_the_ram(bench, shape):
    script = Script(bench, 2)
    script.tree(1300 * script.block_bits + 3, shape)
    script.check()


@pytest.mark.full
def test_the_ram_suffices_at_the_greatest_height(monkeypatch):
    monkeypatch.setattr(store, "TREE_LEVELS", 7)
    script = Script(CoreBench(catalogue.find_engine(QUICK)), 3)
    for fanout in (1, 2):
        script.tree((2 << 6 * fanout) * script.block_bits, (1, fanout, 255))
    script.check()


def test_leaf_positions_past_32_bits(bench):
    script, shape = Script(bench, 4), (1, 1, 255)
    skein, size = script.skein, 2 * script.block_bytes
    g, data = script.random.randbytes(script.block_bytes), script.random.randbytes(2 * size)
    for before in (2**35 - 8 * size, 2**63 - 8 * size):
        script.send(script.tree_blocks(g, data, 16 * size, shape, before))
        leaves = b"".join(
            skein.ubi(g, data[at : at + size], MESSAGE, level=1, before=before + 8 * at)
            for at in (0, size)
        )
        script.expected.append(skein.ubi(g, leaves, MESSAGE, level=2))
    script.check()


def test_the_root_stays_for_the_output_step(bench):
    script = Script(bench, 5)
    script.tree(21 * script.block_bits, (1, 2, 255))
    script.send(script.skein.ubi_blocks(bytes(8), 64, OUTPUT))
    script.expected.append(script.skein.ubi(script.expected[0], bytes(8), OUTPUT))
    script.check()


@pytest.mark.parametrize("stalls", [0, 40])
def test_the_next_message_abandons_a_tree(bench, stalls):
    script = Script(bench, 6, f"stalls 6 {stalls} {stalls}")
    for i, sent in enumerate([1, 2, 3, 5, 9, 17, 18, 33, 50, 80]):
        script.tree(80 * script.block_bits, script.random_shape(), abandon_after=sent)
        if i % 3:
            script.tree(script.random.randrange(30 * script.block_bits), script.random_shape())
        else:
            script.plain(b"no tree")
    script.check()


def test_tree_blocks_without_a_load_are_dropped(bench):
    script = Script(bench, 7)
    zeros = bytes(3 * script.block_bytes)
    _, *orphans = script.tree_blocks(None, zeros, 8 * len(zeros), (1, 1, 255))
    script.send(orphans)
    script.tree(5 * script.block_bits, (1, 1, 255))
    script.send(orphans)
    script.check()


def test_reset_in_mid_tree(bench):
    for seed in range(4):
        script = Script(bench, seed)
        script.tree(90 * script.block_bits, script.random_shape(), abandon_after=20 * seed + 9)
        script.commands.append("reset")
        script.tree(30 * script.block_bits, script.random_shape())
        script.check()


@pytest.mark.parametrize("ending", ["root", "abandoned", "reset"])
@pytest.mark.parametrize("wiper", ["plain", "tree"])
def test_a_message_of_zeros_wipes_the_engine(bench, ending, wiper):
    """Afterwards no register or RAM in the model depends on G or the message."""

    def commands(seed, wiped):
        script = Script(bench, seed)
        script.mode, script.skein = 0, model(bench.engine.algorithms[0].name)
        script.tree(90 * script.block_bits, (1, 2, 3), None if ending == "root" else 70)
        script.commands += ["reset"] * (ending == "reset")
        zeros, script.random = bytes(script.block_bytes), random.Random(0)
        if wiped and wiper == "plain":
            script.send([Block(zeros, load=True), *script.skein.ubi_blocks(b"", 0, MESSAGE)])
            script.expected.append(script.skein.ubi(zeros, b"", MESSAGE))
        elif wiped:
            script.send(script.tree_blocks(zeros, b"", 0, (1, 1, 2)))
            script.expected.append(script.skein.tree(zeros, b"", 0, (1, 1, 2)))
        return script.finished()

    a, b, wiped_a, wiped_b = bench.run(*(commands(s, w) for w in (False, True) for s in (8, 9)))
    assert a.memory != b.memory
    assert wiped_a.memory == wiped_b.memory


def test_the_controller_wipes_itself_after_the_root(bench):
    """Only the last block remains, in the input buffer."""
    script = Script(bench, 10)
    g, data = script.tree(60 * script.block_bits, (2, 2, 255))
    memory = bytes.fromhex(script.check().memory)
    secret = g + data[: 59 * script.block_bytes]
    assert script.expected[0][:8] in memory
    assert [at for at in range(0, len(secret), 8) if secret[at : at + 8] in memory] == []


def test_small_nodes_keep_the_lanes_busy(bench):
    script, engine, blocks = Script(bench, 11), bench.engine, 4**6
    script.tree(blocks * script.block_bits, (2, 2, 255))
    script.commands.insert(0, "idle 2000")  # For the wipe after a reset.
    compressions = sum(4**level for level in range(1, 7))
    ideal = compressions * engine.cycles_per_block / engine.lanes
    assert ideal / (script.check().last_cycle - 2000) >= 0.9

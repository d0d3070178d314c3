"""`-ctx`: a message is saved, and goes on later on any lane.

`make test-full` also gives every `-ctx` engine the tests of `test_cores.py`.
"""

from dataclasses import replace

import pytest

from tests.gateware.core_bench import CoreBench
from tests.gateware.cores.test_cores import SAVING, Traffic, check_wipe, described, parameters
from tests.models.common.base import Block

QUICK = {"bmw256:f32h-ctx", "cubehash:x1-ctx", "keccak:x1-ctx", "sha256:x1-ctx-par2"}
QUICK |= {"skein256:x1-ctx", "keccak:x1-ctx, 64 bits", "sha256:x4-ppl6-ctx"}


@pytest.fixture(scope="module", params=parameters(QUICK, SAVING))
def bench(request):
    return CoreBench(described(request.param))


def load_blocks(traffic, algorithm, state):
    size = algorithm.block_bytes
    data = state + traffic.random.randbytes(-len(state) % size)
    return [Block(data[at : at + size], load=True) for at in range(0, len(data), size)]


def give(traffic, lane, algorithm, blocks):
    traffic.blocks[lane] += [(algorithm.mode, block) for block in blocks]


class Interrupted:
    """A message that has been saved after one of its blocks. `rest` must give `results`."""

    def __init__(self, traffic, algorithm):
        bench, size = traffic.bench, 4 * algorithm.block_bytes + 5
        blocks, results = traffic.transcript(algorithm, traffic.random.randbytes(size), 8 * size)
        inner = [i for i, block in enumerate(blocks) if not (block.last or block.load)]
        cut = traffic.random.choice(inner)
        self.saving = [*blocks[:cut], replace(blocks[cut], last=True, save=True)]
        self.earlier = results[: sum(block.last for block in blocks[:cut])]
        self.algorithm, self.rest = algorithm, blocks[cut + 1 :]
        self.results = results[len(self.earlier) :]

        words = [word for block in self.saving for word in bench.send(0, algorithm.mode, block)]
        (outcome,) = bench.run([*words, f"await {len(self.earlier) + 1}"])
        self.state = outcome.results[0][-1][: bench.engine.core.state_bytes]
        assert len(self.state) == bench.engine.core.state_bytes

    def save(self, traffic, lane):
        give(traffic, lane, self.algorithm, self.saving)
        traffic.expected.setdefault(lane, []).extend([*self.earlier, self.state])

    def load(self, traffic, lane):
        give(traffic, lane, self.algorithm, load_blocks(traffic, self.algorithm, self.state))

    def finish(self, traffic, lane):
        give(traffic, lane, self.algorithm, self.rest)
        traffic.expected.setdefault(lane, []).extend(self.results)


@pytest.fixture(scope="module")
def messages(bench):
    """Of every algorithm, and enough for every lane."""
    traffic, algorithms = Traffic(bench, 10), bench.engine.algorithms
    count = max(4, len(algorithms), bench.engine.lanes)
    return [Interrupted(traffic, algorithms[i % len(algorithms)]) for i in range(count)]


def test_a_message_goes_on_after_others_on_another_lane(bench, messages):
    traffic, lanes = Traffic(bench, 11), bench.engine.lanes
    for i, message in enumerate(messages):
        message.save(traffic, i % lanes)
        traffic.add_random(i % lanes, most_blocks=2)
    for i, message in enumerate(messages, 1):
        traffic.add_random(i % lanes, most_blocks=3, abandon=True)
        for _ in range(2):
            message.load(traffic, i % lanes)
            message.finish(traffic, i % lanes)
    traffic.check()
    traffic.check("stalls 11 40 60", shuffle=True)


def test_a_lane_keeps_the_state_that_it_saves(bench, messages):
    traffic = Traffic(bench, 12)
    for i, message in enumerate(messages):
        message.save(traffic, i % bench.engine.lanes)
        message.finish(traffic, i % bench.engine.lanes)
    traffic.check()


def test_a_loaded_state_gives_way_to_another_or_to_a_new_message(bench, messages):
    traffic = Traffic(bench, 13)
    for unused, message in zip(messages[1:], messages, strict=False):
        unused.load(traffic, 0)
        message.load(traffic, 0)
        message.finish(traffic, 0)
        give(traffic, 0, unused.algorithm, load_blocks(traffic, unused.algorithm, unused.state)[:1])
        traffic.add_random(0, most_blocks=2)
    traffic.check()


def test_reset_in_mid_load(bench, messages):
    before, after = Traffic(bench, 14), Traffic(bench, 15)
    messages[0].load(before, 0)
    messages[1].load(after, 0)
    messages[1].finish(after, 0)
    loading, resuming = before.words(), [*after.words(), *after.finish()]
    scripts = [
        [*loading[: cut + 1], f"idle {cut % 5}", "reset", *resuming] for cut in range(len(loading))
    ]
    expected = bench.in_beats(after.expected)
    assert all(outcome.results == expected for outcome in bench.run(*scripts))


@pytest.mark.parametrize("blocks", [1, None], ids=["first block", "whole"])
def test_a_message_of_zeros_wipes_a_loaded_state(bench, blocks):
    def load(secret, lane, algorithm):
        state = secret.random.randbytes(bench.engine.core.state_bytes)
        give(secret, lane, algorithm, load_blocks(secret, algorithm, state)[:blocks])

    check_wipe(bench, load)

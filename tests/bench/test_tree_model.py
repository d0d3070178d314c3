"""Schorr's equations against the figures in his thesis, and against Skein itself."""

from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hashsoc.bench.tree_model import Core, Tree, levels
from tests.models import model
from tests.models.skein import Skein

UNROLLED = Core(block_bits=512, latency=10)
TREES = st.builds(Tree, st.integers(1, 4), st.integers(1, 4), st.sampled_from([2, 3, 4, 255]))


@pytest.mark.parametrize(
    ("core", "mhz", "mbit_s"),
    [
        (UNROLLED, 69.816, 3574.58),
        (Core(256, 73), 175.865, 616.73),
        (Core(1024, 11), 69.177, 6439.75),
    ],
)
def test_sequential_throughput_is_that_of_table_a1(core, mhz, mbit_s):
    assert core.mbit_s(100, core.sequential_cycles(100), mhz) == pytest.approx(mbit_s, abs=0.01)


def test_overheads_are_paid_once():
    core = Core(512, 10, startup=3, output=12)
    assert core.sequential_cycles(4) == core.tree_cycles(4, Tree(2, 2), cores=2) == 55


@pytest.mark.parametrize(("blocks", "nodes"), [(0, 1), (4, 3), (5, 6), (8, 7), (9, 11), (16, 15)])
def test_one_more_block_can_add_a_whole_branch(blocks, nodes):
    assert sum(map(len, levels(blocks, Tree(1, 1)))) == nodes


@settings(deadline=None, derandomize=True)
@given(st.integers(0, 200), TREES)
def test_the_nodes_are_those_that_skein_hashes(blocks, tree):
    with mock.patch.object(Skein, "ubi", return_value=bytes(32)) as ubi:
        model("skein256-256").tree(bytes(32), bytes(32 * blocks), 256 * blocks, tree)
    hashed = [(call.args[4], max(len(call.args[1]) // 32, 1)) for call in ubi.call_args_list]
    numbered = enumerate(levels(blocks, tree), start=1)
    assert hashed == [(number, size) for number, level in numbered for size in level]


def test_a_parent_waits_for_its_children():
    node = 2 * UNROLLED.latency
    assert UNROLLED.even_tree_cycles(16, Tree(1, 1), cores=8) == 2 * node
    assert UNROLLED.tree_cycles(16, Tree(1, 1), cores=8) == 4 * node


def test_the_correction_changes_nothing_for_full_nodes_on_one_core():
    assert UNROLLED.tree_cycles(64, Tree(2, 2), 1) == UNROLLED.even_tree_cycles(64, Tree(2, 2), 1)


@settings(deadline=None, derandomize=True)
@given(st.integers(0, 500), TREES, st.integers(1, 8))
def test_the_schedule_lies_between_shared_and_serial_work(blocks, tree, cores):
    work = UNROLLED.latency * sum(map(sum, levels(blocks, tree)))
    assert work / cores <= UNROLLED.tree_cycles(blocks, tree, cores) <= work


@pytest.mark.parametrize(("exponent", "efficiency"), [(1, 1 / 2), (4, 15 / 16), (8, 255 / 256)])
def test_inner_nodes_bound_the_efficiency(exponent, efficiency):
    speedup = UNROLLED.speedup(2**13 << exponent, Tree(exponent, exponent), cores=4)
    assert speedup / 4 == pytest.approx(efficiency, abs=0.002)


def test_memory():
    assert UNROLLED.memory_width() == pytest.approx(51.2)
    assert UNROLLED.memory_mhz(70, 64) == pytest.approx(56)
    memory = {"cores": 4, "latency": 3, "ports": 2}
    assert UNROLLED.memory_mhz(70, 64, **memory) == pytest.approx(56 * 6)
    assert UNROLLED.memory_mhz(70, UNROLLED.memory_width(**memory), **memory) == pytest.approx(70)

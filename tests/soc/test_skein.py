"""Skein's three tree models on the simulated SoC."""

import random

import pytest

from hashsoc.host import connect
from tests.models import model
from tests.skein_cases import check_shared_tree, random_case
from tests.support import SKEIN_ENGINES, pattern

MIB = 2**20
QUICK = [(SKEIN_ENGINES, engine) for engine in SKEIN_ENGINES]
# Trees within a controller's limits go to it, and the rest to the firmware, so each engine with
# -tree checks two models: cores side by side or stages of a pipeline, and firmware's assignment.
MORE = ("skein256:x4-par3-tree", "skein256:x4-ppl5-tree")
FULL = [pytest.param(MORE, engine, marks=pytest.mark.full) for engine in MORE]


@pytest.mark.parametrize(("engines", "engine"), QUICK + FULL, ids=lambda x: x if ":" in x else "")
def test_random_lengths_arguments_and_trees(engines, engine):
    chance, state = random.Random(engine), engine.split(":")[0].removeprefix("skein")
    names = [f"skein{state}-{state}", f"skein{state}-{state}-v1.2"]
    cases = [random_case(chance, n, model(n), engine, most_blocks=80) for n in names * 15]
    with connect("sim:" + ",".join(engines)) as device:
        assert list(device.hash_all(job for job, _ in cases)) == [digest for _, digest in cases]
        check_shared_tree(device, chance, names[0], model(names[0]), engine)


def test_a_position_past_32_bits():
    skein, tree, offset, data = model("skein512-512"), (1, 1, 255), 2**40, pattern(1, 200)
    with connect("sim:" + ",".join(SKEIN_ENGINES)) as device:
        value = device.new("skein512-512", data, tree=tree, subtree=(2, offset)).digest()
    g = skein.start(512, tree=tree)
    assert value == skein.tree(g, data, 8 * len(data), tree, before=8 * offset, top=2)


@pytest.mark.full
@pytest.mark.parametrize(("tree", "speedup"), [((4, 4, 255), 3), ((8, 8, 255), 3.8)])
def test_firmware_keeps_four_cores_busy_with_one_message(tree, speedup):
    with connect("sim:skein512:x8-par4") as device:
        result = device.bench("skein512-512", 4 * MIB, 1, tree=tree)
    sequential_ideal = (1 + 4 * MIB // 64 + 1) * 10
    assert sequential_ideal / result.engine_cycles >= speedup
    expected = model("skein512-512").digest(pattern(0, 4 * MIB), tree=tree)
    assert result.digests == [expected.hex()]


@pytest.mark.full
def test_runs_overlap_where_they_do_not_divide_among_the_lanes():
    """One run of 64 leaves after the other would keep 20 lanes busy for 0.8 of the time."""
    with connect("sim:skein512:x8-ppl10-par2") as device:
        result = device.bench("skein512-512", 8 * MIB, 1, tree=(7, 4, 255))
    assert result.ideal_cycles / result.engine_cycles >= 0.9
    expected = model("skein512-512").digest(pattern(0, 8 * MIB), tree=(7, 4, 255))
    assert result.digests == [expected.hex()]


def test_random_trees_of_input_made_on_the_chip():
    chance = random.Random(0)
    with connect("sim:" + ",".join(SKEIN_ENGINES)) as device:
        for engine in SKEIN_ENGINES * 3:
            name = "skein{0}-{0}".format(engine.split(":")[0].removeprefix("skein"))
            size = chance.randrange(100_000)
            tree = (chance.randint(1, 2), chance.randint(1, 6), 255)
            result = device.bench(name, size, 1, engine=engine, tree=tree)
            assert result.digests == [model(name).digest(pattern(0, size), tree=tree).hex()]


@pytest.mark.full
def test_the_controller_keeps_four_cores_busy_with_small_nodes():
    with connect("sim:skein512:x8-par4-tree") as device:
        result = device.bench("skein512-512", 4 * MIB, 1, tree=(2, 2, 255))
    compressions = 1 + sum(4**level for level in range(1, 9)) + 1
    assert result.ideal_cycles == compressions * 10 // 4
    assert 0.85 <= result.ideal_cycles / result.engine_cycles <= 1
    expected = model("skein512-512").digest(pattern(0, 4 * MIB), tree=(2, 2, 255))
    assert result.digests == [expected.hex()]


@pytest.mark.full
def test_the_cpus_cycles_for_a_short_message():
    with connect("sim:skein512:x8-ppl10-par2") as device:
        result = device.bench("skein512-512", 64, 60)
    assert result.digests == [model("skein512-512").digest(pattern(i, 64)).hex() for i in range(60)]
    assert result.engine_cycles / 60 <= 1080

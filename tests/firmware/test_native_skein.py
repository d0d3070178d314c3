"""Skein's arguments and trees, in the firmware compiled for the host."""

import random
from contextlib import closing

import pytest

from hashsoc.gateware.link import wire
from hashsoc.gateware.link.wire import Option, Refusal, Request
from hashsoc.host import Job, Options, UsageError
from hashsoc.host.link.frames import pack_options
from hashsoc.host.link.session import Session
from hashsoc.soc.sim.simulator import simulated_plan
from tests.firmware import native
from tests.firmware.native import stand_in
from tests.skein_cases import check_shared_tree, random_case
from tests.support import pattern, wait_for_reply

ENGINES = {
    "skein256:x8": "skein256-256",
    "skein256:x8-par2": "skein256-256-v1.2",
    "skein512:x8-par3": "skein512-512",
    "skein1024:x8-ppl10": "skein1024-1024",
}
each_engine = pytest.mark.parametrize(("engine", "name"), ENGINES.items())


@pytest.fixture(scope="module")
def transport(tmp_path_factory):
    program = native.build(simulated_plan(list(ENGINES)), tmp_path_factory.mktemp("native"))
    with native.run(program) as transport:
        yield transport


@each_engine
def test_random_lengths_arguments_and_trees(device, engine, name):
    chance = random.Random(engine)
    cases = [random_case(chance, name, stand_in(name), engine, most_blocks=600) for _ in range(250)]
    assert list(device.hash_all(job for job, _ in cases)) == [digest for _, digest in cases]


@each_engine
@pytest.mark.parametrize("tree", [(1, 1, 255), (1, 1, 2), (12, 1, 255), (255, 255, 255), (2, 9, 3)])
def test_trees_larger_than_the_buffer(device, engine, name, tree):
    data = random.Random(1).randbytes(600_001)
    digest = device.new(name, data, engine=engine, tree=tree).digest()
    assert digest == stand_in(name).digest(data, tree=tree)


@each_engine
def test_a_tree_shared_out_in_subtrees(device, engine, name):
    for seed in range(12):
        check_shared_tree(device, random.Random(seed), name, stand_in(name), engine)


@each_engine
def test_positions_past_32_bits(device, engine, name):
    model, tree, offset = stand_in(name), (1, 2, 255), 2**45 - 2**20
    data = pattern(3, 29 * model.block_bytes)
    g = model.start(8 * model.block_bytes, tree=tree)
    value = device.new(name, data, engine=engine, tree=tree, subtree=(3, offset)).digest()
    assert value == model.tree(g, data, 8 * len(data), tree, before=8 * offset, top=3)


def test_a_benchmark_of_trees(device):
    result = device.bench("skein512-200", 3_000_001, 2, tree=(4, 3, 255))
    model = stand_in("skein512-512")
    messages = [pattern(i, 3_000_001) for i in range(2)]
    assert result.digests == [model.digest(m, length=200, tree=(4, 3, 255)).hex() for m in messages]
    compressions = 1 + 46876 + 2930 + 367 + 46 + 6 + 1
    assert result.ideal_cycles == -(-2 * compressions * 10 // 3)


def test_a_tree_takes_the_whole_engine(device):
    with device.new("skein512-512", tree=(1, 1, 2)), pytest.raises(UsageError, match="every lane"):
        device.new("skein512-512")


@pytest.mark.parametrize(
    ("data", "options"),
    [(bytes(65), {"subtree": (1, 0)}), (bytes(33), {"values_of": 1}), (b"", {"values_of": 1})],
)
def test_input_that_does_not_fit_its_part_of_the_tree(device, data, options):
    job = Job("skein256-256", [data], options=Options(tree=(1, 1, 9), **options))
    with pytest.raises(UsageError, match="does not have a length"):
        list(device.hash_all([job]))


@pytest.mark.parametrize(
    "options",
    [
        {Option.TREE: 0xFF0100},
        {Option.TREE: 0xFF0001},
        {Option.TREE: 0x010101},
        {Option.TREE: 0x01FF0101},
        {Option.TREE: 0xFF0101, Option.TREE_IN_HARDWARE: 1},
        {Option.TREE: 0xFF0101, Option.TREE_TO: 2, Option.TREE_OFFSET: 64},
        {Option.TREE: 0x030101, Option.TREE_TO: 3},
        {Option.TREE: 0xFF0101, Option.TREE_FROM: 41},
        {Option.TREE: 0xFF0101, Option.TREE_OFFSET: 64},
        {Option.TREE_TO: 1},
        {Option.OUTPUT_BITS: 0},
        {Option.OUTPUT_BITS: wire.MAX_OUTPUT_BITS + 1},
        {Option.ARGUMENTS: 1},
        {Option.ARGUMENTS: 64},
    ],
)
def test_the_firmware_refuses_for_itself(transport, options):
    session = Session(transport)
    with closing(session.link):
        answer = session.expect(0)
        session.link.send(
            Request.OPEN, 0, pack_options({Option.ENGINE: 0, Option.ALGORITHM: 0} | options)
        )
        wait_for_reply(session, answer)
    assert answer.refusal == Refusal.BAD_OPTION


@each_engine
def test_input_from_the_chip_is_hashed_in_runs(device, engine, name):
    """Lengths of whole leaves, and of a byte or a block more or less, over several rings' worth."""
    chance, model = random.Random(engine), stand_in(name)
    for _ in range(40):
        tree = (chance.randint(1, 3), chance.randint(1, 10), chance.choice([2, 3, 4, 255]))
        leaves = chance.choice([chance.randint(1, 1200), 2 ** chance.randint(0, 10)])
        odd = chance.choice([0, 0, 1, -1, model.block_bytes, -model.block_bytes])
        size = (leaves * model.block_bytes << tree[0]) + odd
        result = device.bench(name, size, 1, engine=engine, tree=tree)
        assert result.digests == [model.digest(pattern(0, size), tree=tree).hex()], (tree, size)


@pytest.mark.parametrize("leaf", [12, 13, 14])
def test_leaves_about_as_large_as_the_benchmarks_pieces(device, leaf):
    name, size, tree = "skein1024-1024", 3 * 2**20 + 128, (leaf, 1, 255)
    expected = stand_in(name).digest(pattern(0, size), tree=tree)
    assert device.bench(name, size, 1, tree=tree).digests == [expected.hex()]


@each_engine
def test_a_prepared_lane_serves_only_the_same_kind_of_message(device, engine, name):
    """Runs of plain messages, between whatever else may change the lanes' workspaces."""
    chance, state = random.Random(engine), name.split("-")[0]
    plain = [f"{state}-{bits}{version}" for bits in (160, 256) for version in ("", "-v1.2")]
    others = [{"key": b"key"}, {"nonce": b"nonce"}, {"tree": (1, 1, 255)}]

    def check(algorithm, **options):
        _, bits, *version = algorithm.split("-")
        model = stand_in("-".join([state, state.removeprefix("skein"), *version]))
        data = chance.randbytes(chance.choice([0, 1, model.block_bytes, 5000]))
        digest = device.new(algorithm, data, engine=engine, **options).digest()
        assert digest == model.digest(data, length=int(bits), **options)

    for turn in range(24):
        algorithm = chance.choice(plain)
        for _ in range(12):
            check(algorithm)
        if turn % 2:
            check(algorithm, **chance.choice(others))
        else:
            with device.new(algorithm, engine=engine, key=b"abandoned"):
                pass
        for _ in range(12):
            check(algorithm)

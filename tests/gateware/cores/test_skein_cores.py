"""What Skein's cores promise beyond the shared test."""

import pytest

from hashsoc.gateware import catalogue
from tests.gateware.core_bench import CoreBench
from tests.gateware.cores.test_cores import Traffic
from tests.models import model
from tests.models.common.base import Block, to_bytes
from tests.models.skein import CONFIGURATION, MESSAGE

SKEIN = model("skein256-256")
IVS = [
    (0xFC9DA860D048B449, 0x2FCA66479FA7D833, 0xB33BC3896656840F, 0x6A54E920FDE8DA69),
    (0x164290A9D4EEEF1D, 0x8E7EAF44B1B0CD15, 0xA8BA0822F69D09AE, 0x0AF25C5E364A6468),
]
"""Of Skein-256-256, by mode: versions 1.3 and 1.2."""


@pytest.fixture(scope="module")
def bench():
    """With a port as wide as the block, so that input is as fast as it can be."""
    return CoreBench(catalogue.find_engine("skein256:x8"), port_bits=256)


def run(bench, blocks, mode=0):
    words = [word for block in blocks for word in bench.send(0, mode, block)]
    (outcome,) = bench.run([*words, f"await {sum(block.last for block in blocks)}"])
    return outcome


@pytest.mark.parametrize("mode", [0, 1])
def test_the_configuration_gives_the_published_iv(bench, mode):
    configuration = SKEIN.ubi_blocks(SKEIN.configuration(256), 256, CONFIGURATION)
    outcome = run(bench, [Block(bytes(32), load=True), *configuration], mode)
    assert outcome.results == {0: [to_bytes(IVS[mode], 8, "little")]}


@pytest.mark.parametrize(("load", "overhead"), [(False, 0), (True, 2)])
def test_results_and_loads_take_no_block_time(bench, load, overhead):
    """A tree pays for each node only the two cycles in which the buffer refills after a load."""
    start = Block(bytes(range(32)), load=True)
    node = [start] * load + SKEIN.ubi_blocks(bytes(64), 512, MESSAGE)
    few, many = (run(bench, [start, *node * nodes]).last_cycle for nodes in (2, 7))
    assert many - few == 5 * (2 * bench.engine.cycles_per_block + overhead)


def test_one_mix_takes_a_port_wider_than_its_words():
    traffic = Traffic(CoreBench(catalogue.find_engine("skein256:f2v"), port_bits=128), 1)
    for _ in range(6):
        traffic.add_random(0, most_blocks=3)
    traffic.check("stalls 1 40 40", shuffle=True)

"""The ECPIX-5's fastest profiles, simulated with their buffers and their planned clocks."""

from dataclasses import replace

import pytest

from hashsoc.boards.support.design import choose_design
from tests.bench.board_rates import bench_mbit_s

pytestmark = pytest.mark.full


@pytest.mark.parametrize(
    ("profile", "least"),
    [("cubehash-max", 25_000), ("bmw-max", 40_000), ("skein-tree", 9_000), ("throughput", 50_000)],
)
def test_the_rate_from_the_buffer(profile, least):
    mbit_s = bench_mbit_s(choose_design("ecpix5", "85F", profile))
    print(f"{profile}: {mbit_s:.0f} Mbit/s")
    assert mbit_s >= least


def test_one_port_feeds_every_cubehash_unit():
    assert len(choose_design("ecpix5", "85F", "cubehash-max").plan.ports[0]) == 1


def test_fourteen_cubehash_units_on_two_ports():
    design = choose_design("ecpix5", "85F", engines=["cubehash:x1-ppl2-par14"])
    assert bench_mbit_s(design) >= 30_000


def test_three_skein_pipelines_on_one_tree():
    design = choose_design("ecpix5", "85F", engines=["skein512:x8-ppl10-par3"])
    assert bench_mbit_s(replace(design, profile="skein-tree")) >= 12_000

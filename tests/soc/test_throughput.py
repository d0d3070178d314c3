"""Each routed profile, simulated with its buffer and at its built clocks."""

import pytest

from hashsoc.bench.boards import RECORD, as_built, recorded
from hashsoc.bench.computer import chip
from hashsoc.boards.support.records import BUILDS
from hashsoc.boards.support.table import Table
from tests.bench.board_rates import bench_mbit_s

pytestmark = pytest.mark.full

RATED = {
    ":".join(row[column] for column in BUILDS.key): row
    for _, row in Table(RECORD, BUILDS).rows()
    if row["stale"] == "false" and row["bench_mbit_s"]
}
SPREAD = 0.002
"""The host's requests arrive in other cycles from run to run."""


@pytest.mark.parametrize("name", RATED)
def test_a_profile_gives_its_recorded_rate(name):
    row = RATED[name]
    assert bench_mbit_s(as_built(row)) >= (1 - SPREAD) * int(row["bench_mbit_s"])


def test_queued_batches_on_sha256_max_give_30_million_digests_a_second():
    row = recorded("ecpix5", "85F", "sha256-max")
    assert row
    assert chip.digests_a_second(as_built(row)) >= 30e6

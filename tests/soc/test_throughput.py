"""The ECPIX-5's `throughput` profile, simulated with the buffer and the clocks of its bitstream."""

from dataclasses import replace

import pytest

from hashsoc.boards.support.design import choose_design
from hashsoc.host import connect
from hashsoc.soc.sim.simulator import serve_plan
from tests.models import model
from tests.support import pattern

pytestmark = pytest.mark.full
SIZE = 256 * 1024


def test_twenty_gigabits_from_the_buffer():
    plan = choose_design("ecpix5", "85F", "throughput").plan
    with serve_plan(replace(plan, name="sim", ip=None)) as server, connect(server.port) as device:
        result = device.bench("luffa256", SIZE, plan.lanes)
    print(f"{result.mbit_s:.0f} Mbit/s, {result.ideal_cycles / result.engine_cycles:.3f} of ideal")
    assert result.mbit_s >= 20_000
    for i in (0, plan.lanes - 1):
        assert result.digests[i] == model("luffa256").digest(pattern(i, SIZE)).hex()

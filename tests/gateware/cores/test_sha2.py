"""What the shared tests do not ask of SHA-2's cores."""

import pytest

from hashsoc.gateware import catalogue
from tests.gateware.core_bench import CoreBench
from tests.gateware.cores.test_cores import Traffic, described
from tests.gateware.cores.test_saved_state import give, load_blocks
from tests.models import model
from tests.models.common.base import Block

SHA256 = catalogue.find_algorithm("sha256")


def cycles_a_round(bench, add):
    """From one message of a lane to its next, with all lanes busy."""

    def last_cycle(rounds):
        traffic = Traffic(bench, 1)
        for i in range(rounds * bench.engine.lanes):
            add(traffic, i % bench.engine.lanes)
        return traffic.check().last_cycle

    return (last_cycle(8) - last_cycle(3)) / 5


def test_x1_loads_a_state_while_it_sends_the_digest_before():
    bench, prefix = CoreBench(described("sha256:x1-ctx")), bytes(range(64))
    saving = bench.send(0, SHA256.mode, Block(prefix, first=True, last=True, save=True))
    (state,) = bench.run([*saving, "await 1"])[0].results[0]
    (_, block), results = model("sha256").transcript(prefix + b"abc", 8 * 67)

    def add(traffic, lane):
        give(traffic, lane, SHA256, [*load_blocks(traffic, SHA256, state), block])
        traffic.expected.setdefault(lane, []).extend(results)

    assert cycles_a_round(bench, add) == 84


@pytest.mark.full
def test_64_steps_take_a_block_in_every_cycle_while_digests_leave():
    bench = CoreBench(described("sha256:x64-ppl70-ctx, 256 bits"))
    assert cycles_a_round(bench, lambda traffic, lane: traffic.add(lane, SHA256, 512)) == 2 * 70


@pytest.mark.parametrize("port_bits", [128, pytest.param(512, marks=pytest.mark.full)])
def test_a_ring_behind_a_port_with_cycles_to_spare(port_bits):
    bench = CoreBench(
        described("sha256:x4-ppl6" if port_bits == 128 else "sha256:x32-ppl36"), port_bits
    )
    traffic = Traffic(bench, 2)
    for i in range(3 * bench.engine.lanes):
        traffic.add_random(i % bench.engine.lanes, most_blocks=4)
    traffic.check()
    traffic.check("stalls 2 30 60", shuffle=True)

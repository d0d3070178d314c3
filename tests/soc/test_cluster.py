"""One Skein tree on several simulated SoCs, in their own cycles."""

import random

import pytest

from hashsoc.host import Job, Options, connect_all
from hashsoc.host.cluster.subtrees import choose_level, span_of
from tests.models import model

NAME, TREE, SIZE = "skein512-512", (10, 8, 255), 2**21


def cycles(devices, work):
    """What each device counts meanwhile, idle time included, and the result."""
    before = [device.status().cycles for device in devices]
    result = work()
    return [d.status().cycles - start for d, start in zip(devices, before, strict=True)], result


@pytest.mark.full
def test_four_simulators_take_at_most_three_tenths_of_the_cycles_of_one():
    data = random.Random(1).randbytes(SIZE)
    job = Job(NAME, [data], options=Options(tree=TREE))
    with connect_all(["sim:skein512:x8"] * 4) as cluster:
        one = cluster.devices[0]
        (alone,), whole = cycles([one], lambda: list(one.hash_all([job])))
        each, shared = cycles(cluster.devices, lambda: list(cluster.hash_all([job])))
        # The finishing step may have fallen to another than the busiest, so it is added again.
        level = choose_level(job, SIZE, 4)
        values = data[: 64 * SIZE // span_of(job, level)]
        (finishing,), _ = cycles(
            [one], lambda: one.new(NAME, values, tree=TREE, values_of=level).digest()
        )
    print(f"one device {alone}, four {each}, finishing {finishing}")
    assert whole == shared == [model(NAME).digest(data, tree=TREE)]
    assert max(each) + finishing <= 0.3 * alone

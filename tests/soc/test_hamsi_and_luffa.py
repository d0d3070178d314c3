"""Engines that take a block in every cycle, from one long message."""

import pytest

from hashsoc.host import connect

pytestmark = pytest.mark.full
SIZE = 2 * 1024 * 1024
DIGESTS = {
    "hamsi256": "dc95248e5d3658747dc554f59e556070f340b939915b422e381a0d6e50045cd4",
    "luffa256": "c6e5ea5dba52f01ca96f505a60ccd1a9c619c7c708786df334715a90e702b8b4",
}
"""Of `pattern(0, SIZE)`, from software. The models would take two minutes over them."""


@pytest.mark.parametrize(
    ("engine", "blocks"),
    [
        ("hamsi256:x3", SIZE // 4 + 3 + 1),  # The marker and the length, and a second pass.
        ("luffa256:x8", SIZE // 32 + 1 + 1),  # The padding, and the blank round.
    ],
)
def test_a_block_in_every_cycle(engine, blocks):
    name = engine.partition(":")[0]
    with connect(f"sim:{engine}") as device:
        result = device.bench(name, SIZE, 1)
    assert result.ideal_cycles == blocks
    assert 0.95 <= result.ideal_cycles / result.engine_cycles <= 1
    assert result.digests == [DIGESTS[name]]

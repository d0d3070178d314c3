"""The hardest test of delivery: an engine that takes a whole block in every cycle."""

import pytest

from hashsoc.host import connect
from tests.models import model
from tests.support import pattern

pytestmark = pytest.mark.full
SIZE, MESSAGES = 256 * 1024, 18


@pytest.fixture(scope="module")
def result():
    with connect("sim:bmw256:x1-ppl18") as device:
        return device.bench("bmw256", SIZE, MESSAGES)


def test_eighteen_stages_hash_eighteen_messages(result):
    blocks = SIZE // 64 + 1 + 1  # The message, its padding, the final compression.
    assert result.ideal_cycles == MESSAGES * blocks <= result.engine_cycles
    for i in (0, 7, 17):
        assert result.digests[i] == model("bmw256").digest(pattern(i, SIZE)).hex()


def test_eighteen_stages_are_kept_busy(result):
    assert result.ideal_cycles / result.engine_cycles >= 0.97

"""What is particular to ECHO and LANE: counters wider than 32 bits, and LANE's last block."""

import pytest

from hashsoc.gateware import catalogue
from tests.gateware.core_bench import CoreBench
from tests.models import model
from tests.models.common.base import Block


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("echo256", "a9641a62 6d54dc65 4457adf8 88512df5 6eee0829 1395bd34 148ea9f6 472f4e70"),
        ("echo512", "f424d9c9 526a95d6 a366a5ec b576b6aa f8152eac 876281a4 28a11aaf 0e49f47a"),
    ],
)
def test_the_model_of_echo_carries_past_bit_32(name, start):
    echo = model(name)
    zeros = [bytes(16)] * echo.chain_words
    chain = echo.compress(zeros, bytes(echo.block_bytes), 0x01234567FFFFFFC5, False)
    assert b"".join(chain[:2]) == bytes.fromhex(start)


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("lane256", "8bd3f3b2 8332aa03 923176e8 512e5aa6 0126fae0 d5c43e1e b3880778 c634ccd7"),
        ("lane512", "714887ff 53e32a67 051dd5fa fc5a6aa3 9d3d8a14 02033085 2c4144e0 6d1a52ed"),
    ],
)
def test_the_model_of_lane_uses_both_halves_of_its_counter(name, start):
    lane = model(name)
    zeros = bytes(lane.block_bytes)
    chain = lane.compress(zeros[::2], zeros, 0x0123456789ABCDEF, False)
    assert chain[:32] == bytes.fromhex(start)


@pytest.mark.parametrize(
    "name",
    [
        "echo256:2x1",
        "lane256:f6v",
        *(pytest.param(n, marks=pytest.mark.full) for n in ("echo256:x1", "lane256:x1")),
    ],
)
def test_counts_that_carry_within_a_block(name):
    """ECHO's key counts on from word to word, and its core adds the low four bits apart."""
    bench = CoreBench(catalogue.find_engine(name))
    algorithm = bench.engine.algorithms[-1]
    data = bytes(algorithm.block_bytes)
    counts = [
        edge - short for edge in (2**32, 0x01234568 << 32, 2**63) for short in range(1, 130, 7)
    ]
    blocks = [Block(data, first=True, last=True, count=count) for count in counts]
    words = [word for block in blocks for word in bench.send(0, algorithm.mode, block)]
    (outcome,) = bench.run([*words, f"await {len(blocks)}"])
    assert outcome.results[0] == [model(algorithm.name).run([(data, count)]) for count in counts]


@pytest.mark.parametrize("name", ["lane256", "lane512"])
def test_lane_keeps_a_last_block_that_is_nearly_full(name):
    """The designers' code erases it."""
    lane = model(name)
    zeros, ones = bytes(lane.block_bytes), b"\xff" * lane.block_bytes
    for bits in range(8 * lane.block_bytes - 7, 8 * lane.block_bytes):
        assert lane.digest(zeros, bits) != lane.digest(ones, bits)

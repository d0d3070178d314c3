"""The padder alone, in Migen's simulator, where a lane's sum can be set to any length."""

import random

import pytest
from migen import run_simulation

from hashsoc.gateware import catalogue
from hashsoc.gateware.family import Engine
from hashsoc.gateware.pad.padder import Padder
from tests.models import model
from tests.support import defined_bits


def padded_words(engine, port_bits, data, bits, skipped):
    """Sends `data`, as if `skipped` bits came between its first block and the rest."""
    padder, given = Padder(engine, port_bits), []
    sink, source, block = padder.sink, padder.source, 8 * engine.block_bytes
    unit = block if engine.algorithms[0].padding.counts_blocks else port_bits

    def sender():
        for at in range(0, bits, port_bits):
            if at == block:
                yield sink.valid.eq(0)
                yield
                yield padder.tally.store.eq((block + skipped) // unit)
                yield
            yield sink.data.eq(int.from_bytes(data[at // 8 :][: port_bits // 8], "little"))
            yield [sink.valid.eq(1), sink.last.eq(at + port_bits >= bits), sink.bits.eq(bits - at)]
            yield
        yield sink.valid.eq(0)

    def receiver():
        yield source.ready.eq(1)
        for _ in range(4 * block // port_bits + 12):
            yield
            if (yield source.valid):
                count = (yield source.count) if engine.side_band.count else None
                given.append(((yield source.data).to_bytes(port_bits // 8, "little"), count))

    run_simulation(padder, [sender(), receiver()])
    return given


COUNTING = [
    core
    for core in catalogue.cores()
    if core.side_band.count or core.algorithms[0].padding.length_bytes
]


@pytest.mark.parametrize("edge", [2**32, pytest.param(2**63, marks=pytest.mark.full)])
@pytest.mark.parametrize("core", COUNTING, ids=lambda core: core.name)
def test_lengths_carry_past_32_bits(core, edge):
    engine = Engine(core, core.architectures[0])
    block, hasher = 8 * engine.block_bytes, model(engine.algorithms[0].name)
    port_bits = min(block & -block, 256)
    data = random.Random(edge).randbytes(4 * block // 8)
    bits = defined_bits(engine.algorithms[0], 2 * block + 13)
    skipped = (-(-edge // block) - 2) * block
    if engine.chains_calls:
        blocks = hasher.ubi_blocks(data, bits, kind=0, before=skipped)
    else:
        blocks, _ = hasher.transcript(data, bits, skipped)

    words, per_block = padded_words(engine, port_bits, data, bits, skipped), block // port_bits
    assert b"".join(word for word, _ in words) == b"".join(block.data for block in blocks)
    if engine.side_band.count:
        counts = [count for _, count in words[per_block - 1 :: per_block]]
        assert counts[1:] == [block.count for block in blocks[1:]]

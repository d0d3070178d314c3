"""The DMA and the buffer in Migen's simulator, feeding a core that only records."""

import random
import zlib
from itertools import pairwise

import pytest
from migen import Module, passive, run_simulation

from hashsoc.gateware.core import Core
from hashsoc.gateware.crossing import EventCounter
from hashsoc.gateware.dma.channel import Slot
from hashsoc.gateware.dma.datapath import Datapath
from hashsoc.gateware.family import Algorithm, Architecture, CoreType, Engine, SideBand
from hashsoc.gateware.padding import Padding
from tests.models.common.base import Block

MEMORY = random.Random(0).randbytes(2048)
ROW_BYTES = 64


def probe(block_bytes, port_bits):
    algorithm = Algorithm("probe", 0, 32, block_bytes, Padding())
    side_band = SideBand(count=True, load=True, tweak_bits=8)
    core = CoreType("probe", "", (algorithm,), (), "", side_band)
    return Core(Engine(core, Architecture("x1", 1, 50, lanes=2)), port_bits)


def run(block_bytes, port_bits, descriptors):
    """The blocks that each lane got, the cycles in which words came, and the receipts."""
    core = probe(block_bytes, port_bits)
    dma = Datapath([Slot(core, "engine")], address_bits=11, row_bits=8 * ROW_BYTES)
    blocks, cycles, receipts = {0: [], 1: []}, [], []

    def firmware():
        for descriptor in descriptors:
            fields = dict.fromkeys(("first", "last", "load", "count", "tweak", "lane"), 0)
            for name, value in (fields | {"ring": 11, "valid": 1} | descriptor).items():
                yield getattr(dma.descriptors, name).eq(value)
            yield
        yield dma.descriptors.valid.eq(0)
        yield dma.events.ready.eq(1)
        for _ in range(200):
            yield
            if (yield dma.events.valid):
                events = dma.events
                receipts.append(
                    ((yield events.lane), (yield events.length), (yield events.checksum))
                )
            if len(receipts) == len(descriptors):
                break
        for _ in range(4):
            yield

    @passive
    def buffer():
        while True:
            row = (yield dma.row_address) // ROW_BYTES * ROW_BYTES
            yield dma.row.eq(int.from_bytes(MEMORY[row : row + ROW_BYTES], "little"))
            yield

    @passive
    def engine():
        sink, data = core.sink, b""
        yield sink.ready.eq(1)
        for cycle in range(1000):
            yield
            if (yield sink.valid):
                cycles.append(cycle)
                data += (yield sink.data).to_bytes(port_bits // 8, "little")
            if len(data) == block_bytes:
                side = yield [sink.first, sink.last, sink.count, sink.tweak, sink.load]
                blocks[(yield sink.lane)].append(Block(data, *side))
                data = b""

    generators = {"sys": firmware(), "dma": buffer(), "engine": engine()}
    run_simulation(dma, generators, dict.fromkeys(generators, 10))
    return blocks, cycles, receipts


@pytest.mark.parametrize(("block", "port_bits"), [(4, 32), (136, 64), (192, 256), (64, 512)])
def test_blocks_wrap_round_a_ring_with_their_side_band(block, port_bits):
    port = port_bits // 8
    ring = MEMORY[1024:1536]
    start, bits, count = 512 - port, 8 * block + 13, 2**32 - 8 * block
    data = (ring[start:] + ring * 2)[: 3 * block]
    descriptor = {"address": 1024 + start, "ring": 9, "size": 3 * block, "bits": bits}
    descriptor |= {"first": 1, "last": 1, "load": 1, "chain": 256, "count": count, "tweak": 7}

    blocks, _, receipts = run(block, port_bits, [descriptor | {"lane": 1}])

    chain, *message = blocks[1]
    assert (chain.data, chain.load, chain.first, chain.last) == (MEMORY[256:][:block], 1, 0, 0)
    assert message == [
        Block(data[:block], first=True, count=2**32, tweak=7),
        Block(data[block:][:block], count=2**32 + 13, tweak=7),
        Block(data[2 * block :], last=True, count=0, tweak=7),
    ]
    whole = data[: block + 1]
    assert receipts == [(1, block + 1, zlib.crc32(whole + bytes(-len(whole) % port)))]


def test_lanes_take_turns_with_a_word_in_every_cycle():
    descriptors = [
        {"lane": lane, "address": 512 * lane + 256 * half, "size": 256, "bits": 2048}
        for half in range(2)
        for lane in range(2)
    ]
    blocks, cycles, receipts = run(8, 64, descriptors)

    assert [b"".join(block.data for block in blocks[lane]) for lane in (0, 1)] == [
        MEMORY[:512],
        MEMORY[512:1024],
    ]
    assert cycles == list(range(cycles[0], cycles[0] + 128))
    assert sorted(receipts) == sorted(
        (d["lane"], 256, zlib.crc32(MEMORY[d["address"] :][:256])) for d in descriptors
    )


@pytest.mark.parametrize("periods", [(10, 70), (10, 12), (30, 10)])
def test_an_event_counter_wraps_and_never_jumps_back(periods):
    top = Module()
    top.submodules.counter = EventCounter(1, 5, "counted", "seen")
    seen = []

    def watch():
        for _ in range(200):
            seen.append((yield top.counter.count))
            yield

    run_simulation(top, {"seen": watch()}, dict(zip(("counted", "seen"), periods, strict=True)))
    steps = [(b - a) % 32 for a, b in pairwise(seen[4:])]
    ratio = periods[1] / periods[0]
    assert all(abs(step - ratio) < 1 for step in steps)
    assert sum(steps) > 32

"""A peripheral's master on buses of several widths: what it reads, and how fast."""

import hashlib
import logging
import random

import pytest
from litex.build.generic_platform import GenericPlatform
from litex.soc.integration.soc import SoCBusHandler
from litex.soc.integration.soc_core import SoCCore
from litex.soc.interconnect.wishbone import CTI_BURST_END
from migen import Signal, passive, run_simulation

from hashsoc.gateware import catalogue, peripheral
from hashsoc.gateware.core import Core
from hashsoc.soc.export.stimulus import pad
from hashsoc.soc.peripheral import add_hash_engine

MEMORY_BYTES = 4096
widths = pytest.mark.parametrize("bits", [32, 64, 128])


class Bench:
    """A peripheral, and a memory that answers a burst as LiteX's SRAM does, or with `stalls`."""

    def __init__(self, name, bits, stalls=0.0):
        self.engine, self.bus_bytes = catalogue.find_engine(name), bits // 8
        self.hasher = peripheral.HashPeripheral(self.engine, bits)
        self.random, self.stalls = random.Random(bits), stalls
        self.memory = bytearray(self.random.randbytes(MEMORY_BYTES))
        self.faulty, self.reads, self.words = None, [], []

    def run(self, program, *others):
        bus = self.hasher.bus
        self.answers, self.refuses = Signal(), Signal()
        asked = bus.cyc & bus.stb & self.answers
        self.hasher.comb += bus.ack.eq(asked & ~self.refuses), bus.err.eq(asked & self.refuses)
        run_simulation(self.hasher, [program, self.serve_reads(), *others])

    @passive
    def serve_reads(self):
        bus, size, promised = self.hasher.bus, self.bus_bytes, None
        while True:
            asked, address, cti = yield [bus.cyc, bus.adr, bus.cti]
            assert promised is None or (asked and address == promised), "a burst was cut short"
            promised = address if asked else None
            if (yield bus.ack | bus.err):
                self.reads.append(address)
                promised = None if cti == CTI_BURST_END or (yield bus.err) else address + 1
            answers = promised is not None and self.random.random() >= self.stalls
            word = self.memory[promised * size :][:size] if answers else b"\xff" * size
            yield bus.dat_r.eq(int.from_bytes(word, "little"))
            yield [self.answers.eq(answers), self.refuses.eq(promised == self.faulty)]
            yield

    @passive
    def take_words(self, stalls):
        """Stands in for the core, as a real one is slow to simulate."""
        sink = self.hasher.core.sink
        while True:
            if (yield sink.valid & sink.ready):
                data = (yield sink.data).to_bytes(len(sink.data) // 8, "little")
                self.words.append((data, (yield sink.first)))
            yield sink.ready.eq(self.random.random() >= stalls)
            yield

    def job(self, algorithm, address, blocks, *flags):
        """Checks that only the job's bus words are read, once each. Returns its cycles."""
        hasher, fields = self.hasher, dict.fromkeys(flags, 1) | {"mode": algorithm.mode}
        self.reads, self.words = [], []
        yield [hasher.address.storage.eq(address), hasher.blocks.storage.eq(blocks)]
        yield from hasher.control.write(
            sum(value << getattr(hasher.control.fields, f).offset for f, value in fields.items())
        )
        cycles = 0
        while (yield hasher.busy.status):
            cycles += 1
            assert cycles < 2000
            yield
        held = range(address, address + blocks * algorithm.block_bytes)
        assert self.reads == sorted({byte // self.bus_bytes for byte in held})
        return cycles

    def fed(self):
        return b"".join(data for data, _ in self.words)

    def digest(self):
        words = []
        for _ in range(8):
            words.append((yield from self.hasher.result_next.read()))
            yield
        return b"".join(word.to_bytes(4, "little") for word in words)

    def algorithm(self, name):
        return next(a for a in self.engine.algorithms if a.name == name)


@pytest.fixture
def no_core(monkeypatch):
    monkeypatch.setattr(peripheral, "build_engine", Core)


@pytest.mark.parametrize("bits", [32, 64, 128, 512])
@pytest.mark.parametrize("name", ["keccak:x1", "ascon:x1"])
def test_the_core_gets_the_blocks_at_every_alignment(no_core, name, bits):
    bench = Bench(name, bits, stalls=0.3)
    most_blocks = 40 if name == "ascon:x1" else 2

    def program():
        for offset in range(0, bits // 8, 1 if bits <= 128 else 13):
            algorithm = bench.random.choice(bench.engine.algorithms)
            address = bench.random.randrange(32) * bench.bus_bytes + offset
            for blocks in (0, bench.random.choice([1, 2, most_blocks])):
                yield from bench.job(algorithm, address, blocks, "first")
                assert bench.fed() == bench.memory[address:][: blocks * algorithm.block_bytes]
                words = algorithm.block_bytes // 8
                firsts = [first for _, first in bench.words[words - 1 :: words]]
                assert firsts == [i == 0 for i in range(blocks)]

    bench.run(program(), bench.take_words(stalls=0.3))


@widths
def test_a_slow_core_and_a_bus_error_lose_no_other_word(no_core, bits):
    bench = Bench("ascon:x1", bits)
    bench.faulty, size = 5, bench.bus_bytes

    def program():
        yield from bench.job(bench.engine.algorithms[0], 0, 6 * size)
        assert (yield bench.hasher.errors.status) == 1
        assert bench.fed()[: 5 * size] == bench.memory[: 5 * size]
        assert bench.fed()[6 * size :] == bench.memory[6 * size : 48 * size]

    bench.run(program(), bench.take_words(stalls=0.8))


@widths
def test_digests(bits):
    bench = Bench("sha256:x1", bits, stalls=0.3)
    algorithm, message = bench.algorithm("sha256"), bench.random.randbytes(100)

    def program():
        bench.memory[7 : 7 + 128] = pad(algorithm, message, 8 * len(message))
        yield from bench.job(algorithm, 7, 2, "first", "last")
        assert (yield from bench.digest()) == hashlib.sha256(message).digest()

        yield from bench.hasher.ending.write(45 | bench.engine.all_algorithms.index(algorithm) << 8)
        yield from bench.job(algorithm, 509, 1, "first", "last", "pad")
        assert (yield from bench.digest()) == hashlib.sha256(bench.memory[509:][:45]).digest()

    bench.run(program())


@pytest.mark.parametrize(("bits", "cycles"), [(32, 315), (64, 161), (128, 146)])
def test_cycles_for_136_port_words(no_core, bits, cycles):
    """A burst of 16 words takes 18 cycles, so only the 128-bit bus keeps up with the port."""
    bench = Bench("keccak:x1", bits)

    def program():
        assert (yield from bench.job(bench.algorithm("sha3-256"), 3, 8)) == cycles

    bench.run(program(), bench.take_words(stalls=0))


@pytest.mark.parametrize("dma_bits", [None, 64])
def test_the_master_is_as_wide_as_its_bus(no_core, dma_bits):
    logging.disable(logging.INFO)
    platform = GenericPlatform("sim", [], name="sim")
    soc = SoCCore(platform, 50e6, cpu_type=None, with_uart=False, bus_data_width=128)
    if dma_bits:
        soc.dma_bus = SoCBusHandler(data_width=dma_bits)
    add_hash_engine(soc, "sha256:x1")
    assert soc.hasher.bus.data_width == (dma_bits or 128)
    assert (soc.dma_bus if dma_bits else soc.bus).masters["hasher"] is soc.hasher.bus

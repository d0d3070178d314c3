"""cocotb's tests of a core on AXI4-Stream with `--xof`."""

from collections import deque
from itertools import pairwise

import cocotb
from cocotb.triggers import ClockCycles, FallingEdge, RisingEdge
from cocotb.utils import get_sim_time

from tests.soc.export.bus.harness import PERIOD_NS, Harness, case

SENDING = 9
"""A Keccak unit stands still for so many cycles while it sends a result of 6 beats."""


class Stream(Harness):
    """Drives the ports: the bus models know no `output_bytes`, nor outputs that alternate."""

    async def start(self, stalls=0.0):
        self.stalls, self.size = stalls, len(self.dut.s_axis_tkeep)
        self.xofs = [number for number, offer in enumerate(self.offers) if offer.extendable]
        self.result = max(self.selection.result_bytes)
        await self.restart()
        cocotb.start_soon(self._run())
        return self

    async def restart(self):
        self.beats = deque()
        self.dut.s_axis_tvalid.value = self.dut.m_axis_tready.value = 0
        await self.reset()
        self.turns, self.times, self.begun = [], [], [b""] * self.lanes
        self.expected, self.received = ([[] for _ in range(self.lanes)] for _ in range(2))

    def send(self, size, length, lane=0, number=None, malformed=False):
        number = self.random.choice(self.xofs) if number is None else number
        data = self.random.randbytes(size)
        self.expected[lane].append(b"" if malformed else self.digest(number, data, length))
        for at in range(0, max(size, 1), self.size):
            part = data[at : at + self.size]
            beat = {"tdata": int.from_bytes(part, "little"), "tkeep": 2 ** len(part) - 1}
            beat |= {"tlast": at + self.size >= size, "tid": lane, "tuser": number}
            self.beats.append((beat, self.random.getrandbits(16) if at else length))

    async def _run(self):
        dut, offered = self.dut, False
        while True:
            await FallingEdge(self.clock)
            offered = bool(self.beats) and (offered or self.random.random() >= self.stalls)
            if offered:
                beat, dut.output_bytes.value = self.beats[0]
                for name in (name for name in beat if hasattr(dut, f"s_axis_{name}")):
                    getattr(dut, f"s_axis_{name}").value = beat[name]
            dut.s_axis_tvalid.value = offered
            dut.m_axis_tready.value = self.random.random() >= self.stalls
            await RisingEdge(self.clock)
            if not self.reset_port.value:
                continue
            if offered and self.beats and dut.s_axis_tready.value:
                self.beats.popleft()
                offered = False
            if dut.m_axis_tvalid.value and dut.m_axis_tready.value:
                self._take(int(dut.m_axis_tid.value) if self.lanes > 1 else 0)

    def _take(self, lane):
        keep, last = int(self.dut.m_axis_tkeep.value), self.dut.m_axis_tlast.value
        count = keep.bit_length()
        assert keep == 2**count - 1 and (last or count in (0, self.size))
        self.begun[lane] += int(self.dut.m_axis_tdata.value).to_bytes(count, "little")
        self.turns.append(lane)
        self.times.append(get_sim_time("ns") / PERIOD_NS)
        if last:
            self.received[lane].append(self.begun[lane])
            self.begun[lane] = b""

    async def check(self):
        while sum(map(len, self.received)) < sum(map(len, self.expected)):
            await ClockCycles(self.clock, 10)
        await ClockCycles(self.clock, 2 * self.selection.engine.cycles_per_block + 50)
        assert self.received == self.expected and not any(self.begun)


@case
async def one_byte_to_several_results(dut):
    bench = await Stream(dut).start(stalls=0.3)
    results = {bench.selection.result_bytes[number]: number for number in bench.xofs}
    for result, number in results.items():
        for length in (1, 0, 7, 9, result - 1, result, result + 1, 2 * result, 3 * result + 5):
            size = bench.random.choice((0, 3, bench.block_bytes, bench.block_bytes + 2))
            bench.send(size, length, bench.random.randrange(bench.lanes), number)
    await bench.check()


@case
async def after_a_tree(dut):
    bench = await Stream(dut).start()
    for size in (1024, 1025, 3072) if bench.selection.engine.chunks else (3 * bench.block_bytes,):
        bench.send(size, 4 * bench.result + 3, bench.lanes - 1)
    await bench.check()


@case
async def lanes_squeeze_in_turns(dut):
    bench = await Stream(dut).start(stalls=0.2)
    for lane in [*range(bench.lanes)] * 2:
        bench.send(lane + 1, 4 * bench.result + 5 * lane, lane)
    await bench.check()
    assert sum(a != b for a, b in pairwise(bench.turns)) >= 4 * (bench.lanes - 1)


@case
async def reset_in_mid_squeeze(dut):
    bench = await Stream(dut).start(stalls=0.1)
    for beats in (1, 2 * bench.result // bench.size + 1):
        for lane in range(bench.lanes):
            bench.send(3, 60_000, lane)
        while len(bench.turns) < beats + bench.lanes:
            await RisingEdge(bench.clock)
        await bench.restart()
        bench.send(5, bench.result + 9, bench.lanes - 1)
        await bench.check()


@case
async def a_fixed_length_is_not_changed(dut):
    bench = await Stream(dut).start()
    for number in [n for n, offer in enumerate(bench.offers) if not offer.extendable][:2]:
        size = bench.offers[number].digest_bits // 8
        for length in (0, size + 1, size, 1):
            bench.send(3, length, 0, number, malformed=length not in (0, size))
    bench.send(1, bench.result + 1)
    await bench.check()


@case
async def the_core_or_the_bus_sets_the_rate(dut):
    """A pipeline's lane may miss a turn for each result, and units may wait for the one port."""
    bench = await Stream(dut).start()
    engine, number = bench.selection.engine, bench.xofs[0]
    result, count = bench.selection.result_bytes[number], 8
    for lane in range(bench.lanes):
        bench.send(1, 2 * count * result, lane, number)
    await bench.check()
    beats = len(bench.times)
    cycles = round((bench.times[3 * beats // 4] - bench.times[beats // 4]) / count)
    blocks = -(-result // bench.offers[number].algorithm.block_bytes)
    limit = max(blocks * engine.cycles_per_block, bench.lanes * result / min(bench.size, 8))
    print(f"{cycles} cycles for a result on each lane, where the core or the bus needs {limit}")
    assert cycles <= min(engine.lanes, 2) * limit + SENDING

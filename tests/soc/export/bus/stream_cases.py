"""cocotb's tests of a core on AXI4-Stream."""

from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiStreamBus, AxiStreamFrame, AxiStreamSink, AxiStreamSource

from tests.soc.export.bus.harness import Harness, case


class Stream(Harness):
    def __init__(self, dut, stalls=0.0):
        super().__init__(dut)
        timing = (self.clock, self.reset_port, False)
        self.reset_port.value = 0
        self.source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis"), *timing)
        self.sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), *timing)
        self.size = len(dut.s_axis_tkeep)
        self.expected = [[] for _ in range(self.lanes)]
        if stalls:
            self.source.set_pause_generator(self.pauses(stalls))
            self.sink.set_pause_generator(self.pauses(stalls))

    def beats(self, size, lane=0, null_beats=0.0, null_end=False):
        """A new message as (data, keep, lane, user) for each beat. All that is unused is noise."""
        number, data = self.message(size)
        self.expected[lane].append(self.digest(number, data))
        parts = []
        for at in range(0, size, self.size):
            parts += [b""] * (self.random.random() < null_beats) + [data[at : at + self.size]]
        parts += [b""] * (not size or (null_end and size % self.size == 0))
        users = [number, *(self.message(0)[0] for _ in parts[1:])]
        return [
            (part + self.random.randbytes(self.size - len(part)), 2 ** len(part) - 1, lane, user)
            for part, user in zip(parts, users, strict=True)
        ]

    def send(self, beats):
        """As one frame, so that only the very last beat has `tlast`."""
        data, keeps, lanes, users = zip(*beats, strict=True)
        keep = [mask >> i & 1 for mask in keeps for i in range(self.size)]
        tid, tuser = ([v for v in values for _ in range(self.size)] for values in (lanes, users))
        self.source.send_nowait(AxiStreamFrame(b"".join(data), keep, tid=tid, tuser=tuser))

    async def check(self):
        received = [[] for _ in range(self.lanes)]
        for _ in range(sum(map(len, self.expected))):
            frame = await self.sink.recv(compact=False)
            (lane,) = set(frame.tid or [0])
            size = sum(frame.tkeep)
            assert all(frame.tkeep[:size]) and not any(frame.tdata[size:])
            assert not size or len(frame.tdata) - size < self.size
            received[lane].append(bytes(frame.tdata[:size]))
        assert received == self.expected
        await ClockCycles(self.clock, 2 * self.selection.engine.cycles_per_block + 20)
        assert self.sink.empty() and self.sink.idle() and self.source.idle()
        self.expected = [[] for _ in range(self.lanes)]


@case
async def every_ending_back_to_back(dut):
    bench = Stream(dut)
    await bench.reset()
    for i, size in enumerate([0, *range(max(bench.size, 8) + 2)]):
        bench.send(bench.beats(size, i % bench.lanes))
    await bench.check()


@case
async def stalls_and_null_beats(dut):
    bench = Stream(dut, stalls=0.4)
    await bench.reset()
    block = bench.block_bytes
    for size in (block - 1, block, block, block + 1, 2 * block, 2 * max(block, bench.size) + 3, 0):
        lane = bench.random.randrange(bench.lanes)
        bench.send(bench.beats(size, lane, null_beats=0.2, null_end=bench.random.random() < 0.6))
    bench.send(bench.beats(max(block, bench.size), null_end=True))
    await bench.check()


@case
async def lanes_change_after_any_beat(dut):
    bench = Stream(dut, stalls=0.1)
    await bench.reset()
    for _ in range(2):
        sizes = (bench.random.randrange(5 * bench.block_bytes) for _ in range(bench.lanes))
        waiting, frame = [bench.beats(size, lane) for lane, size in enumerate(sizes)], []
        while waiting:
            beats = bench.random.choice(waiting)
            frame.append(beats.pop(0))
            if not beats:
                bench.send(frame)
                waiting, frame = [rest for rest in waiting if rest], []
    await bench.check()


@case
async def a_receiver_that_stalls_for_long_loses_nothing(dut):
    bench = Stream(dut)
    await bench.reset()
    bench.sink.pause = True
    for size in range(7):
        bench.send(bench.beats(size))
    await ClockCycles(bench.clock, 8 * bench.selection.engine.cycles_per_block + 100)
    bench.sink.pause = False
    await bench.check()


@case
async def reset_in_mid_message(dut):
    bench = Stream(dut)
    await bench.reset()
    for cycles in (2, 9, 30, 75, 110):
        for lane in range(bench.lanes):
            bench.send(bench.beats(3, lane))
            bench.send(bench.beats(3 * bench.block_bytes, lane))
        await ClockCycles(bench.clock, cycles)
        bench.source.clear()
        await bench.reset()
        bench.sink.clear()
        bench.expected = [[] for _ in range(bench.lanes)]
        bench.send(bench.beats(5, cycles % bench.lanes))
        await bench.check()


@case
async def a_malformed_message_gets_no_digest(dut):
    bench = Stream(dut, stalls=0.2)
    await bench.reset()
    lane, full = bench.lanes - 1, 2**bench.size - 1
    # Each is a beat of three, a field of that beat, and a value.
    faults = [(0, 1, 1), (1, 1, full - 1), (2, 1, 2)] * (bench.size > 1)
    if len(bench.offers).bit_count() > 1:
        faults.append((0, 3, len(bench.offers)))
    for beat, field, value in faults:
        bench.send(bench.beats(1, lane))
        beats = [list(fields) for fields in bench.beats(3 * bench.size, lane)]
        beats[beat][field], bench.expected[lane][-1] = value, b""
        bench.send(beats)
    if bench.lanes.bit_count() > 1:
        bench.send([(bytes(bench.size), full, bench.lanes, 0)] * 2)
    bench.send(bench.beats(9, lane))
    await bench.check()

"""cocotb's tests of OUTPUT, and of the driver's `squeeze`."""

import ctypes

from cocotb.triggers import ClockCycles

from hashsoc.gateware.bus.register_map import LANE_BYTES, Event, Register, Status
from tests.soc.export.bus.driver_cases import Driver, Result, size_t
from tests.soc.export.bus.harness import case


class Squeezer(Driver):
    async def start(self, stalls=0.0):
        await super().start(stalls)
        self.xofs = [number for number, offer in enumerate(self.offers) if offer.extendable]
        self.result = max(self.selection.result_bytes)
        return self

    async def begin(self, base, size):
        """Returns the start of the output."""
        number, data = self.random.choice(self.xofs), self.random.randbytes(size)
        await self.write(base + Register.START, number)
        await self.send(base, data)
        await self.check_digest(base, number, data)
        return self.digest(number, data, 8 * self.result)

    async def words(self, base, count):
        words = [await self.read(base + Register.OUTPUT) for _ in range(count)]
        return b"".join(word.to_bytes(4, "little") for word in words)

    async def squeeze(self, handle, size, result=Result.OK):
        output = ctypes.create_string_buffer(b"\xff" * size)
        assert await self.call("squeeze", handle, output, size_t(size)) == result
        assert output.raw[size:] == b"\0"
        return output.raw[:size]


@case
async def lanes_squeeze_in_turns(dut):
    bench = await Squeezer(dut).start(stalls=0.2)
    bases = [LANE_BYTES * lane for lane in range(bench.lanes)]
    expected = {base: await bench.begin(base, base // 64) for base in bases}
    received = dict.fromkeys(bases, b"")
    while short := [base for base in bases if len(received[base]) < 5 * bench.result]:
        base = bench.random.choice(short)
        received[base] += await bench.words(base, bench.random.randrange(bench.result // 4))
        await ClockCycles(bench.clock, bench.random.choice((1, 1, 150)))
    for base, output in received.items():
        assert output == expected[base][: len(output)]
        assert await bench.read(base + Register.STATUS) == Status.SQUEEZING


@case
async def a_start_or_a_reset_in_mid_squeeze(dut):
    bench = await Squeezer(dut).start()
    for count, resets in ((1, False), (bench.result // 4 + 1, False), (2, True), (9, False)):
        expected = await bench.begin(0, count)
        assert await bench.words(0, count) == expected[: 4 * count]
        if resets:
            await bench.reset()
            assert await bench.read(Register.OUTPUT, refused=True) == 0
    await bench.check_message(3)


@case
async def output_that_is_not_there_is_refused(dut):
    bench = await Squeezer(dut).start()

    async def refused(register):
        assert await bench.read(register, refused=True) == 0
        assert await bench.read(Register.EVENTS) & Event.BAD_ORDER
        await bench.write(Register.EVENTS, Event.BAD_ORDER)

    await bench.begin(0, 1)
    await bench.words(0, 1)
    await refused(Register.DIGEST)
    for number in [n for n, offer in enumerate(bench.offers) if not offer.extendable][:1]:
        await bench.write(Register.START, number)
        await bench.send(0, b"")
        await bench.check_digest(0, number, b"")
        await refused(Register.OUTPUT)
    await bench.write(Register.START, bench.xofs[0])
    await refused(Register.OUTPUT)


@case
async def the_driver_squeezes_any_sizes(dut):
    driver = await Squeezer(dut).start()
    lane, sizes = await driver.handle(), (1, 0, 2, driver.result, 6, driver.result + 3)
    for number, steps in zip(driver.xofs * 3, ("update", "update end", "end digest"), strict=False):
        assert await driver.call("start", lane, number) == Result.OK
        await driver.run(lane, steps)
        output = b"".join([await driver.squeeze(lane, size) for size in sizes])
        assert output == driver.digest(number, b"abcde" * ("update" in steps), sum(sizes))
        await driver.run(lane, "digest update", Result.BAD_ORDER)
        assert await driver.squeeze(lane, 5, Result.BAD_ORDER) == bytes(5)


@case
async def the_driver_gives_no_wrong_byte(dut):
    driver = await Squeezer(dut).start()
    lane = await driver.handle()
    for number in [n for n, offer in enumerate(driver.offers) if not offer.extendable][:1]:
        assert await driver.call("start", lane, number) == Result.OK
        assert await driver.squeeze(lane, 5, Result.BAD_ARGUMENT) == bytes(5)

    assert await driver.call("start", lane, driver.xofs[0]) == Result.OK
    await driver.squeeze(lane, 1)
    await driver.squeeze(ctypes.create_string_buffer(lane.raw), 9)
    assert await driver.squeeze(lane, 1, Result.BAD_ORDER) == bytes(1)

    assert await driver.call("start", lane, driver.xofs[0]) == Result.OK
    await driver.squeeze(lane, 1)
    driver.reset_at = driver.base + Register.OUTPUT
    assert await driver.squeeze(lane, 8, Result.REFUSED) == bytes(8)

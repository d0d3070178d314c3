"""cocotb's tests of the C driver. It runs natively in a thread, and reaches the bus model."""

import ctypes
import hashlib
import hmac
from enum import IntEnum

from cocotb.task import bridge, resume
from cocotb.triggers import RisingEdge

from hashsoc.gateware.bus.register_map import LANE_BYTES, Event, Register, Status, identity
from tests.soc.export.bus.harness import MODULE, case
from tests.soc.export.bus.register_cases import Bench

BASE = 0x4000_0000
HANDLE_BYTES = 256
Result = IntEnum("Result", "OK NOT_FOUND BAD_ARGUMENT BAD_ORDER REFUSED TIMED_OUT", start=0)
size_t, word = ctypes.c_size_t, ctypes.c_uint32


class Driver(Bench):
    """Handles are of the last lane, whose registers start at `base`."""

    async def start(self, stalls=0.0):
        await super().start(stalls)
        self.library = ctypes.CDLL(f"{self.folder}/driver.so")
        self.base, self.overrides, self.reset_at = (self.lanes - 1) * LANE_BYTES, {}, None
        self.output = ctypes.create_string_buffer(256)
        self.callbacks = (
            ctypes.CFUNCTYPE(word, word)(lambda at: resume(self.driver_reads)(at - BASE)),
            ctypes.CFUNCTYPE(None, word, word)(lambda at, v: resume(self.write)(at - BASE, v)),
        )
        self.library.connect_bus(*self.callbacks)
        return self

    async def driver_reads(self, address):
        if address == self.reset_at:
            await self.reset()
        return self.overrides.get(address) or await self.read(address, address == self.reset_at)

    async def call(self, name, handle, *arguments):
        function = getattr(self.library, f"{MODULE}_{name}")
        return await bridge(lambda: function(handle, *arguments))()

    async def handle(self):
        handle = ctypes.create_string_buffer(b"\xff" * HANDLE_BYTES)
        assert await self.call("init", handle, size_t(BASE), self.lanes - 1) == Result.OK
        return handle

    async def run(self, handle, steps, result=Result.OK):
        """Each of `steps` must give `result`. The algorithm is 0, and an update adds "abcde"."""
        text = (b"abcde", size_t(5))
        arguments = {"start": [0], "update": text, "end": [], "digest": [self.output]}
        arguments["compute"] = [0, *text, self.output]
        for step in steps.split():
            assert await self.call(step, handle, *arguments[step]) == result, step

    async def has_no_message(self, handle):
        await self.run(handle, "digest update end digest", Result.BAD_ORDER)
        assert not any(self.output.raw)

    def check(self, data, number=0):
        assert self.output.raw == self.digest(number, data).ljust(len(self.output), b"\0")
        self.output.raw = bytes(len(self.output))


@case
async def whole_messages_and_pieces(dut):
    driver = await Driver(dut).start()
    call, lane = driver.call, await driver.handle()
    await driver.has_no_message(lane)
    for size in (0, 3, driver.block_bytes + 2):
        number, data = driver.message(size)
        assert await call("compute", lane, number, data, size_t(size), driver.output) == Result.OK
        driver.check(data, number)

    # An abandoned message, then one in pieces that ends with an interrupt.
    number, data = driver.message(30)
    for pieces in ([b"abcde"], [data[:1], data[1:3], b"", data[3:17], data[17:]]):
        assert await call("start", lane, number) == Result.OK
        for piece in pieces:
            assert await call("update", lane, piece, size_t(len(piece))) == Result.OK
    await driver.run(lane, "digest", Result.BAD_ORDER)
    await call("enable_interrupt", lane, Event.DONE.value)
    await driver.run(lane, "end")
    await RisingEdge(dut.irq)
    assert await call("events", lane) == Event.DONE
    await driver.run(lane, "digest digest")
    assert not await driver.irq()
    driver.check(data, number)


@case
async def hmac_in_one_piece_and_in_several(dut):
    driver = await Driver(dut).start()
    call, lane, block = driver.call, await driver.handle(), driver.block_bytes
    names = {number: offer.name.replace("-", "_") for number, offer in enumerate(driver.offers)}
    known = [number for number in names if names[number] in hashlib.algorithms_guaranteed]
    if not known:
        assert not hasattr(driver.library, f"{MODULE}_hmac")
        return

    def check(key, data, number):
        assert driver.output.raw.startswith(hmac.digest(key, data, names[number]))
        assert bytes(byte ^ 0x36 for byte in key[:8].ljust(8, b"\0")) not in lane.raw

    for i, size in enumerate((0, 5, block, block + 1)):
        number, key, data = known[i % len(known)], driver.random.randbytes(size), bytes(range(size))
        arguments = (number, key, size_t(size), data, size_t(size), driver.output)
        assert await call("hmac", lane, *arguments) == Result.OK
        check(key, data, number)
    assert await call("start_hmac", lane, number, b"secret", size_t(6)) == Result.OK
    await driver.run(lane, "digest", Result.BAD_ORDER)
    await driver.run(lane, "update update end digest digest")
    check(b"secret", b"abcde" * 2, number)

    driver.output.raw = bytes(len(driver.output))
    assert await call("start_hmac", lane, number, b"secret", size_t(6)) == Result.OK
    await driver.run(lane, "compute")
    driver.check(b"abcde")
    assert await call("start_hmac", lane, len(names), b"", size_t(0)) == Result.BAD_ARGUMENT
    await driver.has_no_message(lane)


@case
async def a_wipe_ends_every_message(dut):
    driver = await Driver(dut).start()
    lane, other = await driver.handle(), await driver.handle()
    for steps in ("start update", "start update end"):
        await driver.run(lane, steps)
        assert await driver.call("wipe", other) == Result.OK
        await driver.has_no_message(lane)
    await driver.run(lane, "compute")
    driver.check(b"abcde")


@case
async def trouble_in_the_core_gives_no_digest(dut):
    driver = await Driver(dut).start()
    lane = await driver.handle()
    await driver.run(lane, "start")
    await driver.write(driver.base + Register.DATA, 1, size=2, refused=True)
    await driver.run(lane, "end")
    await driver.run(lane, "digest", Result.REFUSED)

    await driver.run(lane, "start end")
    driver.reset_at = driver.base + Register.DIGEST + driver.offers[0].digest_bits // 8 - 4
    await driver.run(lane, "digest", Result.REFUSED)

    driver.overrides[driver.base + Register.STATUS] = Status.BUSY.value
    await driver.run(lane, "digest start", Result.TIMED_OUT)
    assert not any(driver.output.raw)


@case
async def a_refused_call_ends_the_message(dut):
    driver = await Driver(dut).start()
    lane = await driver.handle()
    for steps in ("start update", "start update end"):
        await driver.run(lane, steps)
        assert await driver.call("start", lane, len(driver.offers)) == Result.BAD_ARGUMENT
        await driver.has_no_message(lane)
    assert await driver.call("events", lane) == 0

    for without_start in ("update", "end"):
        await driver.run(lane, "start end")
        await driver.run(lane, without_start, Result.BAD_ORDER)
        await driver.has_no_message(lane)

    await driver.run(lane, "start end compute")
    driver.check(b"abcde")
    await driver.has_no_message(lane)


@case
async def a_refused_init_leaves_no_lane(dut):
    driver = await Driver(dut).start()
    for base, number, result in (
        (BASE, driver.lanes, Result.BAD_ARGUMENT),
        (BASE + 4, 0, Result.NOT_FOUND),
    ):
        await driver.run(lane := await driver.handle(), "start end")
        assert await driver.call("init", lane, size_t(base), number) == result
        await driver.has_no_message(lane)
        await driver.run(lane, "start compute", Result.NOT_FOUND)


@case
async def a_second_handle_takes_the_lane(dut):
    driver = await Driver(dut).start()
    first, second = await driver.handle(), await driver.handle()
    for earlier, before, after in (
        ("start update", "start update", "end digest"),
        ("start end", "start update end", "digest"),
    ):
        await driver.run(first, earlier)
        await driver.run(second, before)
        await driver.has_no_message(first)
        await driver.run(second, after)
        driver.check(b"abcde")

    # Neither a new handle nor its refused start disturbs the message.
    await driver.run(first, "start update")
    assert await driver.call("start", await driver.handle(), 99) == Result.BAD_ARGUMENT
    await driver.run(first, "end digest")
    driver.check(b"abcde")


@case
async def only_one_copy_of_a_handle_goes_on(dut):
    driver = await Driver(dut).start()
    await driver.run(original := await driver.handle(), "start update")
    await driver.run(copy := ctypes.create_string_buffer(original.raw), "update")
    await driver.has_no_message(original)
    await driver.run(copy, "end digest")
    driver.check(b"abcde" * 2)


@case
async def other_lanes_and_cores_are_independent(dut):
    """driver_on_model.c allows two cores. The second has only the registers that `start` reads."""
    driver = await Driver(dut).start()
    await driver.run(lane := await driver.handle(), "start update")
    other = ctypes.create_string_buffer(HANDLE_BYTES)
    for number in range(driver.lanes - 1):
        assert await driver.call("init", other, size_t(BASE), number) == Result.OK
        await driver.run(other, "start")
    for core, result in ((0x10000, Result.OK), (0x20000, Result.BAD_ARGUMENT)):
        for number in range(driver.lanes):
            at = core + number * LANE_BYTES
            driver.overrides[at + Register.ID] = identity(driver.selection)
            driver.overrides[at + Register.STATUS] = Status.BUSY.value
            assert await driver.call("init", other, size_t(BASE + core), number) == result
        await driver.run(other, "start", Result.NOT_FOUND if result else Result.TIMED_OUT)
    await driver.run(lane, "end digest")
    driver.check(b"abcde")

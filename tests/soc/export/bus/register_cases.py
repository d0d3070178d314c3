"""cocotb's tests of a core on AXI4-Lite or Wishbone."""

import cocotb
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiResp
from cocotbext.wishbone.driver import WBOp, WishboneMaster

from hashsoc.gateware.bus.register_map import LANE_BYTES, Event, Register, Status, identity
from tests.soc.export.bus.harness import Harness, case

WISHBONE = {"cyc": "cyc_i", "stb": "stb_i", "we": "we_i", "adr": "adr_i", "sel": "sel_i"}
WISHBONE |= {"datwr": "dat_i", "datrd": "dat_o", "ack": "ack_o"}


class Bench(Harness):
    async def start(self, stalls=0.0):
        self.stalls, self.reset_port.value = stalls, self.reset_level
        await ClockCycles(self.clock, 1)
        if self.bus == "wishbone":
            self.master = WishboneMaster(self.dut, "wb", self.clock, signals_dict=WISHBONE)
        else:
            bus = AxiLiteBus.from_prefix(self.dut, "s_axi")
            self.master = AxiLiteMaster(bus, self.clock, self.reset_port, False)
            writer, reader = self.master.write_if, self.master.read_if
            channels = (writer.aw_channel, writer.w_channel, writer.b_channel)
            for channel in (*channels, reader.ar_channel, reader.r_channel) if stalls else ():
                channel.set_pause_generator(self.pauses(stalls))
        await self.reset()
        return self

    async def write(self, address, *values, size=4, refused=False):
        """Several values go to the one address, with as few gaps as the master allows."""
        if self.bus == "wishbone":
            idle = (self.random.random() < self.stalls for _ in values)
            operations = [WBOp(address, value, next(idle), 2**size - 1) for value in values]
            if operations:
                await self.master.send_cycle(operations)
            return
        data = (value.to_bytes(size, "little") for value in values)
        for task in [cocotb.start_soon(self.master.write(address, word)) for word in data]:
            assert (await task).resp == (AxiResp.SLVERR if refused else AxiResp.OKAY)

    async def read(self, address, refused=False):
        if self.bus == "wishbone":
            (reply,) = await self.master.send_cycle([WBOp(address)])
            return int(reply.datrd)
        reply = await self.master.read(address, 4)
        assert reply.resp == (AxiResp.SLVERR if refused else AxiResp.OKAY)
        return int.from_bytes(reply.data, "little")

    async def send(self, base, data, end=True):
        whole, odd = divmod(len(data), 4)
        data += self.random.randbytes(4)
        words = [int.from_bytes(data[4 * i : 4 * i + 4], "little") for i in range(whole + 1)]
        await self.write(base + Register.DATA, *words[:-1])
        await self.write(base + Register.LAST + 4 * odd, *words[-1:] * end)

    async def check_digest(self, base, number, data):
        while (status := await self.read(base + Register.STATUS)) == Status.BUSY:
            await ClockCycles(self.clock, 20)
        assert status == Status.VALID
        expected = self.digest(number, data)
        words = [await self.read(base + Register.DIGEST + at) for at in range(0, len(expected), 4)]
        assert b"".join(word.to_bytes(4, "little") for word in words) == expected

    async def check_message(self, size, base=0):
        number, data = self.message(size)
        await self.write(base + Register.START, number)
        await self.send(base, data)
        await self.check_digest(base, number, data)
        assert await self.read(base + Register.EVENTS) == Event.DONE

    async def irq(self):
        await ClockCycles(self.clock, 2)
        return int(self.dut.irq.value)


@case
async def every_ending_with_stalls(dut):
    bench = await Bench(dut).start(stalls=0.3)
    assert await bench.read(Register.ID) == identity(bench.selection)
    for i, size in enumerate((0, 1, 2, 3, 4, bench.block_bytes, bench.block_bytes + 7)):
        await bench.check_message(size, i % bench.lanes * LANE_BYTES)


@case
async def lanes_take_turns_at_full_speed(dut):
    bench = await Bench(dut).start()
    messages = {
        LANE_BYTES * i: bench.message(5 * bench.block_bytes + i) for i in range(bench.lanes)
    }
    for base, (number, data) in messages.items():
        await bench.write(base + Register.START, number)
        await bench.send(base, data[:12], end=False)
    for base, (_, data) in messages.items():
        sending = cocotb.start_soon(bench.send(base, data[12:]))
        while bench.bus == "axi-lite" and not sending.done():
            assert await bench.read(Register.ID) == identity(bench.selection)
        await sending
    for base, message in messages.items():
        await bench.check_digest(base, *message)


@case
async def the_interrupt_follows_the_enabled_events(dut):
    bench = await Bench(dut).start()
    base = (bench.lanes - 1) * LANE_BYTES
    await bench.check_message(1, base)
    assert not await bench.irq()
    await bench.write(base + Register.ENABLE, Event.DONE)
    assert await bench.irq() and await bench.read(base + Register.ENABLE) == Event.DONE
    await bench.write(base + Register.START, 0)
    await bench.write(base + Register.ID, 0, refused=True)
    await bench.send(base, b"abc")
    assert not await bench.irq()
    await RisingEdge(dut.irq)
    await bench.write(base + Register.EVENTS, Event.DONE)
    assert not await bench.irq()
    await bench.check_digest(base, 0, b"abc")
    await bench.write(base + Register.ENABLE, Event.BAD_ACCESS)
    assert await bench.irq()


@case
async def misuse_sets_an_error_and_changes_nothing_else(dut):
    bench = await Bench(dut).start()

    async def refused(event, address, *value, size=4):
        if value:
            await bench.write(address, *value, size=size, refused=True)
        else:
            assert await bench.read(address, refused=True) == 0
        assert await bench.read(Register.EVENTS) & ~Event.DONE.value == event
        await bench.write(Register.EVENTS, event)

    for address, *value in ((Register.DATA, 1), (Register.LAST, 1), (Register.DIGEST,)):
        await refused(Event.BAD_ORDER, address, *value)
    for number in (len(bench.offers), 0x8000_0000):
        await refused(Event.BAD_ALGORITHM, Register.START, number)
    assert await bench.read(Register.STATUS) == 0

    number, data = bench.message(4 * bench.block_bytes)
    await bench.write(Register.START, number)
    await bench.send(0, data[:4], end=False)
    await refused(Event.BAD_ORDER, Register.START, len(bench.offers) - 1 - number)
    await refused(Event.BAD_ORDER, Register.DIGEST)
    await refused(Event.BAD_ACCESS, Register.DATA, 7, size=1)
    for address in (Register.ID, Register.STATUS, Register.OUTPUT, 0x30, Register.DIGEST):
        await refused(Event.BAD_ACCESS, address, 1)
    for address in (Register.START, Register.DATA, Register.WIPE, Register.LAST + 4, 0x7C):
        await refused(Event.BAD_ACCESS, address)
    if bench.lanes.bit_count() > 1:
        await bench.write(bench.lanes * LANE_BYTES + Register.DATA, 1, refused=True)
        assert await bench.read(bench.lanes * LANE_BYTES, refused=True) == 0
    await bench.send(0, data[4:])
    await refused(Event.BAD_ORDER, Register.START, 0)
    await refused(Event.BAD_ORDER, Register.DATA, 0)
    await bench.check_digest(0, number, data)
    if (beyond := Register.DIGEST + bench.offers[number].digest_bits // 8) < LANE_BYTES:
        await refused(Event.BAD_ACCESS, beyond)


@case
async def reset_in_mid_message(dut):
    bench = await Bench(dut).start()
    for end in (False, True):
        await bench.write(Register.ENABLE, 0xF)
        await bench.write(Register.START, 0)
        await bench.write(Register.ID, 0, refused=True)
        await bench.send(0, bytes(bench.block_bytes + 12), end)
        await bench.reset()
        state = [await bench.read(r) for r in (Register.STATUS, Register.EVENTS, Register.ENABLE)]
        assert state == [0, 0, 0] and not await bench.irq()
        await bench.check_message(6)

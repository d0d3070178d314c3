"""cocotb's tests that a reset, or WIPE, leaves nothing of a message in the simulated state."""

from cocotb.handle import ArrayObject
from cocotb.triggers import ClockCycles, RisingEdge

from hashsoc.gateware.bus.register_map import LANE_BYTES, Register, Status
from tests.soc.export.bus.harness import case
from tests.soc.export.bus.register_cases import Bench
from tests.soc.export.bus.stream_cases import Stream


def state(dut):
    """Every register, wire and word of RAM, as a string of bits."""
    handles = (each for h in dut for each in (h if isinstance(h, ArrayObject) else [h]))
    return {handle._path: str(handle.value) for handle in handles if hasattr(handle, "value")}


def holds(values, secrets):
    """Whether they have any aligned four bytes of `secrets`, in either order."""
    words = (secret[at : at + 4] for secret in secrets for at in range(0, len(secret) - 3, 4))
    patterns = {f"{int.from_bytes(w, order):032b}" for w in words for order in ("little", "big")}
    text = " ".join(values.values())
    return any(pattern in text for pattern in patterns)


async def check(dut, fill, wipe):
    """`wipe` must lead to one state, whatever came before."""
    await wipe()
    clean = state(dut)
    for ended in (True, False):
        secrets = await fill(ended)
        assert holds(state(dut), secrets)
        await wipe()
        assert not holds(state(dut), secrets) and state(dut) == clean


async def on_a_stream(dut):
    bench = Stream(dut)

    async def fill(ended):
        frames = [bench.beats(2 * bench.block_bytes + 9, lane) for lane in range(bench.lanes)]
        for beats in frames:
            bench.send(beats)
        secrets = [b"".join(beat[0] for beat in beats) for beats in frames]
        secrets += [digests[-1] for digests in bench.expected]
        await (bench.check() if ended else ClockCycles(bench.clock, 12))
        return secrets

    async def wipe():
        bench.source.clear()
        await bench.reset()
        for port in ("tdata", "tkeep", "tlast", "tid", "tuser"):
            if hasattr(dut, f"s_axis_{port}"):
                getattr(dut, f"s_axis_{port}").value = 0
        await RisingEdge(dut.s_axis_tready)
        await ClockCycles(bench.clock, 1)

    await check(dut, fill, wipe)


async def on_registers(dut):
    bench = await Bench(dut).start()

    async def fill(ended):
        secrets = []
        for base in range(0, bench.lanes * LANE_BYTES, LANE_BYTES):
            number, data = bench.message(2 * bench.block_bytes + 9)
            await bench.write(base + Register.START, number)
            await bench.send(base, data, ended)
            if ended:
                await bench.check_digest(base, number, data)
            secrets += [data, bench.digest(number, data)]
        return secrets

    async def by_register():
        await bench.write(Register.WIPE, 0)
        await bench.write(Register.ENABLE, 0)
        await ClockCycles(bench.clock, 2)

    async def by_reset():
        await bench.reset()
        await bench.write(Register.ENABLE, 0)
        assert await bench.read(Register.STATUS) == Status(0)

    async def without_read_address():
        """The master still drives the address of its last read, which the core copies."""
        if bench.bus == "axi-lite":
            dut.s_axi_araddr.value = 0
        await by_register()

    await check(dut, fill, without_read_address)
    await check(dut, fill, by_reset)
    await bench.check_message(5)


@case
async def nothing_remains(dut):
    await (on_a_stream if hasattr(dut, "s_axis_tdata") else on_registers)(dut)

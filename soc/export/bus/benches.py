"""The test benches of cores on buses, which hash messages with known digests."""

from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path
from string import Template

from hashsoc.gateware.bus.hasher import BusCore
from hashsoc.gateware.bus.register_map import LANE_BYTES, Event, Register, Status, identity
from hashsoc.gateware.bus.selection import Offer, Selection
from hashsoc.soc.export import testbench
from hashsoc.soc.export.bus import answers
from hashsoc.soc.export.testbench import Exchange, Message

TEMPLATE = Path(__file__).with_name("registers_tb.v")
MASTERS = {"AXI4-Lite": "axi_lite_master.v", "Wishbone": "wishbone_master.v"}


class Step(IntEnum):
    """As `registers_tb.v` has them."""

    WRITE = 0
    READ = 1
    AWAIT_IRQ = 2


def stream(selection: Selection, top: BusCore, module: str) -> dict[str, str]:
    """Uses the bench of a core with its own ports."""
    engine, offers = selection.engine, selection.offers
    rated = next((offer for offer in offers if offer.algorithm == engine.core.rated), offers[0])
    timed = [[(rated, m) for m in run] for run in testbench.timed_runs(engine, rated.algorithm)]
    inputs = {name: f"s_axis_t{name}" for name in ("data", "keep", "id", "user", "last")}
    inputs["bytes"] = "output_bytes"
    fields = {n: len(top.ports[port].signal) for n, port in inputs.items() if port in top.ports}
    size = fields["keep"]

    def exchange(lane: int, offer: Offer, message: Message) -> Exchange:
        data, turns = message.data[: message.bits // 8], dict[int, list[dict[str, int]]]()
        length = len(message.digest) or offer.digest_bits // 8
        for at in range(0, max(len(data), 1), size):
            part = data[at : at + size]
            beat = {"data": int.from_bytes(part, "little"), "keep": 2 ** len(part) - 1}
            beat |= {"id": lane, "user": offers.index(offer), "last": at + size >= len(data)}
            beat |= {"bytes": 0 if length == offer.digest_bits // 8 else length}
            turns.setdefault(at // offer.algorithm.block_bytes, []).append(beat)
        title = f"lane {lane}: {message.title}"
        return Exchange(title, lane, [*turns.values()], [message.digest], length)

    runs = [
        [exchange(i % engine.lanes, *case) for i, case in enumerate(cases)]
        for cases in (answers.cases(selection), *timed)
    ]
    ports = {"aclk": "clk", "aresetn": "!rst"}
    ports |= {f"s_axis_t{name}": f"sink_{name}" for name in ("valid", "ready")}
    results = ("valid", "ready", "data", "keep", "last")
    ports |= {f"m_axis_t{name}": f"source_{name}" for name in results}
    ports |= {"m_axis_tid": "source_lane"} if "id" in fields else {}
    ties = {} if "id" in fields else {"source_lane": "0"}
    wiring = testbench.Wiring(fields, inputs, ports, size, ties, top.wiper.cycles)
    return testbench.render(engine, module, runs, wiring)


def registers(selection: Selection, top: BusCore, module: str) -> dict[str, str]:
    cases = answers.cases(selection)
    lines = ["// step, address, data", "// the identity, and an error"]
    lines += [
        _step(Step.READ, Register.ID, identity(selection)),
        _step(Step.WRITE, Register.DATA, 0),
        _step(Step.READ, Register.EVENTS, Event.BAD_ORDER),
    ]
    for i, (offer, message) in enumerate(cases):
        lane = i % selection.engine.lanes
        lines.append(f"// lane {lane}: {message.title}")
        lines += _steps(lane * LANE_BYTES, selection.offers.index(offer), offer, message)

    master = Template(TEMPLATE.with_name(MASTERS[top.standard]).read_text())
    address_bits = (LANE_BYTES * selection.engine.lanes - 1).bit_length()
    bench = Template(TEMPLATE.read_text()).substitute(
        engine=selection.engine.behind_padding.name,
        module=module,
        address_bits=address_bits,
        master=master.substitute(module=module).rstrip(),
        steps=sum(not line.startswith("//") for line in lines),
        timeout=5000 + 40 * selection.engine.cycles_per_block + top.wiper.cycles,
        answers=len(cases),
    )
    return {f"{module}_tb.v": bench, f"{module}_stimulus.hex": "\n".join(lines) + "\n"}


def _steps(base: int, number: int, offer: Offer, message: Message) -> Iterator[str]:
    def word(data: bytes, index: int) -> int:
        return int.from_bytes(data[4 * index : 4 * index + 4], "little")

    whole, odd = divmod(message.bits // 8, 4)
    yield _step(Step.WRITE, base + Register.START, number)
    yield _step(Step.WRITE, base + Register.ENABLE, Event.DONE)
    yield from (
        _step(Step.WRITE, base + Register.DATA, word(message.data, i)) for i in range(whole)
    )
    yield _step(Step.WRITE, base + Register.LAST + 4 * odd, word(message.data, whole))
    yield _step(Step.AWAIT_IRQ, 0, 1)
    yield _step(Step.READ, base + Register.STATUS, Status.VALID)
    for i in range(offer.digest_bits // 32):
        yield _step(Step.READ, base + Register.DIGEST + 4 * i, word(message.digest, i))
    if 8 * len(message.digest) > offer.digest_bits:
        for i in range(len(message.digest) // 4):
            yield _step(Step.READ, base + Register.OUTPUT, word(message.digest, i))
    yield _step(Step.READ, base + Register.EVENTS, Event.DONE)
    yield _step(Step.WRITE, base + Register.EVENTS, Event.DONE)
    yield _step(Step.AWAIT_IRQ, 0, 0)


def _step(step: Step, address: int, data: int) -> str:
    return f"{step:x}_{address:04x}_{data:08x}"

"""The DMA and its buffer alone, placed and routed on an LFE5U-85F-8. It takes some minutes.

It is synthesised by the script that bitstreams use. The cores' ports, the CPU's bus and the
registers are ports of the design, so paths from and to them are not timed.
`pytest -s -m full tests/gateware/dma/test_clock.py` prints the figures.
"""

import json
import re

import pytest
from litex.build.generic_platform import GenericPlatform
from migen import ClockDomain, Module

from hashsoc.bench.flow import NEXTPNR
from hashsoc.gateware.buffer import MessageBuffer
from hashsoc.gateware.catalogue import find_engine
from hashsoc.gateware.core import Core
from hashsoc.gateware.dma.datapath import Datapath
from hashsoc.gateware.dma.port import Slot
from hashsoc.soc.flow import ecp5
from hashsoc.soc.flow.ecp5 import core_layout
from hashsoc.soc.flow.yowasp import SECONDS_PER_RUN

PORTS = {"luffa256:x8-ppl10": 256, "skein512:x4-ppl5": 64}
"""A block in every cycle for ten lanes, and the widest side band."""
BUFFER_BYTES, BANKS, ADDRESS_BITS = 64 * 1024, 2, 16
TARGET_MHZ = 150


def dma_alone():
    top, row_bits = Module(), BANKS * max(PORTS.values())
    slots = [Slot(Core(find_engine(n), PORTS[n]), "engine", i) for i, n in enumerate(PORTS)]
    top.submodules.dma = dma = Datapath(slots, ADDRESS_BITS, row_bits, BANKS, batches=True)
    top.submodules.buffer = buffer = MessageBuffer(BUFFER_BYTES, row_bits, [], BANKS, 32)
    top.comb += dma.connect(buffer), dma.outside_fault.eq(buffer.fault)
    ends = [dma.descriptors, dma.sequencer.sink, dma.events, buffer.bus]
    ends += [end for slot in slots for end in (slot.core.sink, slot.core.source)]
    ports = {signal for end in ends for signal in end.flatten()} | {dma.fault}
    for name in ("sys", "dma", "engine"):
        top.clock_domains += (domain := ClockDomain(name))
        ports |= {domain.clk, domain.rst}
    return GenericPlatform("dma", []).get_verilog(top, ios=ports, name="dma").main_source


@pytest.mark.full
def test_the_dma_alone_meets_its_clock(tmp_path):
    (tmp_path / "dma.v").write_text(dma_alone())
    ecp5.synthesise(tmp_path, "dma")
    arguments = [*NEXTPNR, "--json", "dma.json", "--report", "report.json"]
    core_layout.place(tmp_path, arguments, seed=1, seconds=SECONDS_PER_RUN)
    figures = json.loads((tmp_path / "report.json").read_text())
    mhz = {re.search("sys|dma|engine", n)[0]: f["achieved"] for n, f in figures["fmax"].items()}
    print(mhz, {name: use["used"] for name, use in figures["utilization"].items() if use["used"]})
    assert mhz["dma"] >= TARGET_MHZ

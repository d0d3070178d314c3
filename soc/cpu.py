"""VexRiscv's `standard` variant, changed to fetch straight from the ROM and to store at once.

Its instruction cache maps 4 KiB directly, so the firmware's speed would depend on where the linker
puts each function. But the ROM is block RAM, as quick as the cache, and has a second port to spare.
So `rom_fetch.v` takes the cache's place in the build's copy of VexRiscv.v, and reads that port. The
ROM stays one memory with one image. Code runs from the ROM only: any other fetch traps.

A load or a store at an address where there is no memory traps too, and so does a store to the ROM.
The ROM's first `NULL_BYTES` can be run but not read, which catches null pointers.

In a run of accesses, each costs these cycles:

    A store to SRAM or to the buffer    1
    A store to a CSR                    2
    A load that hits the data cache     1
    A load from a CSR or the buffer     4

The CPU queues two stores, so a store that follows other instructions costs 1 wherever it goes.
"""

import re
from functools import partial
from pathlib import Path
from typing import Any

from litex.soc.interconnect import wishbone
from migen import READ_FIRST, Signal

from hashsoc.gateware.logic import Value, below
from hashsoc.soc.flow.tools import ToolError

SOURCE = "VexRiscv.v"
ROM_FETCH = Path(__file__).with_name("rom_fetch.v")
ROM_PORTS = {
    "rom_address": "output [29:0]",
    "rom_read": "output",
    "rom_word": "input [31:0]",
    "fetched_address": "output [31:0]",
    "fetched_from_rom": "input",
}
PERMISSION_PORTS = {
    "data_address": "output [31:0]",
    "data_readable": "input",
    "data_writable": "input",
}
NULL_BYTES = 256
# One memory with byte enables takes two block RAMs. VexRiscv's four, one for each byte, take four.
CACHE_MEMORY = """\
  (* ram_style = "block" *) reg [31:0] ways_0_data [0:1023];
"""
CACHE_READ = """\
      {_zz_ways_0_datasymbol_read_3, _zz_ways_0_datasymbol_read_2, _zz_ways_0_datasymbol_read_1,
       _zz_ways_0_datasymbol_read} <= ways_0_data[dataReadCmd_payload];
"""
SAVINGS = {
    r"(?:^  [^\n]* ways_0_data_symbol\d \[0:1023\];\n){4}": CACHE_MEMORY,
    r"(?:^ +\w+ <= ways_0_data_symbol\d\[\w+\];\n){4}": CACHE_READ,
    **{
        rf"ways_0_data_symbol{i}\[dataWriteCmd_payload_address\]": (
            f"ways_0_data[dataWriteCmd_payload_address][{8 * i} +: 8]"
        )
        for i in range(4)
    },
    # The CPU bypasses a register that is read as it is written, so Yosys need not.
    r"reg \[31:0\] RegFilePlugin_regFile ": "(* no_rw_check *) reg [31:0] RegFilePlugin_regFile ",
    # Nothing interrupts. These are the CSRs for the mask and the state of 32 interrupt lines.
    r"\(decode_INSTRUCTION\[31 : 20\] == 12'hbc0\)": "1'b0",
    r"\(decode_INSTRUCTION\[31 : 20\] == 12'hfc0\)": "1'b0",
}
"""Edits to VexRiscv.v that make it smaller: a pattern, and what replaces it."""


def connect_directly(soc: Any) -> None:
    """Wires the CPU of a LiteX SoC to its ROM. The build must then call `replace_cache`."""
    port = soc.rom.mem.get_port(has_re=True, mode=READ_FIRST)
    address = Signal(30, name="fetch_address")
    fetched, from_rom = Signal(32, name="fetched_address"), Signal(name="fetched_from_rom")
    soc.specials += port
    soc.comb += port.adr.eq(address), from_rom.eq(_within(fetched, 0, soc.bus.regions["rom"].size))
    soc.cpu.cpu_params.update(
        o_rom_address=address,
        o_rom_read=port.re,
        i_rom_word=port.dat_r,
        o_fetched_address=fetched,
        i_fetched_from_rom=from_rom,
    )
    # The instruction bus is idle now, and one master needs no arbiter.
    del soc.bus.masters["cpu_bus0"]
    soc.bus.masters["cpu_bus1"] = _with_quick_stores(soc, soc.cpu.dbus)


def check_accesses(soc: Any) -> None:
    """Tells the CPU where it may load and store. Call it once the SoC has all its memories."""
    address = Signal(32, name="data_address")
    readable, writable = Signal(name="data_readable"), Signal(name="data_writable")
    within = partial(_within, address)
    rom, sram, buffer = (soc.bus.regions[name] for name in ("rom", "sram", "buffer"))
    registers = within(soc.mem_map["csr"], 4 << soc.csr.address_width)
    soc.comb += [
        writable.eq(
            within(sram.origin, sram.size) | within(buffer.origin, buffer.size) | registers
        ),
        readable.eq(writable | within(rom.origin, rom.size) & ~within(rom.origin, NULL_BYTES)),
    ]
    soc.cpu.cpu_params.update(
        o_data_address=address, i_data_readable=readable, i_data_writable=writable
    )


def _within(address: Value, origin: int, size: int) -> Value:
    bits = (size - 1).bit_length()
    return (address[bits:] == origin >> bits) & below(address[:bits], size)


def _with_quick_stores(soc: Any, cpu: wishbone.Interface) -> wishbone.Interface:
    """Returns the bus behind `cpu`, on which a store below the I/O region ends in its first cycle.

    LiteX's SRAM writes in that cycle, but acknowledges in the next. That late `ack` is dropped.
    A store to a CSR keeps its second cycle, in which it takes effect, so a load after it sees that.
    """
    bus = wishbone.Interface(data_width=32, address_width=32, addressing="word")
    storing, stored = Signal(name="storing"), Signal(name="stored")
    soc.sync += stored.eq(storing)
    soc.comb += [
        *cpu.connect(bus, omit={"ack"}),
        storing.eq(cpu.cyc & cpu.stb & cpu.we & ~cpu.adr[-1]),
        cpu.ack.eq(storing | bus.ack & ~stored),
    ]
    return bus


def replace_cache(verilog: str) -> str:
    """Returns VexRiscv.v with `rom_fetch.v` for its instruction cache, and the other edits."""
    ports = "".join(f"  {kind} {name},\n" for name, kind in (ROM_PORTS | PERMISSION_PORTS).items())
    connections = "".join(f"    .{name}({name}),\n" for name in ROM_PORTS)
    # The data cache checks permissions, but only of accesses that are not I/O.
    answer = "  assign DBusCachedPlugin_mmuBus_rsp_"
    edits = SAVINGS | {
        rf"^{answer}allowRead = 1'b1;": f"{answer}allowRead = data_readable;",
        rf"^{answer}allowWrite = 1'b1;": f"{answer}allowWrite = data_writable;",
        rf"^{answer}isIoAccess = .*?;": f"{answer}isIoAccess = data_address[31] && data_writable;\n"
        "  assign data_address = dataCache_1_io_cpu_memory_address;",
        r"^module VexRiscv \(\n": f"module VexRiscv (\n{ports}",
        r"^  InstructionCache \w+ \(\n": f"  RomFetch rom_fetch (\n{connections}",
        r"^module InstructionCache \(.*?^endmodule$": ROM_FETCH.read_text(),
    }
    for pattern, text in edits.items():
        before, *after = re.split(pattern, verilog, flags=re.M | re.S)
        if len(after) != 1:
            raise ToolError(
                f"{SOURCE} has {len(after)} matches for '{pattern}', not 1; "
                "install the version of pythondata-cpu-vexriscv in hashsoc's requirements.lock"
            )
        verilog = before + text + after[0]
    # Verilator takes a public signal for an input, and evaluates its logic at every clock edge.
    return verilog.replace("/* verilator public */", "")

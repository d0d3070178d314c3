"""`add_hash_engine` in a stock LiteX SoC, with LiteX's start-up code and a data cache."""

import ctypes
import logging
import shutil
import struct
import subprocess
from contextlib import chdir
from pathlib import Path

import litex.soc
import pytest
from litex.build.generic_platform import GenericPlatform
from litex.gen import LiteXModule
from litex.soc.integration import export
from litex.soc.integration.soc import SoCRegion
from litex.soc.integration.soc_core import SoCCore
from litex.soc.interconnect import wishbone
from litex.soc.interconnect.csr import CSRStorage
from migen import ClockDomain, Signal

from hashsoc.gateware import catalogue
from hashsoc.soc import peripheral
from hashsoc.soc.algorithm_tables import padding_fields
from hashsoc.soc.c_source import initialiser
from hashsoc.soc.export.stimulus import pad
from hashsoc.soc.flow import tools
from hashsoc.soc.generate import undated
from hashsoc.soc.peripheral import add_hash_engine
from hashsoc.soc.sim.verilator import compile_model
from tests.models import model
from tests.programs.cases import api_cases, random_calls
from tests.support import pattern

HERE, LITEX = Path(__file__).parent, Path(litex.soc.__file__).parent
FAULTY, ROM_BYTES, SECRET = 0x9000_0000, 0x20000, 0xD1379EC5
WARNINGS = ["-std=gnu11", "-Wall", "-Wextra", "-Werror"]
NOT_OPEN = ("never-opened", "second-final", "aborted", "after-failed-init")
LANE_LOST = ("longest-unused", "stale-copy")
"""BLAKE3 loses neither message, as its contexts hold all their bytes."""
LINKER_SCRIPT = """
INCLUDE regions.ld
SECTIONS {
    .text : { KEEP(*crt0*(.text)) *(.text* .rodata* .srodata*) . = ALIGN(4); } > rom
    .data : { _fdata = .; *(.data* .sdata*) . = ALIGN(4); _edata = .; } > sram AT > rom
    .bss : { _fbss = .; *(.sbss* .bss*) . = ALIGN(4); _ebss = .; } > sram
}
_fdata_rom = LOADADDR(.data);
_fstack = ORIGIN(sram) + LENGTH(sram);
"""


def stock_soc(**options):
    logging.disable(logging.INFO)
    platform = GenericPlatform("sim", [], name="sim")
    return SoCCore(
        platform,
        50e6,
        integrated_rom_size=ROM_BYTES,
        integrated_sram_size=0x10000,
        with_uart=False,
        **options,
    )


def add_surroundings(soc):
    """Two clocks, a register to print through, and a slave that refuses a read. Gives the ports."""
    ports = {"reset": Signal()}
    soc.crg, soc.host = LiteXModule(), LiteXModule()
    for name in ("sys", "slow"):
        setattr(soc.crg, f"cd_{name}", domain := ClockDomain(name))
        soc.comb += domain.rst.eq(ports["reset"])
        ports[f"clock_{name}"] = domain.clk
    soc.host.out = CSRStorage(8, name="out")
    ports |= {"character": soc.host.out.storage, "written": soc.host.out.re}

    # Only one word, as the CPU fetches the end of a message itself.
    faulty = wishbone.Interface()
    asked = faulty.cyc & faulty.stb
    soc.comb += faulty.err.eq(asked & (faulty.adr[:8] == 2)), faulty.ack.eq(asked & ~faulty.err)
    soc.bus.add_slave("faulty", faulty, SoCRegion(FAULTY, 0x1000, cached=False))
    for name, signal in ports.items():
        signal.name_override = name
    return set(ports.values())


def compile_program(soc, folder):
    (folder / "generated").mkdir()
    (folder / "generated/csr.h").write_text(export.get_csr_header(soc.csr_regions, soc.constants))
    (folder / "generated/soc.h").write_text(export.get_soc_header(soc.constants))
    (folder / "regions.ld").write_text(export.get_linker_regions(soc.mem_regions))
    (folder / "program.ld").write_text(LINKER_SCRIPT)
    gcc, cpu = tools.RISCV_GCC.path(), LITEX / "cores/cpu/vexriscv"
    flags = [*WARNINGS, "-Os", "-ffreestanding", "-nostdlib", "-misa-spec=2.2", "-march=rv32im"]
    flags += [
        "-mabi=ilp32",
        "-I.",
        "-ffunction-sections",
        "-Wl,--gc-sections",
        "-isystem",
        cpu,
        "-isystem",
        LITEX / "software/include",
    ]
    tools.run([gcc, *flags, "-c", cpu / "crt0.S"], folder)
    sources = [
        "crt0.o",
        api_cases.SOURCE,
        random_calls.SOURCE,
        *HERE.glob("peripheral_*.c"),
        *folder.glob("*.c"),
    ]
    flags += [f"-DFAULTY={FAULTY}", f"-DROM_BYTES={ROM_BYTES}", f"-DSECRET={SECRET}u"]
    tools.run([gcc, *flags, *sources, "-Tprogram.ld", "-lgcc"], folder)
    tools.run([gcc.removesuffix("gcc") + "objcopy", "-O", "binary", "a.out", "rom"], folder)
    words = struct.iter_unpack("<I", (folder / "rom").read_bytes().ljust(ROM_BYTES, b"\0"))
    (folder / "top_rom.init").write_text("".join(f"{word:08x}\n" for (word,) in words))


@pytest.fixture(
    scope="module",
    params=[
        ("sha256:x1", "skein256:x4-ppl2"),
        pytest.param(("keccak:x1", "blake256:f2h-ppl2-salt"), marks=pytest.mark.full),
        pytest.param(("ascon:x1", "blake2s:f2h-ppl2"), marks=pytest.mark.full),
        pytest.param(("sha512:x1", "blake3:f4h-par2"), marks=pytest.mark.full),
    ],
    ids=",".join,
)
def run(request, tmp_path_factory):
    """The engines, the lines that the program printed, and the SoC's state at its end."""
    folder, (near, far) = tmp_path_factory.mktemp("peripheral"), request.param
    engines = [catalogue.find_engine(name) for name in request.param]
    (folder / "cases.h").write_text(api_cases.header(cases_of(engines)))
    (folder / "steps.h").write_text(script_for(engines).header())
    soc = stock_soc(bus_bursting=near != "ascon:x1")
    assert "CONFIG_CPU_HAS_DCACHE" in soc.constants
    ports = add_surroundings(soc)
    add_hash_engine(soc, near, "near").write_library(folder)
    add_hash_engine(soc, far, "far", clock_domain="slow").write_library(folder)
    soc.rom.mem.init = [0]
    soc.finalize()
    with chdir(folder):
        soc.platform.get_verilog(soc, ios=ports, name="top").write("top.v")
    (folder / "top.v").write_text(undated((folder / "top.v").read_text()))
    for source, *_ in soc.platform.sources:
        shutil.copy(source, folder)
    compile_program(soc, folder)
    program = compile_model("top", [*sorted(folder.glob("*.v")), HERE / "peripheral_harness.cpp"])
    lines = [line.split() for line in tools.run([program], folder).splitlines()]
    return engines, lines, (folder / "remains").read_bytes()


def cases_of(engines):
    """For the last algorithm of each construction."""
    names = {(e, a.construction): a.name for e in engines for a in e.all_algorithms}
    return [c for (e, _), name in names.items() for c in api_cases.cases_for(e, name, trees=False)]


def test_every_call_of_the_common_header_gives_the_models_digest(run):
    engines, lines, _ = run
    api_cases.check(cases_of(engines), [line for line in lines if len(line) == 4], engines)


def script_for(engines):
    """Of the algorithms whose contexts can be copied, the last four that need no options."""
    copied = [e for e in engines if e.with_implied_ctx.ctx or e.chunks]
    names = [a.name for engine in copied for a in engine.algorithms][-4:]
    return random_calls.Script(names, 5, 150 * bool(names))


def test_random_calls_give_the_right_bytes(run):
    assert [line[0] for line in run[1] if len(line) == 1] == script_for(run[0]).lines


def test_a_short_message_costs_at_most_800_cycles(run):
    engines, lines, _ = run
    costs = {line[1]: int(line[2], 16) for line in lines if line[0] == "cycles"}
    print(costs)
    assert costs.keys() == {"whole", "in-pieces", "long"}
    if engines[0].name == "sha256:x1":
        assert max(costs["whole"], costs["in-pieces"]) <= 800


def test_digests_of_unaligned_buffers_in_pieces(run):
    engines, lines, _ = run
    hashed = [line for line in lines if len(line) == 5]
    unkeyed = [a for engine in engines for a in engine.all_algorithms if not a.takes.required]
    assert len(hashed) == 12 * len(unkeyed) + 8
    for name, seed, size, salted, digest in hashed:
        data, options = pattern(int(seed, 16), int(size, 16)), {}
        if salted == "1":
            options["salt"] = data[: engines[1].core.salt_bytes]
        if name.startswith(("skein", "shake", "cshake")):
            options["length"] = 4 * len(digest)
        assert digest == model(name).digest(data, **options).hex(), (name, size)


def test_interrupts_and_mistakes(run):
    assert {line[0]: int(line[1], 16) for line in run[1] if len(line) == 2} == {
        "unknown": 1,
        "only-lane-taken": 4 * (not run[0][0].with_implied_ctx.ctx),
        "length": 2,
        "salt": 2,
        "key": 2,
        "past-the-rom": 2,
        "bus": 3,
        "boot-rom": 0,
        "left-in-context": 0,
        "interrupts-unasked": 0,
        "busy-on-return": 1,
        "busy-after-interrupt": 0,
        "interrupts": 2,
        "opened-elsewhere": 0,
        "failed-init": 1,
    } | dict.fromkeys(NOT_OPEN, 4) | dict.fromkeys(LANE_LOST, 0 if run[0][1].chunks else 4)


def test_a_scrub_leaves_no_secret_in_any_register_or_ram(run):
    assert api_cases.PATTERN[:16] in run[2], "the search finds api_cases.c's data"
    assert not [order for order in ("little", "big") if SECRET.to_bytes(4, order) in run[2]]


def test_the_library_pads_for_every_algorithm(tmp_path):
    algorithms = catalogue.algorithms()
    table = initialiser([padding_fields(algorithm.padding) for algorithm in algorithms])
    (tmp_path / "pad.c").write_text(
        '#include "hash_bytes.inc"\n#include "hash_padding.inc"\n#include "hashsoc.h"\n'
        f"static const struct hash_padding all[] = {table};\n"
        "const unsigned room = 2 * HASH_MAX_BLOCK_BYTES;\n"
        "unsigned pad(int i, unsigned block, uint8_t *tail, unsigned held, unsigned sent) {\n"
        "const struct hash_tail end = {tail, 0, UINT32_MAX, 8 * held, 8 * sent};\n"
        "return hash_pad_tail(&all[i], block, &end); }\n"
    )
    peripheral.AddedEngine("any", catalogue.find_engine("sha256:x1")).write_library(tmp_path)
    build = ["gcc", *WARNINGS, "-shared", "-fPIC", "pad.c", "-o", "pad.so"]
    subprocess.run(build, cwd=tmp_path, check=True)
    library = ctypes.CDLL(tmp_path / "pad.so")
    room = ctypes.c_uint.in_dll(library, "room").value
    for i, algorithm in enumerate(algorithms):
        size = algorithm.block_bytes
        for sent, held in [(0, 0), *((2 * size, held) for held in range(1, size + 1))]:
            data = pattern(held, sent + held)
            tail = ctypes.create_string_buffer(data[sent:].ljust(2 * room, b"\xff"))
            padded = library.pad(i, size, tail, held, sent)
            assert padded <= room
            assert tail.raw[:padded] == pad(algorithm, data, 8 * len(data))[sent:], algorithm.name


@pytest.mark.parametrize(
    ("options", "arguments", "words"),
    [
        ({}, ["sha256:x9"], "unknown engine"),
        ({}, ["sha256:x1-pad"], "no use for -pad"),
        ({}, ["sha256:x1", "hash_engine"], "C name"),
        ({"csr_data_width": 8}, ["sha256:x1"], "32-bit CSRs"),
    ],
)
def test_refusals(options, arguments, words):
    with pytest.raises(ValueError, match=words):
        add_hash_engine(stock_soc(**options), *arguments)

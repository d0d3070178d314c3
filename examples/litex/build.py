"""Adds a hash engine to a stock litex-boards target, and builds examples/hello for it.

    python examples/litex/build.py build/ecp5-evn

The folder gets the Verilog, with the program in its ROM in place of LiteX's BIOS, and LiteX's
script that builds the bitstream with Yosys and nextpnr. The program prints at 115,200 baud.
"""

import subprocess
import sys
from pathlib import Path

import litex.soc
from litex.soc.integration import export
from litex.soc.integration.common import get_mem_data
from litex_boards.targets.lattice_ecp5_evn import BaseSoC

from hashsoc.soc.peripheral import add_hash_engine

HERE, LITEX = Path(__file__).resolve().parent, Path(litex.soc.__file__).parent


def build_program(soc: BaseSoC, folder: Path, sources: list[Path]) -> Path:
    """Compiles `sources`, and the library in `folder`, with picolibc. Returns the ROM's image."""
    (folder / "generated").mkdir(exist_ok=True)
    (folder / "generated/csr.h").write_text(export.get_csr_header(soc.csr_regions, soc.constants))
    (folder / "generated/soc.h").write_text(export.get_soc_header(soc.constants))
    rom, sram = soc.bus.regions["rom"], soc.bus.regions["sram"]
    memory = {
        "flash": rom.origin,
        "flash_size": rom.size,
        "ram": sram.origin,
        "ram_size": sram.size,
    }
    gcc = [
        *("riscv64-unknown-elf-gcc", "--specs=picolibc.specs", "-march=rv32im", "-mabi=ilp32"),
        *("-O2", "-ffunction-sections", "-misa-spec=2.2", "-I.", f"-I{LITEX}/software/include"),
        f"-I{LITEX}/cores/cpu/vexriscv",
        *(f"-Wl,--defsym=__{name}={value}" for name, value in memory.items()),
    ]
    subprocess.run([*gcc, *sources, *folder.glob("*.c"), "-Tpicolibc.ld"], cwd=folder, check=True)
    objcopy = ["riscv64-unknown-elf-objcopy", "-O", "binary", "a.out", "rom.bin"]
    subprocess.run(objcopy, cwd=folder, check=True)
    return folder / "rom.bin"


def main(output: Path) -> None:
    soc = BaseSoC(sys_clk_freq=48e6, integrated_rom_size=0x8000, bus_bursting=True)
    add_hash_engine(soc, "sha256:x1").write_library(output / "software")
    soc.finalize()
    image = build_program(soc, output / "software", [HERE / "../hello/hello.c", HERE / "console.c"])
    soc.init_rom("rom", get_mem_data(str(image), endianness="little"), auto_size=False)
    soc.build(build_dir=str(output / "gateware"), run=False)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "build/ecp5-evn").resolve())

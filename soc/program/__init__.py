"""Compiles a user's C program, and links it with picolibc and <hashsoc.h> for one SoC."""

import re
import struct
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.soc.flow import tools
from hashsoc.soc.plan import Plan
from hashsoc.soc.program.runtime import (
    INCLUDES,
    PICOLIBC,
    RUNTIME,
    SECTIONS,
    TARGET,
    binutil,
    build_runtime,
)

ROM_IMAGE = "hashsoc_rom.init"
STACK_BYTES = range(2048, 2**20 + 1)
"""The stack gets the SRAM that variables leave, within these limits. With a heap, it gets half."""


class ProgramError(CatalogueError):
    """The program cannot be built. `output` holds the compiler's own lines, if there are any."""

    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        self.output = output


@dataclass(frozen=True)
class Program:
    sources: Sequence[Path]
    flags: Sequence[str] = ()
    """For the compiler. They come after the usual `-O2 -g -Wall`, so they can override those."""
    arguments: Sequence[bytes] = ()
    """For `main`, after the program's name."""

    def check(self) -> str:
        """Raises what can be known before a SoC has been built. Returns GCC's first warnings."""
        if not self.sources:
            raise ProgramError("a program needs at least one C file")
        for source in self.sources:
            try:
                source.open("rb").close()
            except OSError as error:
                raise ProgramError(f"{source}: {error.strerror}") from error
            if source.suffix not in (".c", ".h", ".s", ".S"):
                raise ProgramError(f"{source} is not C or assembly; its name must end in .c or .S")
        return _compile(self, ["-fsyntax-only"])


@dataclass(frozen=True)
class Linked:
    elf: Path
    image: bytes
    """The start of the ROM."""

    def write_rom(self, path: Path, size: int = 0) -> None:
        write_rom(path, self.image, size)

    def with_function_names(self, trap: str) -> str:
        """Adds the function, file and line to each code address in the report of a trap."""

        def locate(match: re.Match[str]) -> str:
            # A return address is that of the instruction after the call.
            address = int(match[2], 16) - 4 * (match[1] == "to")
            if not 0 < address < len(self.image):
                return match[0]
            lines = tools.run([binutil("addr2line"), "-fie", self.elf, hex(address)]).splitlines()
            function, place = lines[0], lines[1].partition(" (discriminator")[0]
            known = "" if place.startswith("??") else f" ({Path(place).name})"
            return f"{match[0]} in {function}{known}"

        return re.sub(r"\b(at|to) (0x[0-9a-f]+)", locate, trap)


def write_rom(path: Path, image: bytes, size: int) -> None:
    """Writes the image as Verilog reads it, filled with zeros to at least `size` bytes."""
    words = struct.iter_unpack("<I", image.ljust(size, b"\0"))
    path.write_text("".join(f"{word:08x}\n" for (word,) in words))


def require_picolibc() -> str:
    """Returns the path of its specs file."""
    found = tools.run([tools.RISCV_GCC.path(), "-print-file-name=picolibc.specs"]).strip()
    if not Path(found).is_absolute():
        raise tools.ToolError(
            "picolibc is missing; install it with `apt install picolibc-riscv64-unknown-elf`, "
            "or build it for your RISC-V GCC"
        )
    return found


def link(
    program: Program,
    plan: Plan,
    generated: Path,
    folder: Path,
    notify: tools.Notify = lambda _: None,
) -> Linked:
    """Builds in `folder`. `generated` holds the SoC's headers, and `notify` gets any warnings."""
    elf, arguments, image = (
        folder.absolute() / n for n in ("program.elf", "main.c", "program.bin")
    )
    arguments.write_text(_arguments_source(program))
    inputs: list[str | Path] = [
        build_runtime(plan, generated),
        arguments,
        "-lm",
        "-nostartfiles",
        f"-L{generated}",
    ]
    options: list[str | Path] = [
        *inputs,
        f"-T{RUNTIME / 'program.ld'}",
        "-o",
        elf,
    ]

    def build(stack_bytes: int) -> str:
        return _compile(program, [*options, f"-Wl,--defsym=hash_stack_bytes={stack_bytes}"])

    # The first link finds the sizes, and the second gives the stack what is left.
    if warnings := build(STACK_BYTES.start):
        notify(warnings)
    build(_stack_bytes(_symbols(elf), plan))
    _stack_bytes(_symbols(elf), plan)
    tools.run([binutil("objcopy"), "-O", "binary", "-R", ".hash_memory", elf, image])
    return Linked(elf, image.read_bytes())


def _compile(program: Program, options: Sequence[str | Path]) -> str:
    """Returns GCC's output. It runs in the current folder, and names the files as the user did."""
    require_picolibc()
    sources = [source for source in program.sources if source.suffix != ".h"]
    names = [f"./{source}" if str(source).startswith(("-", "@")) else source for source in sources]
    flags = [*TARGET, PICOLIBC, *SECTIONS, "-O2", "-g", "-Wall", *program.flags, *INCLUDES]
    gcc = subprocess.run(
        [tools.RISCV_GCC.path(), *flags, *names, *options],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        check=False,
    )
    if gcc.returncode:
        raise ProgramError("the program does not compile", gcc.stdout)
    return gcc.stdout


def _arguments_source(program: Program) -> str:
    words = [program.sources[0].stem.encode(errors="replace"), *program.arguments]
    strings = ["(char[]){" + "".join(f"{byte}, " for byte in word) + "0}, " for word in words]
    return (
        f"int hash_argument_count = {len(words)};\n"
        f"char *hash_arguments[] = {{{''.join(strings)}0}};\n"
    )


def _symbols(elf: Path) -> dict[str, int]:
    rows = (line.split() for line in tools.run([binutil("nm"), "-P", elf]).splitlines())
    return {row[0]: int(row[2], 16) for row in rows if len(row) > 2}


def _stack_bytes(symbols: dict[str, int], plan: Plan) -> int:
    """Returns the size to give the stack. Raises if the program does not fit."""
    data = symbols["hash_data_end"] - symbols["hash_data_start"]
    variables = symbols["__heap_start"] - symbols["hash_data_start"]
    needs = {
        "ROM for code and constants": (symbols["hash_data_image"] + data, plan.rom_bytes),
        "SRAM for variables and a stack": (variables + STACK_BYTES.start, plan.sram_bytes),
        "HASH_MEMORY": (symbols["hash_memory_end"] - symbols["buffer_memory"], plan.ring_bytes),
    }
    for name, (needed, available) in needs.items():
        if needed > available:
            raise ProgramError(
                f"the program needs {needed:,} bytes of {name}, and this SoC has {available:,}"
            )
    free = (plan.sram_bytes - variables) // (2 if "sbrk" in symbols else 1)
    return min(max(free - free % 1024, STACK_BYTES.start), STACK_BYTES[-1])

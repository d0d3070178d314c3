"""Compiles a user's C program, and links it with picolibc and <hashsoc.h> for one SoC."""

import re
import struct
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.soc.flow import tools
from hashsoc.soc.plan import Plan
from hashsoc.soc.program.memory import LEAST_STACK_BYTES, STACK_ALIGNMENT, Needs
from hashsoc.soc.program.runtime import (
    INCLUDES,
    PICOLIBC,
    RUNTIME,
    SECTIONS,
    TARGET,
    binutil,
    build_runtime,
    defines,
)

ROM_IMAGE = "hashsoc_rom.init"
ELF = "program.elf"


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
    stack_bytes: int | None = None
    """None for `Needs.default_stack`."""

    def check(self) -> str:
        """Raises what can be known before a SoC has been built. Returns GCC's first warnings."""
        if not self.sources:
            raise ProgramError("a program needs at least one C file")
        stack = self.stack_bytes
        if stack is not None and (stack < LEAST_STACK_BYTES or stack % STACK_ALIGNMENT):
            raise ProgramError(
                f"the stack must be a multiple of {STACK_ALIGNMENT} bytes, "
                f"and at least {LEAST_STACK_BYTES}; {stack} is not"
            )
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
    symbols: Mapping[str, int]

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


def measure(
    program: Program,
    plan: Plan,
    generated: Path,
    folder: Path,
    notify: tools.Notify = lambda _: None,
) -> Needs:
    """Returns the sizes, whether or not they fit. The default stack counts as the least one."""
    symbols = _link(program, plan, generated, folder, LEAST_STACK_BYTES, notify)
    return replace(Needs.read(symbols), stack=program.stack_bytes or LEAST_STACK_BYTES)


def link(
    program: Program,
    plan: Plan,
    generated: Path,
    folder: Path,
    notify: tools.Notify = lambda _: None,
) -> Linked:
    """Builds in `folder`. `generated` holds the SoC's headers, and `notify` gets any warnings."""
    needs = measure(program, plan, generated, folder, notify)
    _require_room(needs, plan)
    stack_bytes = program.stack_bytes or needs.default_stack(plan)
    symbols = _link(program, plan, generated, folder, stack_bytes)
    _require_room(Needs.read(symbols), plan)  # Alignment may have changed the sizes.
    elf, image = (folder.absolute() / name for name in (ELF, "program.bin"))
    tools.run([binutil("objcopy"), "-O", "binary", "-R", ".hash_memory", elf, image])
    return Linked(elf, image.read_bytes(), symbols)


def _require_room(needs: Needs, plan: Plan) -> None:
    if shortage := needs.shortage(plan):
        raise ProgramError(shortage)


def _link(
    program: Program,
    plan: Plan,
    generated: Path,
    folder: Path,
    stack_bytes: int,
    notify: tools.Notify = lambda _: None,
) -> dict[str, int]:
    """Writes `ELF`, and returns its symbols."""
    elf, arguments = (folder.absolute() / name for name in (ELF, "main.c"))
    arguments.write_text(_arguments_source(program))
    options: list[str | Path] = [
        *(build_runtime(plan, generated), arguments, "-lm", "-nostartfiles"),
        *defines(plan),
        *(f"-L{generated}", f"-T{RUNTIME / 'program.ld'}"),
        *(f"-Wl,--defsym=hash_stack_bytes={stack_bytes}", "-o", elf),
    ]
    if warnings := _compile(program, options):
        notify(warnings)
    return _symbols(elf)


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

"""Compiles what every program is linked with: the library, the self-test and the start-up code."""

from pathlib import Path

from hashsoc import firmware
from hashsoc.soc.algorithm_tables import tree_levels
from hashsoc.soc.flow import tools
from hashsoc.soc.flow.cache import cached, fingerprint
from hashsoc.soc.plan import Plan

FIRMWARE = Path(firmware.__file__).parent
RUNTIME, API = FIRMWARE / "program", FIRMWARE / "api"
TARGET = ["-march=rv32im", "-mabi=ilp32"]
PICOLIBC = "--specs=picolibc.specs"
SECTIONS = ["-ffunction-sections", "-fdata-sections"]
INCLUDES = [f"-I{API}", f"-I{RUNTIME / 'include'}"]
RUNTIME_FOLDERS = (
    "api",
    "common",
    "constructions",
    "drivers",
    "modes",
    "program",
    "scheduler",
    "selftest",
)
FOR_SPEED = (
    *("batches.c", "dma.c", "events.c", "jobs.c", "passes.c", "system.c", "whole.c"),
    *("hash_batches.c", "hash_bytes.c", "hash_contexts.c", "hash_lanes.c", "hash_names.c"),
)
"""What short messages and batches run. The rest is compiled for size, to leave programs the ROM."""
PUBLIC_SYMBOLS = ("hash_*", "_start", "_exit", "kill", "getpid", "stdin", "stdout", "stderr")
"""All the firmware's other names are made local, so a program may use them for its own."""


def binutil(name: str) -> str:
    return tools.RISCV_GCC.path().removesuffix("gcc") + name


def defines(plan: Plan) -> list[str]:
    """For the library and the program alike, as the size of a context depends on them."""
    return [f"-DHASH_TREE_LEVELS={tree_levels(plan.engines)}"]


def build_runtime(plan: Plan, generated: Path) -> Path:
    """The firmware and the start-up code as one object file, which is compiled once for a SoC."""
    sources = [
        path for name in RUNTIME_FOLDERS for path in sorted((FIRMWARE / name).rglob("*.[cS]"))
    ]
    flags = [
        *TARGET,
        *SECTIONS,
        "-g",
        "-flto",
        "-Os",
        "-DFOR_PROGRAM",
        "-msmall-data-limit=256",
        *defines(plan),
    ]
    flags += ["-msave-restore"] * plan.small_cpu
    strict = ["-std=gnu11", "-Wall", "-Wextra", "-Werror", f"-I{generated}"]
    strict += [f"-I{FIRMWARE / name}" for name in (".", "common", "constructions", "program")]
    partial_link = ["-r", "-flinker-output=nolto-rel", "-nostdlib", "-o", "runtime.o"]

    def build(folder: Path) -> None:
        gcc, files = tools.RISCV_GCC.path(), [*sources, generated / "config.c"]
        objects = [f"{number}.o" for number in range(len(files))]
        for file, name in zip(files, objects, strict=True):
            speed = ["-O2"] if file.name in FOR_SPEED and not plan.small_cpu else ["-DFOR_SIZE"]
            options = [*flags, *speed, PICOLIBC, *strict, *INCLUDES]
            tools.run([gcc, *options, "-c", file, "-o", name], folder)
        tools.run([gcc, *flags, *objects, *partial_link], folder)
        kept = [f"--keep-global-symbol={name}" for name in PUBLIC_SYMBOLS]
        tools.run([binutil("objcopy"), "--wildcard", *kept, "runtime.o"], folder)

    headers = [*sorted(FIRMWARE.rglob("*.h")), *sorted(generated.glob("*.[ch]"))]
    key = fingerprint(
        [tools.RISCV_GCC.version(), *flags, *FOR_SPEED, *PUBLIC_SYMBOLS, *sources, *headers]
    )
    return cached("programs", key, build) / "runtime.o"

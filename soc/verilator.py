"""Compiling Verilog and a C++ harness into a program."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from hashsoc.soc import tools
from hashsoc.soc.cache import cached, fingerprint

FLAGS = [
    *("--cc", "--exe", "--build", "--prefix", "Vtop", "-O3", "--noassert"),
    *("--x-assign", "fast", "--x-initial", "fast"),
    *("--output-split", "30000", "--output-split-cfuncs", "1500"),
    *("-MAKEFLAGS", "OPT_FAST=-O1", "-MAKEFLAGS", "OPT_GLOBAL=-O1"),
    # Migen leaves widths to the language's rules, and writes `<=` in combinational blocks.
    *("-Wno-fatal", "-Wno-lint", "-Wno-style", "-Wno-COMBDLY", "-Wno-TIMESCALEMOD"),
]


def tool_versions() -> list[str]:
    tools.MAKE.path()
    return [tools.VERILATOR.version(), tools.CXX.version()]


def compile_model(top: str, sources: Sequence[Path], flags: Sequence[str] = ()) -> Path:
    """The program, from the cache if it is there. The model's class is `Vtop`."""
    arguments = [*FLAGS, *flags, "--top-module", top]

    def build(folder: Path) -> None:
        for source in sources:
            shutil.copy(source, folder)
        names = [source.name for source in sources if source.suffix != ".h"]
        jobs = ["-j", str(os.cpu_count() or 1)]
        command = [tools.VERILATOR.path(), *arguments, *jobs, *names, "-o", "../model"]
        tools.run(command, folder, folder / "verilator.log")
        shutil.rmtree(folder / "obj_dir")

    return cached("models", fingerprint([*tool_versions(), *arguments, *sources]), build) / "model"

"""What every export carries: a notice in each file, the licence, and a FuseSoC core file."""

from collections.abc import Mapping
from importlib import metadata
from pathlib import PurePath

LICENCE = "LICENSE.hashsoc"
"""Not `LICENSE`, which may be the user's own."""
NOTICE = (
    "SPDX-License-Identifier: BSD-2-Clause",
    f"Copyright (c) 2026, the hashsoc contributors. The licence is in {LICENCE}.",
    "Written by: {}",
)
START = (
    rb"(CAPI=2:\n)?(\S+ [^\n]+\n){2}\S+ Written by: hashsoc export "
    rb"|BSD 2-Clause License\s+Copyright \(c\) [^\n]+ the hashsoc contributors"
)
"""A regular expression for the start of each file that `complete` returns."""
COMMENTS = {
    ".v": "// {}\n",
    ".hex": "// {}\n",
    ".c": "/* {} */\n",
    ".h": "/* {} */\n",
    ".md": "<!-- {} -->\n",
    ".core": "# {}\n",
}


def source(title: str, module: str, verilog: str) -> str:
    heading = f"// {title}, from hashsoc. {module}.md describes its ports and timing."
    return f"{heading}\n\n`timescale 1ns / 1ps\n\n{verilog}"


def complete(files: Mapping[str, str], module: str, command: str) -> dict[str, str]:
    """Returns the files with their notices, and the core file and the licence beside them."""

    def with_notice(name: str, text: str) -> str:
        comment = COMMENTS[PurePath(name).suffix]
        return "".join(comment.format(line.format(command)) for line in NOTICE) + "\n" + text

    core = f"{module}.core"
    (licence,) = (file for file in metadata.files("hashsoc") or () if file.name == "LICENSE")
    return {
        **{name: with_notice(name, text) for name, text in files.items()},
        core: "CAPI=2:\n" + with_notice(core, _core_file(files, module)),
        LICENCE: licence.read_text(),
    }


def core_name(module: str) -> str:
    return f"hashsoc:cores:{module}"


def _core_file(files: Mapping[str, str], module: str) -> str:
    """Names are quoted, as YAML would read a module named `on` or `no` as a truth value."""
    data = (name for name in files if name.endswith(".hex"))
    others = (name for name in (*files, LICENCE) if not name.endswith((".v", ".hex")))
    lines = [
        f'name: "{core_name(module)}:0"',
        f'description: "A hash core from hashsoc; {module}.md describes it"',
        "license: BSD-2-Clause",
        "",
        "filesets:",
        "  rtl:",
        f'    files: ["{module}.v"]',
        "    file_type: verilogSource",
        "  bench:",
        "    files:",
        f'      - "{module}_tb.v": {{file_type: verilogSource}}',
        *(f'      - "{name}": {{file_type: user, copyto: "{name}"}}' for name in data),
        "  other:",
        "    files:",
        *(f'      - "{name}"' for name in others),
        "    file_type: user",
        "",
        "targets:",
        "  default:",
        "    filesets: [rtl, other]",
        f'    toplevel: "{module}"',
        "  lint:",
        "    description: Lint the core with Verilator",
        "    filesets: [rtl]",
        f'    toplevel: "{module}"',
        "    flow: lint",
        "    flow_options: {tool: verilator, verilator_options: [-Wall, -Wno-UNUSED]}",
        "  sim:",
        "    description: Run the self-checking test bench in Icarus Verilog",
        "    filesets: [rtl, bench]",
        f'    toplevel: "{module}_tb"',
        "    flow: sim",
        "    flow_options: {tool: icarus}",
    ]
    return "\n".join(lines) + "\n"

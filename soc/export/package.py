"""What every export carries: a notice and a checksum in each file, the licence, a FuseSoC file."""

import re
import zlib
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
CHECKSUM_LABEL = "CRC-32 of the lines above, by which hashsoc export detects edits: "
CHECKSUM = re.compile(rf"^(?://|/\*|<!--|#) {CHECKSUM_LABEL}([0-9a-f]{{8}})(?: \*/| -->)?\n", re.M)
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
    """Returns the files with notices and checksums, and the core file and the licence."""

    def marked(name: str, text: str, first_line: str = "") -> str:
        comment = COMMENTS[PurePath(name).suffix]
        notice = "".join(comment.format(line.format(command)) for line in NOTICE)
        text = f"{first_line}{notice}\n{text}"
        return text + comment.format(CHECKSUM_LABEL + _checksum(text))

    core = f"{module}.core"
    (licence,) = (file for file in metadata.files("hashsoc") or () if file.name == "LICENSE")
    return {
        **{name: marked(name, text) for name, text in files.items()},
        core: marked(core, _core_file(files, module), "CAPI=2:\n"),
        LICENCE: licence.read_text(),
    }


def is_unchanged(text: str) -> bool:
    """Whether the last line has the checksum of all the others."""
    found = CHECKSUM.search(text)
    return bool(found and found.end() == len(text) and found[1] == _checksum(text[: found.start()]))


def without_checksum(text: str) -> str:
    return CHECKSUM.sub("", text)


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"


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
        "    flow_options: {tool: verilator, verilator_options: [-Wall]}",
        "  sim:",
        "    description: Run the self-checking test bench in Icarus Verilog",
        "    filesets: [rtl, bench]",
        f'    toplevel: "{module}_tb"',
        "    flow: sim",
        "    flow_options: {tool: icarus}",
    ]
    return "\n".join(lines) + "\n"

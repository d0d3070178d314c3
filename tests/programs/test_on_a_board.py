"""`--program`: the image that a board gets, run on the simulator's serial line."""

import shutil
from dataclasses import replace

import pytest

from hashsoc.boards.support import build
from hashsoc.boards.support.design import choose_design
from hashsoc.soc.program import ROM_IMAGE, Program, ProgramError, link
from tests.soc import running
from tests.support import ROOT

SOURCE = r"""
#include <hashsoc.h>
#include <stdio.h>
#include <string.h>
static int runs = 1;
int main(void) {
    char line[20];
    uint8_t digest[32];
    printf("run %d?", runs++);
    if (!fgets(line, sizeof line, stdin))
        return *(int *volatile){0};
    if (hash_compute("sha256", line, strlen(line) - 1, digest) == HASH_OK)
        printf("%02x%02x\n", digest[0], digest[31]);
    return 7;
}
"""
AGAIN = b"; press a key to run again\r\n"


def test_the_serial_port_is_the_programs_terminal(tmp_path):
    simulator, folder = running.build(["sha256:x1"]), tmp_path / "design"
    shutil.copytree(simulator.folder, folder)
    (tmp_path / "echo.c").write_text(SOURCE)
    linked = link(Program([tmp_path / "echo.c"]), simulator.plan, folder / "firmware", tmp_path)
    linked.write_rom(folder / ROM_IMAGE, simulator.plan.rom_bytes)

    with running.line_to(replace(simulator, folder=folder)) as line:

        def answer(typed, end):
            line.sendall(typed)
            text = b""
            while not text.endswith(end):
                text += line.recv(1)
            return text

        assert answer(b"", b"?") == b"run 1?"
        assert answer(b"abc\r\nleft over", b"exit") == b"abc\r\nbaad\r\n\r\nexit"
        # A key counts as soon as the report begins, and this one's LF is not the next run's input.
        assert answer(b"\r\n", b"?") == b" status 7" + AGAIN + b"run 1?"
        assert answer(b"\x04", AGAIN).startswith(b"trap: load access fault of address 0x0 at 0x")


def test_a_program_changes_only_the_rom_or_is_told_both_sizes(tmp_path):
    """So the cached routing serves; tests/soc/flow shows that a new ROM needs no new one."""
    design, hello = choose_design("ulx3s", "12F"), ROOT / "examples/hello/hello.c"

    def sources(name, program):
        (folder := tmp_path / name).mkdir()
        build.write_sources(replace(design, program=program), folder)
        return build.design_hash(design, folder), (folder / ROM_IMAGE).read_text()

    usual = sources("usual", None)
    small = sources("small", Program([hello], ["-DPICOLIBC_INTEGER_PRINTF_SCANF"]))
    assert small[0] == usual[0] and small[1] != usual[1] and len(small[1]) == len(usual[1])
    with pytest.raises(ProgramError, match=r"needs [\d,]+ bytes of ROM.* has 24,576"):
        link(Program([hello], ["-Wl,-u,scanf"]), design.plan, tmp_path / "small/firmware", tmp_path)

"""Known-answer files: `load` reads one into a `Suite`, which runs on a device.

A format is a module with a function `read(text, algorithm)` that gives a suite, or None for a
file that is not its own. To add one, list that function in `READERS`.
"""

import lzma

from hashsoc.host import spelling
from hashsoc.host.kat import nist, shake, skein
from hashsoc.host.kat.suites import KatError, Result, Suite

__all__ = ["KatError", "Result", "Suite", "algorithm_name", "load", "parse"]

READERS = (skein.read, shake.read, nist.read)
MAX_CHARACTERS = 32 * 2**20
MAX_LINES = 200_000


def algorithm_name(given: str) -> str:
    """The `algorithm` for `load`, from what a user typed: an algorithm, or a version of Skein."""
    return given.lower() if given.lower() in skein.VERSIONS else spelling.algorithm_name(given)


def load(name: str, algorithm: str | None = None) -> Suite:
    """Reads a file, plain or `.xz`. Without `algorithm`, the file's header must name one."""
    opener = lzma.open if name.lower().endswith(".xz") else open
    try:
        with opener(name, "rt", encoding="utf-8-sig", errors="replace") as file:
            text = file.read(MAX_CHARACTERS + 1)
    except (lzma.LZMAError, EOFError) as error:
        raise KatError(f"not a whole .xz file: {error}") from error
    if len(text) > MAX_CHARACTERS:
        raise KatError(f"longer than {MAX_CHARACTERS >> 20} MiB; split it")
    if text.count("\n") > MAX_LINES:
        raise KatError(f"longer than {MAX_LINES:,} lines; split it")
    return parse(text, algorithm)


def parse(text: str, algorithm: str | None = None) -> Suite:
    for read in READERS:
        if suite := read(text, algorithm):
            return suite
    raise KatError("no known-answer case found; expected UTF-8 lines such as `Len = 8`, `MD = ...`")

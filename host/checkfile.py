"""Writes and reads the lines of `sha256sum` and its kin.

    digest  name               GNU; also read with `*` before the name, or with one space
    SHA256 (name) = digest     BSD, or `--tag`; also read as OpenSSL spaces it

A backslash before a line says that its name has `\\\\`, `\\n` and `\\r` for those characters.
"""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.gateware.family import Algorithm
from hashsoc.host import spelling
from hashsoc.host.errors import UsageError
from hashsoc.host.files import Request

MAX_LINE_BYTES = 64 * 1024

_PLAIN = re.compile(r"(?P<digest>[0-9A-Fa-f]{2,})[ \t][ *]?(?P<name>.+)")
_TAGGED = re.compile(
    r"(?P<tag>[\w./-]+)[ \t]*\((?P<name>.+)\)[ \t]*=[ \t]*(?P<digest>[0-9A-Fa-f]+)[ \t]*"
)
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r"}
_UNESCAPES = {escaped: character for character, escaped in _ESCAPES.items()}
_SHORTEST_DIGEST_DIGITS = 32


class CheckFileError(ValueError):
    """The file is not a list of digests at all."""


@dataclass(frozen=True, slots=True)
class Entry(Request):
    digest: bytes
    line: int


@dataclass(frozen=True, slots=True)
class Malformed:
    line: int


def format_line(
    name: str, digest: bytes, *, tag: str | None = None, binary: bool = False, escape: bool = True
) -> str:
    """One line without its end. `tag` is the algorithm to name, for the BSD form."""
    mark, name = _escape(name) if escape else ("", name)
    if tag:
        return f"{mark}{tag.upper()} ({name}) = {digest.hex()}"
    return f"{mark}{digest.hex()} {'*' if binary else ' '}{name}"


def format_verdict(name: str, verdict: str) -> str:
    """As GNU does, escapes only a name that would not stay on one line."""
    mark, name = _escape(name) if "\n" in name else ("", name)
    return f"{mark}{name}: {verdict}"


def read(file: BinaryIO, algorithm: Algorithm | None) -> Iterator[Entry | Malformed]:
    """Every line but blank ones and comments. `algorithm` is that of lines without a tag."""
    lines = iter(lambda: file.readline(MAX_LINE_BYTES + 1), b"")
    for number, raw in enumerate(lines, start=1):
        if len(raw) > MAX_LINE_BYTES:
            raise CheckFileError(f"line {number} is longer than {MAX_LINE_BYTES} bytes")
        raw = raw.removeprefix(BOM_UTF8).lstrip(b" \t").removesuffix(b"\n").removesuffix(b"\r")
        if raw and not raw.startswith(b"#"):
            yield _parse(os.fsdecode(raw), number, algorithm) or Malformed(number)


def _parse(text: str, number: int, algorithm: Algorithm | None) -> Entry | None:
    escaped = text.startswith("\\")
    text = text.removeprefix("\\")
    if match := _PLAIN.fullmatch(text):
        if algorithm is None and len(match["digest"]) >= _SHORTEST_DIGEST_DIGITS:
            raise UsageError(f"line {number} does not name its algorithm; give it with -a")
    elif match := _TAGGED.fullmatch(text):
        try:
            algorithm = spelling.find_algorithm(match["tag"])
        except CatalogueError:
            return None
    if not match or not algorithm or 4 * len(match["digest"]) != algorithm.digest_bits:
        return None
    name = _unescape(match["name"]) if escaped else match["name"]
    if name is None or "\0" in name:
        return None
    return Entry(name, algorithm.name, bytes.fromhex(match["digest"]), number)


def _escape(name: str) -> tuple[str, str]:
    """The mark for the start of the line, and the name as it stands in that line."""
    escaped = name.translate(str.maketrans(_ESCAPES))
    return "\\" if escaped != name else "", escaped


def _unescape(name: str) -> str | None:
    try:
        return re.sub(r"\\.?", lambda escape: _UNESCAPES[escape[0]], name)
    except KeyError:
        return None

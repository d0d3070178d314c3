"""Writes and reads the lines of `sha256sum` and its kin.

    digest  name               GNU; also read with `*` before the name, or with one space
    SHA256 (name) = digest     BSD, or `--tag`; also read as OpenSSL spaces it

A backslash before a line says that its name has `\\\\`, `\\n` and `\\r` for those characters.
A tag also records what is needed to repeat the digest, short of secrets and other byte strings:

    SKEIN512-256:TREE=8,8,255    SHAKE128:LENGTH=512    HMAC-SHA256    MAC-SKEIN512-512
"""

import os
import re
from binascii import unhexlify
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import BinaryIO

from hashsoc.gateware import catalogue
from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.gateware.family import Construction
from hashsoc.host import Options, spelling
from hashsoc.host.errors import UsageError
from hashsoc.host.files import Request
from hashsoc.host.options import MAX_OUTPUT_BITS, check

MAX_NAME_BYTES = 64 * 1024
MAX_LINE_BYTES = MAX_NAME_BYTES + MAX_OUTPUT_BITS // 4
"""Room for a name and for the longest digest."""

# Lines stay bytes: as text, one emoji would make a long line four times as large.
_PLAIN = re.compile(rb"\\?(?P<digest>[0-9A-Fa-f]{2,})[ \t][ *]?(?P<name>.+)")
_TAGGED = re.compile(
    rb"\\?(?P<keyed>H?MAC-)?(?P<algorithm>[\w./-]{1,64})"
    rb"(?::LENGTH=(?P<length>[0-9]{1,19}))?"
    rb"(?::TREE=(?P<leaf>[0-9]{1,3}),(?P<node>[0-9]{1,3}),(?P<levels>[0-9]{1,3}))?"
    rb"[ \t]*\((?P<name>.+)\)[ \t]*=[ \t]*(?P<digest>[0-9A-F]+)[ \t]*",
    re.IGNORECASE,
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


def format_tag(algorithm: str, options: Options) -> str:
    tag = algorithm.upper()
    if options.key is not None:
        own_mode = catalogue.find_algorithm(algorithm).construction == Construction.UBI
        tag = f"{'MAC' if own_mode else 'HMAC'}-{tag}"
    if options.length:
        tag += f":LENGTH={options.length}"
    if options.tree:
        tag += ":TREE={},{},{}".format(*options.tree)
    return tag


def format_line(
    name: str, digest: bytes, *, tag: str | None = None, binary: bool = False, escape: bool = True
) -> str:
    """One line without its end. A `tag`, from `format_tag`, makes it the BSD form."""
    mark, name = _escape(name) if escape else ("", name)
    if tag:
        return f"{mark}{tag.upper()} ({name}) = {digest.hex()}"
    return f"{mark}{digest.hex()} {'*' if binary else ' '}{name}"


def format_verdict(name: str, verdict: str) -> str:
    """As GNU does, escapes only a name that would not stay on one line."""
    mark, name = _escape(name) if "\n" in name else ("", name)
    return f"{mark}{name}: {verdict}"


def read(file: BinaryIO, algorithm: str | None, options: Options) -> Iterator[Entry | Malformed]:
    """Every line but blank ones and comments.

    A tag replaces `algorithm` and the length and tree of `options`. The others hold for every
    line, so that nobody can get round a key by rewriting a tag.
    """
    lines = iter(lambda: file.readline(MAX_LINE_BYTES + 1), b"")
    for number, raw in enumerate(lines, start=1):
        if len(raw) > MAX_LINE_BYTES:
            raise CheckFileError(f"line {number} is longer than {MAX_LINE_BYTES} bytes")
        if number == 1 and raw.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            raise CheckFileError("is UTF-16 text; save it as UTF-8")
        raw = raw.removeprefix(BOM_UTF8).lstrip(b" \t").removesuffix(b"\n").removesuffix(b"\r")
        if raw and not raw.startswith(b"#"):
            yield _parse(raw, number, algorithm, options) or Malformed(number)


def _parse(raw: bytes, number: int, algorithm: str | None, options: Options) -> Entry | None:
    if match := _PLAIN.fullmatch(raw):
        if algorithm is None and len(match["digest"]) >= _SHORTEST_DIGEST_DIGITS:
            raise UsageError(f"line {number} does not name its algorithm; give it with -a")
    elif match := _TAGGED.fullmatch(raw):
        if not (tag := _read_tag(*match.group("algorithm", "length", "leaf", "node", "levels"))):
            return None
        if match["keyed"] and options.key is None:
            raise UsageError(f"line {number} was made with a key; give it with --key-file")
        algorithm, recorded = tag
        options = replace(options, length=recorded.length, tree=recorded.tree)
    if not match or not algorithm:
        return None
    digits, expected = len(match["digest"]), options.length or catalogue.output_bits(algorithm)
    if digits != 2 * -(-expected // 8):
        if match.re is _PLAIN and _may_want_length(algorithm, options, digits):
            raise UsageError(f"line {number} has {4 * digits} bits, not {expected}; give --length")
        return None
    if len(match["name"]) > MAX_NAME_BYTES:
        raise CheckFileError(f"line {number} has a name longer than {MAX_NAME_BYTES} bytes")
    written = os.fsdecode(match["name"])
    name = _unescape(written) if raw.startswith(b"\\") else written
    if name is None or "\0" in name:
        return None
    return Entry(name, algorithm, unhexlify(match["digest"]), number, options=options)


def _may_want_length(algorithm: str, options: Options, digits: int) -> bool:
    """The length is not taken from the digest, as one cut short would then pass."""
    whole = digits >= _SHORTEST_DIGEST_DIGITS and digits % 2 == 0
    return whole and algorithm.startswith("shake") and options.length is None


@lru_cache
def _read_tag(name: bytes, length: bytes | None, *tree: bytes) -> tuple[str, Options] | None:
    """Cached, as the catalogue takes its time to suggest others for a name such as MD5."""
    recorded = Options(
        length=int(length) if length else None,
        tree=(int(tree[0]), int(tree[1]), int(tree[2])) if all(tree) else None,
    )
    try:
        algorithm = spelling.algorithm_name(name.decode())
        check(algorithm, recorded)
    except (CatalogueError, UsageError):
        return None
    return algorithm, recorded


def _escape(name: str) -> tuple[str, str]:
    """The mark for the start of the line, and the name as it stands in that line."""
    escaped = name.translate(str.maketrans(_ESCAPES))
    return "\\" if escaped != name else "", escaped


def _unescape(name: str) -> str | None:
    try:
        return re.sub(r"\\.?", lambda escape: _UNESCAPES[escape[0]], name)
    except KeyError:
        return None

"""Gets the text of a known-answer file, or says what the file is instead."""

import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

from hashsoc.host.kat.suites import KatError

MAX_CHARACTERS = 32 * 2**20
MAX_LINES = 200_000

_OPENERS: dict[str, Callable[..., Any]] = {".xz": lzma.open, ".gz": gzip.open}
_HEAD_BYTES = 512
_UNPACK = "unpack it, and give the files in it"
_OTHER_KINDS = {
    rb"PK\x03\x04|PK\x05\x06": f"is a zip archive; {_UNPACK}",
    rb".{257}ustar[\0 ]": f"is a tar archive; {_UNPACK}",
    rb"7z\xbc\xaf|Rar!\x1a": f"is a 7z or RAR archive; {_UNPACK}",
    rb"\xfd7zXZ": "is compressed with xz; unpack it, or end its name in .xz",
    rb"\x1f\x8b": "is compressed with gzip; unpack it, or end its name in .gz",
    rb"BZh[1-9]|\x28\xb5\x2f\xfd": "is compressed with bzip2 or zstd; unpack it",
    rb"\xff\xfe\0\0|\0\0\xfe\xff": "is UTF-32 text; save it as UTF-8",
    rb"\xff\xfe|\xfe\xff|\0?(?:[^\0]\0){4}": "is UTF-16 text; save it as UTF-8",
    rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype|html|\?xml)": "is HTML or XML; download the raw file",
    rb"%PDF-|\{\\rtf|\xd0\xcf\x11\xe0": "is a PDF, RTF or Office document; give plain text",
    rb"version \S+git-lfs": "is a Git LFS pointer; get the file itself with `git lfs pull`",
}
"""Files that are given by mistake, by their first bytes."""


def read_text(name: str) -> str:
    """Reads UTF-8 text, which a name that ends in `.xz` or `.gz` has compressed."""
    suffix = PurePath(name).suffix.lower()
    try:
        with _OPENERS.get(suffix, open)(name, "rb") as file:
            _refuse_other_kinds(file.peek(_HEAD_BYTES)[:_HEAD_BYTES])
            with io.TextIOWrapper(file, encoding="utf-8-sig", errors="replace") as decoded:
                text = decoded.read(MAX_CHARACTERS + 1)
    except (lzma.LZMAError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise KatError(f"not a whole {suffix} file: {error}") from error
    if len(text) > MAX_CHARACTERS:
        raise KatError(f"longer than {MAX_CHARACTERS >> 20} MiB; split it")
    if text.count("\n") > MAX_LINES:
        raise KatError(f"longer than {MAX_LINES:,} lines; split it")
    return text


def _refuse_other_kinds(head: bytes) -> None:
    for start, complaint in _OTHER_KINDS.items():
        if re.match(start, head, re.DOTALL):
            raise KatError(complaint)

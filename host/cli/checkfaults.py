"""Detects lines of a check file that may be unreadable checksums, and mistyped file names.

A title or a signature may be ignored. A checksum must not be, or a changed file would pass.
"""

import os
import re

FORMS = "the forms read are `DIGEST  NAME` and `ALGORITHM (NAME) = DIGEST`"

_LONGEST_TEXT_BYTES = 4096
_DIGEST_LIKE = re.compile(
    rb"[0-9A-F]{16}"
    rb"|(?:[0-9A-F]{2,8}[ :-]{1,2}){7}[0-9A-F]{2}"  # In groups, as from gpg and older certutil.
    rb"|[0-9A-Z+/]{22}=|[0-9A-Z+/]{38}"  # Base64 of 128 bits or more.
    rb"|^[\w\\./:=,-]+[ \t]*\(.*\)[ \t]*=",  # A tagged line, whatever is left of its digest.
    re.IGNORECASE,
)


def may_be_checksum(line: bytes) -> bool:
    # Without its NULs, a line that PowerShell appended in UTF-16 shows its digest.
    return len(line) > _LONGEST_TEXT_BYTES or bool(_DIGEST_LIKE.search(line.replace(b"\0", b"")))


def joined_by_cr(line: bytes) -> bool:
    """Whether a checksum follows a CR, which does not end a line."""
    start = line.find(b"\r") + 1
    if not (start and may_be_checksum(line[start : start + _LONGEST_TEXT_BYTES + 1])):
        return False
    opens_a_name = re.match(rb"\\?[\w./:=,-]+[ \t]*\(", line[:start])
    return not opens_a_name or bool(re.search(rb"=[ \t]*[0-9A-Za-z+/]{16}", line[:start]))


def is_grouped_digest(line: bytes) -> bool:
    """Whether the line is a digest in groups, which could be read as a short digest and a name."""
    return bool(re.fullmatch(rb"(?:[0-9A-Fa-f]{2,8}+(?: ++|$)){4,}+", line[:_LONGEST_TEXT_BYTES]))


def unknown_form(line: bytes) -> str:
    """Returns the error text for an unparsed line, or "" if it cannot be a checksum."""
    if not may_be_checksum(line):
        return ""
    if b"\0" in line:
        return "has NUL bytes, as UTF-16 text and the output of -z have; save it as UTF-8 lines"
    if re.fullmatch(rb"[0-9A-Fa-f \t]+", line):
        return f"has a digest but no file name; {FORMS}"
    return f"may hold a digest, but in an unknown form; {FORMS}"


def misspelling(name: str) -> str:
    """Returns a hint if a missing file exists under a slightly different name, or else ""."""
    for difference, remove in (
        ("white space around it", str.strip),
        ("quotes around it", lambda text: text.strip("\"'")),
        ("\\ in place of /", lambda text: text.replace("\\", "/")),
    ):
        name = remove(name)
        if os.path.isfile(name):  # noqa: PTH113
            return f"{name!r} exists, but the listed name has {difference}"
    return ""

"""Tells a check file's unread checksums from its other text, and finds mistyped names.

A title or a signature may be passed over. A checksum may not, or a changed file would pass.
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
    within_a_name = re.fullmatch(rb"\\?[\w./:=,-]+[ \t]*\([^=]*", line[:start])
    return not within_a_name


def is_grouped_digest(line: bytes) -> bool:
    """Its first group looks like a short digest, and the others like a name."""
    return bool(re.fullmatch(rb"(?:[0-9A-Fa-f]{2,8}+(?: ++|$)){4,}+", line[:_LONGEST_TEXT_BYTES]))


def unknown_form(line: bytes) -> str:
    """What to say of a line in no known form: nothing, unless it may be a checksum."""
    if not may_be_checksum(line):
        return ""
    if b"\0" in line:
        return "has NUL bytes, as UTF-16 text and the output of -z have; save it as UTF-8 lines"
    if re.fullmatch(rb"[0-9A-Fa-f \t]+", line):
        return f"has a digest but no file name; {FORMS}"
    return f"may hold a digest, but in an unknown form; {FORMS}"


def misspelling(name: str) -> str:
    """For a listed file that does not exist: how its name differs from one that does, if so."""
    for difference, remove in (
        ("white space around it", str.strip),
        ("quotes around it", lambda text: text.strip("\"'")),
        ("\\ in place of /", lambda text: text.replace("\\", "/")),
    ):
        name = remove(name)
        if os.path.isfile(name):  # noqa: PTH113
            return f"{name!r} exists, but the listed name has {difference}"
    return ""

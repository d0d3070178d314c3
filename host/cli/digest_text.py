"""A digest as text: hexadecimal, or padded Base64. Text that could be both is hexadecimal.

The text is a view, and its size is known before it is decoded, as a line may have 32 MiB.
"""

import re
from binascii import a2b_base64, unhexlify

_HEX = re.compile(rb"[0-9A-Fa-f]++")
_BASE64 = re.compile(rb"[0-9A-Za-z+/]++(?P<padding>={0,2})")
_MISTYPED_HEX = re.compile(rb"(?=.{32})[0-9A-F]*+(?:[G-Z][0-9A-F]*+){1,2}", re.IGNORECASE)
"""Hexadecimal with one or two typing errors, which must not be accepted as Base64."""


def bits(text: memoryview) -> int | None:
    """Returns the digest's size in bits, or None if the text is in neither form."""
    if _HEX.fullmatch(text):
        return 4 * len(text)
    match = _BASE64.fullmatch(text)
    if not match or len(text) % 4 or _MISTYPED_HEX.fullmatch(text):
        return None
    return 6 * len(text) - 8 * len(match["padding"])


def decode(text: memoryview) -> bytes:
    """Decodes a digest, whose `bits` must be a multiple of 8."""
    return unhexlify(text) if _HEX.fullmatch(text) else a2b_base64(text)

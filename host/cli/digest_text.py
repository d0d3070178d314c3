"""A digest as text: hexadecimal, or padded Base64. Text that could be both is hexadecimal.

The text is a view, and its size is known before it is decoded, as a line may have 32 MiB.
"""

import re
from binascii import a2b_base64, unhexlify

_HEX = re.compile(rb"[0-9A-Fa-f]++")
_BASE64 = re.compile(rb"[0-9A-Za-z+/]++(?P<padding>={0,2})")
_MISTYPED_HEX = re.compile(rb"(?=.{32})[0-9A-F]*+(?:[G-Z][0-9A-F]*+){1,2}", re.IGNORECASE)
"""With a slip or two, hexadecimal would pass for Base64 of another size."""


def bits(text: memoryview) -> int | None:
    """None if the text is in neither form."""
    if _HEX.fullmatch(text):
        return 4 * len(text)
    match = _BASE64.fullmatch(text)
    if not match or len(text) % 4 or _MISTYPED_HEX.fullmatch(text):
        return None
    return 6 * len(text) - 8 * len(match["padding"])


def decode(text: memoryview) -> bytes:
    """For text whose `bits` are whole bytes."""
    return unhexlify(text) if _HEX.fullmatch(text) else a2b_base64(text)

"""A four-bit S-box on every bit position of four 32-bit words."""


def substitute(sbox, words):
    """The first word holds the least significant bits."""
    a, b, c, d = words
    low = (~a & ~b, a & ~b, ~a & b, a & b)
    high = (~c & ~d & 0xFFFFFFFF, c & ~d, ~c & d, c & d)
    w = x = y = z = 0
    for nibble, image in enumerate(sbox):
        positions = low[nibble & 3] & high[nibble >> 2]
        if image & 1:
            w |= positions
        if image & 2:
            x |= positions
        if image & 4:
            y |= positions
        if image & 8:
            z |= positions
    return [w, x, y, z]

"""The field, the S-box and the round of AES, for the models that borrow them."""

from tests.models.common.base import rol


def times(a, b):
    product = 0
    while b:
        product ^= a * (b & 1)
        a, b = a << 1 ^ 0x11B * (a >> 7), b >> 1
    return product


def _sbox():
    powers = [1]
    while len(powers) < 255:
        powers.append(times(powers[-1], 3))
    inverses = [0] + [powers[-powers.index(x)] for x in range(1, 256)]
    return bytes(
        u ^ rol(u, 1, 8) ^ rol(u, 2, 8) ^ rol(u, 3, 8) ^ rol(u, 4, 8) ^ 0x63 for u in inverses
    )


SBOX = _sbox()
DOUBLE = bytes(times(x, 2) for x in range(256))


def xor(*strings):
    total = 0
    for string in strings:
        total ^= int.from_bytes(string)
    return total.to_bytes(len(strings[0]))


def mix(rows):
    """MixColumns on four strings: a column is a byte from each."""
    twice = [row.translate(DOUBLE) for row in rows]
    return [xor(twice[r], twice[r - 3], rows[r - 3], rows[r - 2], rows[r - 1]) for r in range(4)]


def aes_round(state):
    """Without a key."""
    substituted, result = state.translate(SBOX), bytearray(16)
    rows = [substituted[r::4] for r in range(4)]
    for r, row in enumerate(mix([row[r:] + row[:r] for r, row in enumerate(rows)])):
        result[r::4] = row
    return bytes(result)

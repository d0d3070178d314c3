"""The field and the S-box of AES, for the models that borrow them."""

from tests.models.base import rol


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

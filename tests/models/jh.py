"""JH with 42 rounds, nibble by nibble, with the S-boxes as tables."""

from functools import cache, cached_property

from tests.models.common.base import Model, fill, with_one_bit

S_BOXES = [[int(digit, 16) for digit in box] for box in ("904bdc3f1a26758e", "3c6d5719f204bae8")]
DOUBLE = [a << 1 ^ (0x13 if a & 8 else 0) for a in range(16)]
FIRST_CONSTANT = "6a09e667f3bcc908b2fb1366ea957d3e3adec17512775099da2f590b0667322a"
FIRST_BITS = [p + 128 * odd for p in range(128) for odd in range(2)]
"""Where in H each nibble has its first bit. The others follow at steps of 256."""


def one_round(q, selectors):
    v = [S_BOXES[c][nibble] for nibble, c in zip(q, selectors, strict=True)]
    odd = [b ^ DOUBLE[a] for a, b in zip(v[::2], v[1::2], strict=True)]
    even = [a ^ DOUBLE[b] for a, b in zip(v[::2], odd, strict=True)]
    v[::2], v[1::2] = even[::2] + even[1::2], odd[1::2] + odd[::2]
    return v


@cache
def round_constants():
    constants = [[int(digit, 16) for digit in FIRST_CONSTANT]]
    for _ in range(41):
        constants.append(one_round(constants[-1], [0] * 64))
    return [[nibble >> 3 - i & 1 for nibble in c for i in range(4)] for c in constants]


def permute(h):
    digits = f"{h:01024b}"
    q = [int(digits[first::256], 2) for first in FIRST_BITS]
    for selectors in round_constants():
        q = one_round(q, selectors)
    digits = [""] * 1024
    for first, nibble in zip(FIRST_BITS, q, strict=True):
        digits[first::256] = f"{nibble:04b}"
    return int("".join(digits), 2)


class Jh(Model):
    """The state is H as one big-endian number."""

    block_bytes = 64

    def __init__(self, digest_bits):
        self.digest_bytes = digest_bits // 8

    @cached_property
    def iv(self):
        return permute(8 * self.digest_bytes << 1008)

    def pad(self, data, bits, before):
        length = (before + bits).to_bytes(16, "big")
        if bits % 512 == 0:
            return fill(with_one_bit(data, bits), 64, length)
        return fill(with_one_bit(data, bits), 64) + bytes(48) + length

    def initial(self):
        return self.iv

    def compress(self, state, block, count, last):
        m = int.from_bytes(block, "big")
        return permute(state ^ m << 512) ^ m

    def output(self, state):
        return state.to_bytes(128, "big")[-self.digest_bytes :]


MODELS = {f"jh{bits}": Jh(bits) for bits in (224, 256, 384, 512)}

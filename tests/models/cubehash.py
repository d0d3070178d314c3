"""CubeHash16/32, in the ten steps of its specification."""

from tests.models.common.base import Model, fill, rol, to_bytes, to_words, with_one_bit


def rounds(state, count):
    low, high = state[:16], state[16:]
    for _ in range(count):
        for rotation, low_swap, high_swap in ((7, 8, 2), (11, 4, 1)):
            high = [(a + b) & 0xFFFFFFFF for a, b in zip(low, high, strict=True)]
            low = [rol(word, rotation, 32) for word in low]
            low = [low[i ^ low_swap] ^ high[i] for i in range(16)]
            high = [high[i ^ high_swap] for i in range(16)]
    return low + high


class CubeHash(Model):
    block_bytes = 32

    def __init__(self, digest_bits):
        self.digest_bytes = digest_bits // 8
        self.iv = rounds([self.digest_bytes, 32, 16] + [0] * 29, 160)

    def pad(self, data, bits, before):
        return fill(with_one_bit(data, bits), 32)

    def initial(self):
        return self.iv

    def compress(self, state, block, count, last):
        words = to_words(block.ljust(128, b"\0"), 4, "little")
        return rounds([x ^ m for x, m in zip(state, words, strict=True)], 16)

    def output(self, state):
        state = rounds([*state[:31], state[31] ^ 1], 160)
        return to_bytes(state, 4, "little")[: self.digest_bytes]


MODELS = {f"cubehash{bits}": CubeHash(bits) for bits in (224, 256, 384, 512)}

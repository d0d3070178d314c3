"""ECHO as in Round 2, with its salt."""

from tests.models.common.aes import aes_round, mix, xor
from tests.models.common.base import Model, fill, with_one_bit


class Echo(Model):
    def __init__(self, digest_bits):
        self.chain_words, self.rounds = (4, 8) if digest_bits <= 256 else (8, 10)
        self.digest_bytes, self.block_bytes = digest_bits // 8, 16 * (16 - self.chain_words)

    def pad(self, data, bits, before):
        size, length = 8 * self.digest_bytes, before + bits
        trailer = size.to_bytes(2, "little") + length.to_bytes(16, "little")
        return fill(with_one_bit(data, bits), self.block_bytes, trailer)

    def initial(self):
        return [(8 * self.digest_bytes).to_bytes(16, "little")] * self.chain_words

    def compress(self, state, block, count, last):
        u = w = [*state, *(block[at : at + 16] for at in range(0, len(block), 16))]
        salt, v = self.salt or bytes(16), self.chain_words
        for t in range(self.rounds):
            keys = [(count + 16 * t + i).to_bytes(16, "little") for i in range(16)]
            w = [xor(aes_round(xor(aes_round(w[i]), keys[i])), salt) for i in range(16)]
            w = [
                word for c in range(4) for word in mix([w[4 * (c + r) % 16 + r] for r in range(4)])
            ]
        return [xor(*u[i::v], *w[i::v]) for i in range(v)]

    def output(self, state):
        return b"".join(state)[: self.digest_bytes]


MODELS = {f"echo{bits}": Echo(bits) for bits in (224, 256, 384, 512)}

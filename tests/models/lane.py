"""LANE without salt. Unlike the designers' code, it keeps a last block that lacks 1 to 7 bits."""

from functools import cache

from tests.models.common.aes import aes_round, xor
from tests.models.common.base import Model, fill, to_bytes, to_words

NEW_ORDER = {
    8: (0, 1, 4, 5, 2, 3, 6, 7),
    16: (0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15),
}

K = [0x07FC703D]
while len(K) < 768:
    K.append(K[-1] >> 1 ^ 0xD0000001 * (K[-1] & 1))


class Lane(Model):
    def __init__(self, digest_bits):
        self.columns, self.p_rounds, self.q_rounds = (8, 6, 3) if digest_bits <= 256 else (16, 8, 4)
        self.digest_bytes, self.block_bytes = digest_bits // 8, 8 * self.columns
        self.initial = cache(self._initial)

    def pad(self, data, bits, before):
        whole, odd = divmod(bits, 8)
        message = data[:whole] + (bytes([data[whole] & 0xFF00 >> odd]) if odd else b"")
        closing = b"\0" + (before + bits).to_bytes(8, "big")
        return fill(message, self.block_bytes) + fill(closing, self.block_bytes)

    def _initial(self):
        block = fill(b"\2" + (8 * self.digest_bytes).to_bytes(4, "big"), self.block_bytes)
        return self.compress(bytes(4 * self.columns), block, 0, False)

    def permute(self, state, first, rounds, count):
        for r in range(first, first + rounds):
            mixed = b"".join(aes_round(state[at : at + 16]) for at in range(0, len(state), 16))
            x = to_words(mixed, 4, "big")
            if r < first + rounds - 1:
                x = [column ^ K[self.columns * r + j] for j, column in enumerate(x)]
                x[3] ^= count % 2**32 if r % 2 else count >> 32
            state = to_bytes([x[j] for j in NEW_ORDER[self.columns]], 4, "big")
        return state

    def compress(self, state, block, count, last):
        size, p, q = 2 * self.columns, self.p_rounds, self.q_rounds
        h0, h1, m0, m1, m2, m3 = ((state + block)[size * i :][:size] for i in range(6))
        expanded = [
            xor(h0, m0, m1, m2, m3) + xor(h1, m0, m2),
            xor(h0, h1, m0, m2, m3) + xor(h0, m1, m2),
            xor(h0, h1, m0, m1, m2) + xor(h0, m0, m3),
            h0 + h1,
            m0 + m1,
            m2 + m3,
        ]
        ps = [self.permute(w, (p - 1) * j, p, count) for j, w in enumerate(expanded)]
        sums = xor(*ps[:3]), xor(*ps[3:])
        return xor(*(self.permute(sums[j], 6 * (p - 1) + (q - 1) * j, q, count) for j in (0, 1)))

    def output(self, state):
        return state[: self.digest_bytes]


MODELS = {f"lane{bits}": Lane(bits) for bits in (224, 256, 384, 512)}

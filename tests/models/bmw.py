"""Blue Midnight Wish, Round 2, with every sum written out as in its specification."""

from functools import reduce
from operator import xor

from tests.models.common.base import Model, fill, rol, to_bytes, to_words, with_one_bit

W = """
    +5 -7 +10 +13 +14,  +6 -8 +11 +14 -15,  +0 +7 +9 -12 +15,   +0 -1 +8 -10 +13,
    +1 +2 +9 -11 -14,   -2 +3 +10 -12 +15,  -0 -3 +4 -11 +13,   +1 -4 -5 -12 -14,
    +2 -5 -6 +13 -15,   +0 -3 +6 -7 +14,    -1 -4 -7 +8 +15,    -0 -2 -5 +8 +9,
    +1 +3 -6 -9 +10,    +2 +4 +7 +10 +11,   +3 -5 +8 -11 -12,   -4 -6 -9 +12 +13
"""
W_TERMS = [[(int(t[0] + "1"), int(t[1:])) for t in row.split()] for row in W.split(",")]
S = {
    32: ((1, 3, 4, 19), (1, 2, 8, 23), (2, 1, 12, 25), (2, 2, 15, 29)),
    64: ((1, 3, 4, 37), (1, 2, 13, 43), (2, 1, 19, 53), (2, 2, 28, 59)),
}
R = {32: (3, 7, 13, 16, 19, 23, 27), 64: (5, 11, 27, 32, 37, 43, 53)}
K = {32: 0x05555555, 64: 0x0555555555555555}
FINAL = {32: 0xAAAAAAA0, 64: 0xAAAAAAAAAAAAAAA0}


class Bmw(Model):
    def __init__(self, digest_bits, word_bits, first_iv_byte):
        self.digest_bytes, self.block_bytes = digest_bits // 8, 2 * word_bits
        self.bits, self.mask = word_bits, 2**word_bits - 1
        counting = bytes(range(first_iv_byte, first_iv_byte + self.block_bytes))
        self.iv = to_words(counting, word_bits // 8, "big")

    def pad(self, data, bits, before):
        length = (before + bits).to_bytes(8, "little")
        return fill(with_one_bit(data, bits), self.block_bytes, length)

    def initial(self):
        return self.iv

    def compress(self, state, block, count, last):
        return self.f(state, to_words(block, self.bits // 8, "little"))

    def output(self, state):
        state = self.f([FINAL[self.bits] + i for i in range(16)], state)
        return to_bytes(state, self.bits // 8, "little")[-self.digest_bytes :]

    def s(self, i, x):
        if i >= 4:
            return x >> i - 3 ^ x
        a, b, c, d = S[self.bits][i]
        return x >> a ^ x << b & self.mask ^ rol(x, c, self.bits) ^ rol(x, d, self.bits)

    def f(self, h, m):
        return self.f2(m, self.f1(h, m, self.f0(h, m)))

    def f0(self, h, m):
        w = [sum(sign * (m[i] ^ h[i]) for sign, i in terms) & self.mask for terms in W_TERMS]
        return [self.s(j % 5, w[j]) + h[(j + 1) % 16] & self.mask for j in range(16)]

    def f1(self, h, m, q):
        r = [rol(word, i + 1, self.bits) for i, word in enumerate(m)]
        for j in range(16, 32):
            a = r[j % 16] + r[(j + 3) % 16] - r[(j + 10) % 16] + j * K[self.bits]
            if j < 18:
                terms = [self.s((k + 1) % 4, q[j - 16 + k]) for k in range(16)]
            else:
                terms = [self.s(4, q[j - 2]), self.s(5, q[j - 1])]
                for k, amount in enumerate(R[self.bits]):
                    terms += [q[j - 16 + 2 * k], rol(q[j - 15 + 2 * k], amount, self.bits)]
            q.append((a ^ h[(j + 7) % 16]) + sum(terms) & self.mask)
        return q

    def f2(self, m, q):
        xl, xh = reduce(xor, q[16:24]), reduce(xor, q[16:])
        alpha = (xh << 5, xh >> 7, xh >> 5, xh >> 1, xh >> 3, xh << 6, xh >> 4, xh >> 11)
        beta = (q[16] >> 5, q[17] << 8, q[18] << 5, q[19] << 5)
        beta += (q[20], q[21] >> 6, q[22] << 6, q[23] << 2)
        gamma = (xl << 8, xl >> 6, xl << 6, xl << 4, xl >> 3, xl >> 4, xl >> 7, xl >> 2)
        h = [(alpha[i] ^ beta[i] ^ m[i]) + (xl ^ q[24 + i] ^ q[i]) & self.mask for i in range(8)]
        for i, p in enumerate((23, *range(16, 23))):
            rest = (xh ^ q[24 + i] ^ m[8 + i]) + (gamma[i] ^ q[p] ^ q[8 + i])
            h.append(rol(h[(i + 4) % 8], 9 + i, self.bits) + rest & self.mask)
        return h


MODELS = {
    "bmw224": Bmw(224, 32, 0x00),
    "bmw256": Bmw(256, 32, 0x40),
    "bmw384": Bmw(384, 64, 0x00),
    "bmw512": Bmw(512, 64, 0x80),
}

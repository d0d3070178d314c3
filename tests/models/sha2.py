"""SHA-2, as FIPS 180-4 has it."""

from decimal import Context

from tests.models.common.base import Model, fill, ror, to_bytes, to_words, with_one_bit

PRIMES = [n for n in range(2, 410) if all(n % d for d in range(2, n))]


def fraction(prime, degree):
    """64 bits of the fractional part of a root."""
    exact = Context(prec=60)
    return int(exact.multiply(exact.power(prime, exact.divide(1, degree)), 2**64)) % 2**64


K = [fraction(prime, 3) for prime in PRIMES]
ROOTS = [fraction(prime, 2) for prime in PRIMES[:16]]


class Sha2(Model):
    def __init__(self, word_bits, digest_bits, iv):
        self.bits, self.digest_bytes, self.iv = word_bits, digest_bits // 8, iv
        self.block_bytes = 2 * word_bits
        self.k = [k >> 64 - word_bits for k in K[: 64 if word_bits == 32 else 80]]

    def pad(self, data, bits, before):
        length = (before + bits).to_bytes(self.bits // 4, "big")
        return fill(with_one_bit(data, bits), self.block_bytes, length)

    def initial(self):
        return self.iv

    def compress(self, state, block, count, last):
        n = self.bits

        def mix(x, narrow, wide, shift=False):
            i, j, k = narrow if n == 32 else wide
            return ror(x, i, n) ^ ror(x, j, n) ^ (x >> k if shift else ror(x, k, n))

        w = to_words(block, n // 8, "big")
        while len(w) < len(self.k):
            s0 = mix(w[-15], (7, 18, 3), (1, 8, 7), shift=True)
            s1 = mix(w[-2], (17, 19, 10), (19, 61, 6), shift=True)
            w.append((s1 + w[-7] + s0 + w[-16]) % 2**n)
        a, b, c, d, e, f, g, h = state
        for k, word in zip(self.k, w, strict=True):
            t1 = h + mix(e, (6, 11, 25), (14, 18, 41)) + (e & f ^ ~e & g) + k + word
            t2 = mix(a, (2, 13, 22), (28, 34, 39)) + (a & b ^ a & c ^ b & c)
            a, b, c, d, e, f, g, h = (t1 + t2) % 2**n, a, b, c, (d + t1) % 2**n, e, f, g
        return [(x + y) % 2**n for x, y in zip(state, (a, b, c, d, e, f, g, h), strict=True)]

    def output(self, state):
        return to_bytes(state, self.bits // 8, "big")[: self.digest_bytes]


def truncated(bits):
    generator = Sha2(64, 512, [word ^ 0xA5A5A5A5A5A5A5A5 for word in ROOTS[:8]])
    return Sha2(64, bits, to_words(generator.digest(b"SHA-512/%d" % bits), 8, "big"))


MODELS = {
    "sha224": Sha2(32, 224, [word % 2**32 for word in ROOTS[8:]]),
    "sha256": Sha2(32, 256, [word >> 32 for word in ROOTS[:8]]),
    "sha384": Sha2(64, 384, ROOTS[8:]),
    "sha512": Sha2(64, 512, ROOTS[:8]),
    "sha512-224": truncated(224),
    "sha512-256": truncated(256),
}

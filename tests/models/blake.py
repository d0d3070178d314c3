"""BLAKE as in Round 3, with its salt, and BLAKE2."""

from tests.models import sha2
from tests.models.common.base import Model, fill, ror, to_bytes, to_words, with_one_bit

PERMUTATIONS = """
    0123456789abcdef ea489fd61c02b753 b8c052fdae367194 7931dcbe265a40f8 905724afe1bc683d
    2c6a0b834d75fe19 c51fed4a0763928b db7ec13950f4862a 6fe9b308c2d714a5 a2847615fb9e3cd0
"""
SIGMA = [[int(digit, 16) for digit in row] for row in PERMUTATIONS.split()]
COLUMNS = [(0, 4, 8, 12), (1, 5, 9, 13), (2, 6, 10, 14), (3, 7, 11, 15)]
DIAGONALS = [(0, 5, 10, 15), (1, 6, 11, 12), (2, 7, 8, 13), (3, 4, 9, 14)]


def pi_fraction(size):
    """The first `size` bytes of the fractional part of pi, by Machin's formula."""
    one = 1 << 8 * size + 32

    def arccot(x):
        return sum((-1) ** n * (one // (2 * n + 1) // x ** (2 * n + 1)) for n in range(2 * size))

    return ((16 * arccot(5) - 4 * arccot(239)) % one >> 32).to_bytes(size, "big")


def mix(v, terms, rotations, n):
    """One round, in place. `terms` has the two words that each of the eight Gs adds."""
    for (a, b, c, d), pair in zip(COLUMNS + DIAGONALS, terms, strict=True):
        for term, (p, q) in zip(pair, rotations, strict=True):
            v[a] = (v[a] + v[b] + term) % 2**n
            v[d] = ror(v[d] ^ v[a], p, n)
            v[c] = (v[c] + v[d]) % 2**n
            v[b] = ror(v[b] ^ v[c], q, n)


def pairs(round_number):
    sigma = SIGMA[round_number % 10]
    return zip(sigma[::2], sigma[1::2], strict=True)


class Blake(Model):
    def __init__(self, digest_bits):
        narrow = digest_bits <= 256
        self.word_bytes, self.rounds = (4, 14) if narrow else (8, 16)
        self.rotations = ((16, 12), (8, 7)) if narrow else ((32, 25), (16, 11))
        self.digest_bytes, self.block_bytes = digest_bits // 8, 16 * self.word_bytes
        self.k = self.words(pi_fraction(self.block_bytes))

    def words(self, data):
        return to_words(data, self.word_bytes, "big")

    def pad(self, data, bits, before):
        marked = with_one_bit(data, bits)
        if bits % 8 == 7:  # The 1 filled its byte, and the bit before the length needs a place.
            marked += b"\0"
        length = (before + bits).to_bytes(2 * self.word_bytes, "big")
        padded = bytearray(fill(marked, self.block_bytes, length))
        padded[-len(length) - 1] |= self.digest_bytes == 8 * self.word_bytes
        return bytes(padded)

    def initial(self):
        return sha2.MODELS[f"sha{8 * self.digest_bytes}"].iv

    def compress(self, state, block, count, last):
        n, k, m = 8 * self.word_bytes, self.k, self.words(block)
        s = self.words(self.salt) or [0] * 4
        t1, t0 = divmod(count, 2**n)
        v = [*state, *(x ^ y for x, y in zip([*s, t0, t0, t1, t1], k[:8], strict=True))]
        for r in range(self.rounds):
            mix(v, [(m[x] ^ k[y], m[y] ^ k[x]) for x, y in pairs(r)], self.rotations, n)
        return [state[i] ^ s[i % 4] ^ v[i] ^ v[i + 8] for i in range(8)]

    def output(self, state):
        return to_bytes(state, self.word_bytes, "big")[: self.digest_bytes]


class Blake2(Model):
    has_own_key = True

    def __init__(self, word_bytes, rounds, rotations):
        self.word_bytes, self.rounds, self.rotations = word_bytes, rounds, rotations
        self.digest_bytes, self.block_bytes = 8 * word_bytes, 16 * word_bytes
        self.iv = sha2.MODELS[f"sha{8 * self.digest_bytes}"].iv

    def words(self, data):
        return to_words(data, self.word_bytes, "little")

    def pad(self, data, bits, before):
        assert bits % 8 == 0
        return fill(data[: bits // 8] or b"\0", self.block_bytes)

    def initial(self, length=None, key=b"", salt=b"", person=b""):
        size = 2 * self.word_bytes
        head = bytes([length // 8 if length else self.digest_bytes, len(key), 1, 1])
        block = head.ljust(2 * size, b"\0") + salt.ljust(size, b"\0") + person.ljust(size, b"\0")
        return [x ^ y for x, y in zip(self.iv, self.words(block), strict=True)]

    def loaded(self, length, **arguments):
        usual = length == 8 * self.digest_bytes and not any(arguments.values())
        return b"" if usual else self.output(self.initial(length, **arguments))

    def keyed(self, data, bits, key):
        """The message behind its key block, and the bits of both."""
        head = fill(key, self.block_bytes)
        return head + data, 8 * len(head) + bits

    def framed(self, data, bits, length, before=0, key=b"", salt=b"", person=b""):
        return self.pad(*self.keyed(data, bits, key), before)

    def compress(self, state, block, count, last):
        n, m = 8 * self.word_bytes, self.words(block)
        t1, t0 = divmod(count // 8, 2**n)
        side = [0, 0, 0, 0, t0, t1, last * (2**n - 1), 0]
        v = [*state, *(x ^ y for x, y in zip(self.iv, side, strict=True))]
        for r in range(self.rounds):
            mix(v, [(m[x], m[y]) for x, y in pairs(r)], self.rotations, n)
        return [state[i] ^ v[i] ^ v[i + 8] for i in range(8)]

    def output(self, state):
        return to_bytes(state, self.word_bytes, "little")

    def digest(self, data, bits=None, length=None, key=b"", **arguments):
        blocks = self.blocks(*self.keyed(data, 8 * len(data) if bits is None else bits, key))
        return self.run(blocks, self.initial(length, key, **arguments))[: length and length // 8]


MODELS = {
    **{f"blake{bits}": Blake(bits) for bits in (224, 256, 384, 512)},
    "blake2s": Blake2(4, 10, ((16, 12), (8, 7))),
    "blake2b": Blake2(8, 12, ((32, 24), (16, 63))),
}

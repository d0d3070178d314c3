"""Luffa version 2, with its step constants as a table."""

from functools import reduce
from operator import xor

from tests.models.common.base import Model, fill, rol, to_bytes, to_words, with_one_bit
from tests.models.common.bitslice import substitute

SBOX = [int(digit, 16) for digit in "de015a76b39cf824"]


def words(text):
    return to_words(bytes.fromhex(text), 4, "big")


INITIAL = [
    words("6d251e69 44b051e0 4eaa6fb4 dbf78465 6e292011 90152df4 ee058139 def610bb"),
    words("c3b44b95 d9d2f256 70eee9a0 de099fa3 5d9b0557 8fc944b3 cf1ccf0e 746cd581"),
    words("f7efc89d 5dba5781 04016ce5 ad659c05 0306194f 666d1836 24aa230a 8b264ae7"),
    words("858075d5 36d79cce e571f7d7 204b1f67 35870c6a 57e9e923 14bcb808 7cde72ce"),
    words("6c68e9be 5ec41e22 c825b7c7 affb4363 f5df3999 0fc688f1 b07224cc 03e86cea"),
]
CONSTANTS = [
    words("303994a6 c0e65299 6cc33a12 dc56983e 1e00108f 7800423d 8f5b7882 96e1db12"),
    words("e0337818 441ba90d 7f34d442 9389217f e5a8bce6 5274baf4 26889ba7 9a226e9d"),
    words("b6de10ed 70f47aae 0707a3d4 1c1e8f51 707a3d45 aeb28562 baca1589 40a46f3e"),
    words("01685f3d 05a17cf4 bd09caca f4272b28 144ae5cc faa7ae2b 2e48f1c1 b923c704"),
    words("fc20d9d2 34552e25 7ad8818f 8438764a bb6de032 edb780c8 d9847356 a2c78434"),
    words("e25e72c1 e623bb72 5c58a4a4 1e38e2e7 78e38b9d 27586719 36eda57f 703aace7"),
    words("b213afa5 c84ebe95 4e608a22 56d858fe 343b138f d0ec4e3d 2ceb4882 b3ad2208"),
    words("e028c9bf 44756f91 7e8fce32 956548be fe191be2 3cb226e5 5944a28e a1c4c355"),
    words("f0d2e9e3 ac11d7fa 1bcb66f2 6f2d9bc9 78602649 8edae952 3b6ba548 edae9520"),
    words("5090d577 2d1925ab b46496ac d1925ab0 29131ab6 0fc053c3 3f014f0c fc053c31"),
]
"""For word 0 and word 4 of each chain in turn, by step."""


def add(a, b):
    return list(map(xor, a, b))


def double(a):
    return add([0, *a[:7]], [a[7] * (0x1B >> i & 1) for i in range(8)])


def inject(h, m):
    w, twice = len(h), double(reduce(add, h))
    h = [add(chain, twice) for chain in h]
    if w == 5:
        h = [add(double(h[j]), h[(j + 1) % w]) for j in range(w)]
    if w >= 4:
        h = [add(double(h[j]), h[j - 1]) for j in range(w)]
    for j in range(w):
        h[j], m = add(h[j], m), double(m)
    return h


def permute(j, a):
    a = a[:4] + [rol(word, j, 32) for word in a[4:]]
    for step in range(8):
        a[:4] = substitute(SBOX, a[:4])
        a[5], a[6], a[7], a[4] = substitute(SBOX, (a[5], a[6], a[7], a[4]))
        for k in range(4):
            x, y = a[k], a[k + 4] ^ a[k]
            x = rol(x, 2, 32) ^ y
            y = rol(y, 14, 32) ^ x
            a[k], a[k + 4] = rol(x, 10, 32) ^ y, rol(y, 1, 32)
        a[0] ^= CONSTANTS[2 * j][step]
        a[4] ^= CONSTANTS[2 * j + 1][step]
    return a


class Luffa(Model):
    block_bytes = 32

    def __init__(self, digest_bits, chains):
        self.digest_bytes, self.chains = digest_bits // 8, chains

    def pad(self, data, bits, before):
        return fill(with_one_bit(data, bits), 32)

    def initial(self):
        return INITIAL[: self.chains]

    def compress(self, state, block, count, last):
        return [permute(j, a) for j, a in enumerate(inject(state, to_words(block, 4, "big")))]

    def output(self, state):
        digest = b""
        while len(digest) < self.digest_bytes:
            state = self.compress(state, bytes(32), 0, True)
            digest += to_bytes(reduce(add, state), 4, "big")
        return digest[: self.digest_bytes]


MODELS = {f"luffa{bits}": Luffa(bits, w) for bits, w in ((224, 3), (256, 3), (384, 4), (512, 5))}

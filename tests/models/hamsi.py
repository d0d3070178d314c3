"""Hamsi, on a matrix of words. It shares only the code's generator matrix with the gateware."""

from functools import cache, reduce
from operator import xor

from hashsoc.gateware.cores.hamsi.code import binary_generator
from tests.models.common.base import Model, fill, rol, to_bytes, to_words, with_one_bit
from tests.models.common.bitslice import substitute

SBOX = [int(digit, 16) for digit in "86793cafd1e40b52"]


def words(text):
    return to_words(bytes.fromhex(text), 4, "big")


INITIAL = {
    224: words("c3967a67 c3bc6c20 4bc3bcc3 a7c3bc6b 2c204b61 74686f6c 69656b65 20556e69"),
    256: words("76657273 69746569 74204c65 7576656e 2c204465 70617274 656d656e 7420456c"),
    384: words(
        "656b7472 6f746563 686e6965 6b2c2043 6f6d7075 74657220 53656375 72697479"
        "20616e64 20496e64 75737472 69616c20 43727970 746f6772 61706879 2c204b61"
    ),
    512: words(
        "73746565 6c706172 6b204172 656e6265 72672031 302c2062 75732032 3434362c"
        "20422d33 30303120 4c657576 656e2d48 65766572 6c65652c 2042656c 6769756d"
    ),
}
ALPHA = [
    words("ff00f0f0 ccccaaaa f0f0cccc ff00aaaa ccccaaaa f0f0ff00 aaaacccc f0f0ff00"),
    words("f0f0cccc aaaaff00 ccccff00 aaaaf0f0 aaaaf0f0 ff00cccc ccccf0f0 ff00aaaa"),
    words("ccccaaaa ff00f0f0 ff00aaaa f0f0cccc f0f0ff00 ccccaaaa f0f0ff00 aaaacccc"),
    words("aaaaff00 f0f0cccc aaaaf0f0 ccccff00 ff00cccc aaaaf0f0 ff00aaaa ccccf0f0"),
]
FINAL_ALPHA = [
    words("caf9639c 0ff0f9c0 639c0ff0 caf9f9c0 0ff0f9c0 639ccaf9 f9c00ff0 639ccaf9"),
    words("639c0ff0 f9c0caf9 0ff0caf9 f9c0639c f9c0639c caf90ff0 0ff0639c caf9f9c0"),
    words("0ff0f9c0 caf9639c caf9f9c0 639c0ff0 639ccaf9 0ff0f9c0 639ccaf9 f9c00ff0"),
    words("f9c0caf9 639c0ff0 f9c0639c 0ff0caf9 caf90ff0 f9c0639c caf9f9c0 0ff0639c"),
]


@cache
def expand(block):
    bits = f"{int.from_bytes(block, 'big'):0{8 * len(block)}b}"
    rows = [row for row, bit in zip(binary_generator(len(block)), bits, strict=True) if bit == "1"]
    return [reduce(xor, (row[i] for row in rows), 0) for i in range(2 * len(block))]


def diffuse(s, *places):
    a, b, c, d = (s[row][column] for row, column in places)
    a, c = rol(a, 13, 32), rol(c, 3, 32)
    b, d = rol(b ^ a ^ c, 1, 32), rol(d ^ c ^ a << 3 & 0xFFFFFFFF, 7, 32)
    a, c = rol(a ^ b ^ d, 5, 32), rol(c ^ d ^ b << 7 & 0xFFFFFFFF, 22, 32)
    for (row, column), word in zip(places, (a, b, c, d), strict=True):
        s[row][column] = word


def permute(s, rounds, alpha):
    width = len(s[0])
    for number in range(rounds):
        s = [list(map(xor, row, constants)) for row, constants in zip(s, alpha, strict=True)]
        s[0][1] ^= number
        columns = [substitute(SBOX, column) for column in zip(*s, strict=True)]
        s = [list(row) for row in zip(*columns, strict=True)]
        for j in range(width):
            diffuse(s, *((row, (j + row) % width) for row in range(4)))
        if width == 8:
            for row, digits in enumerate(("0257", "1346", "0356", "1247")):
                diffuse(s, *((row, int(digit)) for digit in digits))
    return s


class Hamsi(Model):
    def __init__(self, digest_bits):
        self.digest_bits, self.digest_bytes = digest_bits, digest_bits // 8
        self.block_bytes, self.rounds = (4, 3) if digest_bits <= 256 else (8, 6)

    def pad(self, data, bits, before):
        return fill(with_one_bit(data, bits), self.block_bytes) + (before + bits).to_bytes(8, "big")

    def initial(self):
        return INITIAL[self.digest_bits]

    def compress(self, state, block, count, last):
        m, c, s = expand(block), state, [[], [], [], []]
        for i in range(0, len(c), 2):
            row = i // (len(c) // 4)
            s[row] += c[i : i + 2] + m[i : i + 2] if row % 2 else m[i : i + 2] + c[i : i + 2]
        s = permute(s, 2 * self.rounds, FINAL_ALPHA) if last else permute(s, self.rounds, ALPHA)
        return list(map(xor, c, s[0] + s[2]))

    def output(self, state):
        if self.digest_bits == 384:
            state = [state[i] for i in (0, 1, 3, 4, 5, 6, 8, 9, 10, 12, 13, 15)]
        return to_bytes(state, 4, "big")[: self.digest_bytes]


MODELS = {f"hamsi{bits}": Hamsi(bits) for bits in (224, 256, 384, 512)}

"""Keccak, SHA-3, SHAKE, cSHAKE and KMAC, with the constants as the specification tabulates them."""

from tests.models.common.base import Model, fill, rol, to_bytes, to_words

ROTATIONS = [
    *(0, 1, 62, 28, 27),
    *(36, 44, 6, 55, 20),
    *(3, 10, 43, 25, 39),
    *(41, 45, 15, 21, 8),
    *(18, 2, 61, 56, 14),
]
CONSTANTS = to_words(
    bytes.fromhex(
        "0000000000000001 0000000000008082 800000000000808a 8000000080008000"
        "000000000000808b 0000000080000001 8000000080008081 8000000000008009"
        "000000000000008a 0000000000000088 0000000080008009 000000008000000a"
        "000000008000808b 800000000000008b 8000000000008089 8000000000008003"
        "8000000000008002 8000000000000080 000000000000800a 800000008000000a"
        "8000000080008081 8000000000008080 0000000080000001 8000000080008008"
    ),
    8,
    "big",
)
CELLS = [(x, y) for y in range(5) for x in range(5)]


def permute(a):
    for constant in CONSTANTS:
        c = [a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20] for x in range(5)]
        d = [c[x - 1] ^ rol(c[x - 4], 1, 64) for x in range(5)]
        b = [[0] * 5 for _ in range(5)]
        for (x, y), word, rotation in zip(CELLS, a, ROTATIONS, strict=True):
            b[(2 * x + 3 * y) % 5][y] = rol(word ^ d[x], rotation, 64)
        a = [b[y][x] ^ ~b[y][x - 4] & b[y][x - 3] for x, y in CELLS]
        a[0] ^= constant
    return a


class Sha3(Model):
    marker = 0x06
    """The suffix and the padding's first 1, from the least significant bit."""

    def __init__(self, strength_bits):
        self.block_bytes = 200 - strength_bits // 4
        self.digest_bytes = self.result_bytes = strength_bits // 8

    def partial_byte(self, byte, bits):
        return byte % 2**bits

    def pad(self, data, bits, before, marker=None):
        whole, odd = divmod(bits, 8)
        tail = (marker or self.marker) << odd | (self.partial_byte(data[whole], odd) if odd else 0)
        with_room_to_close = tail.to_bytes(tail.bit_length() // 8 + 1, "little")
        padded = fill(data[:whole] + with_room_to_close, self.block_bytes)
        return padded[:-1] + bytes([padded[-1] | 0x80])

    def initial(self):
        return [0] * 25

    def compress(self, state, block, count, last):
        words = to_words(block.ljust(200, b"\0"), 8, "little")
        return permute([a ^ m for a, m in zip(state, words, strict=True)])

    def output(self, state):
        return to_bytes(state, 8, "little")[: self.result_bytes]


class Keccak(Sha3):
    marker = 0x01

    def partial_byte(self, byte, bits):
        return byte >> 8 - bits


class Shake(Sha3):
    """A result is a whole rate; `digest` cuts the output to `length` bits."""

    marker = 0x1F

    def __init__(self, strength_bits):
        super().__init__(strength_bits)
        self.result_bytes, self.digest_bytes = self.block_bytes, strength_bits // 4

    def digest(self, data, bits=None, length=None, **arguments):
        length = 8 * self.digest_bytes if length is None else length
        bits = 8 * len(data) if bits is None else bits
        state, output = self.absorb(self.framed(data, bits, length, **arguments)), b""
        while 8 * len(output) < length:
            output += self.output(state)
            state = permute(state)
        return (int.from_bytes(output, "little") % 2**length).to_bytes(-(-length // 8), "little")


def digits(number):
    return number.to_bytes(max(1, -(-number.bit_length() // 8)), "big")


def left_encode(number):
    return bytes([len(digits(number))]) + digits(number)


class CShake(Shake):
    def bytepad(self, *strings):
        encoded = b"".join(left_encode(8 * len(string)) + string for string in strings)
        return fill(left_encode(self.block_bytes) + encoded, self.block_bytes)

    def framed(self, data, bits, length, before=0, customization=b"", name=b""):
        if not name and not customization:
            return self.pad(data, bits, before)
        return self.bytepad(name, customization) + self.pad(data, bits, before, marker=0x04)


class Kmac(CShake):
    marker, has_own_key = 0x04, True

    def __init__(self, strength_bits, extendable):
        super().__init__(strength_bits)
        self.extendable = extendable

    def framed(self, data, bits, length, before=0, *, key, customization=b""):
        head, size = self.bytepad(key), digits(0 if self.extendable else length)
        trailer = size + bytes([len(size)])
        rest = int.from_bytes(data, "little") % 2**bits | int.from_bytes(trailer, "little") << bits
        data = head + rest.to_bytes(bits // 8 + len(trailer) + 1, "little")
        bits += 8 * len(head + trailer)
        return super().framed(data, bits, length, before, customization, b"KMAC")


MODELS = {
    **{f"keccak{bits}": Keccak(bits) for bits in (224, 256, 384, 512)},
    **{f"sha3-{bits}": Sha3(bits) for bits in (224, 256, 384, 512)},
    **{f"shake{bits}": Shake(bits) for bits in (128, 256)},
    **{f"cshake{bits}": CShake(bits) for bits in (128, 256)},
    **{f"kmac{bits}": Kmac(bits, extendable=False) for bits in (128, 256)},
    **{f"kmacxof{bits}": Kmac(bits, extendable=True) for bits in (128, 256)},
}

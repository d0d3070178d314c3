"""Ascon's hash functions, with the S-box as SP 800-232 tabulates it."""

from functools import cache

from tests.models.common.base import Model, fill, ror

SBOX = bytes.fromhex("040b1f141a150902 1b0508121d03061c 1e13070e000d1118 100c0119160a0f17")
CONSTANTS = bytes.fromhex("f0e1d2c3b4a5968778695a4b")
ROTATIONS = ((19, 28), (61, 39), (1, 6), (10, 17), (7, 41))
ONES = 2**64 - 1


def substitute(s):
    """Looks up all 64 columns at once: each entry's columns are found as a mask."""
    masks = [ONES]
    for word in s:
        masks = [mask & choice for mask in masks for choice in (~word, word)]
    return [sum(m for m, y in zip(masks, SBOX, strict=True) if y & 16 >> i) for i in range(5)]


def permute(s):
    for constant in CONSTANTS:
        s = substitute([s[0], s[1], s[2] ^ constant, s[3], s[4]])
        s = [x ^ ror(x, a, 64) ^ ror(x, b, 64) for x, (a, b) in zip(s, ROTATIONS, strict=True)]
    return s


@cache
def initial_state(iv):
    return permute([iv, 0, 0, 0, 0])


class Ascon(Model):
    block_bytes, digest_bytes = 8, 32

    def __init__(self, iv):
        self.iv = iv

    def pad(self, data, bits, before):
        marked = int.from_bytes(data, "little") % 2**bits | 1 << bits
        return fill(marked.to_bytes(bits // 8 + 1, "little"), 8)

    def initial(self):
        return initial_state(self.iv)

    def compress(self, state, block, count, last):
        return permute([state[0] ^ int.from_bytes(block, "little"), *state[1:]])

    def output(self, state, length=256):
        output = state[0]
        for at in range(64, length, 64):
            state = permute(state)
            output |= state[0] << at
        return (output % 2**length).to_bytes(-(-length // 8), "little")

    def digest(self, data, bits=None, length=256, **arguments):
        bits = 8 * len(data) if bits is None else bits
        return self.output(self.absorb(self.framed(data, bits, length, **arguments)), length)


class Customized(Ascon):
    def framed(self, data, bits, length, before=0, customization=b""):
        size = 8 * len(customization)
        string = size.to_bytes(8, "little") + self.pad(customization, size, 0)
        return string + self.pad(data, bits, before)


MODELS = {
    "ascon-hash256": Ascon(0x0000080100CC0002),
    "ascon-xof128": Ascon(0x0000080000CC0003),
    "ascon-cxof128": Customized(0x0000080000CC0004),
}

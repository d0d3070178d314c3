"""What the models share."""

from copy import copy

from hashsoc.soc.export.stimulus import Block


class Model:
    """An iterated hash. A subclass gives `block_bytes`, `pad`, `initial`, `compress`, `output`.

    `compress(state, block, count, last)` is told the message bits up to the end of the block (0 if
    it holds none) and whether it is the last, as a core is. A family with a salt reads `salt`,
    which is empty if none was given.
    """

    salt = b""
    has_own_key = False
    """If true, `digest` takes `key`. Otherwise a key means HMAC."""

    def salted(self, salt):
        other = copy(self)
        other.salt = salt
        return other

    def blocks(self, data, bits, before=0):
        """(block, count) for the end of a message, `before` bits of which are already hashed."""
        padded, size = self.pad(data, bits, before), self.block_bytes
        return [
            (padded[at : at + size], before + min(bits, 8 * (at + size)) if 8 * at < bits else 0)
            for at in range(0, len(padded), size)
        ]

    def framed(self, data, bits, length, before=0, salt=b""):
        """All the blocks of a message, joined, with those that its own arguments add."""
        return self.pad(data, bits, before)

    def loaded(self, length, salt=b"", **arguments):
        """What a `load` block starts with, ahead of such a message; empty if there is none."""
        return salt

    def absorb(self, padded):
        """The state after these blocks, for a function that has no counter."""
        state = self.initial()
        for at in range(0, len(padded), self.block_bytes):
            state = self.compress(state, padded[at : at + self.block_bytes], 0, False)
        return state

    def run(self, blocks, state=None):
        state = self.initial() if state is None else state
        for i, (block, count) in enumerate(blocks):
            state = self.compress(state, block, count, i == len(blocks) - 1)
        return self.output(state)

    def transcript(self, data, bits, before=0):
        """The blocks that a core is given for a message, and the results that it must give."""
        blocks = self.blocks(data, bits, before)
        given = [
            Block(block, first=i == 0, last=i == len(blocks) - 1, count=count)
            for i, (block, count) in enumerate(blocks)
        ]
        return given, [self.run(blocks)]

    def digest(self, data, bits=None, salt=b""):
        return self.salted(salt).run(self.blocks(data, 8 * len(data) if bits is None else bits))


def with_one_bit(data, bits):
    """The first `bits` bits of `data`, a 1, and zeros to the end of that byte."""
    whole, odd = divmod(bits, 8)
    partial = data[whole] & 0xFF00 >> odd if odd else 0
    return data[:whole] + bytes([partial | 0x80 >> odd])


def fill(data, block_bytes, trailer=b""):
    """`data`, the fewest zeros that make whole blocks, and `trailer`."""
    return data + bytes(-(len(data) + len(trailer)) % block_bytes) + trailer


def rol(word, amount, bits):
    amount %= bits
    return (word << amount | word >> bits - amount) & (1 << bits) - 1


def ror(word, amount, bits):
    return rol(word, -amount, bits)


def to_words(data, size, order):
    return [int.from_bytes(data[i : i + size], order) for i in range(0, len(data), size)]


def to_bytes(words, size, order):
    return b"".join(word.to_bytes(size, order) for word in words)

"""Skein, in both versions, with all its arguments and its tree mode."""

from dataclasses import dataclass

from tests.models.common.base import Block, fill, rol, to_bytes, to_words, with_one_bit

ROTATIONS = {
    4: "14 16, 52 57, 23 40, 5 37, 25 33, 46 12, 58 22, 32 32",
    8: "46 36 19 37, 33 27 14 42, 17 49 36 39, 44 9 54 56,"
    "39 30 34 24, 13 50 10 17, 25 29 39 43, 8 35 56 22",
    16: "24 13 8 47 8 17 22 37, 38 19 10 55 49 18 23 52, 33 4 51 13 34 41 59 17,"
    "5 20 48 41 47 28 16 25, 41 9 37 31 12 47 44 30, 16 34 56 51 4 53 42 41,"
    "31 44 47 46 19 42 44 25, 9 48 35 52 23 31 37 20",
}
PERMUTATIONS = {
    4: (0, 3, 2, 1),
    8: (2, 1, 4, 7, 6, 5, 0, 3),
    16: (0, 9, 2, 13, 6, 11, 4, 15, 10, 7, 12, 3, 14, 5, 8, 1),
}
CONSTANTS = {"": 0x1BD11BDAA9FC1A22, "-v1.2": 0x5555555555555555}
KEY, CONFIGURATION, MESSAGE, OUTPUT = 0, 4, 48, 63
ARGUMENTS = {"person": 8, "public_key": 12, "key_id": 16, "nonce": 20}
MASK = 2**64 - 1


@dataclass(frozen=True)
class Skein:
    block_bytes: int
    constant: int

    @property
    def digest_bytes(self):
        return self.block_bytes

    def threefish(self, key, tweak, plain):
        k, v = to_words(key, 8, "little"), to_words(plain, 8, "little")
        n, parity = len(k), self.constant
        for word in k:
            parity ^= word
        k.append(parity)
        t = [tweak & MASK, tweak >> 64, tweak & MASK ^ tweak >> 64]
        rotations = [[int(r) for r in row.split()] for row in ROTATIONS[n].split(",")]

        def inject(s):
            extra = [0] * (n - 3) + [t[s % 3], t[(s + 1) % 3], s]
            return [v[i] + k[(s + i) % (n + 1)] + extra[i] & MASK for i in range(n)]

        rounds = 80 if n == 16 else 72
        for d in range(rounds):
            if d % 4 == 0:
                v = inject(d // 4)
            for j, amount in enumerate(rotations[d % 8]):
                v[2 * j] = v[2 * j] + v[2 * j + 1] & MASK
                v[2 * j + 1] = rol(v[2 * j + 1], amount, 64) ^ v[2 * j]
            v = [v[i] for i in PERMUTATIONS[n]]
        return to_bytes(inject(rounds // 4), 8, "little")

    def compress(self, chain, block):
        """What a core does with a block that is not `load`."""
        final = block.last and not block.tweak >> 7 & 1
        flags = block.tweak & 0x3F7F | bool(block.count % 8) << 7 | block.first << 14 | final << 15
        cipher = self.threefish(chain, -(-block.count // 8) | flags << 112, block.data)
        return bytes(a ^ b for a, b in zip(cipher, block.data, strict=True))

    def ubi_blocks(self, data, bits, kind, level=0, before=0):
        size = self.block_bytes
        padded = fill(with_one_bit(data, bits) if bits % 8 else data[: bits // 8], size) or bytes(
            size
        )
        return [
            Block(
                padded[at : at + size],
                first=at == 0,
                last=at + size == len(padded),
                count=before + min(bits, 8 * (at + size)) if bits else 0,
                tweak=kind << 8 | level,
            )
            for at in range(0, len(padded), size)
        ]

    def ubi(self, chain, data, kind, bits=None, level=0, before=0):
        bits = 8 * len(data) if bits is None else bits
        for block in self.ubi_blocks(data, bits, kind, level, before):
            chain = self.compress(chain, block)
        return chain

    def tree(self, g, data, bits, tree, level=1, before=0, top=None):
        """The root over `data`, which is the input of `level` from bit `before` on.

        With `top`, it is the one node of that level, even if a lower level has but one.
        """
        leaf, fanout, height = tree
        while True:
            step = 8 * self.block_bytes << (leaf if level == 1 else fanout)
            step = max(bits, 1) if level == height else step
            data = b"".join(
                self.ubi(
                    g,
                    data[at // 8 : (at + step + 7) // 8],
                    MESSAGE,
                    min(step, bits - at),
                    level,
                    before + at,
                )
                for at in range(0, max(bits, 1), step)
            )
            if level == top or (top is None and len(data) == self.block_bytes):
                return data
            level, bits, before = level + 1, 8 * len(data), before // step * 8 * self.block_bytes

    def configuration(self, length, tree=None):
        return b"SHA3\1\0\0\0" + length.to_bytes(8, "little") + bytes(tree or ()).ljust(16, b"\0")

    def start(self, length, key=b"", tree=None, **arguments):
        """G: the chaining value before the message."""
        g = bytes(self.block_bytes)
        g = self.ubi(g, key, KEY) if key else g
        g = self.ubi(g, self.configuration(length, tree), CONFIGURATION)
        for name, kind in ARGUMENTS.items():
            g = self.ubi(g, arguments[name], kind) if arguments.get(name) else g
        return g

    def digest(self, data, bits=None, length=None, tree=None, **arguments):
        bits, length = 8 * len(data) if bits is None else bits, length or 8 * self.block_bytes
        g = self.start(length, tree=tree, **arguments)
        g = self.tree(g, data, bits, tree) if tree else self.ubi(g, data, MESSAGE, bits)
        counters = range(-(-length // (8 * self.block_bytes)))
        output = b"".join(self.ubi(g, c.to_bytes(8, "little"), OUTPUT) for c in counters)
        return output[: -(-length // 8)]

    def transcript(self, data, bits, before=0):
        """The blocks that a core is given for a message, and the results that it must give.

        Some messages pause after their first block, and go on from a loaded chaining value.
        """
        chain, results = bytes(self.block_bytes), []
        opening, *rest = self.ubi_blocks(data, bits, MESSAGE, bits % 128, before)
        if rest and bits % 8 == 3:
            opening = Block(opening.data, True, True, opening.count, opening.tweak | 1 << 7)
        blocks = [
            *self.ubi_blocks(self.configuration(8 * self.block_bytes), 256, CONFIGURATION),
            opening,
            *rest,
            *self.ubi_blocks(bytes(8), 64, OUTPUT),
        ]
        given = [Block(chain, load=True)]
        for block in blocks:
            chain = self.compress(chain, block)
            given.append(block)
            results += [chain] * block.last
            given += [Block(chain, load=True)] * (block.tweak >> 7 & 1)
        return given, results


MODELS = {
    f"skein{bits}-{bits}{suffix}": Skein(bits // 8, constant)
    for bits in (256, 512, 1024)
    for suffix, constant in CONSTANTS.items()
}

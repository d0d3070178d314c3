"""Grøstl as in Round 3. A state is a string of bytes, eight to a column."""

from functools import reduce
from operator import xor

from tests.models.common.aes import SBOX, times
from tests.models.common.base import Model, fill, with_one_bit

ROUNDS = {64: 10, 128: 14}
SHIFTS = {
    64: {"P": (0, 1, 2, 3, 4, 5, 6, 7), "Q": (1, 3, 5, 7, 0, 2, 4, 6)},
    128: {"P": (0, 1, 2, 3, 4, 5, 6, 11), "Q": (1, 3, 5, 11, 0, 2, 4, 6)},
}
MIX = [bytes(times(factor, x) for x in range(256)) for factor in (2, 2, 3, 4, 5, 3, 5, 7)]


def add(*strings):
    return reduce(xor, map(int.from_bytes, strings)).to_bytes(len(strings[0]))


def permute(name, state):
    size = len(state)
    rows = [state[i::8] for i in range(8)]
    for r in range(ROUNDS[size]):
        constants = bytes(16 * j ^ r for j in range(size // 8))
        if name == "P":
            rows[0] = add(rows[0], constants)
        else:
            rows = [add(row, b"\xff" * len(row)) for row in rows]
            rows[7] = add(rows[7], constants)
        rows = [row.translate(SBOX) for row in rows]
        rows = [row[n:] + row[:n] for row, n in zip(rows, SHIFTS[size][name], strict=True)]
        rows = [add(*(rows[(i + k) % 8].translate(MIX[k]) for k in range(8))) for i in range(8)]
    return bytes(rows[n % 8][n // 8] for n in range(size))


class Groestl(Model):
    def __init__(self, digest_bits):
        self.digest_bytes = digest_bits // 8
        self.block_bytes = 64 if digest_bits <= 256 else 128

    def pad(self, data, bits, before):
        blocks = -(-(before + bits + 65) // (8 * self.block_bytes))
        return fill(with_one_bit(data, bits), self.block_bytes, blocks.to_bytes(8))

    def initial(self):
        return (8 * self.digest_bytes).to_bytes(self.block_bytes)

    def compress(self, state, block, count, last):
        return add(permute("P", add(state, block)), permute("Q", block), state)

    def output(self, state):
        return add(permute("P", state), state)[-self.digest_bytes :]


MODELS = {f"groestl{bits}": Groestl(bits) for bits in (224, 256, 384, 512)}

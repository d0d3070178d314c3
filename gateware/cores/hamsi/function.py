"""Hamsi's steps and constants. A state is a list of 32-bit words, row by row: 4 rows of 4 or 8."""

from migen import C, Cat, Mux

from hashsoc.gateware.cores.common.bitslice import substitute
from hashsoc.gateware.cores.hamsi.code import binary_generator
from hashsoc.gateware.logic import Logic, Value, rol, shl, split, swap_bytes, xor

SBOX = (8, 6, 7, 9, 3, 12, 10, 15, 13, 1, 14, 4, 0, 11, 5, 2)

ADDRESS = (
    "Özgül Küçük, Katholieke Universiteit Leuven, Departement Elektrotechniek, Computer Security "
    "and Industrial Cryptography, Kasteelpark Arenberg 10, bus 2446, B-3001 Leuven-Heverlee, "
    "Belgium"
).encode()
INITIAL_VALUES = {224: ADDRESS[:32], 256: ADDRESS[32:64], 384: ADDRESS[64:128], 512: ADDRESS[128:]}

ALPHA = (
    "01 23 12 03 23 10 32 10",
    "12 30 20 31 31 02 21 03",
    "23 01 03 12 10 23 10 32",
    "30 12 31 20 02 31 03 21",
)
"""The round constants of each row. Each digit indexes `HALVES` or `FINAL_HALVES`."""
HALVES = (0xFF00, 0xF0F0, 0xCCCC, 0xAAAA)
FINAL_HALVES = (0xCAF9, 0x639C, 0x0FF0, 0xF9C0)

LAYOUT = {4: "mmcc ccmm mmcc ccmm", 8: "mmccmmcc ccmmccmm mmccmmcc ccmmccmm"}
"""Where the words of the expanded message and of the chaining value go, each in their order."""
WITHIN_ROWS = ((0, 2, 5, 7), (1, 3, 4, 6), (0, 3, 5, 6), (1, 2, 4, 7))
"""The columns of each row that the larger state diffuses once more."""
DROPPED_WORDS = {224: (7,), 256: (), 384: (2, 7, 11, 14), 512: ()}

GROUP_BITS = 5
"""The expansion takes a block's bits in groups. This size needs the fewest LUTs."""


def initial_value(digest_bits: int) -> list[int]:
    text = INITIAL_VALUES[digest_bits]
    return [int.from_bytes(text[at : at + 4], "big") for at in range(0, len(text), 4)]


class Function(Logic):
    def __init__(self, columns: int) -> None:
        self.columns = columns

    def parities(self, block: Value) -> list[Value]:
        """The expansion's first half: for each group of bits, the XOR of every subset of them.

        Bit s of a group's word is the XOR of the bits that the mask s selects. All bits of the
        expansion share these terms, which synthesis would not find by itself.
        """

        def of_group(group: Value) -> Value:
            sets = range(2 ** len(group))
            holding = [sum(1 << s for s in sets if s >> i & 1) for i in range(len(group))]
            return xor([Mux(group[i], C(mask, len(sets)), 0) for i, mask in enumerate(holding)])

        return list(map(of_group, split(self.wire("block", swap_bytes(block)), GROUP_BITS)))

    def expand(self, parities: list[Value]) -> list[Value]:
        """The second half: each bit of the code word takes one parity from each group."""
        rows = binary_generator(self.columns)[::-1]

        def share(group: int, word: int) -> Value:
            own = rows[GROUP_BITS * group :][:GROUP_BITS]
            sets = [sum((row[word] >> n & 1) << i for i, row in enumerate(own)) for n in range(32)]
            return Cat(parities[group][s] for s in sets)

        groups = range(len(parities))
        return [xor([share(group, word) for group in groups]) for word in range(2 * self.columns)]

    def concatenate(self, message: list[Value], chain: list[Value]) -> list[Value]:
        words = {"m": iter(message), "c": iter(chain)}
        return [next(words[kind]) for kind in LAYOUT[self.columns] if kind in words]

    def truncate(self, state: list[Value]) -> list[Value]:
        """Rows 0 and 2."""
        return state[: self.columns] + state[2 * self.columns : 3 * self.columns]

    def add_constants(self, state: list[Value], final: Value, number: Value) -> list[Value]:
        """Of round `number` of P, or of the last block's permutation if `final`."""

        def alpha(halves: tuple[int, ...]) -> list[Value]:
            pairs = [pair for row in ALPHA for pair in row.split()[: self.columns]]
            return [C(halves[int(pair[0])] << 16 | halves[int(pair[1])], 32) for pair in pairs]

        constants = zip(state, alpha(HALVES), alpha(FINAL_HALVES), strict=True)
        state = [word ^ Mux(final, last, usual) for word, usual, last in constants]
        state[1] ^= number
        return self.wires("keyed", state, 32)

    def substitute(self, state: list[Value]) -> list[Value]:
        state = list(state)
        for column in range(self.columns):
            places = slice(column, None, self.columns)
            state[places] = self.wires("substituted", substitute(SBOX, state[places]), 32)
        return state

    def diffuse(self, state: list[Value]) -> list[Value]:
        state, w = list(state), self.columns
        quartets = [[w * row + (j + row) % w for row in range(4)] for j in range(w)]
        if w == 8:
            quartets += [[w * row + j for j in columns] for row, columns in enumerate(WITHIN_ROWS)]
        for places in quartets:
            for place, word in zip(places, self._linear(*(state[i] for i in places)), strict=True):
                state[place] = word
        return state

    def _linear(self, a: Value, b: Value, c: Value, d: Value) -> list[Value]:
        """L, from Serpent."""

        def rotated(word: Value, amount: int) -> Value:
            return self.wire("diffused", rol(self.wire("sum", word), amount))

        a, c = rotated(a, 13), rotated(c, 3)
        b, d = rotated(b ^ a ^ c, 1), rotated(d ^ c ^ shl(a, 3), 7)
        return [rotated(a ^ b ^ d, 5), b, rotated(c ^ d ^ shl(b, 7), 22), d]

"""Luffa's injection, steps and constants.

The state is three to five chains, which the specification calls H_j. A chain, like a block, is a
list of eight 32-bit words.
"""

from collections.abc import Sequence
from functools import cache

from migen import Mux

from hashsoc.gateware.cores.common.bitslice import substitute
from hashsoc.gateware.families.luffa import STEPS
from hashsoc.gateware.logic import Logic, Value, gate, rol, xor

Chain = list[Value]

SBOX = (13, 14, 0, 1, 5, 10, 7, 6, 11, 3, 9, 12, 15, 8, 2, 4)
CRUMBS = ((0, 1, 2, 3), (5, 6, 7, 4))

INITIAL_VALUE = [
    [int(word, 16) for word in chain.split()]
    for chain in (
        "6d251e69 44b051e0 4eaa6fb4 dbf78465 6e292011 90152df4 ee058139 def610bb",
        "c3b44b95 d9d2f256 70eee9a0 de099fa3 5d9b0557 8fc944b3 cf1ccf0e 746cd581",
        "f7efc89d 5dba5781 04016ce5 ad659c05 0306194f 666d1836 24aa230a 8b264ae7",
        "858075d5 36d79cce e571f7d7 204b1f67 35870c6a 57e9e923 14bcb808 7cde72ce",
        "6c68e9be 5ec41e22 c825b7c7 affb4363 f5df3999 0fc688f1 b07224cc 03e86cea",
    )
]

SEEDS = (
    0x181CCA53_380CDE06,
    0x5B6F0876_F16F8594,
    0x7E106CE9_38979CB0,
    0xBB62F364_92E93C29,
    0x9A025047_CFF2A940,
)
FEEDBACK = 0x1_C4D6496C_55C61C8D


@cache
def step_constants(j: int) -> list[tuple[int, int]]:
    """For words 0 and 4 of chain `j`. Each is half of a 64-bit LFSR, whose halves then swap."""
    register, outputs = SEEDS[j], []
    for _ in range(2 * STEPS):
        high, low = divmod(register << 1 ^ FEEDBACK * (register >> 63), 2**32)
        outputs.append(high)
        register = low << 32 | high
    return list(zip(outputs[::2], outputs[1::2], strict=True))


def double(a: Chain) -> Chain:
    """Times x, modulo x^8 + x^4 + x^3 + x + 1, with words as the coefficients."""
    return [a[7], a[0] ^ a[7], a[1], a[2] ^ a[7], a[3] ^ a[7], a[4], a[5], a[6]]


def add(*chains: Chain) -> Chain:
    return [xor(words) for words in zip(*chains, strict=True)]


def choose(condition: Value, if_so: Chain, if_not: Chain) -> Chain:
    return [Mux(condition, a, b) for a, b in zip(if_so, if_not, strict=True)]


class Function(Logic):
    """A state of five chains serves for four as well: the fifth counts only if `five`."""

    def total(self, state: list[Chain], five: Value) -> Chain:
        """The sum of the chains, which is also the output."""
        fifth = [[gate(five, word) for word in chain] for chain in state[4:]]
        return self.wires("total", add(*state[:4], *fifth))

    def spread(self, state: list[Chain], total: Chain, five: Value) -> list[Chain]:
        """The injection's first half: each chain gets the total and, if `five`, the next chain."""
        twice = self.wires("twice", double(total))
        state = [self.wires("spread", add(chain, twice)) for chain in state]
        if len(state) == 3:
            return state
        pairs = zip(state, [*state[1:], state[0]], strict=True)
        return [self.wires("forward", choose(five, add(double(h), n), h)) for h, n in pairs]

    def inject(self, state: list[Chain], block: Chain, five: Value) -> list[Chain]:
        """The second half: the chain before, where there are four or more; the block; the tweak."""
        if len(state) > 3:
            before = [choose(five, state[-1], state[3]), *state[:-1]]
            state = [add(double(h), b) for h, b in zip(state, before, strict=True)]
        tweaked = []
        for j, chain in enumerate(state):
            block = self.wires("multiple", double(block)) if j else block
            a = self.wires("injected", add(chain, block))
            tweaked.append(self.wires("tweaked", a[:4] + [rol(word, j) for word in a[4:]]))
        return tweaked

    def step(self, chain: Chain, constants: Sequence[Value]) -> Chain:
        """Step: SubCrumb, MixWord and AddConstant."""
        a = list(chain)
        for places in CRUMBS:
            crumbs = self.wires("crumb", substitute(SBOX, [a[k] for k in places]), 32)
            for k, word in zip(places, crumbs, strict=True):
                a[k] = word
        for k in range(4):
            a[k], a[k + 4] = self._mix_word(a[k], a[k + 4])
        a[0] ^= constants[0]
        a[4] ^= constants[1]
        return self.wires("stepped", a, 32)

    def _mix_word(self, x: Value, y: Value) -> tuple[Value, Value]:
        p = self.wire("p", x ^ y)
        q = self.wire("q", rol(x, 2) ^ p)
        u = self.wire("u", rol(p, 14) ^ q)
        return rol(q, 10) ^ u, rol(u, 1)

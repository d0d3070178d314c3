"""A small S-box, applied to every bit position of some words at once."""

from collections.abc import Sequence
from functools import reduce
from operator import and_

from hashsoc.gateware.logic import Value, xor


def substitute(sbox: Sequence[int], words: Sequence[Value]) -> list[Value]:
    """The first word holds the least significant bits. With four, an output bit is one LUT."""
    # The algebraic normal form: bit i of `terms[s]` says if output i has the product of the set s.
    sets = range(len(sbox))
    terms = [xor([sbox[subset] for subset in sets if (subset & s) == subset]) for s in sets]

    def output(i: int) -> Value:
        products = [
            reduce(and_, (word for k, word in enumerate(words) if s >> k & 1))
            for s in sets[1:]
            if terms[s] >> i & 1
        ]
        return ~xor(products) if terms[0] >> i & 1 else xor(products)

    return [output(i) for i in range(len(words))]

"""Keccak's saved state: the words of the rate in order, then those of the capacity backwards.

The five rates cut a saved state into blocks at different places. In this order each word of the
state comes from at most three words of a block, where the natural order would need five.
"""

from migen import Array, Cat, Mux

from hashsoc.gateware.cores.common.saved_state import LoadCounter
from hashsoc.gateware.family import Algorithm, Engine
from hashsoc.gateware.logic import Logic, Value, index_bits, lookup, split

WORDS = 25


def saved_words(algorithm: Algorithm) -> list[int]:
    rate = algorithm.block_bytes // 8
    return [*range(rate), *reversed(range(rate, WORDS))]


def state_order(algorithm: Algorithm) -> list[int]:
    """`saved_words` in halves of 32 bits, for the `ResultPort`."""
    return [2 * word + half for word in saved_words(algorithm) for half in (0, 1)]


class Placement(Logic):
    """Says where in the state a block is XORed in. A saved state is XORed into a cleared state.

    | signal       | meaning                                                        |
    |--------------|----------------------------------------------------------------|
    | `clears`     | `block` is the first of a message, or of a saved state         |
    | `changes[j]` | a cycle later: word j of the state takes `words[j]`            |
    | `words[j]`   | a cycle later: a word of `block.data`, which must be unchanged |
    """

    def __init__(self, engine: Engine, block: Value, taken: Value) -> None:
        self.submodules.counter = counter = LoadCounter(engine, block, taken)
        self.clears = self.wire("clears", block.first | block.load & (counter.part == 0))
        self.changes: list[Value] = []
        self.words: list[Value] = []

        data, case = split(block.data, 64), self.wire("case", Cat(counter.part, block.mode))
        cases = range(2 ** len(case))
        for j in range(WORDS):
            origins = {}
            for algorithm in engine.algorithms:
                part, word = divmod(saved_words(algorithm).index(j), algorithm.block_bytes // 8)
                origins[algorithm.mode << len(counter.part) | part] = word
            in_rate = j < len(data)
            sources = list(dict.fromkeys([j] * in_rate + list(origins.values())))
            loaded = lookup([int(i in origins) for i in cases], case)
            self.changes.append(self.delay("changes", Mux(block.load, loaded, int(in_rate)), 1))
            if len(sources) == 1:
                self.words.append(data[sources[0]])
                continue
            choices = lookup([sources.index(origins.get(i, sources[0])) for i in cases], case)
            choice = self.delay("choice", Mux(block.load, choices, 0), index_bits(len(sources)))
            self.words.append(self.wire("placed", Array(data[i] for i in sources)[choice]))

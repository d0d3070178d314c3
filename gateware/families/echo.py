"""ECHO as in Round 2: Benadjila and others, "SHA-3 Proposal: ECHO".

The architectures are those of Ramakers and Narinx, "Implementation and evaluation of SHA-3
candidates on FPGA": `x1` is their standard core, and the others are named for its BigSubWords.
"""

from dataclasses import dataclass

from hashsoc.gateware.family import Algorithm, Architecture, CoreType, SBox, SideBand
from hashsoc.gateware.padding import Padding

WORDS, WORD_BYTES = 16, 16
"""Of the state."""

ROUNDS = {4: 8, 8: 10}
"""By the number of words in the chaining value."""


@dataclass(frozen=True)
class Unit:
    """BigSubWords on a group of `words` at a time, and when each group passes through it."""

    layers: int
    """Of AES rounds: two in a row, or one that every word passes twice."""
    words: int
    cuts: int = 0
    """Registers within an AES round."""
    halfway: bool = True
    """A register stands between a word's two AES rounds."""

    @property
    def fetch(self) -> int:
        """Registers ahead of the first AES round; only a deep pipeline gains by one."""
        return int(self.cuts > 1)

    @property
    def latency(self) -> int:
        return self.fetch + 2 * self.cuts + self.halfway

    @property
    def entries(self) -> list[int]:
        """The cycle of a round in which each group is fetched.

        A single layer is filled, and then takes nothing new while those groups go round again.
        """
        groups, loop = range(WORDS // self.words), self.cuts + 1
        return [g if self.layers == 2 else g + g // loop * loop for g in groups]

    @property
    def cycles(self) -> int:
        """Of a round. The next needs a word of every column at once, so the pipeline drains."""
        return self.entries[-1] + self.latency + 1


UNITS = {
    "x1": (Unit(2, 16, halfway=False), 18),
    "2x8": (Unit(2, 8), 30),
    "2x4": (Unit(2, 4, cuts=2), 65),
    "2x2": (Unit(2, 2, cuts=2), 105),
    "2x1": (Unit(2, 1, cuts=2), 56),
    "1x16": (Unit(1, 16), 28),
    "1x8": (Unit(1, 8, cuts=1), 42),
    "1x4": (Unit(1, 4, cuts=3), 65),
    "1x2": (Unit(1, 2, cuts=3), 76),
}
"""Each with its clock in MHz."""


def _core(chain_words: int, sizes: tuple[int, int]) -> CoreType:
    def algorithm(mode: int, bits: int) -> Algorithm:
        padding = Padding(
            trailer_bits=144, constant=bits.to_bytes(2, "little"), length_bytes=16, big_endian=False
        )
        return Algorithm(f"echo{bits}", mode, bits, (WORDS - chain_words) * WORD_BYTES, padding)

    def architecture(name: str, unit: Unit, mhz: float) -> Architecture:
        cycles = ROUNDS[chain_words] * unit.cycles + 1
        sboxes = SBox.forms(registered=unit.cuts > 0)
        return Architecture(name, cycles, mhz, parameters={"unit": unit}, sboxes=sboxes)

    return CoreType(
        name=f"echo{sizes[-1]}",
        hardware="echo:Echo",
        algorithms=tuple(algorithm(mode, bits) for mode, bits in enumerate(sizes)),
        architectures=tuple(architecture(name, *entry) for name, entry in UNITS.items()),
        default="2x1",
        side_band=SideBand(count=True),
        salt_bytes=WORD_BYTES,
    )


CORES = (_core(4, (224, 256)), _core(8, (384, 512)))

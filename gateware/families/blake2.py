"""BLAKE2s and BLAKE2b: RFC 7693, "The BLAKE2 Cryptographic Hash and Message Authentication Code".

Salt and personalisation are as in Aumasson, Neves, Wilcox-O'Hearn and Winnerlein, "BLAKE2: simpler,
smaller, fast as MD5". The architectures are BLAKE's.
"""

from hashsoc.gateware.family import Algorithm, Architecture, Construction, CoreType, SideBand, Takes
from hashsoc.gateware.link.wire import Argument
from hashsoc.gateware.padding import Padding

ROUNDS = {32: 10, 64: 12}
"""By word size."""


def _core(letter: str, word_bits: int) -> CoreType:
    digest_bytes = word_bits  # Eight words.
    arguments = {
        Argument.SALT: range(digest_bytes // 4 + 1),
        Argument.KEY: range(digest_bytes + 1),
        Argument.PERSON: range(digest_bytes // 4 + 1),
    }
    algorithm = Algorithm(
        f"blake2{letter}",
        mode=0,
        digest_bits=8 * digest_bytes,
        block_bytes=2 * digest_bytes,
        padding=Padding(marker="", marks_whole_bytes=False),
        construction=Construction.BLAKE2,
        takes=Takes(
            arguments,
            empty_is_absent=True,
            any_length=True,
            lengths=range(8, 8 * digest_bytes + 1, 8),
            whole_bytes=True,
            copied=frozenset(arguments),
            # A batch has one head, which cannot hold both the chaining value and the key block.
            in_records=frozenset({Argument.SALT, Argument.PERSON}),
        ),
        tag=f"BLAKE2{letter}",
    )

    def ring(name: str, half_gs: int, stages: int, mhz: tuple[int, int]) -> Architecture:
        cycles = 16 * ROUNDS[word_bits] // half_gs * stages + 1
        return Architecture(name, cycles, mhz[word_bits == 64], stages, {"half_gs": half_gs})

    return CoreType(
        name=algorithm.name,
        hardware="blake2:Blake2",
        algorithms=(algorithm,),
        architectures=(
            ring("x1", 16, 1, mhz=(18, 14)),
            ring("f2h", 8, 1, mhz=(32, 25)),
            ring("f4h", 4, 1, mhz=(46, 38)),
            ring("f2h-ppl2", 8, 2, mhz=(50, 40)),
        ),
        default="f2h",
        side_band=SideBand(count=True, load=True),
    )


CORES = (_core("s", 32), _core("b", 64))

"""Hamsi as in Round 2, with its later corrections: Özgül Küçük, "The Hash Function Hamsi"."""

from hashsoc.gateware.family import Algorithm, Architecture, CoreType
from hashsoc.gateware.padding import Padding

ROUNDS = {4: 3, 8: 6}
"""By the number of columns, which is also that of a block's bytes. A last block has twice these."""

PADDING = Padding(trailer_bits=64, length_bytes=8)
"""The length has blocks of its own: two of four bytes, or one of eight."""


def _core(columns: int, sizes: tuple[int, int], mhz: tuple[float, float, float]) -> CoreType:
    rounds = ROUNDS[columns]
    one_round, three_rounds, pipeline = mhz

    def plain(unrolled: int, mhz: float) -> Architecture:
        return Architecture(f"x{unrolled}", rounds // unrolled, mhz, 1, {"unrolled": unrolled})

    def pipelined(unrolled: int) -> Architecture:
        """A stage for each round, and one in which blocks enter."""
        stages, parameters = unrolled + 1, {"unrolled": unrolled}
        cycles = stages * rounds // unrolled
        return Architecture(f"x{unrolled}-ppl{stages}", cycles, pipeline, stages, parameters)

    return CoreType(
        name=f"hamsi{sizes[-1]}",
        hardware="hamsi.datapath:Hamsi",
        algorithms=tuple(
            Algorithm(f"hamsi{bits}", mode, bits, columns, PADDING, final_blocks=1)
            for mode, bits in enumerate(sizes)
        ),
        architectures=(plain(1, one_round), plain(3, three_rounds), pipelined(1), pipelined(3)),
        default="x1",
    )


CORES = (_core(4, (224, 256), mhz=(124, 42, 118)), _core(8, (384, 512), mhz=(77, 27, 77)))

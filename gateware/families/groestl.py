"""Grøstl as in Round 3: Gauravaram and others, "Grøstl - a SHA-3 candidate"."""

from hashsoc.gateware.family import Algorithm, Architecture, CoreType, SBox
from hashsoc.gateware.padding import Padding

ROUNDS = {8: 10, 16: 14}
"""By the number of columns, which have eight bytes each."""

PADDING = Padding(trailer_bits=64, length_bytes=8, counts_blocks=True)


def _core(columns: int, sizes: tuple[int, int]) -> CoreType:
    """Each `mhz` is a pair: for the narrow state, and for the wide one."""
    rounds, wide = ROUNDS[columns], columns > 8

    def name(fold: int) -> str:
        return f"f{fold}v" if fold > 1 else "x1"

    def side_by_side(fold: int) -> Architecture:
        """One more cycle keeps the chaining value's logic out of the round's path."""
        sboxes = SBox.forms(registered=False)
        return Architecture(name(fold), rounds * fold + 1, 40, 1, {"fold": fold}, sboxes)

    def pipelined(stages: int, mhz: tuple[int, int]) -> Architecture:
        return Architecture(
            f"x1-ppl{stages}", rounds * stages, mhz[wide], stages, sboxes=tuple(SBox)
        )

    def shared(fold: int, mhz: tuple[int, int]) -> Architecture:
        """P and Q take turns of `fold` cycles, and one turn is lost between blocks."""
        parameters = {"fold": fold, "shared": True}
        return Architecture(
            f"{name(fold)}-pq", (2 * rounds + 1) * fold, mhz[wide], 1, parameters, tuple(SBox)
        )

    return CoreType(
        name=f"groestl{sizes[-1]}",
        hardware="groestl:Groestl",
        algorithms=tuple(
            Algorithm(f"groestl{bits}", mode, bits, 8 * columns, PADDING, final_blocks=1)
            for mode, bits in enumerate(sizes)
        ),
        architectures=(
            *map(side_by_side, (1, 2, 4, 8)),
            pipelined(2, mhz=(55, 44)),
            pipelined(7, mhz=(42, 30)),
            shared(1, mhz=(72, 50)),
            shared(2, mhz=(65, 65)),
            shared(4, mhz=(65, 65)),
            shared(8, mhz=(75, 75)),
        ),
        default="x1",
    )


CORES = (_core(8, (224, 256)), _core(16, (384, 512)))

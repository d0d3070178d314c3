"""LANE, without salt: Indesteege and others, "The LANE hash function".

The architectures are those of Ramakers and Narinx, "Implementation and evaluation of SHA-3
candidates on FPGA", whose LANE_old and LANE_new are `x1` (a round of all six P in each cycle) and
`f6v` (folded vertically: the six P share one round). gateware/family.py describes every field.
"""

from hashsoc.gateware.family import Algorithm, Architecture, CoreType, SBox, SideBand
from hashsoc.gateware.padding import Padding

ROUNDS = {8: (6, 3), 16: (8, 4)}
"""Of P and of Q, by the number of columns. A block has eight bytes for each column."""


def _core(columns: int, sizes: tuple[int, int]) -> CoreType:
    rounds, block_bytes = sum(ROUNDS[columns]), 8 * columns

    # No 1 bit follows the message. The output transformation is one more block: a zero byte, the
    # length, and zeros. It holds no message, so the DMA gives it the bit count 0, as LANE requires.
    cycles = {"x1": rounds + 1, "f6v": 6 * rounds + 7}  # For one block.
    padding = Padding(
        marker="", trailer_bits=8 * block_bytes, length_bytes=8, after_length=block_bytes - 9
    )
    return CoreType(
        name=f"lane{sizes[-1]}",
        hardware="lane:build",  # In gateware/cores/lane.py.
        algorithms=tuple(
            Algorithm(f"lane{bits}", mode, bits, block_bytes, padding)
            for mode, bits in enumerate(sizes)
        ),
        architectures=(
            Architecture("x1", cycles["x1"], mhz=35, sboxes=tuple(SBox)),
            Architecture(
                "f6v", cycles["f6v"], mhz=110, parameters={"folded": True}, sboxes=tuple(SBox)
            ),
        ),
        default="f6v",
        side_band=SideBand(count=True),  # The message bits so far.
    )


CORES = (_core(8, (224, 256)), _core(16, (384, 512)))

"""JH as in Round 3, with 42 rounds: Hongjun Wu, "The Hash Function JH"."""

from hashsoc.gateware.family import Algorithm, Architecture, CoreType
from hashsoc.gateware.padding import Padding

BLOCK_BYTES = 64
ROUNDS = 42
PADDING = Padding(trailer_bits=511, length_bytes=16)
"""Always a whole block or more, even where the length would have fitted behind the message."""


def _architecture(
    name: str, mhz: float, unrolled: int = 1, folds: int = 1, lanes: int = 1, otf: bool = False
) -> Architecture:
    """Besides its rounds, a block takes one step to enter the state."""
    steps = ROUNDS * folds // unrolled
    parameters = {"unrolled": unrolled, "folds": folds, "on_the_fly": otf}
    return Architecture(name, (steps + 1) * lanes, mhz, lanes, parameters)


CORES = (
    CoreType(
        name="jh",
        hardware="jh.datapath:Jh",
        algorithms=tuple(
            Algorithm(f"jh{bits}", mode, bits, BLOCK_BYTES, PADDING)
            for mode, bits in enumerate((224, 256, 384, 512))
        ),
        architectures=(
            _architecture("x1", mhz=90),
            _architecture("f2v", mhz=81, folds=2),
            _architecture("x2", mhz=80, unrolled=2),
            _architecture("x1-ppl2", mhz=80, lanes=2),
            _architecture("x2-ppl2", mhz=70, unrolled=2, lanes=2),
            _architecture("x1-otf", mhz=96, otf=True),
            _architecture("f2v-otf", mhz=82, folds=2, otf=True),
        ),
        default="x1",
    ),
)

"""Luffa version 2: De Cannière, Sato and Watanabe, "Hash Function Luffa: Specification"."""

from hashsoc.gateware.family import Algorithm, Architecture, CoreType
from hashsoc.gateware.padding import Padding

BLOCK_BYTES = 32
STEPS = 8
CHAINS = {224: 3, 256: 3, 384: 4, 512: 5}
"""The parts of the state, each as large as a block, by the size of the digest."""


def _core(sizes: tuple[int, int], blank_rounds: int, injection_cycles: int) -> CoreType:
    """But for `x8`, a block enters in cycles of its own, which keeps that off the steps' path."""
    cycles, parameters = injection_cycles + STEPS, {"injection_cycles": injection_cycles}
    stages = cycles + 1  # The last fetches a lane's state from RAM.
    return CoreType(
        name=f"luffa{sizes[-1]}",
        hardware="luffa.datapath:Luffa",
        algorithms=tuple(
            Algorithm(f"luffa{bits}", mode, bits, BLOCK_BYTES, Padding(), blank_rounds)
            for mode, bits in enumerate(sizes)
        ),
        architectures=(
            Architecture("x1", cycles, 130 if injection_cycles == 1 else 76, 1, parameters),
            Architecture("x8", 1, 12, 1, {"injection_cycles": 0}),
            Architecture(f"x8-ppl{stages}", stages, 77, stages, parameters),
        ),
        default="x1",
    )


CORES = (
    _core((224, 256), blank_rounds=1, injection_cycles=1),
    _core((384, 512), blank_rounds=2, injection_cycles=2),
)

"""CubeHash16/32 as in Round 2: Daniel J. Bernstein, "CubeHash specification"."""

from hashsoc.gateware.family import Algorithm, Architecture, CoreType
from hashsoc.gateware.padding import Padding

BLOCK_BYTES = 32
ROUNDS = 16
FINAL_BLOCKS = 10
"""Initialisation and finalisation each take ten times the rounds of a block."""

CORES = (
    CoreType(
        name="cubehash",
        hardware="cubehash:CubeHash",
        algorithms=tuple(
            Algorithm(f"cubehash{bits}", mode, bits, BLOCK_BYTES, Padding(), FINAL_BLOCKS)
            for mode, bits in enumerate((224, 256, 384, 512))
        ),
        architectures=(
            Architecture("x1", cycles_per_block=16, mhz=92, parameters={"half_rounds": 2}),
            Architecture("f2h", cycles_per_block=32, mhz=110, parameters={"half_rounds": 1}),
            Architecture(
                "f32h",
                16 * (2 * ROUNDS + 1),
                104,
                hardware="cubehash.serial:SerialCubeHash",
                initial_blocks=FINAL_BLOCKS,
            ),
            Architecture(
                "x1-ppl2",
                32,
                105,
                2,
                hardware="cubehash.pipelined:PipelinedCubeHash",
                saves_state=False,
                initial_blocks=FINAL_BLOCKS,
            ),
        ),
        default="x1-par4",
        state_bytes=128,
    ),
)

"""Blue Midnight Wish as in Round 2: Danilo Gligoroski and others, "Cryptographic Hash Function
BLUE MIDNIGHT WISH".

The architectures are those of Lorentz, "Evaluation of the Hardware Performance Space of SHA-3
Candidates Blue Midnight Wish and CubeHash Using FPGAs", and `f4h-ppl4`, a folded pipeline that
leaves room for other engines. A block takes as many cycles as there are stages, times the folding.
"""

from hashsoc.gateware.family import Algorithm, Architecture, CoreType
from hashsoc.gateware.padding import Padding

PADDING = Padding(trailer_bits=64, length_bytes=8, big_endian=False)

# The logic that each stage may hold, in XOR gates; an adder counts as two. The first stage only
# fetches. The early ones are short, because their wires are the longest.
STAGES_18 = (0, 3, 4, *[5] * 15)
STAGES_34 = (0, *[2] * 14, *[3] * 19)


def _core(word_bits: int, sizes: tuple[int, int], mhz: tuple[float, ...]) -> CoreType:
    whole, folded, folded_pipeline, pipeline, long_pipeline = mhz
    return CoreType(
        name=f"bmw{sizes[-1]}",
        hardware="bmw:build",
        algorithms=tuple(
            Algorithm(f"bmw{bits}", mode, bits, 2 * word_bits, PADDING, final_blocks=1)
            for mode, bits in enumerate(sizes)
        ),
        architectures=(
            Architecture("x1", 1, whole),
            Architecture("f32h", 33, folded, 1, {"words_per_cycle": 1, "loops": [(1, 14)]}),
            Architecture(
                "f4h-ppl4",
                16,
                folded_pipeline,
                4,
                {"words_per_cycle": 4, "loops": [(2, 4), (2, 3)]},
            ),
            Architecture("x1-ppl18", 18, pipeline, 18, {"budgets": STAGES_18}),
            Architecture("x1-ppl34", 34, long_pipeline, 34, {"budgets": STAGES_34}),
        ),
        default="f32h",
        state_bytes=2 * word_bits,
    )


CORES = (
    _core(32, (224, 256), mhz=(6, 50, 58, 65, 65)),
    _core(64, (384, 512), mhz=(5, 38, 42, 31, 48)),
)

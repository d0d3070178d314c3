"""SHA-2: NIST, FIPS 180-4, "Secure Hash Standard"."""

from hashsoc.gateware.family import Algorithm, Architecture, CoreType, Size
from hashsoc.gateware.padding import Padding


def _pipeline(steps: int, mhz: float) -> Architecture:
    """A block passes 64 / `steps` times through `steps` + 1 stages, and is outside for 5 cycles."""
    passes = 64 // steps
    lanes = steps + 1 + -(-5 // passes)
    chaining_values = Size(block_rams=24 if lanes > 32 else 0)  # Fewer lanes suit LUT RAM.
    return Architecture(
        f"x{steps}-ppl{lanes}",
        lanes * passes,
        mhz,
        lanes,
        {"steps": steps},
        hardware="sha2.pipelined:Pipelined",
        extra_in_soc=chaining_values,
    )


def _core(
    name: str,
    word_bits: int,
    steps: int,
    mhz: float,
    sizes: dict[str, int],
    pipelines: tuple[Architecture, ...] = (),
) -> CoreType:
    padding = Padding(trailer_bits=2 * word_bits, length_bytes=2 * word_bits // 8)
    round_constants = Size(block_rams=2 if word_bits == 64 else 0)
    parameters = {"word_bits": word_bits}
    return CoreType(
        name=name,
        hardware="sha2:Sha2",
        algorithms=tuple(
            Algorithm(algorithm, mode, bits, 16 * word_bits // 8, padding)
            for mode, (algorithm, bits) in enumerate(sizes.items())
        ),
        architectures=(
            Architecture("x1", steps + 1, mhz, parameters=parameters, extra_in_soc=round_constants),
            *pipelines,
        ),
        default="x1",
        state_bytes=8 * word_bits // 8,
        implies_ctx=True,
    )


PIPELINES = tuple(_pipeline(steps, 78) for steps in (4, 8, 16, 32, 64))

CORES = (
    _core("sha256", 32, 64, 78, {"sha224": 224, "sha256": 256}, PIPELINES),
    _core(
        "sha512", 64, 80, 72, {"sha384": 384, "sha512": 512, "sha512-224": 224, "sha512-256": 256}
    ),
)

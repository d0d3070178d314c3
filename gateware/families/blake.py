"""BLAKE as in Round 3: Aumasson, Henzen, Meier and Phan, "SHA-3 proposal BLAKE".

The architectures are those of Homsirikamol, Rogawski and Gaj, "Throughput vs. Area Trade-offs in
High-Speed Architectures of Five Round 3 SHA-3 Candidates", and of Arsalan and Aziz, "Comparative
Analysis of high speed and low area architectures of Blake SHA-3 candidate on FPGA", whose 8G and
4G are `x1` and `f2h`.
"""

from hashsoc.gateware.family import Algorithm, Architecture, CoreType, SideBand
from hashsoc.gateware.padding import Padding

ROUNDS = {32: 14, 64: 16}
"""By word size."""


def _core(word_bits: int) -> CoreType:
    rounds, full_bits = ROUNDS[word_bits], 8 * word_bits
    narrow = word_bits == 32

    def algorithm(mode: int, bits: int) -> Algorithm:
        # The bit before the length tells the full digest from the truncated one.
        padding = Padding(
            trailer_bits=1 + 2 * word_bits,
            constant=b"\x01" if bits == full_bits else b"",
            length_bytes=2 * word_bits // 8,
        )
        return Algorithm(f"blake{bits}", mode, bits, 16 * word_bits // 8, padding)

    def architecture(
        name: str, cycles: int, half_gs: int, lanes: int, mhz: tuple[int, int]
    ) -> Architecture:
        return Architecture(name, cycles, mhz[0 if narrow else 1], lanes, {"half_gs": half_gs})

    def ring(name: str, half_gs: int, stages: int, mhz: tuple[int, int]) -> Architecture:
        return architecture(name, 16 * rounds // half_gs * stages + 1, half_gs, stages, mhz)

    architectures = [
        ring("x1", 16, 1, mhz=(25, 21)),
        ring("f2h", 8, 1, mhz=(49, 37)),
        ring("f4h", 4, 1, mhz=(56, 40)),
        ring("x1-ppl2", 16, 2, mhz=(45, 35)),
        ring("x1-ppl4", 16, 4, mhz=(61, 48)),
        ring("f2h-ppl2", 8, 2, mhz=(71, 55)),
        ring("f2h-ppl4", 8, 4, mhz=(60, 50)),
        architecture("f4h4v", 16 * rounds, 1, 1, mhz=(46, 36)),
    ]
    if narrow:
        architectures.append(architecture("1g", 10 * rounds, 2, 1, mhz=(57, 45)))

    return CoreType(
        name=f"blake{full_bits}",
        hardware="blake:build",
        algorithms=(algorithm(0, 224 if narrow else 384), algorithm(1, full_bits)),
        architectures=tuple(architectures),
        default="x1",
        side_band=SideBand(count=True),
        salt_bytes=4 * word_bits // 8,
    )


CORES = (_core(32), _core(64))

"""Keccak as in Round 3, and the SHA-3 and SHAKE functions that were made of it.

Bertoni, Daemen, Peeters and Van Assche, "The Keccak reference"; NIST, FIPS 202, "SHA-3 Standard".
keccak256 and sha3-256 differ only in their padding, so they share a mode but not their digests.
"""

from hashsoc.gateware.family import Algorithm, Architecture, Construction, CoreType, Takes
from hashsoc.gateware.padding import BitOrder, Padding

ROUNDS = 24
STATE_BITS = 1600
SIZES = (224, 256, 384, 512)
SHAKE_STRENGTHS = (128, 256)


def _padding(suffix: str, order: BitOrder) -> Padding:
    """The suffix that keeps the functions apart, a 1, zeros, and a closing 1."""
    return Padding(marker=suffix + "1", trailer_bits=1, constant=b"\x80", order=order)


def _hashes(prefix: str, padding: Padding) -> list[Algorithm]:
    return [
        Algorithm(f"{prefix}{bits}", mode, bits, (STATE_BITS - 2 * bits) // 8, padding)
        for mode, bits in enumerate(SIZES)
    ]


def _shake(mode: int, strength: int) -> Algorithm:
    rate = STATE_BITS - 2 * strength
    return Algorithm(
        f"shake{strength}",
        mode,
        digest_bits=rate,
        block_bytes=rate // 8,
        padding=_padding("1111", BitOrder.LOW),
        construction=Construction.SPONGE,
        default_bits=2 * strength,
        takes=Takes(any_length=True),
    )


def _architecture(name: str, cuts: tuple[str, ...], mhz: float) -> Architecture:
    """`cuts` names the steps that a register follows, besides the round's last."""
    lanes = len(cuts) + 1
    return Architecture(name, ROUNDS * lanes, mhz, lanes, {"cuts": cuts})


CORES = (
    CoreType(
        name="keccak",
        hardware="keccak:Keccak",
        algorithms=(
            *_hashes("keccak", _padding("", BitOrder.HIGH_TO_LOW)),
            *_hashes("sha3-", _padding("01", BitOrder.LOW)),
            *(_shake(mode, bits) for mode, bits in enumerate(SHAKE_STRENGTHS, len(SIZES))),
        ),
        architectures=(
            _architecture("x1", (), mhz=97),
            _architecture("x1-ppl2", ("parity",), mhz=72),
            _architecture("x1-ppl4", ("absorb", "parity", "theta"), mhz=65),
        ),
        default="x1",
        state_bytes=STATE_BITS // 8,
    ),
)

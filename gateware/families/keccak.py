"""Keccak as in Round 3, and the SHA-3 and SHAKE functions that were made of it.

Bertoni, Daemen, Peeters and Van Assche, "The Keccak reference"; NIST, FIPS 202, "SHA-3 Standard".
keccak256 and sha3-256 differ only in their padding, so they share a mode but not their digests.
Firmware makes cSHAKE and KMAC (NIST, SP 800-185) of SHAKE's modes.
"""

from dataclasses import replace

from hashsoc.gateware.family import Algorithm, Architecture, Construction, CoreType, Size, Takes
from hashsoc.gateware.link.wire import Argument
from hashsoc.gateware.padding import BitOrder, Padding

ROUNDS = 24
STATE_BITS = 1600
SIZES = (224, 256, 384, 512)
SHAKE_STRENGTHS = (128, 256)

MAX_KEY_BYTES = 256
MAX_CUSTOMIZATION_BYTES = 232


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
        takes=Takes(any_length=True, extendable=True),
    )


def _cshake(shake: Algorithm) -> Algorithm:
    """Its `padding` is SHAKE's, which it has without a customisation string."""
    takes = Takes(
        {Argument.CUSTOMIZATION: range(MAX_CUSTOMIZATION_BYTES + 1)},
        empty_is_absent=True,
        any_length=True,
        extendable=True,
        copied=frozenset({Argument.KEY, Argument.CUSTOMIZATION}),
        in_records=frozenset(),
        saved_state=False,
    )
    return replace(shake, name=f"c{shake.name}", construction=Construction.CSHAKE, takes=takes)


def _kmac(shake: Algorithm, construction: Construction) -> Algorithm:
    takes = _cshake(shake).takes
    return replace(
        shake,
        name=shake.name.replace("shake", construction.name.lower()),
        padding=_padding("00", BitOrder.LOW),
        construction=construction,
        made_up_blocks=4,  # Two for the customisation string, and two for the key.
        takes=replace(
            takes,
            arguments={Argument.KEY: range(MAX_KEY_BYTES + 1), **takes.arguments},
            empty_is_absent=False,
            extendable=construction == Construction.KMACXOF,
            required=frozenset({Argument.KEY}),
        ),
    )


def _architecture(name: str, cuts: tuple[str, ...], mhz: float) -> Architecture:
    """`cuts` names the steps that a register follows, besides the round's last."""
    lanes = len(cuts) + 1
    saved_state = Size(luts=2700)
    return Architecture(name, ROUNDS * lanes, mhz, lanes, {"cuts": cuts}, extra_in_soc=saved_state)


_SHAKES = [_shake(mode, bits) for mode, bits in enumerate(SHAKE_STRENGTHS, len(SIZES))]

CORES = (
    CoreType(
        name="keccak",
        hardware="keccak:Keccak",
        algorithms=(
            *_hashes("keccak", _padding("", BitOrder.HIGH_TO_LOW)),
            *_hashes("sha3-", _padding("01", BitOrder.LOW)),
            *_SHAKES,
        ),
        architectures=(
            _architecture("x1", (), mhz=97),
            _architecture("x1-ppl2", ("parity",), mhz=72),
            _architecture("x1-ppl4", ("absorb", "parity", "theta"), mhz=65),
        ),
        default="x1",
        state_bytes=STATE_BITS // 8,
        implies_ctx=True,
        firmware_algorithms=(
            *map(_cshake, _SHAKES),
            *(_kmac(shake, Construction.KMAC) for shake in _SHAKES),
            *(_kmac(shake, Construction.KMACXOF) for shake in _SHAKES),
        ),
    ),
)

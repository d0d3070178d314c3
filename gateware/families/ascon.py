"""Ascon-Hash256, Ascon-XOF128 and Ascon-CXOF128: NIST, SP 800-232.

They differ from those of Ascon v1.2, which were big-endian.
"""

from dataclasses import replace

from hashsoc.gateware.family import Algorithm, Architecture, Construction, CoreType, Takes
from hashsoc.gateware.link.wire import Argument
from hashsoc.gateware.padding import BitOrder, Padding

ROUNDS = 12
RATE_BYTES = 8
RESULT_BLOCKS = 4
"""A result of the core is so many blocks of the sponge's output."""
MAX_CUSTOMIZATION_BYTES = 256

_HASH = Algorithm(
    "ascon-hash256",
    mode=0,
    digest_bits=8 * RATE_BYTES * RESULT_BLOCKS,
    block_bytes=RATE_BYTES,
    padding=Padding(order=BitOrder.LOW),
    final_blocks=RESULT_BLOCKS - 1,
)
_XOF = replace(
    _HASH,
    name="ascon-xof128",
    mode=1,
    construction=Construction.SPONGE,
    takes=Takes(any_length=True, extendable=True),
)
_CXOF = replace(
    _HASH,
    name="ascon-cxof128",
    mode=2,
    construction=Construction.CXOF,
    takes=Takes(
        {Argument.CUSTOMIZATION: range(MAX_CUSTOMIZATION_BYTES + 1)},
        empty_is_absent=True,
        any_length=True,
        extendable=True,
        copied=frozenset({Argument.CUSTOMIZATION}),
        in_records=None,
    ),
    # The string's length, the string and its padding.
    made_up_blocks=1 + MAX_CUSTOMIZATION_BYTES // RATE_BYTES + 1,
)

CORES = (
    CoreType(
        name="ascon",
        hardware="ascon:Ascon",
        algorithms=(_HASH, _XOF, _CXOF),
        architectures=tuple(
            Architecture(f"x{unrolled}", ROUNDS // unrolled, mhz, parameters={"unrolled": unrolled})
            for unrolled, mhz in ((1, 138), (2, 92), (4, 50))
        ),
        default="x1",
        front_end="ascon.front_end:FrontEnd",
        front_end_fields={"customization_bits": (8 * MAX_CUSTOMIZATION_BYTES).bit_length()},
    ),
)

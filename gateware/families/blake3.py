"""BLAKE3: O'Connor, Aumasson, Neves and Wilcox-O'Hearn, "BLAKE3: one function, fast everywhere".

A core does one compression for each block. The firmware, or a `-pad` front end, builds the tree.
"""

from enum import IntFlag

from hashsoc.gateware.family import (
    ANY_SIZE,
    Algorithm,
    Architecture,
    Chunks,
    Construction,
    CoreType,
    SideBand,
    Takes,
)
from hashsoc.gateware.link.wire import MAX_OUTPUT_BITS, Argument
from hashsoc.gateware.padding import Padding

ROUNDS = 7
BLOCK_BYTES = 64
CHUNK_BYTES = 1024
VALUE_BYTES = 32
"""Of a chaining value, of a key, and of one result of the core."""
LEVELS = 51
"""Below the root: a message of fewer than 2^64 bits has at most 2^51 chunks."""


class Tweak(IntFlag):
    """The `tweak` side band. Bits 1 to 6 are the specification's flags; see `cores/blake3`."""

    EMPTY = 1
    """The block's length is 0, whatever `count` says. The core derives CHUNK_START itself."""
    CHUNK_END = 2
    PARENT = 4
    ROOT = 8
    KEYED_HASH = 16
    DERIVE_KEY_CONTEXT = 32
    DERIVE_KEY_MATERIAL = 64
    UPPER_HALF = 128
    """The result is bytes 32 to 63 of the compression's output."""


def _architecture(name: str, layers: int, stages: int, mhz: float) -> Architecture:
    """A round is four layers of four half-Gs. A block enters in a cycle of its own."""
    return Architecture(name, 4 * ROUNDS // layers * stages + 1, mhz, stages, {"layers": layers})


CORES = (
    CoreType(
        name="blake3",
        hardware="blake3:Blake3",
        algorithms=(
            Algorithm(
                "blake3",
                mode=0,
                digest_bits=8 * VALUE_BYTES,
                block_bytes=BLOCK_BYTES,
                padding=Padding(marker="", marks_whole_bytes=False),
                construction=Construction.BLAKE3,
                takes=Takes(
                    {
                        Argument.KEY: range(VALUE_BYTES, VALUE_BYTES + 1),
                        Argument.CUSTOMIZATION: ANY_SIZE,
                    },
                    any_length=True,
                    extendable=True,
                    lengths=range(8, MAX_OUTPUT_BITS + 1, 8),
                    whole_bytes=True,
                    exclusive=True,
                    copied=frozenset({Argument.KEY}),
                    saved_state=False,
                ),
                made_up_blocks=3,
                tag="BLAKE3",
                chunks=Chunks(CHUNK_BYTES, LEVELS),
            ),
        ),
        architectures=(
            _architecture("x1", layers=4, stages=1, mhz=18),
            _architecture("f2h", layers=2, stages=1, mhz=32),
            _architecture("f4h", layers=1, stages=1, mhz=46),
            _architecture("x1-ppl2", layers=4, stages=2, mhz=32),
            _architecture("x1-ppl4", layers=4, stages=4, mhz=50),
        ),
        default="f2h",
        side_band=SideBand(count=True, load=True, tweak_bits=len(Tweak)),
        front_end="blake3.front_end:FrontEnd",
        constants={
            **{f"BLAKE3_{name}": flag.value for name, flag in Tweak.__members__.items()},
            "BLAKE3_BLOCK_BYTES": BLOCK_BYTES,
            "BLAKE3_CHUNK_BYTES": CHUNK_BYTES,
            "BLAKE3_VALUE_BYTES": VALUE_BYTES,
        },
    ),
)

"""Skein 1.3 and 1.2: Ferguson and others, "The Skein Hash Function Family".

A core does one tweaked Threefish call and the feed-forward for each block. Keys, configuration,
output and trees are chains of such calls, which the firmware puts together.
"""

from enum import IntEnum

from hashsoc.gateware.family import (
    ANY_SIZE,
    Algorithm,
    Architecture,
    Construction,
    CoreType,
    SideBand,
    Size,
    Takes,
    TreeMode,
)
from hashsoc.gateware.link.wire import Argument
from hashsoc.gateware.padding import Padding

VERSIONS = ("", "-v1.2")
"""The suffix of each mode's name."""

TREE_LEVELS = 40
"""The greatest height of a tree: enough for 16 TiB with the smallest nodes."""
TREE_MAX_LEAF = 4
TREE_MAX_FANOUT = 4
"""The largest Yl and Yf that a `-tree` controller takes. Beyond them, firmware assigns nodes."""


SCHEMA_AND_VERSION = int.from_bytes(b"SHA3\x01", "little")
"""The first 8 bytes of the configuration. The output's bits follow in 8, then Yl, Yf and Ym."""
CONFIGURATION_BITS = 256
COUNTER_BITS = 64
"""Of the input of an output call."""


class CallType(IntEnum):
    """The tweak's Type field."""

    KEY = 0
    CONFIGURATION = 4
    PERSON = 8
    PUBLIC_KEY = 12
    KEY_ID = 16
    NONCE = 20
    MESSAGE = 48
    OUTPUT = 63


class Tweak(IntEnum):
    """Where the fields of the `tweak` side band start."""

    LEVEL = 0
    PAUSE = 7
    """A `last` block gives the chaining value, but is not Final: the call will go on later."""
    TYPE = 8
    FROM_ORIGIN = 14
    """Only from a `-tree` controller to its units: the block starts from G."""
    TO_TAP = 15
    """Likewise: the block ends a call, as `last` does, and its result goes to the controller."""
    TREE = 31
    """For a `-tree` controller: the three low bytes are Yl, Yf and Ym instead."""


CONSTANTS = {
    **{f"SKEIN_TYPE_{kind.name}": kind.value for kind in CallType},
    **{f"SKEIN_TWEAK_{part.name}": part.value for part in Tweak},
    "SKEIN_SCHEMA_AND_VERSION": SCHEMA_AND_VERSION,
    "SKEIN_CONFIGURATION_BYTES": CONFIGURATION_BITS // 8,
    "SKEIN_COUNTER_BYTES": COUNTER_BITS // 8,
}


def configuration(output_bits: int) -> bytes:
    """The input of the configuration call, for sequential hashing."""
    return (SCHEMA_AND_VERSION | output_bits << 64).to_bytes(CONFIGURATION_BITS // 8, "little")


def _takes(sized_name: str) -> Takes:
    return Takes(
        {argument: ANY_SIZE for argument in Argument if Argument.KEY <= argument <= Argument.NONCE},
        empty_is_absent=True,
        sized_name=sized_name,
        tree=TreeMode(TREE_LEVELS, (TREE_MAX_LEAF, TREE_MAX_FANOUT)),
    )


def _core(
    state_bits: int, rounds: int, ppl5_mhz: float, ppl10_mhz: float, tree_size: Size
) -> CoreType:
    def architecture(name: str, unrolled: int, stages: int, mhz: float) -> Architecture:
        parameters = {"unrolled": unrolled, "stages": stages}
        # A block enters in a cycle of its own, and leaves a pipeline in another.
        cycles = rounds // unrolled * stages + (1 if stages == 1 else 2)
        return Architecture(name, cycles, mhz, stages, parameters)

    def one_mix() -> Architecture:
        """Besides its MIXes: a cycle a word to enter, for each subkey, and to close."""
        words = state_bits // 64
        cycles = rounds * words // 2 + (rounds // 4 + 3) * words + 1
        hardware = "skein.serial:SerialSkein"
        return Architecture(f"f{words // 2}v", cycles, 80, 1, {"rounds": rounds}, hardware=hardware)

    return CoreType(
        name=f"skein{state_bits}",
        hardware="skein:Skein",
        algorithms=tuple(
            Algorithm(
                f"skein{state_bits}-{state_bits}{suffix}",
                mode,
                digest_bits=state_bits,
                block_bytes=state_bits // 8,
                padding=Padding(marks_whole_bytes=False),
                construction=Construction.UBI,
                takes=_takes(f"skein{state_bits}-{{}}{suffix}"),
            )
            for mode, suffix in enumerate(VERSIONS)
        ),
        architectures=(
            architecture("x1", 1, 1, mhz=61),
            architecture("x4", 4, 1, mhz=37),
            architecture("x8", 8, 1, mhz=21),
            architecture("x4-ppl2", 4, 2, mhz=63),
            architecture("x4-ppl5", 4, 5, mhz=ppl5_mhz),
            architecture("x8-ppl10", 8, 10, mhz=ppl10_mhz),
            one_mix(),
        ),
        default="x8",
        side_band=SideBand(count=True, load=True, tweak_bits=Tweak.TYPE + 6),
        tree="skein_tree:TreeController",
        tree_size=tree_size,
        constants=CONSTANTS,
        state_bytes=state_bits // 8,
    )


CORES = (
    _core(256, rounds=72, ppl5_mhz=120, ppl10_mhz=107, tree_size=Size(3300, block_rams=18)),
    _core(512, rounds=72, ppl5_mhz=73, ppl10_mhz=107, tree_size=Size(5300, block_rams=32)),
    _core(1024, rounds=80, ppl5_mhz=73, ppl10_mhz=61, tree_size=Size(9400, block_rams=61)),
)

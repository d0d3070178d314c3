"""The descriptor's fields.

A descriptor gives one lane whole blocks, from up to three places in the buffer:

| part | bytes               | read at                                                       |
|------|---------------------|---------------------------------------------------------------|
| head | `head`              | `chain`: with `load` a chaining value, or else a prefix       |
| body | `size`              | `address`, wrapping within the aligned 2^`ring` bytes there   |
| tail | with `apart`: those | `tail` + their offset in the body. So the padding need not    |
|      | after `bits` bits   | lie behind the message, and one copy can serve many messages. |

For a sponge, `squeeze` bytes of zeros may follow the body. Each of their blocks gives a result.
"""

from collections.abc import Sequence
from enum import IntEnum

from hashsoc.gateware.core.layouts import COUNT_BITS, Layout, side_layout
from hashsoc.gateware.family import Construction, Engine
from hashsoc.gateware.logic import index_bits

SIZE_BITS = 21
"""A descriptor covers less than 2 MiB."""
RING_BITS = 5
HEAD_BITS = 10
SQUEEZE_BITS = 16
KEEP_BITS = SQUEEZE_BITS - 2
QUEUE_DEPTH = 4
"""Descriptors that a lane can hold: enough to hide the round trip of a one-block message."""
MANY_LANES = 48
"""From this many, a search through all lanes would limit the clock, so other circuits are built."""


class Tag(IntEnum):
    """The bits of a descriptor's `tag`. Its events carry the first two back."""

    BATCH = 0
    GROUP = 1
    """Which of the two groups of batches that can be under way."""
    CHECKED = 2
    """Its message bytes are counted, and get a CRC. They are then read 32 bits a cycle."""
    SILENT = 3
    """No event says that it has been read. It cannot also be `CHECKED`."""


def event_layout(lanes: int) -> Layout:
    return [("lane", index_bits(lanes)), ("tag", Tag.GROUP + 1)]


def common_layout(lanes: int, address_bits: int) -> Layout:
    """A descriptor for any engine, beside `first` and `last`. `Dma` describes each field."""
    return [
        ("lane", index_bits(lanes)),
        *((name, address_bits) for name in ("address", "chain", "tail", "result")),
        *(("ring", RING_BITS), ("size", SIZE_BITS), ("bits", SIZE_BITS + 3), ("head", HEAD_BITS)),
        *(("mode", 4), ("count", COUNT_BITS), ("tweak", 32)),
        *(("keep", KEEP_BITS), ("squeeze", SQUEEZE_BITS)),
        *(("load", 1), ("save", 1), ("apart", 1), ("tag", len(Tag))),
    ]


def is_sponge(engine: Engine) -> bool:
    return any(a.construction == Construction.SPONGE for a in engine.algorithms)


def queued_widths(
    engines: Sequence[Engine], port_bits: int, address_bits: int, batches: bool
) -> dict[str, int]:
    """The bits that a channel keeps of each field: 0 for one that none of its engines needs.

    Addresses and sizes count the port's words.
    """
    shift = index_bits(port_bits // 8)
    sides = [dict(side_layout(engine)) for engine in engines]
    side_band = {
        name: max(side.get(name, 0) for side in sides)
        for name in ("mode", "count", "tweak", "load", "save")
    }
    initial = any(engine.architecture.initial_blocks for engine in engines)
    has_head = bool(batches or side_band["load"] or initial)
    return side_band | {
        "first": 1,
        "last": 1,
        "address": address_bits - shift,
        "ring": RING_BITS,
        "bits": SIZE_BITS + 3,
        "final": SIZE_BITS - shift,  # (`size` + `squeeze`) - 1
        "body_final": (SIZE_BITS - shift) * (batches and any(map(is_sponge, engines))),
        "start": (HEAD_BITS + 1 - shift) * has_head,  # -`head`
        "head_end": (address_bits - shift) * has_head,  # `chain` + `head`
        "apart": int(batches),
        "tail": (address_bits - shift) * batches,
        "tag": len(Tag),
        "parity": 1,
    }


def present(widths: dict[str, int]) -> Layout:
    return [(name, bits) for name, bits in widths.items() if bits]

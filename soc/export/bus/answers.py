"""The messages whose digests the bench of a core on a bus checks."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from hashsoc.gateware.bus.selection import Offer, Selection
from hashsoc.gateware.family import Algorithm
from hashsoc.soc.export.testbench import Message, known_messages, on_every_lane

DIGESTS = Path(__file__).with_name("answers.txt")
"""The digest of `long_message` for every algorithm, at every length that a bus offers."""
XOF_BITS = 8 * 172
"""With `--xof`, the length of one more: over a result of every core."""


def long_message(algorithm: Algorithm) -> Message:
    """It spans blocks, and ends within a word."""
    return Message(algorithm, 8 * (algorithm.block_bytes + 5), seed=7)


@cache
def _digests() -> dict[tuple[str, int], bytes]:
    lines = (line.split() for line in DIGESTS.read_text().splitlines() if not line.startswith("#"))
    return {(name, 4 * len(digest)): bytes.fromhex(digest) for name, digest in lines}


def cases(selection: Selection) -> list[tuple[Offer, Message]]:
    """The self-test's messages of whole bytes, which may be few or none, and `long_message`."""
    known, chosen = known_messages(selection.engine), []
    for offer in selection.offers:
        chosen += [
            (offer, message)
            for message in known
            if message.algorithm == offer.algorithm
            and message.bits % 8 == 0
            and 8 * len(message.digest) == offer.digest_bits
        ]
        for bits in [offer.digest_bits, *[XOF_BITS] * (selection.xof and offer.extendable)]:
            digest = _digests()[offer.algorithm.name, bits]
            chosen.append((offer, replace(long_message(offer.algorithm), digest=digest)))
    return on_every_lane(selection.engine, chosen)

"""What is particular to JH: derived constants, and a length field past 32 bits."""

import lzma
import re

import pytest

from hashsoc.gateware.cores.jh.rounds import initial_value
from tests.models import model
from tests.models.common.base import to_bytes
from tests.support import vectors

LATE_STATE = int(
    "ec87627de5dc45113189c81d554287cc20ecc7238c7adad49151b0e4593d88b9"
    "fd92afe137651581a6633756254aaf9ca3b3d019aed49cf951b1b421012738d8"
    "9ebdeda44cbaafb006328a34be67c92f0028df9a8fabefedb8ca7d82a64d0cfb"
    "6d62b8a19e41a3a61e09629b01d6a05e6e6e39b6a2b54c07123b995353cc53f7",
    16,
)
"""Of JH-256, two blocks before the end of the official message of 2^33 bits."""


@pytest.mark.parametrize("bits", [224, 256, 384, 512])
def test_the_round_on_bit_planes_gives_the_models_initial_values(bits):
    assert to_bytes(initial_value(bits), 8, "big") == model(f"jh{bits}").iv.to_bytes(128, "big")


def test_the_model_finishes_the_extremely_long_message():
    text = lzma.decompress(vectors("jh", "ExtremelyLongMsgKAT_256.txt.xz").read_bytes()).decode()
    block, digest = re.search(r"Text = (\w+)\s+MD = (\w+)", text).groups()
    jh = model("jh256")
    blocks = jh.blocks(2 * block.encode(), 1024, before=2**33 - 1024)
    assert jh.run(blocks, LATE_STATE) == bytes.fromhex(digest)

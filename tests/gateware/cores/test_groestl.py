"""What is particular to Grøstl: its S-box and its count of blocks."""

import pytest

from hashsoc.gateware.cores.common import aes
from tests.models import model
from tests.models.common.aes import SBOX


def test_the_sbox_on_every_byte():
    """Python's integers serve as planes."""
    planes = [sum((x >> bit & 1) << x for x in range(256)) for bit in range(8)]
    planes = aes.substitute(planes, lambda name, outcome: outcome)
    table = bytes(sum((planes[bit] >> x & 1) << bit for bit in range(8)) for x in range(256))
    assert table == SBOX
    assert table[:16].hex() == "637c777bf26b6fc53001672bfed7ab76"


def test_the_model_finishes_the_official_message_of_2_to_the_33_bits():
    state = bytes.fromhex(
        "af1c9b3a860ffac3 73a37be2bed041cf 2008276016daf411 5187c6d8f484ac7f"
        "3a23d988b16c6b8a edc6696977e61e26 99df0023a7e6e2c9 57dc5a3cde2673cf"
    )
    text = b"abcdefghbcdefghicdefghijdefghijkefghijklfghijklmghijklmnhijklmno"
    groestl = model("groestl256")
    digest = groestl.run(groestl.blocks(2 * text, 1024, before=2**33 - 1024), state)
    assert digest.hex() == "5f87f9404c1142b9e701076dd047386162213a896560c1656c62bbfedfbeddb6"


@pytest.mark.parametrize(("name", "block_bits"), [("groestl256", 512), ("groestl512", 1024)])
def test_the_count_of_blocks_passes_32_bits(name, block_bits):
    padded = model(name).pad(b"", 0, before=2**32 * block_bits)
    assert padded[-8:].hex() == "0000000100000001"

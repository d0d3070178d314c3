"""The models against the official vectors, and against what is known without them."""

import hashlib
import lzma
import random
import re

import pytest

from tests.models import model
from tests.support import vectors

FILES = {
    **{
        f"{family}{n}": (family, f"ShortMsgKAT_{n}.txt.xz")
        for family in ("blake", "bmw", "cubehash", "groestl", "jh", "keccak")
        for n in (224, 256, 384, 512)
    },
    **{
        f"{family}{n}": (family, f"generated_ShortMsgKAT_{n}.txt.xz")
        for family in ("echo", "lane")
        for n in (224, 256, 384, 512)
    },
    "echo256": ("echo", "ShortMsgKAT_256.txt.xz"),
    **{f"sha{n}": ("sha2", f"SHA{n}ShortMsg.rsp.xz") for n in (224, 256, 384, 512)},
    **{f"sha512-{n}": ("sha2", f"SHA512_{n}ShortMsg.rsp.xz") for n in (224, 256)},
    **{f"sha3-{n}": ("sha3", f"SHA3_{n}ShortMsg.rsp.xz") for n in (224, 256, 384, 512)},
    **{
        f"{family}{n}": (family, f"{'generated_' * (n != 256)}ShortMsgKAT_{n}.txt.xz")
        for family in ("hamsi", "luffa")
        for n in (224, 256, 384, 512)
    },
}


@pytest.mark.parametrize("step", [29, pytest.param(1, marks=pytest.mark.full)])
@pytest.mark.parametrize("name", FILES)
def test_official_vectors(name, step):
    text = lzma.decompress(vectors(*FILES[name]).read_bytes()).decode("latin-1")
    cases = re.findall(r"Len = (\d+)\s+Msg = (\w+)\s+MD = (\w+)", text)
    assert len(cases) > 500
    for bits, message, digest in cases[::step]:
        assert model(name).digest(bytes.fromhex(message), int(bits)) == bytes.fromhex(digest), bits


@pytest.mark.parametrize("name", [name for name in FILES if name.startswith("sha")])
def test_sha2_and_sha3_agree_with_hashlib(name):
    for size in (0, 55, 56, 111, 112, 300):
        data = random.Random(size).randbytes(size)
        assert model(name).digest(data) == hashlib.new(name.replace("-", "_"), data).digest()

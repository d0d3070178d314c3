"""What is particular to BLAKE: its model's salt and counter, its structures, and BLAKE2."""

import hashlib
import lzma
import re

import pytest

from hashsoc.gateware import catalogue
from hashsoc.gateware.cores.blake.function import Blake
from hashsoc.gateware.engine import build_engine
from tests.gateware.core_bench import CoreBench
from tests.models import model
from tests.models.common.base import Block
from tests.support import vectors

LATE_CHAINS = {
    256: "90a10f01 a6c3f657 a6499805 a7419768 0dbdeff7 1973fbaf 5fd2dc02 e6cd701c",
    512: "5d3cc59893100612 e45aaa07a76ca315 4f27a2939282e50e 1eed9c3705c1a822 "
    "ba66d4b65c1b6393 993202665dafa4ed 10faa661300f6394 f279ed6ab8841970",
}
"""128 bytes before the end of the competition's message of 2^33 bits."""


def vector_text(name):
    return lzma.decompress(vectors("blake", f"{name}.txt.xz").read_bytes()).decode()


@pytest.mark.parametrize("size", [224, 256, 384, 512])
def test_the_model_with_a_salt(size):
    text = vector_text(f"generated_SaltKAT_{size}")
    cases = re.findall(r"Salt = (\w+)\s+Len = (\d+)\s+Msg = (\w+)\s+MD = (\w+)", text)
    assert len(cases) == text.count("MD =") > 0
    for salt, bits, message, digest in cases:
        found = model(f"blake{size}").digest(bytes.fromhex(message), int(bits), bytes.fromhex(salt))
        assert found == bytes.fromhex(digest), bits


@pytest.mark.parametrize("size", LATE_CHAINS)
def test_the_model_counts_past_32_bits(size):
    text = vector_text(f"ExtremelyLongMsgKAT_{size}")
    ((pattern, digest),) = re.findall(r"Text = (\w+)\s+MD = (\w+)", text)
    blake, chain = model(f"blake{size}"), [int(word, 16) for word in LATE_CHAINS[size].split()]
    blocks = blake.blocks(2 * pattern.encode(), 1024, before=2**33 - 1024)
    assert blake.run(blocks, chain) == bytes.fromhex(digest)


@pytest.mark.parametrize(
    ("architecture", "half_gs"),
    [("x1", 16), ("x1-ppl4", 16), ("f2h", 8), ("f2h-ppl4", 8), ("f4h", 4), ("1g", 2), ("f4h4v", 1)],
)
def test_a_folded_core_has_less_round_logic(monkeypatch, architecture, half_gs):
    built, half_g = [], Blake.half_g

    def counted(*arguments):
        built.append(arguments)
        return half_g(*arguments)

    monkeypatch.setattr(Blake, "half_g", counted)
    engine = catalogue.find_engine(f"blake256:{architecture}")
    build_engine(engine, engine.port_bits())
    assert len(built) == half_gs


@pytest.mark.parametrize(
    "name", ["blake2s:f2h", pytest.param("blake2b:f2h-ppl2", marks=pytest.mark.full)]
)
def test_blake2_loads_a_chaining_value_for_one_message_of_one_lane(name):
    engine = catalogue.find_engine(name)
    bench, blake2, theirs = (
        CoreBench(engine),
        model(engine.core.name),
        getattr(hashlib, engine.core.name),
    )
    load = Block(blake2.loaded(engine.core.rated.digest_bits, salt=b"salt") * 2, load=True)
    blocks, _ = blake2.transcript(b"a" * 200, 1600)
    words = bench.send(engine.lanes - 1, 0, load)
    for block in blocks * 2:
        words += [word for lane in range(engine.lanes) for word in bench.send(lane, 0, block)]
    (outcome,) = bench.run([*words, f"await {2 * engine.lanes}", "idle 300"])
    plain, salted = theirs(b"a" * 200).digest(), theirs(b"a" * 200, salt=b"salt").digest()
    assert outcome.results == {0: [plain, plain], engine.lanes - 1: [salted, plain]}


def test_one_block_of_zeros_wipes_both_slots_of_the_message_ram():
    bench = CoreBench(catalogue.find_engine("blake256:f2h-ppl2"))

    def script(secret):
        blocks, _ = model("blake256").transcript(secret * 100, 800)
        blocks.append(Block(bytes(64), first=True, last=True))
        words = [word for lane in (0, 1) for block in blocks for word in bench.send(lane, 1, block)]
        return [*words, "await 4", "idle 300", "dump"]

    a, b = bench.run(script(b"a"), script(b"b"))
    assert a.results != b.results
    assert a.memory == b.memory

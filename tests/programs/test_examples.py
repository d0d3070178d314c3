"""The programs in examples/, against hashlib and a model of SLH-DSA."""

import hashlib
import json
import lzma
import re
from pathlib import Path

import pytest

from tests.programs import slh_dsa_model
from tests.programs.running import KECCAK, SHA256
from tests.support import ROOT, vectors

EXAMPLES = ROOT / "examples"
SLH_DSA = sorted((EXAMPLES / "slh_dsa").glob("*.c"))
SLOTH_CYCLES = 4_903_978
MERKLE_CORE_CYCLES = 2047 * 2 * 65


def sha256(data):
    return hashlib.sha256(data).digest()


def test_hello(run):
    output = run(SHA256, EXAMPLES / "hello/hello.c").output
    assert re.fullmatch(rf"{sha256(b'abc')[:1].hex()}\.\.\. in \d+ cycles\n", output)


@pytest.mark.parametrize(
    ("engine", "most_cycles"),
    [
        ("sha256:x1", MERKLE_CORE_CYCLES / 0.7),
        pytest.param("sha256:x1-par4", MERKLE_CORE_CYCLES / 2.5, marks=pytest.mark.full),
    ],
)
def test_merkle(run, engine, most_cycles):
    result = run((engine,), EXAMPLES / "merkle/merkle.c", arguments=["700"])
    level, proof, leaf = [sha256(i.to_bytes(64, "little")) for i in range(1024)], [], 700
    while len(level) > 1:
        proof.append(["proof", level[leaf ^ 1].hex()])
        level, leaf = [sha256(level[i] + level[i + 1]) for i in range(0, len(level), 2)], leaf // 2
    assert result.status == 0 and result.lines[1:-1] == [["root", level[0].hex()], *proof]
    assert result.number("tree") <= most_cycles


@pytest.mark.parametrize(
    ("password", "salt", "iterations"),
    [("pässword", "salt", 50), ("long" * 20, "", 3), ("p", "s", 5), ("", "s", 1)],
)
def test_pbkdf2(run, password, salt, iterations):
    result = run(SHA256, EXAMPLES / "pbkdf2/pbkdf2.c", arguments=[password, salt, str(iterations)])
    key = hashlib.pbkdf2_hmac("sha256", password.encode(), salt.encode(), iterations)
    assert result.lines[-1] == ["key", key.hex()]


def test_pbkdf2_takes_at_most_410_cycles_an_iteration(run):
    assert run(SHA256, EXAMPLES / "pbkdf2/pbkdf2.c").number("derive") <= 410 * 1000


FIPS202 = """
#include <stdio.h>
#include "fips202.h"
static uint8_t bytes[700];
static void show(size_t size) {
    for (size_t i = 0; i < size; i++)
        printf("%02x", bytes[i]);
    printf("\\n");
}
int main(void) {
    const uint8_t *text = (const uint8_t *)"abcdef";
    shake128ctx matrix, copy;
    shake256incctx stream;
    sha3_384incctx hash;
    shake128_absorb(&matrix, text, 3), shake256_inc_init(&stream), sha3_384_inc_init(&hash);
    shake128_squeezeblocks(bytes, 3, &matrix), shake128_ctx_clone(&copy, &matrix);
    shake128_ctx_release(&matrix), shake256_inc_absorb(&stream, text, 2);
    shake128_squeezeblocks(bytes + 3 * SHAKE128_RATE, 1, &copy), show(4 * SHAKE128_RATE);
    sha3_384_inc_absorb(&hash, text, 6), shake256_inc_absorb(&stream, text + 2, 4);
    shake256_inc_finalize(&stream), shake256_inc_squeeze(bytes, 5, &stream);
    shake256_inc_squeeze(bytes + 5, 295, &stream), shake256_inc_ctx_release(&stream), show(300);
    sha3_384_inc_finalize(bytes, &hash), show(48);
    sha3_256(bytes, text, 0), show(32), sha3_512(bytes, text, 1), show(64);
    shake256(bytes, 200, text, 4), shake128(bytes, 0, text, 4), show(200);
    return 0;
}
"""


def test_fips202(run):
    folder = EXAMPLES / "fips202"
    result = run(KECCAK, FIPS202, folder / "fips202.c", flags=[f"-I{folder}"])
    assert result.output.split() == [
        hashlib.shake_128(b"abc").hexdigest(672),
        hashlib.shake_256(b"abcdef").hexdigest(300),
        hashlib.sha3_384(b"abcdef").hexdigest(),
        hashlib.sha3_256(b"").hexdigest(),
        hashlib.sha3_512(b"a").hexdigest(),
        hashlib.shake_256(b"abcd").hexdigest(200),
    ]


@pytest.mark.parametrize(
    "engine", [*KECCAK, pytest.param("keccak:x1-par2", marks=pytest.mark.full)]
)
def test_slh_dsa_signs_as_the_model_does_and_in_fewer_cycles_than_sloth(run, engine):
    result = run((engine,), *SLH_DSA, arguments=["text"])
    key = slh_dsa_model.make_key(bytes(range(48)))
    digest = hashlib.sha3_256(slh_dsa_model.sign(key, b"\0\0text")).hexdigest()
    assert [line[-1] for line in result.lines[3:]] == [key[32:].hex(), digest, "valid"]
    assert result.status == 0 and result.number("sign") < SLOTH_CYCLES


def official(name):
    groups = json.loads(lzma.decompress(vectors("slh-dsa", f"{name}.json.xz").read_bytes()))
    return [test for group in groups["testGroups"] for test in group["tests"]]


def official_cases(kind):
    """The letter, fields and answer of each case; see slh_dsa_cases.c."""
    if kind == "keyGen":
        tests = official("keyGen.internalProjection")
        return [("k", [t["skSeed"] + t["skPrf"] + t["pkSeed"] + "00" * 16], t["sk"]) for t in tests]
    if kind == "sigGen":
        answers = {t["tcId"]: t["signature"] for t in official("generated_sigGen.expectedResults")}
        tests = official("sigGen.prompt")
        return [
            ("s", [t["sk"], t["message"], t.get("context"), None], answers[t["tcId"]])
            for t in tests
        ]
    tests = official("sigVer.internalProjection")
    if kind == "randomised":
        fields = ("sk", "message", "none", "additionalRandomness")
        return [("s", [t.get(f) for f in fields], t["signature"]) for t in tests if t["testPassed"]]
    return [
        ("v", [t["pk"], t["message"], None, t["signature"]], f"{t['testPassed']:02}") for t in tests
    ]


def encoded(field):
    return (
        b"\xff\xff"
        if field is None
        else (len(field) // 2).to_bytes(2, "little") + bytes.fromhex(field)
    )


@pytest.mark.parametrize(
    ("kind", "count"),
    [
        ("keyGen", 1),
        *(
            pytest.param(*each, marks=pytest.mark.full)
            for each in [("keyGen", 10), ("sigGen", 14), ("sigVer", 9), ("randomised", 3)]
        ),
    ],
)
def test_slh_dsa_passes_the_official_cases(run, kind, count):
    cases = official_cases(kind)[:count]
    given = b"".join(
        letter.encode() + b"".join(map(encoded, fields)) for letter, fields, _ in cases
    )
    sources = [
        Path(__file__).with_name("slh_dsa_cases.c"),
        *(s for s in SLH_DSA if s.stem != "main"),
    ]
    result = run(KECCAK, *sources, flags=[f"-I{EXAMPLES / 'slh_dsa'}"], given=given, cycles=10**9)
    assert len(cases) == count and result.output.split() == [case[2].upper() for case in cases]


def test_the_model_of_slh_dsa_gives_an_official_signature():
    _, (key, message, context, _), signature = official_cases("sigGen")[-1]
    assert context is None
    assert slh_dsa_model.sign(bytes.fromhex(key), bytes.fromhex(message)) == bytes.fromhex(
        signature
    )


def test_the_guides_programs_run(run):
    programs = re.findall(r"```c\n(#include.*?)```", (ROOT / "docs/programs.md").read_text(), re.S)
    assert len(programs) >= 2
    for source in programs:
        result = run(SHA256, source, given=b"abc")
        assert result.status == 0 and sha256(b"abc").hex() in result.output

"""`hashsoc kat` on the simulated SoC."""

import hashlib
import lzma
import re
from dataclasses import dataclass, replace

import pytest

from hashsoc.gateware import catalogue
from hashsoc.host import kat
from tests.host.cli.helpers import complaints, refusal
from tests.host.kat.helpers import MODERN_FILES, verdicts
from tests.support import BLAKE3_SIM, MODERN_SIM, SIM, SKEIN_SIM, hashsoc, vectors

SPREAD = 14
"""Cases a file. Thirteen steps divide no file evenly, so most cases end inside a byte."""


@dataclass(frozen=True)
class Family:
    """The official files of a family: every Short and Long one, and a Monte Carlo if it has any."""

    folder: str
    cores: tuple[str, ...]
    device: str
    messages: tuple[str, ...]
    monte_carlo: str | None = None
    algorithm: str | None = None
    """For `-a`, where the headers do not settle it."""

    @property
    def command(self):
        return ["kat", "-d", self.device, *(["-a", self.algorithm] if self.algorithm else [])]


SHORT_AND_LONG = (
    *(f"ShortMsgKAT_{bits}.txt.xz" for bits in (224, 256, 384, 512)),
    *(f"LongMsgKAT_{bits}.txt.xz" for bits in (256, 512)),
)
SKEIN_FILES = (
    *SHORT_AND_LONG,
    "skein_golden_kat.txt.xz",
    "generated_skein_tree_and_arguments.txt.xz",
)
IN_ONE_SOC = ("blake", "bmw", "echo", "groestl", "hamsi", "jh", "lane", "luffa")
SKEIN_CORES = ("skein256", "skein512", "skein1024")


def competitor(folder, *engines):
    cores = tuple(engine.partition(":")[0] for engine in engines)
    return Family(
        folder, cores, "sim:" + ",".join(engines), SHORT_AND_LONG, "MonteCarlo_256.txt.xz"
    )


FAMILIES = (
    *(
        Family(
            folder,
            cores=(f"{folder}256", f"{folder}512"),
            device="sim",
            messages=tuple(n if "256" in n else f"generated_{n}" for n in SHORT_AND_LONG),
            monte_carlo="MonteCarlo_256.txt.xz",
        )
        for folder in ("hamsi", "luffa")
    ),
    competitor("blake", "blake256:x1", "blake512:x1"),
    competitor("bmw", "bmw256:f32h", "bmw512:f32h"),
    competitor("groestl", "groestl256:x1", "groestl512:x1"),
    competitor("jh", "jh:x1"),
    competitor("keccak", "keccak:x1"),
    Family(
        "echo",
        cores=("echo256", "echo512"),
        device="sim",
        messages=(
            *(name if "256" in name else f"generated_{name}" for name in SHORT_AND_LONG),
            *(f"generated_SaltedMsgKAT_{bits}.txt.xz" for bits in (224, 256, 384, 512)),
        ),
    ),
    Family(
        "lane",
        cores=("lane256", "lane512"),
        device="sim",
        messages=tuple(f"generated_{name}" for name in SHORT_AND_LONG),
    ),
    Family("cubehash", ("cubehash",), SIM, SHORT_AND_LONG, "MonteCarlo_384.txt.xz"),
    Family("skein", SKEIN_CORES, SKEIN_SIM, SKEIN_FILES, "MonteCarlo_256.txt.xz", "skein"),
    Family(
        "skein/v1.2", SKEIN_CORES, SKEIN_SIM, SKEIN_FILES, "MonteCarlo_256.txt.xz", "skein-v1.2"
    ),
    Family(
        "sha2",
        cores=("sha256", "sha512"),
        device=SIM,
        messages=(
            *(f"SHA{size}ShortMsg.rsp.xz" for size in (224, 256, 384, 512, "512_224", "512_256")),
            *(f"SHA{size}LongMsg.rsp.xz" for size in (256, 512)),
        ),
        monte_carlo="SHA256Monte.rsp.xz",
    ),
    Family(
        "sha3",
        cores=("keccak",),
        device="sim:keccak:x1",
        messages=(
            *(f"SHA3_{bits}ShortMsg.rsp.xz" for bits in (224, 256, 384, 512)),
            *(f"SHA3_{bits}LongMsg.rsp.xz" for bits in (256, 512)),
            *(f"SHAKE{strength}ShortMsg.rsp.xz" for strength in (128, 256)),
        ),
        monte_carlo="SHAKE256Monte.rsp.xz",
    ),
    Family("blake2", ("blake2s", "blake2b"), MODERN_SIM, MODERN_FILES["blake2"]),
    Family("blake3", ("blake3",), BLAKE3_SIM, ("test_vectors.json.xz",)),
    Family("ascon", ("ascon",), MODERN_SIM, MODERN_FILES["ascon"]),
    Family("sp800-185", ("keccak",), MODERN_SIM, MODERN_FILES["sp800-185"]),
)


def assert_passes(result, count):
    assert result.stdout.decode().splitlines()[-1:] == [f"{count} passed, 0 failed"], result
    assert result.returncode == 0


def count_cases(path):
    answers = rb'\n(MD =|Output =|Out =|Result:|hash:| +"(out|input_len|keyed_hash|derive_key)":)'
    return len(re.findall(answers, lzma.decompress(path.read_bytes())))


def sha256_case(message, digest=None):
    digest = digest or hashlib.sha256(message).hexdigest()
    return f"Len = {8 * len(message)}\nMsg = {message.hex()}\nMD = {digest}\n"


def test_every_core_has_official_vectors():
    covered = {core for family in FAMILIES for core in family.cores}
    assert covered == {core.name for core in catalogue.cores()}


@pytest.mark.parametrize(
    "family",
    [
        pytest.param(f, id=f.folder, marks=[pytest.mark.full] * (f.folder in IN_ONE_SOC))
        for f in FAMILIES
    ],
)
def test_a_spread_of_official_cases(family):
    """tests/soc/test_families.py has a spread for `IN_ONE_SOC` that needs no further simulator."""
    files = [vectors(family.folder, name) for name in family.messages]
    result = hashsoc(*family.command, "--limit", str(SPREAD), *files)
    few = family.folder == "sp800-185"
    assert_passes(result, sum(map(count_cases, files)) if few else SPREAD * len(files))


@pytest.mark.full
@pytest.mark.parametrize(
    ("family", "name"),
    [pytest.param(f, name, id=f"{f.folder}/{name}") for f in FAMILIES for name in f.messages],
)
def test_every_official_case(family, name):
    """On a simulator with just the engine that the file needs, which runs fastest."""
    path = vectors(family.folder, name)
    assert_passes(hashsoc(*replace(family, device="sim").command, path), count_cases(path))


@pytest.mark.parametrize(
    "family",
    [
        pytest.param(f, id=f.folder, marks=[] if f.device == SIM else pytest.mark.full)
        for f in FAMILIES
        if f.monte_carlo
    ],
)
def test_the_first_monte_carlo_checkpoint(family):
    path = vectors(family.folder, family.monte_carlo)
    assert_passes(hashsoc(*family.command, "--limit", "1", path), 1)


def test_the_cavp_chain_starts_afresh_at_each_checkpoint():
    suite = kat.load(str(vectors("sha2", "SHA384Monte.rsp.xz")))
    assert verdicts(suite.limited(3)) == [True] * 3


def test_a_wrong_answer_fails_and_a_bad_file_does_not_stop_the_rest(tmp_path):
    (tmp_path / "cases").write_text(sha256_case(b"a") + sha256_case(b"bc", "00" * 32))
    (tmp_path / "empty").touch()
    repeated = hashlib.sha256(b"abc" * 500).hexdigest()
    (tmp_path / "repeat").write_text(f"Repeat = 500\nText = abc\nMD = {repeated}\n")
    files = ["missing", "empty", "cases", "repeat"]
    result = hashsoc("kat", "-d", SIM, "-a", "sha256", *files, cwd=tmp_path)
    lines = result.stdout.decode().splitlines()
    assert lines[0].startswith("cases:4: FAILED Len = 16: expected 0000")
    assert (lines[-1], result.returncode) == ("2 passed, 1 failed", 1)
    assert [line.split(": ")[1] for line in complaints(result)] == ["missing", "empty"]


@pytest.mark.parametrize(
    ("text", "options", "status", "complaint"),
    [
        ("# nothing here\n", ["-a", "sha256"], 1, "no known-answer case"),
        (sha256_case(b"a"), [], 2, "-a"),
        (f"Repeat = {2**30}\nText = a\nMD = {'00' * 32}\n", ["-a", "sha256"], 2, "--long"),
    ],
    ids=["empty", "no algorithm", "gigabyte"],
)
def test_a_run_without_a_case_is_no_pass(tmp_path, text, options, status, complaint):
    (tmp_path / "file").write_text(text)
    assert complaint in refusal(hashsoc("kat", "-d", SIM, *options, "file", cwd=tmp_path), status)

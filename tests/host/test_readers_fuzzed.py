"""The readers of check files and KAT files, on good files that Hypothesis respells or damages."""

import hashlib
import io
import os
import shutil
import subprocess

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from hashsoc.host import Options, kat
from hashsoc.host.cli import checkfile
from hashsoc.host.cli.checkfile import CheckFileError, Entry
from hashsoc.host.errors import UsageError
from hashsoc.host.kat import KatError
from tests.host.kat import test_kat_acvp as acvp
from tests.host.kat import test_kat_finalists as shake
from tests.host.kat import test_kat_other_tools as macs
from tests.host.kat import test_kat_reading as nist
from tests.host.kat import test_kat_skein as skein

EMPTY = hashlib.sha256().hexdigest()
CHECK_FILE = f"""{EMPTY}  a
\\SHA256 (a\\nb) = {EMPTY}
MAC-SKEIN512-256-V1.2:TREE=8,8,255 (a) = {EMPTY}
SHAKE128:LENGTH=12 (a) = ab0c
"""
KAT_FILES = [
    (nist.COMPETITION + nist.CASES, None),
    (f"{nist.COMPETITION}Repeat = 3\nText = abc\n{nist.MD}", None),
    (f"{nist.COMPETITION}Seed = {'00' * 128}\nj = 0\n{nist.MD}", None),
    (f"{nist.CAVP}Seed = {EMPTY}\nCOUNT = 0\n{nist.MD}", None),
    (f"{shake.BLAKE}Salt = {'00' * 16}\n{shake.CASE}", None),
    *((shake.SHAKE + body, None) for body in (shake.SHORT, shake.VARIABLE, shake.MONTE)),
    (skein.PLAIN + skein.TREE, "skein"),
    (macs.RSP, None),
    (macs.RFC, "sha256"),
]
JSON_FILES = [(text, None) for text in (acvp.PLAIN, acvp.KEYED, acvp.LARGE)]
SPACE = st.text(" \t", max_size=2)

thorough = settings(max_examples=300, deadline=None)


@st.composite
def damaged(draw, text):
    """With up to three stretches replaced: by noise, by a number, or by another stretch."""
    data = text.encode()
    for _ in range(draw(st.integers(1, 3))):
        start, source = (draw(st.integers(0, len(data))) for _ in range(2))
        number = st.sampled_from([b"0", b"1", b"-1", b"255", b"256", b"9" * 19, b"9" * 5000])
        patch = draw(st.binary(max_size=3) | number | st.just(data[source : source + 40]))
        data = data[:start] + patch + data[start + draw(st.sampled_from([0, 1, 2, 9, 999])) :]
    return data


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzzed")


@thorough
@given(damaged(CHECK_FILE), st.sampled_from([None, "sha256", "shake128"]))
def test_a_damaged_check_file_keeps_its_key_and_gives_no_empty_digest(data, algorithm):
    try:
        lines = list(checkfile.read(io.BytesIO(data), algorithm, Options(key=b"k")))
    except (CheckFileError, UsageError) as error:
        assert len(str(error).splitlines()) == 1
        return
    for entry in (line for line in lines if isinstance(line, Entry)):
        assert entry.name and entry.digest and entry.options.key == b"k"
        assert entry.digest.hex().encode() in data.split(b"\n")[entry.line - 1].lower()


@pytest.mark.skipif(not shutil.which("sha256sum"), reason="GNU coreutils is missing")
@settings(deadline=None)
@given(
    indent=SPACE,
    mark=st.sampled_from(["", "\\"]),
    form=st.sampled_from(["{}  {}", "{} *{}", "{}\t {}", "SHA256 ({1}) = {0}", "SHA256({1})={0}"]),
    digest=st.sampled_from([EMPTY, EMPTY.upper()]),
    name=st.text("anr \t\r\\*#()=é", min_size=1, max_size=6),
    end=st.sampled_from(["", "\n", "\r\n"]),
)
@example(indent="", mark="", form="SHA256 ({1}) = {0}", digest=EMPTY, name="\r", end="")
@example(indent="", mark="", form="SHA256 ({1}) = {0}", digest=EMPTY, name=")=\r", end="")
def test_gnu_takes_the_same_name_from_a_line(folder, indent, mark, form, digest, name, end):
    data = (indent + mark + form.format(digest, f"x{name}") + end).encode()
    (line,) = checkfile.read(io.BytesIO(data), "sha256", Options())
    gnu = subprocess.run(["sha256sum", "-c"], input=data, capture_output=True, cwd=folder)
    if isinstance(line, Entry):
        verdict = checkfile.format_verdict(line.name, "FAILED open or read\n")
        assert gnu.stdout == os.fsencode(verdict)
    else:
        assert gnu.stdout == b""


@thorough
@given(st.sampled_from(KAT_FILES + JSON_FILES), st.data())
def test_a_damaged_kat_file_gives_cases_or_a_one_line_refusal(folder, sample, data):
    text, algorithm = sample
    (folder / "damaged").write_bytes(data.draw(damaged(text)))
    try:
        suite = kat.load(str(folder / "damaged"), algorithm)
    except (KatError, UsageError) as error:
        assert "\n" not in str(error)
        return
    answers = [
        answer
        for part in getattr(suite, "parts", [suite])
        for answer in getattr(part, "answers", None) or [case.answer for case in part.cases]
    ]
    assert answers or suite.skipped
    assert all(answer.digest for answer in answers)


def meaning(suite):
    if hasattr(suite, "parts"):
        return [meaning(part) for part in suite.parts], len(suite.skipped)
    if hasattr(suite, "answers"):
        return suite.algorithm, suite.first_message, [answer.digest for answer in suite.answers]
    return [(c.algorithm, c.pattern, c.bits, c.options, c.answer.digest) for c in suite.cases]


@settings(deadline=None)
@given(st.sampled_from(KAT_FILES), st.data())
def test_each_line_of_a_kat_file_may_be_spelled_its_own_way(folder, sample, data):
    text, algorithm = sample
    respelled = data.draw(st.sampled_from(["", "\ufeff", "A title\n"]))
    for line in text.splitlines():
        if not line.startswith("Text"):
            line = data.draw(st.sampled_from([line, line.upper(), line.lower()]))
        space, end = data.draw(st.tuples(SPACE, st.sampled_from(["\n", "\r\n", "\r", "\n\n"])))
        respelled += space + line.replace(" = ", f"{space}={space}") + space + end
    (folder / "respelled").write_bytes(respelled.encode())
    suite = kat.load(str(folder / "respelled"), algorithm)
    assert meaning(suite) == meaning(kat.parse(text, algorithm))

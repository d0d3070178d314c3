"""Skein's golden format, and the choice of version and state size."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hashsoc.host import Options, kat
from hashsoc.host.errors import UsageError
from hashsoc.host.kat import KatError
from tests.host.cli.helpers import complaints
from tests.support import SKEIN_SIM, hashsoc, vectors

PLAIN = """
:Skein-256:    16-bit hash, msgLen =     0 bits, data = 'random+MAC'

Message data:
    (none)
MAC key =    0 bytes:
    (none)          /* use InitExt() call */
Result:
     C8 87
--------------------------------
"""
TREE = """
:Skein-1024:   40-bit hash, msgLen =    13 bits. Tree: leaf=0A, node=10, maxLevels=FF

Message data:
     AB CF
MAC key =    2 bytes:
     01 02
Personalization =    1 bytes:
     03
Public key =    1 bytes:
     04
Key identifier =    1 bytes:
     05
Nonce =    1 bytes:
     06
Result:
     00 11 22 33
     44
--------------------------------
"""


@pytest.mark.parametrize(
    "change",
    [
        str,
        str.lower,
        str.upper,
        lambda text: "\ufeff" + text.lstrip(),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " \n\n\t"),
        lambda text: text.replace(" ", ""),
        lambda text: text.replace("--", ""),
        lambda text: "Vectors for the lab\n===================\n" + text + "# The end\n",
    ],
)
def test_files_as_people_have_them(tmp_path, change):
    path = tmp_path / "golden.txt"
    path.write_bytes(change(PLAIN + TREE).encode())
    cases = kat.load(str(path), "skein").cases
    assert [(c.algorithm, c.bits, c.pattern, c.answer.digest.hex()) for c in cases] == [
        ("skein256-16", 0, b"", "c887"),
        ("skein1024-40", 13, b"\xab\xcf", "0011223344"),
    ]
    arguments = {"person": b"\3", "public_key": b"\4", "key_id": b"\5", "nonce": b"\6"}
    assert cases[0].options == Options()
    assert cases[1].options == Options(tree=(10, 16, 255), key=b"\1\2", **arguments)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Skein", "skein256-16"),
        ("skein512-512", "skein256-16"),
        ("skein-v1.2", "skein256-16-v1.2"),
        ("SKEIN512-512-V1.2", "skein256-16-v1.2"),
    ],
)
def test_the_option_gives_the_version_and_the_case_its_sizes(typed, name):
    assert kat.parse(PLAIN, kat.algorithm_name(typed)).cases[0].algorithm == name


def competition(bits):
    return f"# Algorithm Name: Skein\nLen = 0\nMsg = 00\nMD = {'00' * (bits // 8)}\n"


@pytest.mark.parametrize(
    ("text", "algorithm"), [(PLAIN, None), (PLAIN, "sha256"), (competition(512), None)]
)
def test_the_version_is_never_guessed(text, algorithm):
    with pytest.raises(UsageError, match=r"-a skein-v1\.2"):
        kat.parse(text, algorithm)


@pytest.mark.parametrize(
    ("algorithm", "bits", "name"),
    [
        ("skein", 256, "skein512-256"),
        ("skein-v1.2", 256, "skein256-256-v1.2"),
        ("skein-v1.2", 384, "skein512-384-v1.2"),
        ("skein1024-256", 256, "skein1024-256"),
    ],
)
def test_a_competition_file_has_the_state_that_its_version_submitted(algorithm, bits, name):
    assert kat.parse(competition(bits), algorithm).algorithm == name


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("Skein-1024", "Skein-768", "line 2: .*skein768"),
        ("leaf=0A", "leaf=00", "line 2: .*tree"),
        (", maxLevels=FF", "", "line 2 is not like"),
        ("Message data:\n     AB CF\n", "", "line 2: this case has no Message data"),
        ("AB CF", "AB", "line 4: Message data has 1 bytes, but 13 bits need 2"),
        ("AB CF", "AB CG", "line 5 is neither"),
        ("01 02", "01", "line 6: 1 bytes follow, not 2"),
        ("Nonce", "Salt", "line 14: this section is unknown"),
        ("Nonce", "Public key", "line 14: .* has it twice"),
        ("     44\n", "", "line 16: Result has 4 bytes"),
    ],
)
def test_a_damaged_file_is_refused_with_its_line(old, new, complaint):
    with pytest.raises(KatError, match=complaint):
        kat.parse(TREE.replace(old, new), "skein")


def test_a_first_case_without_its_heading_is_not_taken_for_a_title():
    with pytest.raises(KatError, match="line 4: this case has no `:Skein-` line"):
        kat.parse(PLAIN.replace(":Skein", "Skein") + TREE, "skein")


@given(st.lists(st.sampled_from([PLAIN, TREE, *TREE.splitlines()]) | st.text()))
def test_any_lines_give_a_suite_or_a_one_line_refusal(lines):
    try:
        suite = kat.parse("\n".join(lines), "skein")
    except KatError as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert suite.total_bytes >= suite.longest_bytes


def test_the_other_version_fails():
    path = vectors("skein/v1.2", "skein_golden_kat.txt.xz")
    result = hashsoc("kat", "-d", SKEIN_SIM, "-a", "skein", "--limit", "3", path)
    assert (result.stdout.splitlines()[-1], result.returncode) == (b"0 passed, 3 failed", 1)


def test_state_sizes_that_are_lacking_do_not_stop_the_rest():
    path = vectors("skein", "skein_golden_kat.txt.xz")
    options = ["-d", SKEIN_SIM, "--engine", "skein512:x8", "-a", "skein", "--limit", "3"]
    result = hashsoc("kat", *options, path)
    lacking = sum("skein512" not in case.algorithm for case in kat.load(str(path), "skein").cases)
    last = f"3 passed, 0 failed, {lacking} skipped"
    assert (result.stdout.decode().splitlines()[-1], result.returncode) == (last, 2)
    small, large, *skipped = complaints(result)
    assert ["skipped" in line for line in skipped] == [True, True]
    assert "skein256:x8" in small
    assert "skein1024:x8" in large

"""`hashsoc sum` on the simulated SoC, held against GNU coreutils and `hashlib`."""

import hashlib
import os
import random
import resource
import shutil
import subprocess

import pytest

from hashsoc.host import connect
from hashsoc.host.cli.files import FileHasher, Request
from hashsoc.host.cli.listings import MEMORY_BYTES
from hashsoc.host.cli.progress import Progress
from tests.host.cli.helpers import complaints, refusal
from tests.support import SIM, hashsoc, running

NAMES = [
    "plain",
    "two words",
    " lead",
    "*star",
    "back\\slash",
    "new\nline",
    "return\r",
    "[red]markup",
    "größe",
    os.fsdecode(b"latin\xe9"),
]

needs_gnu = pytest.mark.skipif(not shutil.which("sha256sum"), reason="GNU coreutils is missing")


@pytest.fixture
def folder(tmp_path):
    """A file for each of NAMES, the first the longest so that it finishes last."""
    for index, name in enumerate(NAMES):
        size = 5000 if index == 0 else 37 * (index - 1)
        (tmp_path / name).write_bytes(random.Random(index).randbytes(size))
    return tmp_path


def ours(*arguments, algorithm="sha256", **options):
    return hashsoc("sum", "-d", running(SIM), "-a", algorithm, *arguments, **options)


def gnu(*arguments, algorithm="sha256", **options):
    environment = os.environ | {"LC_ALL": "C"}
    command = [f"{algorithm}sum", *arguments]
    return subprocess.run(command, capture_output=True, env=environment, **options)


def assert_as_gnu(*arguments, algorithm="sha256", **options):
    result = ours(*arguments, algorithm=algorithm, **options)
    expected = gnu(*arguments, algorithm=algorithm, **options)
    assert (result.stdout, result.returncode) == (expected.stdout, expected.returncode)
    messages = expected.stderr.decode().replace(f"{algorithm}sum: ", "hashsoc: ")
    assert complaints(result) == messages.splitlines()
    return result


def line(data, name):
    return f"{hashlib.sha256(data).hexdigest()}  {name}\n".encode()


@needs_gnu
@pytest.mark.parametrize("algorithm", ["sha256", "sha512"])
@pytest.mark.parametrize("form", ["--text", "--tag"])
def test_gnu_and_we_accept_each_other(folder, algorithm, form):
    options = {"algorithm": algorithm, "cwd": folder}
    listing = assert_as_gnu(form, *NAMES, **options).stdout
    checked = assert_as_gnu("--check", "--strict", input=listing, **options)
    assert (checked.returncode, checked.stdout.count(b": OK\n")) == (0, len(NAMES))


@needs_gnu
def test_bad_files_do_not_stop_the_others(folder):
    (folder / "folder").mkdir()
    names = ["missing", *NAMES, "folder", "no such", "plain/", "./plain"]
    assert assert_as_gnu("-z", "-b", *names, cwd=folder).returncode == 1


@needs_gnu
@pytest.mark.parametrize("names", [[], ["-", "plain", "-"]], ids=["no file", "twice"])
def test_standard_input(folder, names):
    assert assert_as_gnu(*names, input=bytes(40_000), cwd=folder).returncode == 0


@needs_gnu
@pytest.mark.parametrize("option", ["--warn", "--quiet", "--status", "--ignore-missing"])
def test_checks_that_fail(tmp_path, option):
    (tmp_path / "a").write_bytes(b"a")
    mixed = [line(b"a", "a"), b"junk\n", line(b"a", "gone"), line(b"b", "a"), line(b"c", "a")]
    (tmp_path / "mixed").write_bytes(b"".join(mixed))
    (tmp_path / "absent").write_bytes(line(b"a", "gone"))
    assert assert_as_gnu("-c", option, "mixed", "absent", cwd=tmp_path).returncode == 1


@needs_gnu
@pytest.mark.parametrize(("option", "status"), [("--quiet", 0), ("--strict", 1)])
def test_a_malformed_line_fails_only_a_strict_check(tmp_path, option, status):
    (tmp_path / "a").write_bytes(b"a")
    listing = line(b"a", "a") + b"junk\n"
    assert assert_as_gnu("-c", option, input=listing, cwd=tmp_path).returncode == status


@pytest.mark.parametrize("listing", [b"", b"# comment\n", b"junk\n", line(b"", "-")])
def test_a_check_file_without_an_entry_is_an_error(listing):
    assert "no properly formatted" in refusal(ours("-c", input=listing), 1)


def test_tagged_lines_need_no_algorithm(folder):
    listing = ours("--tag", "plain", algorithm="CubeHash512", cwd=folder).stdout
    assert listing.startswith(b"CUBEHASH512 (plain) = ")
    listing += f"SHA384 (two words) = {hashlib.sha384().hexdigest()}\n".encode()
    result = hashsoc("sum", "-d", running(SIM), "-c", input=listing, cwd=folder)
    assert (result.stdout, result.returncode) == (b"plain: OK\ntwo words: OK\n", 0)


def test_folders_are_walked_in_order(tmp_path):
    (tmp_path / "d/sub").mkdir(parents=True)
    names = ["d/a", "d/sub/b", "d/z"]
    for name in reversed(names):
        (tmp_path / name).write_text(name)
    (tmp_path / "d/loop").symlink_to(".")
    os.mkfifo(tmp_path / "d/fifo")
    result = ours("-r", "--stats", "d", cwd=tmp_path)
    assert result.stdout == b"".join(line(name.encode(), name) for name in names)
    (statistics,) = complaints(result)
    assert "13 bytes" in statistics
    assert "simulator" in statistics


def test_bits_ignores_the_rest_and_refuses_a_shorter_file(tmp_path):
    for name, data in {"a": b"ab\xe0", "short": b"ab", "b": b"ab\xffmore", "c": b"ab\xc0"}.items():
        (tmp_path / name).write_bytes(data)
    result = ours("--bits", "19", "a", "short", "b", "c", cwd=tmp_path)
    a, b, c = (text.split()[0] for text in result.stdout.splitlines())
    assert a == b != c
    assert (complaints(result), result.returncode) == (["hashsoc: short: shorter than 19 bits"], 1)


def test_fifos_that_one_writer_fills_in_turn(tmp_path):
    for name in "ab":
        os.mkfifo(tmp_path / name)
    script = "head -c 120000 /dev/zero >a; printf b >b"
    with subprocess.Popen(["sh", "-c", script], cwd=tmp_path) as writer:
        try:
            result = ours("a", "b", algorithm="cubehash256", cwd=tmp_path)
        finally:
            writer.kill()
    (tmp_path / "copy").write_bytes(bytes(120_000))
    expected = ours("copy", "-", algorithm="cubehash256", input=b"b", cwd=tmp_path)
    assert result.returncode == 0
    assert result.stdout.split()[::2] == expected.stdout.split()[::2]


@pytest.mark.parametrize("size", [200_000, 140_000], ids=["grows", "shrinks"])
def test_a_file_that_changes_is_read_to_where_it_then_ends(tmp_path, size):
    path, data = tmp_path / "log", random.Random(0).randbytes(200_000)
    path.write_bytes(data[:150_000])

    class Writer(Progress):
        def advance(self, _):
            path.write_bytes(data[:size])

    with connect(SIM) as device:
        hasher = FileHasher(device, Writer(lambda: None))
        ((_, digest),) = hasher.hash([Request(str(path), "sha512")])
    assert digest == hashlib.sha512(data[:size]).digest()


@needs_gnu
@pytest.mark.parametrize("descriptor", [1, 2], ids=["output", "error"])
def test_a_closed_stream(folder, descriptor):
    assert_as_gnu("two words", cwd=folder, preexec_fn=lambda: os.close(descriptor))


@needs_gnu
def test_a_check_file_too_long_to_stay_in_memory(tmp_path):
    (tmp_path / "a").write_bytes(b"a")
    long = b"junk\n" + line(b"a", "./" * 2000 + "gone")
    (tmp_path / "long").write_bytes(long * (MEMORY_BYTES // 4000 + 1) + line(b"b", "a"))
    (tmp_path / "short").write_bytes(line(b"a", "a") + b"junk\n")
    assert assert_as_gnu("-c", "-w", "short", "long", "short", cwd=tmp_path).returncode == 1


def test_more_files_than_descriptors(tmp_path):
    names = [str(number) for number in range(300)]
    for name in names:
        (tmp_path / name).write_text(name)
    result = ours(
        *names,
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128)),
    )
    assert result.stdout == b"".join(line(name.encode(), name) for name in names)


def test_hashlibs_spelling_gives_our_tag():
    result = hashsoc("sum", "-d", running(SIM), "-a", "sha512_256", "--tag", input=b"abc")
    assert (
        result.stdout.decode()
        == f"SHA512-256 (-) = {hashlib.new('sha512_256', b'abc').hexdigest()}\n"
    )

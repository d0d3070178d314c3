"""A standard error that takes no more text changes neither the results nor the status."""

import os
import resource

import pytest

from tests.support import SIM, hashsoc

FILE_LIMIT = 1 << 30


def full():
    """Puts standard error at the end of a file that may not grow."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (FILE_LIMIT, FILE_LIMIT))
    os.lseek(2, FILE_LIMIT, os.SEEK_SET)


def without_reader():
    os.dup2(os.pipe()[1], 2)


def closed():
    os.close(2)


@pytest.mark.parametrize("fault", [full, without_reader, closed])
def test_sum_goes_on(tmp_path, fault):
    (good := tmp_path / "abc").write_bytes(b"abc")
    arguments = ["sum", "-a", "sha256", "-d", SIM, "--stats", good, tmp_path / "absent", good]
    with (tmp_path / "messages").open("wb") as messages:
        result = hashsoc(*arguments, stderr=messages, preexec_fn=fault)
    assert (result.returncode, result.stdout.count(b"ba7816bf")) == (1, 2)
    assert not (tmp_path / "messages").stat().st_size

"""What tests in every folder share."""

import atexit
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
VECTORS = Path(os.environ.get("HASHSOC_VECTORS") or ROOT.parent / "shared" / "vectors")
ENGINES = ("cubehash:x1-par4", "sha256:x1", "sha512:x1")
SIM = "sim:" + ",".join(ENGINES)
SKEIN_ENGINES = ("skein256:x8-par2-tree", "skein512:x8", "skein1024:x8")
SKEIN_SIM = "sim:" + ",".join(SKEIN_ENGINES)
BLAKE3_SIM = "sim:blake3:x1-ppl4"
MODERN_ENGINES = ("blake2s:f2h", "blake2b:f2h", "ascon:x1", "keccak:x1")
MODERN_SIM = "sim:" + ",".join(MODERN_ENGINES)
CTX_ENGINES = (
    "sha256:x1-ctx",
    "keccak:x1-ctx",
    "cubehash:x1-ctx",
    "bmw256:f32h-ctx",
    "skein256:x1-ctx",
)
COMMAND = Path(sys.executable).with_name("hashsoc")


def vectors(folder, name):
    """The path of an official vector file; without it, the test is skipped."""
    path = VECTORS / folder / name
    if not path.exists():
        pytest.skip(f"official vectors for {folder} are absent; HASHSOC_VECTORS names their folder")
    return path


def hashsoc(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 3600} | options
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    return subprocess.run([COMMAND, *arguments], check=False, **options)


@cache
def running(simulator):
    """The port of one such `sim:` device that tests share, so that it boots only once."""
    from hashsoc.soc.sim.simulator import serve

    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(serve(simulator.removeprefix("sim:").split(","))).port


def wait_for_reply(session, answer, seconds=120):
    """The link alone would wait for as long as the device answers its polls."""
    deadline = time.monotonic() + seconds
    session.link.wait_until(lambda: answer.complete or time.monotonic() > deadline)
    assert answer.complete, "the device never replied"


def defined_bits(algorithm, bits):
    """`bits`, rounded up to whole bytes if the algorithm takes no partial one."""
    return bits + -bits % 8 * algorithm.takes.whole_bytes


def pattern(seed, size):
    """The bytes that the self-test and the benchmark hash."""
    period = bytes((seed + j) % 256 for j in range(256))
    return (period * (size // 256 + 1))[:size]

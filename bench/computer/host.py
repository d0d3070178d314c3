"""SHA-256 on one core of this computer. Times are CPU time, so other jobs matter little."""

import hashlib
import re
import subprocess
import time
import timeit
from collections.abc import Callable, Sequence

from hashsoc.soc.flow.tools import ToolError

RUNS = 5
"""Each figure is the best of this many."""
OPENSSL_SECONDS = 1


def digest(message: bytes) -> bytes:
    return hashlib.sha256(message).digest()


def numbered(count: int) -> list[bytes]:
    """The programs' messages of 64 bytes."""
    return [number.to_bytes(64, "little") for number in range(count)]


def merkle_root(leaves: Sequence[bytes]) -> bytes:
    level = [hashlib.sha256(leaf).digest() for leaf in leaves]
    while len(level) > 1:
        pairs = zip(level[::2], level[1::2], strict=True)
        level = [hashlib.sha256(left + right).digest() for left, right in pairs]
    return level[0]


def seconds(work: Callable[[], object], times: int) -> float:
    """For one call of `work`, which is timed `times` in a row."""
    return min(timeit.repeat(work, timer=time.process_time, repeat=RUNS, number=times)) / times


def hashlib_digests_a_second(size: int) -> float:
    messages = [bytes(size)] * max(1, 2**16 // size)
    return len(messages) / seconds(lambda: [hashlib.sha256(m).digest() for m in messages], 200)


def openssl_digests_a_second(size: int) -> float:
    options = ["-mr", "-seconds", str(OPENSSL_SECONDS), "-bytes", str(size), "-evp", "sha256"]

    def once() -> float:
        try:
            run = subprocess.run(["openssl", "speed", *options], capture_output=True, text=True)
        except OSError as error:
            raise ToolError(f"cannot run openssl: {error.strerror}") from error
        if not (found := re.search(r"^\+F:.*:([\d.]+)$", run.stdout, re.M)):
            raise ToolError("openssl speed gave no figure")
        return float(found[1]) / size

    return max(once() for _ in range(RUNS))

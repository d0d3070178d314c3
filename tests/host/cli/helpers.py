"""For tests that watch the `hashsoc` command while it runs, or read its complaints."""

import os
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support import COMMAND


@contextmanager
def started(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    command = [COMMAND, *map(str, arguments)]
    with subprocess.Popen(command, **({"preexec_fn": _allow_ctrl_c} | options)) as process:
        try:
            yield process
        finally:
            process.terminate()


def _allow_ctrl_c():
    """A shell starts its background jobs with SIGINT ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def complaints(result):
    """The lines on standard error, but for the notice that a first run gives as it builds."""
    lines = result.stderr.decode().splitlines()
    return [line for line in lines if not ("building" in line.lower() and "simulator" in line)]


def refusal(result, status):
    """The one line of a command that had to end with `status` and no results."""
    assert (result.returncode, result.stdout) == (status, b""), result.stderr
    (line,) = complaints(result)
    assert line.startswith("hashsoc: ")
    return line


def children(pid):
    threads = Path(f"/proc/{pid}/task").iterdir()
    return [int(child) for task in threads for child in (task / "children").read_text().split()]


def is_running(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


def read_to_end(terminal):
    """All that was written to a pseudo-terminal, once its other side is closed."""
    output = b""
    with suppress(OSError):
        while chunk := os.read(terminal, 4096):
            output += chunk
    return output

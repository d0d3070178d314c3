"""Everything that the command prints: results on standard output, the rest on standard error.

Text from outside, such as a file's name, never reaches a terminal as a control character.
"""

import json
import os
import re
import shlex
import sys
import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import TextIO

_ERASE_LINE = "\r\x1b[K"
_status_shown = False
lock = threading.RLock()
"""Held while the status line is drawn, and while a line takes its place."""


class OutputError(Exception):
    """Standard output is full or closed."""


def replace_closed_streams() -> None:
    """After `2>&-` messages are dropped, and after `>&-` results fail as on a closed descriptor."""
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")


def discard(stream: TextIO) -> None:
    """Sends a failed stream to the null device. Otherwise Python retries, and exits with 120."""
    null = os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, stream.fileno())
    os.close(null)


def write(line: str, end: str = "\n") -> None:
    """Prints a line of results. Pipes and files get the exact bytes of file names."""
    if sys.stdout.isatty():
        with lock:
            clear_status()
            _write_out(visible(line) + end)
    else:
        _write_out(line + end)


def _write_out(text: str) -> None:
    try:
        sys.stdout.buffer.write(os.fsencode(text))
        sys.stdout.buffer.flush()
    except OSError as error:
        raise OutputError(f"write error: {reason(error)}") from error


def write_json(value: object) -> None:
    for line in json.dumps(value, indent=2, default=os.fspath).splitlines():
        write(line)


def write_fields(fields: Mapping[str, object]) -> None:
    width = max(map(len, fields))
    for name, value in fields.items():
        write(f"{name:{width}}  {value}")


def write_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a row a line, however narrow the terminal, so that `grep` finds it whole."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(*headings, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(visible(str(cell))) for cell in row))
    for line in Console(width=1000).render_lines(table, pad=False):
        write("".join(segment.text for segment in line).rstrip())


def say(message: str) -> None:
    """Prints one line that is not a result."""
    with lock:
        clear_status()
        _write_error(f"hashsoc: {visible(message)}\n")


def pass_on(output: str) -> None:
    """Prints another program's messages, such as a compiler's, as it worded them."""
    with lock:
        clear_status()
        _write_error("".join(f"{visible(line.expandtabs())}\n" for line in output.splitlines()))


def say_about(name: str, message: str) -> None:
    """Prints one line about a file, whose name is quoted where a shell would need that."""
    plain = re.fullmatch(r"[\w@%+,./-]+", name)
    say(f"{name if plain else shlex.quote(name)}: {message}")


def show_status(line: str) -> None:
    """Draws a line on standard error that the next output replaces."""
    global _status_shown
    _status_shown = True
    _write_error(_ERASE_LINE + line)


def clear_status() -> None:
    global _status_shown
    if _status_shown:
        _status_shown = False
        _write_error(_ERASE_LINE)


def flush_messages() -> None:
    """Writes or drops what a library left in standard error's buffer, such as a warning."""
    _write_error("")


def _write_error(text: str) -> None:
    """Once standard error is full or closed, messages are dropped and the command goes on."""
    try:
        print(text, end="", file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def visible(text: str) -> str:
    """Spells out control characters, and bytes that are not text, as `\\x1b` and the like."""
    return "".join(c if c.isprintable() else repr(os.fsencode(c))[2:-1] for c in text)


def reason(error: Exception) -> str:
    """Returns an error's text, without the number and file name that an `OSError` adds."""
    return getattr(error, "strerror", None) or str(error)


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number} {one if number == 1 else many or one + 's'}"

"""Each subcommand is a module. It returns its exit status, or raises for `main` to report.

Whatever is slow to import is imported inside the command that needs it, to keep `--help` quick.
"""

from enum import IntEnum


class Status(IntEnum):
    """Exit statuses. Where several apply, the highest wins."""

    OK = 0
    FAILED = 1
    """A mismatch, a failed self-test or an unreadable file."""
    USAGE = 2
    DEVICE = 3
    """Trouble with the device or with a tool."""
    INTERRUPTED = 130

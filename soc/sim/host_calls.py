"""What a simulated program can ask of the computer that runs it; see `host_port.py`."""

from enum import IntEnum


class HostCall(IntEnum):
    OUTPUT = 0
    """Write the byte to standard output."""
    ERRORS = 1
    """Write it to standard error."""
    TRAP = 2
    """Add it to the report of a trap."""
    INPUT = 3
    """Read a byte of standard input. The answer is -1 at its end, and -2 for a read error."""
    BEGIN = 4
    """Start counting cycles, and watching the stack."""
    EXIT = 5
    """End with the byte as the exit status."""

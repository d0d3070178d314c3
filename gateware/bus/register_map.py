"""The registers of a core on AXI4-Lite or Wishbone. The C header and the datasheet come from here.

Each lane has its own copy, in a window of `LANE_BYTES`.
"""

import zlib
from enum import IntEnum, IntFlag

from hashsoc.gateware.bus.selection import Selection

BUS_BITS = 32
LANE_BYTES = 0x100


class Register(IntEnum):
    """Byte offsets."""

    ID = 0x00
    STATUS = 0x04
    EVENTS = 0x08
    ENABLE = 0x0C
    START = 0x10
    DATA = 0x14
    WIPE = 0x18
    OUTPUT = 0x1C
    LAST = 0x20
    DIGEST = 0x80


class Status(IntFlag):
    OPEN = 1
    BUSY = 2
    VALID = 4
    SQUEEZING = 8


class Event(IntFlag):
    DONE = 1
    BAD_ORDER = 2
    BAD_ALGORITHM = 4
    BAD_ACCESS = 8


ERRORS = Event.BAD_ORDER | Event.BAD_ALGORITHM | Event.BAD_ACCESS

REGISTERS = {
    Register.ID: ("read", "A constant that tells this engine and its algorithms from others."),
    Register.STATUS: ("read", "The lane's state. At most one bit is set."),
    Register.EVENTS: ("read, write", "What has happened. Writing a 1 clears that bit."),
    Register.ENABLE: ("read, write", "The events that raise the interrupt. 0 after reset."),
    Register.START: ("write", "Opens a message of the algorithm with this number; clears EVENTS."),
    Register.DATA: ("write", "Four bytes of the message, the first in the low bits."),
    Register.WIPE: ("write", "Does what a reset does, to all lanes. The value is ignored."),
    Register.OUTPUT: ("read", "The next four bytes of an extendable output, from its start."),
    Register.LAST: ("write", "Four registers. LAST + 4 n ends the message with n bytes, 0 to 3."),
    Register.DIGEST: ("read", "The digest's words, its first byte in the low bits of the first."),
}
"""The access that each register allows, and its meaning."""
STATES = {
    Status.OPEN: "The lane takes DATA and LAST.",
    Status.BUSY: "The message has ended, and its digest is not ready yet.",
    Status.VALID: "DIGEST can be read, until the next START.",
    Status.SQUEEZING: "OUTPUT has been read, and gives more until the next START.",
}
EVENTS = {
    Event.DONE: "A digest is ready.",
    Event.BAD_ORDER: "START if OPEN or BUSY, DATA or LAST if not OPEN, or no such result yet.",
    Event.BAD_ALGORITHM: "START with a number that no algorithm has.",
    Event.BAD_ACCESS: "No such register or digest word, the wrong direction, or a partial write.",
}


def identity(selection: Selection) -> int:
    """The value of `Register.ID`."""
    names = [selection.engine.name, *(offer.name for offer in selection.offers)]
    return zlib.crc32(" ".join(names + ["xof"] * selection.xof).encode())


def registers(selection: Selection) -> dict[Register, tuple[str, str]]:
    return {r: texts for r, texts in REGISTERS.items() if selection.xof or r != Register.OUTPUT}


def states(selection: Selection) -> dict[Status, str]:
    return {s: text for s, text in STATES.items() if selection.xof or s != Status.SQUEEZING}

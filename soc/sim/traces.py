"""Getting a simulator's waveforms safely into the file that the user named.

Verilator's FST writer deletes its path and PATH.hier, and reports no failed write. So it writes in
a temporary folder, and the trace is checked before it is copied to its place.
"""

import os
import shutil
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hashsoc.soc.flow import outputs
from hashsoc.soc.flow.tools import ToolError

BLOCK = struct.Struct(">BQ")
"""An FST file is a chain of blocks. Each starts with its type, and its length without the type."""
HEADER, GEOMETRY, UNFINISHED = 0, 3, 255
HIERARCHIES = {4, 6, 7}
"""The block types of the signal hierarchy, one for each compression method."""
FST = outputs.Kind("an FST trace", rb"\x00{7}\x01\x49")
"""An FST file starts with its header block, whose length is 329."""


def check(path: Path) -> None:
    """Raises `ToolError` if a trace cannot be written there, or would replace something else."""
    with _reporting(path):
        FST.check(path)


def deliver(draft: Path, path: Path, status: int) -> None:
    """Copies the trace of a simulator that ended with `status`, if it is complete."""
    with _reporting(path):
        if status or not is_complete(draft):
            ending = f"stopped with status {status}" if status else "left it incomplete"
            raise ToolError(
                f"cannot write {path}: the simulator {ending}; "
                f"is there room in {draft.parent.parent}? See TMPDIR"
            )
        FST.check(path)
        with outputs.replacing(path) as copy:
            shutil.copyfile(draft, copy)


def is_complete(path: Path) -> bool:
    """Returns whether the blocks fill the file exactly, and include those written last."""
    types, offset = set(), 0
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        while offset + BLOCK.size <= size:
            file.seek(offset)
            kind, length = BLOCK.unpack(file.read(BLOCK.size))
            if kind == UNFINISHED or length < BLOCK.size - 1:
                return False
            types.add(kind)
            offset += 1 + length
    return offset == size and {HEADER, GEOMETRY} <= types and bool(HIERARCHIES & types)


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ToolError(f"cannot write {path}: {error.strerror}") from error

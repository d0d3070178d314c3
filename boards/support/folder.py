"""The folder that a build writes to. It replaces an earlier build there, and nothing else."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hashsoc.soc import BUILD_ID, TOP
from hashsoc.soc.flow import outputs, tools

BITSTREAM = outputs.Kind("a bitstream", rb"\xff\x00|\x00\x09\x0f\xf0")
"""The pattern matches the first bytes of Lattice and Xilinx .bit files."""
WORK = "hashsoc-work"
"""This folder beside the bitstream holds the sources and the logs."""
LAST_BITSTREAM = "last-bitstream"
"""This file in the work folder is the latest good bitstream. A failed build keeps it."""


class BuildFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.bitstream, self.work = self.path / f"{TOP}.bit", self.path / WORK

    def clear(self) -> None:
        """Removes an earlier build, and refuses anything else. `BUILD_ID` marks a work folder."""
        work, last, marker = self.work, self.work / LAST_BITSTREAM, self.work / BUILD_ID
        with self._reporting():
            self.path.mkdir(parents=True, exist_ok=True)
            BITSTREAM.check(self.bitstream, known=last.read_bytes() if last.is_file() else b"")
            work.mkdir(exist_ok=True)
            if any(work.iterdir()) and not marker.is_file():
                reason = (
                    "it holds files that are not from a build; move it, or choose another folder"
                )
                raise FileExistsError(errno.EEXIST, reason, str(work))
            marker.touch()
            for path in set(work.iterdir()) - {last, marker}:
                if path.is_dir() and not path.is_symlink():
                    shutil.rmtree(path)
                else:
                    path.unlink()
            if self.bitstream.exists():
                shutil.move(self.bitstream.resolve(), last)

    def take_built(self) -> bytes:
        """Removes the flow's bitstream from the work folder, and returns it."""
        path = self.work / self.bitstream.name
        built = path.read_bytes()
        path.unlink()
        return built

    def write(self, bitstream: bytes) -> Path:
        with self._reporting():
            BITSTREAM.write(self.path, {self.bitstream.name: bitstream})
            (self.work / LAST_BITSTREAM).write_bytes(bitstream)
        return self.bitstream

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            inside = error.filename and Path(error.filename).parent == self.path
            which = f"{Path(error.filename).name}: " if inside else ""
            raise tools.ToolError(
                f"cannot build in {self.path}: {which}{error.strerror}"
            ) from error

"""Writing files at paths that a user names, without losing what is there.

A file is replaced only by a complete file of the same kind. A symbolic link is followed, and stays.
Every failure is an `OSError` whose `filename` is the path as the user gave it.
"""

import errno
import os
import re
import secrets
import shutil
import stat
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

HEAD_BYTES = 4096


@dataclass(frozen=True)
class Kind:
    """A file type, which is recognised by a file's first bytes."""

    name: str
    """The type's name with its article, for error messages, such as "an FST trace"."""
    start: bytes
    """A regular expression that matches the start of such a file."""

    def check(self, path: Path, known: bytes = b"") -> None:
        """Raises unless `path` can be written, and is absent, empty or of this kind.

        A file that holds exactly the bytes `known` also counts as of this kind.
        """
        with _naming(path):
            try:
                mode = path.stat().st_mode
            except FileNotFoundError:
                pass
            else:
                if not (stat.S_ISREG(mode) and self._matches(path, known)):
                    reason = f"it exists and is not {self.name}; move it, or choose another name"
                    raise FileExistsError(errno.EEXIST, reason)
                if not os.access(path, os.W_OK):
                    raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
            tempfile.TemporaryFile(dir=path.resolve().parent).close()

    def write(self, folder: Path, files: Mapping[str, bytes]) -> None:
        """Writes the named files. If one is refused or the disk is full, none is replaced."""
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            self.check(folder / name, data)
        with ExitStack() as drafts:
            for name, data in files.items():
                drafts.enter_context(replacing(folder / name)).write_bytes(data)

    def _matches(self, path: Path, known: bytes) -> bool:
        with path.open("rb") as file:
            head = file.read(len(known) + HEAD_BYTES)
        return head in (b"", known) or re.match(self.start, head, re.S) is not None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a temporary path, whose file replaces `path` if the block ends without an error."""
    target = path.resolve()
    draft = target.with_name(f".hashsoc-{secrets.token_hex(8)}")
    with _naming(path, instead_of=draft):
        try:
            yield draft
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def _naming(path: Path, instead_of: Path | None = None) -> Iterator[None]:
    """Sets an `OSError`'s file name to `path`. With `instead_of`, only that name is changed."""
    try:
        yield
    except OSError as error:
        if instead_of is None or error.filename in (None, str(instead_of)):
            error.filename = str(path)
        raise

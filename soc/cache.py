"""Build products, kept under a hash of everything that goes into them."""

import fcntl
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from hashsoc.soc.tools import ToolError


def fingerprint(parts: Iterable[str | Path]) -> str:
    """A hash of texts, and of files' names and contents."""
    digest = hashlib.blake2s(digest_size=10)
    for part in parts:
        data = part.name.encode() + part.read_bytes() if isinstance(part, Path) else part.encode()
        digest.update(len(data).to_bytes(8, "little") + data)
    return digest.hexdigest()


def cached(kind: str, key: str, build: Callable[[Path], None]) -> Path:
    """The folder that `build` filled for this key, now or earlier.

    Commands that want the same folder take turns, and an interrupted build does not count.
    """
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hashsoc" / kind
    folder = root.absolute() / key
    complete = folder / ".complete"
    if complete.exists():
        return folder
    try:
        root.mkdir(parents=True, exist_ok=True)
        with (root / f"{key}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not complete.exists():
                _discard(folder)
                folder.mkdir()
                build(folder)
                complete.touch()
    except OSError as error:
        raise ToolError(f"cannot build in {root}: {error.strerror}; see XDG_CACHE_HOME") from error
    return folder


def _discard(folder: Path) -> None:
    """The tools of a command that was killed may still write in it, so it is moved away first."""
    if folder.exists():
        shutil.rmtree(folder.rename(tempfile.mkdtemp(dir=folder.parent)), ignore_errors=True)

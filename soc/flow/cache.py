"""A cache of build results, each stored under a hash of its inputs."""

import hashlib
import json
import os
import shutil
import stat
import tempfile
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path

from hashsoc.soc.flow.tools import ToolError, require_unix

MANIFEST = ".complete"
"""This file is written last in each entry. It holds a checksum of every other file."""


def fingerprint(parts: Iterable[str | Path]) -> str:
    """Returns a hash of the strings, and of the names and contents of the files."""
    digest = hashlib.blake2s(digest_size=10)
    for part in parts:
        data = part.name.encode() + part.read_bytes() if isinstance(part, Path) else part.encode()
        digest.update(len(data).to_bytes(8, "little") + data)
    return digest.hexdigest()


def cached(kind: str, key: str, build: Callable[[Path], None]) -> Path:
    """Returns the folder that `build` filled for this key, now or earlier.

    A lock lets only one process build it. It is built again if a build was interrupted, or if a
    file in it has been changed or deleted.
    """
    require_unix()
    import fcntl

    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hashsoc" / kind
    folder = root.absolute() / key
    if _is_intact(folder):
        return folder
    try:
        root.mkdir(parents=True, exist_ok=True)
        with (root / f"{key}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not _is_intact(folder):
                _discard(folder)
                folder.mkdir()
                build(folder)
                _write_manifest(folder)
    except OSError as error:
        raise ToolError(f"cannot build in {root}: {error.strerror}; see XDG_CACHE_HOME") from error
    return folder


def _write_manifest(folder: Path) -> None:
    files = (path for path in folder.rglob("*") if path.is_file())
    checksums = {str(path.relative_to(folder)): _checksum(path) for path in files}
    (folder / MANIFEST).write_text(json.dumps(checksums))


def _is_intact(folder: Path) -> bool:
    """Checks the files against the manifest. Files added after the build are ignored."""
    try:
        checksums = json.loads((folder / MANIFEST).read_bytes())
        return checksums == {name: _checksum(folder / name) for name in checksums}
    except (OSError, ValueError, TypeError):
        return False


def _checksum(path: Path) -> int:
    """A CRC-32 of whether the file is executable, and of its contents."""
    checksum = zlib.crc32(b"x" if path.stat().st_mode & stat.S_IXUSR else b"-")
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            checksum = zlib.crc32(chunk, checksum)
    return checksum


def _discard(folder: Path) -> None:
    """Renames and then deletes the folder, as a killed command's tools may still write in it."""
    if folder.exists():
        shutil.rmtree(folder.rename(tempfile.mkdtemp(dir=folder.parent)), ignore_errors=True)

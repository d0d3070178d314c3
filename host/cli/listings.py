"""Stores parsed check files until they are checked. Long ones go to a temporary file."""

import os
import pickle
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import starmap
from tempfile import SpooledTemporaryFile
from typing import IO, Any, Self

from hashsoc.host import Options
from hashsoc.host.cli.checkfile import Entry, Malformed
from hashsoc.host.cli.files import total_bytes

MEMORY_BYTES = 2**20

Need = tuple[str, Options]


class _Section:
    """Consecutive records in a shared file. Only one section of a file may be read at a time."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._start, self._count = file, file.seek(0, os.SEEK_END), 0

    def append(self, record: object) -> None:
        pickle.dump(record, self._file)
        self._count += 1

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(self._start)
        for _ in range(self._count):
            yield pickle.load(self._file)


@dataclass(frozen=True)
class Listing:
    """One check file."""

    title: str
    needs: list[Need]
    """The distinct algorithms and options of its entries. They may hold a key, so stay in RAM."""
    total_bytes: int | None
    _entries: _Section
    _malformed: _Section

    def entries(self) -> Iterator[Entry]:
        for name, need, digest, line in self._entries:
            algorithm, options = self.needs[need]
            yield Entry(name, algorithm, digest, line, options=options)

    def malformed(self) -> Iterator[Malformed]:
        return starmap(Malformed, self._malformed)


class Spool(ExitStack):
    """Holds the listings until the `with` block ends."""

    def __enter__(self) -> Self:
        self._entries = self.enter_context(SpooledTemporaryFile(MEMORY_BYTES))
        self._malformed = self.enter_context(SpooledTemporaryFile(MEMORY_BYTES))
        return self

    def add(self, title: str, lines: Iterable[Entry | Malformed], bits: int | None) -> Listing:
        """Stores one check file. If `bits` is set, only that much of each file will be read."""
        entries, malformed = (_Section(file) for file in (self._entries, self._malformed))
        needs: dict[Need, int] = {}
        total: int | None = 0
        for line in lines:
            if isinstance(line, Malformed):
                malformed.append((line.line, line.fault))
                continue
            need = needs.setdefault((line.algorithm, line.options), len(needs))
            entries.append((line.name, need, line.digest, line.line))
            size = total_bytes([line.name], bits)
            total = None if total is None or size is None else total + size
        return Listing(title, list(needs), total, entries, malformed)

"""A progress bar with the time left, for work that turns out to be long."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Self

from hashsoc.host.cli import terminal

if TYPE_CHECKING:
    import rich.progress

QUIET_SECONDS = 1.0
REDRAW_SECONDS = 0.1


class Progress:
    """Counts bytes, and draws a bar if standard error is a terminal. Any thread may count.

    `total` gives the bytes to expect, or None if that is unknown. It may be slow, and is
    called only once there is a bar to draw.
    """

    def __init__(self, total: Callable[[], int | None]) -> None:
        self.bytes = 0
        self._total = total
        self._started = time.monotonic()
        self._next_draw = QUIET_SECONDS if sys.stderr.isatty() else float("inf")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with terminal.lock:
            self._next_draw = float("inf")
            terminal.clear_status()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def advance(self, size: int) -> None:
        with terminal.lock:
            self.bytes += size
            if self.seconds >= self._next_draw:
                self._draw()
                self._next_draw = self.seconds + REDRAW_SECONDS

    def track(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """Yields the chunks, and counts each one when the next is requested."""
        for chunk in chunks:
            yield chunk
            self.advance(len(chunk))

    def _draw(self) -> None:
        bar = self._bar
        bar.update(bar.task_ids[0], completed=self.bytes)
        with bar.console.capture() as drawing:
            bar.console.print(bar.get_renderable())
        terminal.show_status(drawing.get().partition("\n")[0])

    @cached_property
    def _bar(self) -> "rich.progress.Progress":
        from rich import progress
        from rich.console import Console

        bar = progress.Progress(
            progress.BarColumn(),
            progress.DownloadColumn(),
            progress.TransferSpeedColumn(),
            progress.TimeRemainingColumn(),
            "left",
            console=Console(stderr=True),
        )
        bar.add_task("hashing", total=self._total(), completed=self.bytes)
        return bar

"""Many messages, sharing the lanes."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from hashsoc.host.errors import DeviceError
from hashsoc.host.link import Link
from hashsoc.host.message import Upload
from hashsoc.host.options import NO_OPTIONS, Options

MAX_AHEAD = 4096
"""Results that may wait for an earlier, longer message."""

Outcome = bytes | OSError | EOFError


@dataclass(frozen=True)
class Job:
    algorithm: str
    chunks: Iterable[bytes]
    bits: int | None = None
    """The length, if the last byte is partial; `chunks` must give just the bytes that hold it."""
    engine: str | None = None
    alone: bool = False
    """Read nothing else meanwhile. For pipes, whose writer may be waiting on another of them."""
    options: Options = NO_OPTIONS


class Reader:
    """Moves a job's input into its upload."""

    def __init__(self, job: Job, upload: Upload) -> None:
        self.job, self.upload = job, upload
        self.error: OSError | EOFError | None = None
        self._steps = self._run()

    def step(self) -> None:
        """Sends about a burst of frames."""
        try:
            next(self._steps, None)
        except (OSError, EOFError) as error:
            self.error = error
            self.upload.cancel()

    def outcome(self) -> Outcome:
        return self.error or self.upload.digest()

    def _run(self) -> Iterator[None]:
        size = self.upload.burst_bytes
        for chunk in self.job.chunks:
            for at in range(0, len(chunk), size):
                self.upload.write(chunk[at : at + size])
                if len(chunk) - at >= self.upload.frame_bytes:
                    yield
        self.upload.end(self.job.bits)


def hash_all(
    link: Link, jobs: Iterable[Job], try_open: Callable[[Job], Upload | None]
) -> Iterator[Outcome]:
    """`try_open` gives None while the device has no room for the job."""
    jobs = iter(jobs)
    upcoming = next(jobs, None)
    reading: list[Reader] = []
    unreported: deque[Reader] = deque()

    def start_upcoming() -> bool:
        nonlocal upcoming
        if upcoming is None or len(unreported) >= MAX_AHEAD:
            return False
        # A pipe may block for ever, so all that came before it is reported first.
        if (upcoming.alone and unreported) or any(reader.job.alone for reader in reading):
            return False
        if (upload := try_open(upcoming)) is None:
            return False
        reading.append(Reader(upcoming, upload))
        unreported.append(reading[-1])
        upcoming = next(jobs, None)
        return True

    try:
        while upcoming or unreported:
            started = start_upcoming()
            for reader in reading:
                reader.step()
            reading[:] = [reader for reader in reading if reader.upload.open]
            if unreported and not reading and not started:
                link.wait_until(lambda: unreported[0].upload.finished)
            while unreported and unreported[0].upload.finished:
                yield unreported.popleft().outcome()
    finally:
        with suppress(DeviceError):
            for reader in reading:
                reader.upload.cancel()

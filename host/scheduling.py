"""Interleaves many jobs on the lanes of one device, and yields their digests in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from hashsoc.host.arguments import byte_view, iterate
from hashsoc.host.errors import DeviceError
from hashsoc.host.job import Job as Job
from hashsoc.host.job import detach
from hashsoc.host.link.reliable import Link
from hashsoc.host.message import Upload

MAX_AHEAD = 4096
"""The most results that may wait for an earlier, longer message."""

Outcome = bytes | OSError | EOFError


class Reader:
    """Moves a job's input into its upload."""

    def __init__(self, job: Job, upload: Upload) -> None:
        self.job, self.upload = job, upload
        self.error: OSError | EOFError | None = None
        self._steps = self._run()

    def step(self) -> None:
        """Sends roughly one burst of frames."""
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
            # While a view of a bytearray exists, its owner cannot resize it for the next chunk.
            with byte_view("a chunk", chunk) as view:
                for at in range(0, len(view), size):
                    self.upload.write(view[at : at + size])
                    if len(view) - at >= self.upload.frame_bytes:
                        yield
        self.upload.end(self.job.bits)


def hash_all(
    link: Link, jobs: Iterable[Job], try_open: Callable[[Job], Upload | None]
) -> Iterator[Outcome]:
    """Yields each job's outcome. `try_open` returns None while the device has no room for the job.

    The caller's code runs when a job is fetched and when an outcome is yielded. Neither happens
    while the input of a job that is not `independent` is still to be read.
    """
    unfetched = map(detach, iterate("jobs", jobs))
    upcoming: Job | None = None
    exhausted = False
    reading: list[Reader] = []
    unreported: deque[Reader] = deque()

    def caller_may_run() -> bool:
        # A pipe may block for ever, so all that came before it is reported first.
        if upcoming and not (upcoming.independent or upcoming.alone):
            return False
        return all(reader.job.independent and not reader.job.alone for reader in reading)

    def start_upcoming() -> bool:
        nonlocal upcoming, exhausted
        if not (upcoming or exhausted) and len(unreported) < MAX_AHEAD and caller_may_run():
            upcoming = next(unfetched, None)
            exhausted = upcoming is None
        if upcoming is None or (upcoming.alone and unreported):
            return False
        if (upload := try_open(upcoming)) is None:
            return False
        reading.append(Reader(upcoming, upload))
        unreported.append(reading[-1])
        upcoming = None
        return True

    def can_report() -> bool:
        return bool(unreported) and unreported[0].upload.finished and caller_may_run()

    def wait_for_a_digest() -> None:
        if pending := next((r.upload for r in unreported if not r.upload.finished), None):
            link.wait_until(lambda: pending.finished)

    try:
        while not exhausted or unreported:
            started = start_upcoming()
            for reader in reading:
                reader.step()
            reading[:] = [reader for reader in reading if reader.upload.open]
            if not (reading or started or can_report()):
                wait_for_a_digest()
            while can_report():
                yield unreported.popleft().outcome()
    finally:
        with suppress(DeviceError):
            for reader in reading:
                reader.upload.cancel()

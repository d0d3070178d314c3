"""A connected device."""

import struct
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Self

from hashsoc.gateware import catalogue
from hashsoc.gateware.link.wire import Option, Request
from hashsoc.host import batch
from hashsoc.host.bench import BenchResult, run_bench
from hashsoc.host.description import (
    AlgorithmInfo,
    DeviceInfo,
    DeviceStatus,
    EngineInfo,
    EngineStatus,
)
from hashsoc.host.errors import EngineDisabledError, UsageError
from hashsoc.host.frames import pack_options
from hashsoc.host.message import Bytes, Message, Upload
from hashsoc.host.session import Session
from hashsoc.host.transport import Transport

STATUS_HEAD = struct.Struct("<QII")
STATUS_ENGINE = struct.Struct("<?xxxIIIII")


class Device:
    """Use `connect` to get one. It is for one thread at a time.

    It closes `transport`, and then `resources`, when it is closed or fails to connect.
    """

    def __init__(
        self,
        transport: Transport,
        resources: ExitStack | None = None,
        connection: int | None = None,
    ) -> None:
        with resources or ExitStack() as closing:
            closing.callback(transport.close)
            self._session = Session(transport, connection)
            closing.callback(self._session.link.close)
            self.info = DeviceInfo.parse(self._session.request(Request.DESCRIBE))
            self.status()
            self._closing = closing.pop_all()
        self._uploads: dict[int, Upload] = {}
        self._dropped: list[Upload] = []

    @property
    def simulated(self) -> bool:
        return self.info.name == "sim"

    def new(self, algorithm: str, data: Bytes = b"", *, engine: str | None = None) -> Message:
        """Opens a message. If all the lanes for it have one, raises `UsageError` at once."""
        upload = self._try_open(algorithm, engine, wait=True)
        assert upload is not None
        message = Message(upload, self._dropped.append)
        message.update(data)
        return message

    def hash_all(self, jobs: Iterable[batch.Job]) -> Iterator[batch.Outcome]:
        """The digests of `jobs`, in order. They are read lazily, and share the lanes.

        An `OSError` or `EOFError` from a job's `chunks` stands in for its digest.
        """
        ours: set[Upload] = set()

        def try_open(job: batch.Job) -> Upload | None:
            ours.difference_update([upload for upload in ours if upload.finished])
            # With nothing of the batch's own under way, no room will come by going on with it.
            if upload := self._try_open(job.algorithm, job.engine, wait=not ours):
                ours.add(upload)
            return upload

        return batch.hash_all(self._session.link, jobs, try_open)

    def status(self) -> DeviceStatus:
        """The hardware's counters, and the verdicts of the latest self-test."""
        return self._take_status(self._session.request(Request.STATUS))

    def selftest(self) -> DeviceStatus:
        """Runs the known-answer tests on every lane. An engine that fails is disabled."""
        self._settle()
        return self._take_status(self._session.request(Request.SELFTEST))

    def bench(
        self, algorithm: str, size: int, messages: int, *, engine: str | None = None
    ) -> BenchResult:
        """Times `messages` messages of `size` bytes; byte j of message i is (i + j) mod 256."""
        chosen = self.select(algorithm, engine)
        self._settle()
        return run_bench(self._session, self.info, *chosen, self._options(*chosen), size, messages)

    def select(self, algorithm: str, engine: str | None = None) -> tuple[EngineInfo, AlgorithmInfo]:
        """The engine to use for an algorithm: the one named, or else the fastest that works."""
        return self._candidates(algorithm, engine)[0]

    def close(self) -> None:
        self._closing.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _candidates(self, name: str, engine: str | None) -> list[tuple[EngineInfo, AlgorithmInfo]]:
        engines = [e for e in self.info.engines if engine is None or e.name == engine.lower()]
        if not engines:
            held = ", ".join(e.name for e in self.info.engines)
            raise UsageError(f"this device has no engine {engine}; it has {held}")
        serving = [(e, a) for e in engines for a in e.algorithms if a.name == name.lower()]
        if not serving:
            raise _lacking(name, engine or "this device")
        working = [(e, a) for e, a in serving if e.name not in self._disabled]
        if not working:
            raise EngineDisabledError(f"{serving[0][0].name} failed its self-test and is disabled")
        return sorted(working, key=lambda c: -c[0].lanes * c[0].clock_hz / c[0].cycles_per_block)

    def _options(self, engine: EngineInfo, algorithm: AlgorithmInfo) -> dict[Option, int]:
        return {
            Option.ENGINE: self.info.engines.index(engine),
            Option.ALGORITHM: engine.algorithms.index(algorithm),
        }

    def _try_open(self, algorithm: str, engine: str | None, wait: bool) -> Upload | None:
        """With `wait`, never None: it waits for a tag, and raises if no lane is free."""
        self._cancel_dropped()
        candidates = self._candidates(algorithm, engine)
        taken = [upload.engine.name for upload in self._uploads.values() if upload.open]
        chosen = next((c for c in candidates if taken.count(c[0].name) < c[0].lanes), None)
        if wait:
            if chosen is None:
                raise UsageError(f"every lane for {algorithm} has an open message; end one first")
            self._session.link.wait_until(lambda: self._free_tag() is not None)
        tag = self._free_tag()
        if chosen is None or tag is None:
            return None
        self._uploads[tag] = Upload(
            self._session, tag, *chosen, pack_options(self._options(*chosen))
        )
        return self._uploads[tag]

    def _free_tag(self) -> int | None:
        tags = range(self.info.max_messages)
        return next((t for t in tags if t not in self._uploads or self._uploads[t].finished), None)

    def _cancel_dropped(self) -> None:
        while self._dropped:
            self._dropped.pop().cancel()

    def _settle(self) -> None:
        """Waits for the messages that have ended. The device refuses if others are open."""
        self._cancel_dropped()
        uploads = self._uploads.values()
        self._session.link.wait_until(lambda: all(u.open or u.finished for u in uploads))

    def _take_status(self, answer: bytes) -> DeviceStatus:
        cycles, damaged, refused = STATUS_HEAD.unpack_from(answer)
        rows = STATUS_ENGINE.iter_unpack(answer[STATUS_HEAD.size :])
        engines = [
            EngineStatus(e.name, *row) for e, row in zip(self.info.engines, rows, strict=False)
        ]
        self._disabled = {engine.name for engine in engines if not engine.enabled}
        return DeviceStatus(cycles, damaged, refused, tuple(engines))


def _lacking(algorithm: str, holder: str) -> UsageError:
    try:
        engine = catalogue.default_engine(algorithm).name
    except catalogue.CatalogueError as error:
        return UsageError(str(error))
    return UsageError(
        f"{holder} has no {algorithm}; build with --engine {engine}, or use -d sim:{engine}"
    )

"""A connected device."""

import os
import struct
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import lru_cache
from typing import Any, NoReturn, Self

from hashsoc.gateware import catalogue
from hashsoc.gateware.link.wire import Request
from hashsoc.host import scheduling
from hashsoc.host.arguments import Buffer, byte_view, require
from hashsoc.host.bench import BenchResult, run_bench
from hashsoc.host.description import (
    AlgorithmInfo,
    DeviceInfo,
    DeviceStatus,
    EngineInfo,
    EngineStatus,
)
from hashsoc.host.errors import EngineDisabledError, UsageError
from hashsoc.host.link import mtu
from hashsoc.host.link.session import Session
from hashsoc.host.link.transport import Transport
from hashsoc.host.message import Message, Upload
from hashsoc.host.options import NO_OPTIONS, Options, check, from_keywords
from hashsoc.host.parameters import Recipe

STATUS_HEAD = struct.Struct("<QII")
STATUS_ENGINE = struct.Struct("<?BxxIIIII")
LANE_WAIT_SECONDS = 5.0
"""For a lane whose message, of another thread, is making no progress."""
LANE_POLL_SECONDS = 0.005


class Device:
    """Use `connect` to get one. Threads may share it; a forked child may not use it.

    It closes `transport`, and then `resources`, when it is closed, dropped or fails to connect.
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
            if transport.size_unknown:
                self._session.link.max_payload = mtu.find_payload(self._session.link.carries)
            self._close = weakref.finalize(self, _close_in_owner, closing.pop_all(), os.getpid())
        self._uploads: dict[int, Upload] = {}
        self._dropped: list[Upload] = []

    @property
    def simulated(self) -> bool:
        return self.info.name == "sim"

    def new(
        self,
        algorithm: str,
        data: Buffer = b"",
        *,
        engine: str | None = None,
        usedforsecurity: bool = True,
        **options: Any,
    ) -> Message:
        """Opens a message, with the keywords of `Options`.

        If all the lanes for it have one of this thread's, raises `UsageError` at once. It waits
        for other threads' messages. A tree takes a whole engine. `usedforsecurity` is ignored.
        """
        recipes = self.recipes(algorithm, engine, from_keywords(options))
        with byte_view("data", data) as view:
            upload = self._try_open(recipes, wait=True)
            assert upload is not None
            message = Message(upload, self._drop)  # The bound method keeps this device alive.
            message.update(view)
        return message

    def hash_all(self, jobs: Iterable[scheduling.Job]) -> Iterator[scheduling.Outcome]:
        """The digests of `jobs`, in order. They are read lazily, and share the lanes.

        An `OSError` or `EOFError` from a job's `chunks` stands in for its digest.
        Input that the caller could change is copied, or read to its end, before the next job is
        fetched; see `Job.independent`.
        """
        ours: set[Upload] = set()

        recipes_for = lru_cache(maxsize=64)(self.recipes)

        def try_open(job: scheduling.Job) -> Upload | None:
            ours.difference_update([upload for upload in ours if upload.finished])
            recipes = recipes_for(job.algorithm, job.engine, job.options)
            # With nothing of the batch's own under way, no room will come by going on with it.
            if upload := self._try_open(recipes, wait=not ours):
                ours.add(upload)
            return upload

        return scheduling.hash_all(self._session.link, jobs, try_open)

    def has_room(self, recipes: list[Recipe]) -> bool:
        """Whether `start` would go ahead at once. These two are for those who schedule jobs."""
        with self._session.link.locked():
            return self._free_tag() is not None and self._with_free_lanes(recipes) is not None

    def start(self, job: scheduling.Job, recipes: list[Recipe]) -> scheduling.Reader:
        """Opens a job's message, by the first of `recipes` that has its lanes free."""
        upload = self._try_open(recipes, wait=True)
        assert upload is not None
        return scheduling.Reader(job, upload)

    def wait_until(self, condition: Callable[[], bool]) -> None:
        """Takes the device's replies until `condition` holds."""
        self._session.link.wait_until(condition)

    def status(self) -> DeviceStatus:
        """The hardware's counters, and the verdicts of the latest self-test."""
        with self._session.link.locked():
            return self._take_status(self._session.request(Request.STATUS))

    def selftest(self) -> DeviceStatus:
        """Runs the known-answer tests on every lane. An engine that fails is disabled."""
        with self._session.link.locked():
            self._settle()
            return self._take_status(self._session.request(Request.SELFTEST))

    def bench(
        self,
        algorithm: str,
        size: int,
        messages: int,
        *,
        engine: str | None = None,
        tree: tuple[int, int, int] | None = None,
    ) -> BenchResult:
        """Times `messages` messages of `size` bytes; byte j of message i is (i + j) mod 256."""
        with self._session.link.locked():
            self._settle()
            self._learn_of_hangs()
            recipe = self.recipes(algorithm, engine, Options(tree=tree))[0]
            return run_bench(self._session, self.info, recipe, size, messages)

    def select(
        self, algorithm: str, engine: str | None = None, options: Options = NO_OPTIONS
    ) -> tuple[EngineInfo, AlgorithmInfo]:
        """The engine to use for an algorithm: the one named, or else the fastest that works."""
        recipe = self.recipes(algorithm, engine, options)[0]
        return recipe.engine, recipe.algorithm

    def recipes(
        self, name: str, engine: str | None = None, options: Options = NO_OPTIONS
    ) -> list[Recipe]:
        """The ways in which this device can do it, the fastest first. There is at least one."""
        check(name, options)
        require("engine", engine, str, optional=True)
        name, built = catalogue.canonical_name(name), self.info.engines
        engines = [e for e in built if engine is None or e.name == engine.lower()]
        if not engines:
            held = ", ".join(e.name for e in self.info.engines)
            raise UsageError(f"this device has no engine {engine}; it has {held}")

        served, salted = catalogue.split_length(name)[0], options.salt is not None
        bits = options.length or catalogue.output_bits(name)
        serving = [
            Recipe(name, built.index(e), e, a, bits, options)
            for e in engines
            for a in e.algorithms
            if a.name == served and (e.salt_bytes or not salted)
        ]
        if not serving:
            other = catalogue.default_engine(name, salted).name
            raise UsageError(
                f"{engine or 'this device'} has no {'salted ' * salted}{name}; "
                f"build with --engine {other}, or use -d sim:{other}"
            )
        working = [recipe for recipe in serving if not self._fault(recipe)]
        if not working:
            raise EngineDisabledError(self._fault(serving[0]))
        return sorted(working, key=lambda recipe: -recipe.engine.blocks_per_second)

    def close(self) -> None:
        """In a forked child this does nothing, so the parent stays connected."""
        self._close()

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        raise UsageError("a device cannot be copied or pickled; connect in each process")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _try_open(self, recipes: list[Recipe], wait: bool) -> Upload | None:
        """With `wait`, never None: it waits for a tag, and raises if no lane is free."""
        with self._session.link.locked():
            self._cancel_dropped()
            self._learn_of_hangs()
            if wait:
                self._wait_for_room(recipes)
            recipe, tag = self._with_free_lanes(recipes), self._free_tag()
            if recipe is None or tag is None:
                return None
            self._uploads[tag] = Upload(self._session, tag, recipe)
            return self._uploads[tag]

    def _wait_for_room(self, recipes: list[Recipe]) -> None:
        """Waits for other threads' messages only while they make progress, so it cannot hang."""
        link, engines = self._session.link, {recipe.engine_index for recipe in recipes}
        progress: dict[Upload, int] = {}
        idle = 0.0
        while self._with_free_lanes(recipes) is None:
            if all(map(self._fault, recipes)):
                raise EngineDisabledError(self._fault(recipes[0]))
            before, progress = (
                progress,
                {
                    upload: upload.sent_bytes
                    for upload in self._uploads.values()
                    if upload.open
                    and upload.recipe.engine_index in engines
                    and upload.thread is not threading.current_thread()
                },
            )
            idle = idle + LANE_POLL_SECONDS if progress == before else 0.0
            if not progress or idle > LANE_WAIT_SECONDS:
                raise UsageError(
                    f"every lane for {recipes[0].name} has an open message; end one first"
                )
            link.locked().wait(LANE_POLL_SECONDS)
            self._cancel_dropped()
        link.wait_until(lambda: self._free_tag() is not None)

    def _with_free_lanes(self, recipes: list[Recipe]) -> Recipe | None:
        free = [engine.lanes for engine in self.info.engines]
        for upload in self._uploads.values():
            free[upload.recipe.engine_index] -= upload.open and upload.recipe.lanes
        return next(
            (r for r in recipes if r.lanes <= free[r.engine_index] and not self._fault(r)), None
        )

    def _fault(self, recipe: Recipe) -> str | None:
        """Why its engine cannot follow a recipe, if it cannot."""
        state = self._states[recipe.engine.name]
        if not state.enabled:
            cause = "failed its self-test" if state.failed else "has hung or failed,"
            return f"{state.name} {cause} and is disabled"
        if state.disabled_lanes and recipe.options.tree:
            return f"a tree needs every lane, and one of {state.name} hung and is disabled"
        return None

    def _learn_of_hangs(self) -> None:
        if self._session.saw_a_hang:
            self.status()

    def _free_tag(self) -> int | None:
        tags = range(self.info.max_messages)
        return next((t for t in tags if t not in self._uploads or self._uploads[t].finished), None)

    def _drop(self, upload: Upload) -> None:
        """The garbage collector calls this at any moment, so it sends nothing."""
        self._dropped.append(upload)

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
        first_lane = STATUS_HEAD.size + len(self.info.engines) * STATUS_ENGINE.size
        rows = STATUS_ENGINE.iter_unpack(answer[STATUS_HEAD.size : first_lane])
        states, engines = [], []
        for engine, (enabled, lanes, *counts) in zip(self.info.engines, rows, strict=True):
            # Older firmware disables no lanes, and gives 0 for their number.
            hung = tuple(lane for lane in range(lanes) if answer[first_lane + lane])
            first_lane += lanes
            states.append(replace(EngineStatus(engine.name, enabled, *counts), disabled_lanes=hung))
            engines.append(replace(engine, lanes=lanes - len(hung) or engine.lanes))
        self.info = replace(self.info, engines=tuple(engines))
        self._states = {state.name: state for state in states}
        self._session.saw_a_hang = False
        return DeviceStatus(cycles, damaged, refused, tuple(states))


def _close_in_owner(resources: ExitStack, owner: int) -> None:
    if os.getpid() == owner:
        resources.close()

"""A connected device."""

import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import lru_cache
from typing import Any, Self

from hashsoc.gateware import catalogue
from hashsoc.gateware.link.wire import Request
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
from hashsoc.host.message import Bytes, Message, Upload
from hashsoc.host.options import NO_OPTIONS, Options, check
from hashsoc.host.recipe import Recipe
from hashsoc.host.session import Session
from hashsoc.host.transport import Transport

STATUS_HEAD = struct.Struct("<QII")
STATUS_ENGINE = struct.Struct("<?BxxIIIII")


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

    def new(
        self, algorithm: str, data: Bytes = b"", *, engine: str | None = None, **options: Any
    ) -> Message:
        """Opens a message, with the keywords of `Options`.

        If all the lanes for it have one, raises `UsageError` at once. A tree takes a whole engine.
        """
        upload = self._try_open(self.recipes(algorithm, engine, Options(**options)), wait=True)
        assert upload is not None
        message = Message(upload, self._dropped.append)
        message.update(data)
        return message

    def hash_all(self, jobs: Iterable[batch.Job]) -> Iterator[batch.Outcome]:
        """The digests of `jobs`, in order. They are read lazily, and share the lanes.

        An `OSError` or `EOFError` from a job's `chunks` stands in for its digest.
        """
        ours: set[Upload] = set()

        recipes_for = lru_cache(maxsize=64)(self.recipes)

        def try_open(job: batch.Job) -> Upload | None:
            ours.difference_update([upload for upload in ours if upload.finished])
            recipes = recipes_for(job.algorithm, job.engine, job.options)
            # With nothing of the batch's own under way, no room will come by going on with it.
            if upload := self._try_open(recipes, wait=not ours):
                ours.add(upload)
            return upload

        return batch.hash_all(self._session.link, jobs, try_open)

    def has_room(self, recipes: list[Recipe]) -> bool:
        """Whether `start` would go ahead at once. These two are for those who schedule jobs."""
        return self._free_tag() is not None and self._with_free_lanes(recipes) is not None

    def start(self, job: batch.Job, recipes: list[Recipe]) -> batch.Reader:
        """Opens a job's message, by the first of `recipes` that has its lanes free."""
        upload = self._try_open(recipes, wait=True)
        assert upload is not None
        return batch.Reader(job, upload)

    def wait_until(self, condition: Callable[[], bool]) -> None:
        """Takes the device's replies until `condition` holds."""
        self._session.link.wait_until(condition)

    def status(self) -> DeviceStatus:
        """The hardware's counters, and the verdicts of the latest self-test."""
        return self._take_status(self._session.request(Request.STATUS))

    def selftest(self) -> DeviceStatus:
        """Runs the known-answer tests on every lane. An engine that fails is disabled."""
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
        engines = [e for e in self.info.engines if engine is None or e.name == engine.lower()]
        if not engines:
            held = ", ".join(e.name for e in self.info.engines)
            raise UsageError(f"this device has no engine {engine}; it has {held}")

        served, salted = catalogue.split_length(name)[0], options.salt is not None
        bits = options.length or catalogue.output_bits(name)
        serving = [
            Recipe(name.lower(), self.info.engines.index(e), e, a, bits, options)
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
        self._closing.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _try_open(self, recipes: list[Recipe], wait: bool) -> Upload | None:
        """With `wait`, never None: it waits for a tag, and raises if no lane is free."""
        self._cancel_dropped()
        self._learn_of_hangs()
        recipe = self._with_free_lanes(recipes)
        if wait:
            if recipe is None and all(map(self._fault, recipes)):
                raise EngineDisabledError(self._fault(recipes[0]))
            if recipe is None:
                raise UsageError(
                    f"every lane for {recipes[0].name} has an open message; end one first"
                )
            self._session.link.wait_until(lambda: self._free_tag() is not None)
        tag = self._free_tag()
        if recipe is None or tag is None:
            return None
        self._uploads[tag] = Upload(self._session, tag, recipe)
        return self._uploads[tag]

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

"""The two kinds of known-answer test, whatever format they were written in."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, replace
from typing import Self

from hashsoc.host import Device, Job, Options
from hashsoc.host.options import NO_OPTIONS
from hashsoc.host.progress import Progress
from hashsoc.host.stored import CHUNK_BYTES

STEPS_PER_CHECKPOINT = 1000


class KatError(ValueError):
    """The file cannot be used."""


@dataclass(frozen=True, slots=True)
class Answer:
    line: int
    label: str
    """How the file tells this case from the others, such as `Len = 5`."""
    digest: bytes


Result = tuple[Answer, bytes]
"""What the file expects, and what the device gave."""


@dataclass(frozen=True, slots=True)
class Case:
    """The first `bits` of `pattern` repeated, and their digest."""

    answer: Answer
    algorithm: str
    pattern: bytes
    bits: int
    options: Options = NO_OPTIONS

    @property
    def size(self) -> int:
        return (self.bits + 7) // 8

    def chunks(self) -> Iterator[bytes]:
        if self.size:
            repeats = -(-min(self.size, CHUNK_BYTES) // len(self.pattern))
            chunk = self.pattern * repeats
            for start in range(0, self.size, len(chunk)):
                yield chunk[: self.size - start]


@dataclass(frozen=True)
class Messages:
    """Cases that stand alone, and so can share the lanes."""

    algorithm: str
    """For the report. Where the cases differ, it is their family."""
    cases: tuple[Case, ...]

    @property
    def needs(self) -> list[tuple[str, Options]]:
        return [(case.algorithm, case.options) for case in self.cases]

    @property
    def total_bytes(self) -> int:
        return sum(case.size for case in self.cases)

    @property
    def longest_bytes(self) -> int:
        return max(case.size for case in self.cases)

    def within(self, served: Container[tuple[str, Options]]) -> Self | None:
        """The cases that a device can run, if there are any."""
        cases = tuple(case for case in self.cases if (case.algorithm, case.options) in served)
        return replace(self, cases=cases) if cases else None

    def limited(self, count: int) -> Self:
        """`count` cases, evenly spaced from the first to the last. One alone is the last."""
        last = len(self.cases) - 1
        steps = range(min(count, len(self.cases)))
        picks = sorted(last - step * last // max(len(steps) - 1, 1) for step in steps)
        return replace(self, cases=tuple(self.cases[pick] for pick in picks))

    def run(self, device: Device, engine: str | None, progress: Progress) -> Iterator[Result]:
        jobs = (
            Job(
                case.algorithm,
                progress.track(case.chunks()),
                case.bits,
                engine,
                options=case.options,
            )
            for case in self.cases
        )
        for case, digest in zip(self.cases, device.hash_all(jobs), strict=True):
            if not isinstance(digest, bytes):
                raise digest
            yield case.answer, digest


@dataclass(frozen=True)
class MonteCarlo:
    """A chain in which each digest goes into the next message, with an answer every 1,000 steps."""

    algorithm: str
    first_message: bytes
    step: Callable[[bytes, bytes], bytes]
    """From a message and its digest to the next message."""
    answers: tuple[Answer, ...]
    restart: Callable[[bytes], bytes] | None = None
    """From a checkpoint's digest to the next message, where the chain starts afresh there."""
    first_length: int | None = None
    next_length: Callable[[bytes], int] | None = None
    """From an output to the bits of the next, where that varies."""

    @property
    def needs(self) -> list[tuple[str, Options]]:
        return [(self.algorithm, NO_OPTIONS)]

    @property
    def total_bytes(self) -> int:
        return len(self.answers) * STEPS_PER_CHECKPOINT * len(self.first_message)

    @property
    def longest_bytes(self) -> int:
        return len(self.first_message)

    def within(self, served: Container[tuple[str, Options]]) -> Self | None:
        return self if self.needs[0] in served else None

    def limited(self, count: int) -> Self:
        """The first `count` checkpoints, as each needs those before it."""
        return replace(self, answers=self.answers[:count])

    def run(self, device: Device, engine: str | None, progress: Progress) -> Iterator[Result]:
        message, length = self.first_message, self.first_length
        for answer in self.answers:
            for _ in range(STEPS_PER_CHECKPOINT):
                digest = device.new(self.algorithm, message, engine=engine, length=length).digest()
                progress.advance(len(message))
                message = self.step(message, digest)
                length = self.next_length(digest) if self.next_length else None
            yield answer, digest
            if self.restart:
                message = self.restart(digest)


Suite = Messages | MonteCarlo

"""`hashsoc kat`: replays known-answer files on a device."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated

from typer import Argument, Option

from hashsoc.host import terminal
from hashsoc.host.commands import Status
from hashsoc.host.commands.options import (
    ClockOption,
    DeviceOption,
    EngineOption,
    Target,
    TraceOption,
    servable,
)
from hashsoc.host.errors import UsageError
from hashsoc.host.kat import KatError, Result, Suite, algorithm_name, load
from hashsoc.host.progress import Progress

LONG_BYTES = 16 * 2**20
"""A file with a longer message than this needs `--long`."""


def kat(
    files: Annotated[
        list[str],
        Argument(metavar="FILE", help="NIST competition, CAVP or Skein golden files, or .xz."),
    ],
    algorithm: Annotated[
        str | None,
        Option(
            "--algorithm",
            "-a",
            metavar="ALG",
            help="Needed unless the header names it. For Skein's files: skein or skein-v1.2.",
        ),
    ] = None,
    limit: Annotated[
        int | None,
        Option("--limit", metavar="N", min=1, help="Take N cases, spread over each file."),
    ] = None,
    long: Annotated[bool, Option("--long", help="Run the gigabyte cases too.")] = False,
    engine: EngineOption = None,
    device: DeviceOption = None,
    trace: TraceOption = None,
    clock: ClockOption = None,
) -> Status:
    """Replay known-answer files on a device."""
    suites, status = _load_all(files, algorithm, long)
    if not suites:
        return status or Status.USAGE
    needs = [need for _, suite in suites for need in suite.needs]
    total: Counter[bool] = Counter()
    with Target(device, trace, clock, engine).connect(needs) as connected:
        served = servable(connected, needs, engine)
        if not served.issuperset(needs):
            status = Status.USAGE
        suites = [
            (name, part.limited(limit) if limit else part)
            for name, suite in suites
            if (part := suite.within(served))
        ]
        with Progress(lambda: sum(suite.total_bytes for _, suite in suites)) as progress:
            for name, suite in suites:
                total += _report(name, suite.algorithm, suite.run(connected, engine, progress))
    terminal.write(f"{total[True]} passed, {total[False]} failed")
    return max(status, Status.FAILED if total[False] else Status.OK)


def _load_all(
    names: Iterable[str], given: str | None, long: bool
) -> tuple[list[tuple[str, Suite]], Status]:
    algorithm = None if given is None else algorithm_name(given)
    suites, status = [], Status.OK
    for name in names:
        try:
            suite = load(name, algorithm)
        except (OSError, KatError, UsageError) as error:
            terminal.say_about(name, terminal.reason(error))
            status = max(status, Status.USAGE if isinstance(error, UsageError) else Status.FAILED)
            continue
        if suite.longest_bytes > LONG_BYTES and not long:
            size = f"{suite.longest_bytes / 2**20:,.0f} MiB"
            terminal.say_about(name, f"skipped: a message of {size} needs --long")
        else:
            suites.append((name, suite))
    return suites, status


def _report(name: str, algorithm: str, results: Iterable[Result]) -> Counter[bool]:
    """Prints each failure and a line for the file. Counts the cases by whether they passed."""
    tally: Counter[bool] = Counter()
    for answer, digest in results:
        tally[digest == answer.digest] += 1
        if digest != answer.digest:
            terminal.write(
                f"{name}:{answer.line}: FAILED {answer.label}: "
                f"expected {answer.digest.hex()}, got {digest.hex()}"
            )
    verdict = "FAILED" if tally[False] else "OK"
    terminal.write(f"{name}: {verdict}, {tally[True]} of {tally.total()} right with {algorithm}")
    return tally

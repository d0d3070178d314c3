"""Measures many engines into one table, on this computer or on a Dask cluster."""

import importlib.util
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from hashsoc.bench import results
from hashsoc.bench.measure import Method, Outcome, measure
from hashsoc.bench.results import Row
from hashsoc.soc.flow.tools import ToolError

CONNECT_SECONDS = 10

Notify = Callable[[str, str], None]
"""A callback that receives an engine's name and the step that is starting."""


def sweep(
    engines: Sequence[str], method: Method, table: Path, scheduler: str | None, notify: Notify
) -> Iterator[Outcome]:
    """Each outcome is in `table` before it is yielded, so an interrupted sweep loses little."""
    known = results.prepare(table)
    rows = {engine: known.get(engine, {}) for engine in engines}
    outcomes = (
        _on_cluster(scheduler, rows, method)
        if scheduler
        else (measure(name, method, row, partial(notify, name)) for name, row in rows.items())
    )
    for outcome in outcomes:
        if outcome.row.keys() != {"engine"}:
            results.update(table, [outcome.row])
        yield outcome


def _on_cluster(scheduler: str, rows: Mapping[str, Row], method: Method) -> Iterator[Outcome]:
    """Measures with Dask. Each worker needs hashsoc and its tools, and has its own cache."""
    if importlib.util.find_spec("distributed") is None:
        raise ToolError("--scheduler needs Dask; install hashsoc with its [dask] extra")
    from distributed import Client, as_completed

    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ToolError(f"no Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        jobs = {
            client.submit(measure, name, method, row, pure=False): name
            for name, row in rows.items()
        }
        for job in as_completed(jobs, loop=client.loop):
            try:
                yield job.result()
            except Exception as error:  # One failed job must not stop the others.
                yield Outcome({"engine": jobs[job]}, [f"the job failed: {error!r}"])

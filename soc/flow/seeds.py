"""Repeats place and route with one seed after another, until a routing meets timing."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from hashsoc.soc.flow import tools

T = TypeVar("T")

SEEDS = (1, 2, 3, 4)


def try_seeds(seeds: Sequence[int], attempt: Callable[[int], T], notify: tools.Notify) -> T:
    """Returns the result of the first attempt that does not time out or miss timing."""
    problem = ""
    for seed in seeds:
        try:
            return attempt(seed)
        except (tools.TimedOut, tools.TimingMissed) as error:
            notify(problem := str(error))
    raise tools.TimingMissed(f"timing is not met after {len(seeds)} seeds: {problem}")


def copy_for_seed(file: Path, folder: Path, seed: int) -> Path:
    """Copies a log or a report from the cache to `folder`, with the seed added to its name."""
    return Path(shutil.copy(file, folder / f"{file.stem}{seed}{file.suffix}"))

"""Lowers a PLL output frequency in a routed ECP5 design that does not describe its PLLs.

An output is then known only by its frequency, and only its divider is changed. A board's design
does describe them; see `tuning.py`.
"""

import re
from collections.abc import Collection
from dataclasses import replace
from math import ceil
from pathlib import Path

from hashsoc.soc.flow import tools
from hashsoc.soc.flow.report import Routed, Timing

VCO_MHZ = 550
LARGEST_DIVIDER = 128


def slowed(routed: Routed, estimates: Collection[str]) -> Routed:
    """Returns `routed` with each failing clock lowered until it meets timing.

    A PLL output is lowered only if all the clocks that it drives are named in `estimates`.
    """
    fixed = {t.target_mhz for name, t in routed.clocks.items() if name not in estimates}

    def lower(timing: Timing) -> Timing:
        needed = ceil(VCO_MHZ / timing.achieved_mhz)
        if timing.met or timing.target_mhz in fixed or needed > LARGEST_DIVIDER:
            return timing
        return replace(timing, target_mhz=round(VCO_MHZ / needed, 2))

    return replace(routed, clocks={name: lower(timing) for name, timing in routed.clocks.items()})


def divider(timing: Timing) -> int:
    return round(VCO_MHZ / timing.target_mhz)


def set_dividers(config: Path, asked: Routed, given: Routed) -> None:
    """Changes the PLL dividers in the file `config` from `asked`'s clocks to `given`'s.

    An output is identified by its divider. Its DIV and CPHASE words both hold the divider minus 1,
    which means no phase shift.
    """
    pairs = zip(asked.clocks.values(), given.clocks.values(), strict=True)
    changes, found = {divider(old): divider(new) for old, new in pairs if old != new}, []

    def change(output: re.Match[str]) -> str:
        old = int(output[2], 2) + 1
        found.append(old)
        return output[0].replace(output[2], f"{changes.get(old, old) - 1:07b}")

    pattern = r"word: (CLKO\w+)_DIV ([01]{7})\nword: \1_CPHASE \2\n"
    config.write_text(re.sub(pattern, change, config.read_text()))
    if any(found.count(old) != 1 for old in changes):
        raise tools.ToolError(f"cannot tell the PLLs' outputs apart in {config}")

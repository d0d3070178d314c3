"""Slowing a PLL output of a routed ECP5 design.

Most engines' clocks are estimates. A routing that misses one is as good as any for the next slower
clock, which is one word of the configuration away.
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
    """With those clocks that miss lowered until they meet, if they serve only `estimates`."""
    binding = {t.target_mhz for name, t in routed.clocks.items() if name not in estimates}

    def lower(timing: Timing) -> Timing:
        needed = ceil(VCO_MHZ / timing.achieved_mhz)
        if timing.met or timing.target_mhz in binding or needed > LARGEST_DIVIDER:
            return timing
        return replace(timing, target_mhz=round(VCO_MHZ / needed, 2))

    return replace(routed, clocks={name: lower(timing) for name, timing in routed.clocks.items()})


def divider(timing: Timing) -> int:
    return round(VCO_MHZ / timing.target_mhz)


def set_dividers(config: Path, asked: Routed, given: Routed) -> None:
    """An output is known by its divider. That, less one, is also its phase for no shift."""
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

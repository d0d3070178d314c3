"""What a build gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hashsoc.boards.support.area import Area
from hashsoc.soc.flow.report import Timing, Usage


@dataclass(frozen=True)
class BuildReport:
    board: str
    variant: str
    engines: list[str]
    bitstream: Path | None = None
    seed: int | None = None
    utilisation: dict[str, Usage] = field(default_factory=dict)
    clocks: dict[str, Timing] = field(default_factory=dict)
    ip: str | None = None
    stage: str = "routed"
    """`routed`, or `synthesised` (with no bitstream) if no Artix-7 router is installed."""
    build_id: str = ""
    tools: dict[str, str] = field(default_factory=dict)
    """The version of each tool, by its name."""
    design: str = ""
    """The `design_hash` of what was built."""
    untimed: tuple[str, ...] = ()
    """The kinds of path that `clocks` leaves out. If there is one, timing may not be met."""
    luts_by_part: Area | None = None
    """None for an Artix-7."""
    rom_bytes: int = 0
    sram_bytes: int = 0
    stack_bytes: int | None = None
    """None without a program."""
    shipped: bool = False
    """Whether the routing came with the package."""

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "BuildReport":
        """Reverses `asdict`, for an ECP5's report without its bitstream."""
        nested = {
            "utilisation": {name: Usage(**each) for name, each in fields["utilisation"].items()},
            "clocks": {name: Timing(**each) for name, each in fields["clocks"].items()},
            "luts_by_part": Area(**fields["luts_by_part"]),
            "untimed": tuple(fields["untimed"]),
        }
        return cls(**{**fields, **nested})

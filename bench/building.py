"""Builds and flashes boards with the seeds and LUT counts that are recorded in bench/."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from hashsoc.bench import records
from hashsoc.boards.support.build import BuildReport, build_design
from hashsoc.boards.support.design import Design, choose_design
from hashsoc.boards.support.fit import check_estimated_size
from hashsoc.boards.support.flash import Flashed, flash_design
from hashsoc.host.errors import UsageError
from hashsoc.soc.flow.yowasp import SECONDS_PER_RUN
from hashsoc.soc.program import Program


def check_estimate(design: Design, notify: Callable[[str], None]) -> None:
    """Refuses a design that cannot fit its FPGA, judged by the recorded LUT counts."""
    check_estimated_size(design, records.engine_luts(), notify)


def build(
    board: str,
    *,
    variant: str | None = None,
    profile: str | None = None,
    engines: Sequence[str] = (),
    output: Path | None = None,
    notify: Callable[[str], None] | None = None,
    ip: str | None = None,
    clocks: Mapping[str, float] | None = None,
    seconds: float = SECONDS_PER_RUN,
    program: Program | None = None,
) -> BuildReport:
    """Builds a bitstream as `build_design` does. `clocks` gives the MHz that engines must meet."""
    design = replace(choose_design(board, variant, profile, engines, ip, clocks), program=program)
    return build_design(
        design,
        engine_luts=records.engine_luts(),
        good_seeds=records.good_seeds(design),
        fixed_clocks=clocks or (),
        output=output,
        notify=notify or (lambda _: None),
        seconds=seconds,
    )


def flash(
    board: str,
    *,
    variant: str | None = None,
    profile: str | None = None,
    engines: Sequence[str] = (),
    ip: str | None = None,
    bitstream: Path | None = None,
    persist: bool = False,
    port: str | None = None,
    notify: Callable[[str], None] = lambda _: None,
    program: Program | None = None,
) -> Flashed:
    """Builds a bitstream unless one is given, loads it, and runs the self-test.

    `port` selects one of several attached boards. A `program` runs the self-test by itself.
    """
    if bitstream and (profile or engines or ip or program):
        raise UsageError(
            "--profile, --engine, --ip and --program are for building, so not for --bitstream"
        )

    def build_for(found: str) -> BuildReport:
        return build(
            board,
            variant=found,
            profile=profile,
            engines=engines,
            ip=ip,
            notify=notify,
            program=program,
        )

    design = replace(choose_design(board, variant, profile, engines, ip), program=program)
    source = bitstream or build_for
    return flash_design(
        design, source, variant_given=bool(variant), persist=persist, port=port, notify=notify
    )

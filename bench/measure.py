"""Measures one engine by simulation, synthesis, and place and route, for its row of results."""

from collections.abc import Callable
from dataclasses import dataclass, field

from hashsoc.bench import flow
from hashsoc.bench.results import Goal, Row, Stage
from hashsoc.gateware import catalogue
from hashsoc.soc.export import Export, export
from hashsoc.soc.flow import tools, yowasp
from hashsoc.soc.flow.cache import fingerprint
from hashsoc.soc.flow.ecp5 import carry_cells

MAPPINGS = {
    Goal.BALANCED: ("direct",),
    Goal.AREA: ("direct", "plain", "relaxed"),
    Goal.SPEED: ("direct", "plain", "wide"),
}
"""The keys of `flow.MAPPINGS` that each goal tries."""


@dataclass(frozen=True)
class Method:
    stage: Stage = Stage.ROUTED
    goal: Goal = Goal.BALANCED
    seeds: int = 3
    seconds: float = 1800
    """The time limit for each run of a tool."""
    max_luts: int = flow.DEVICE_LUTS
    """A larger engine is only synthesised."""
    empty_rows: int | None = None
    """N leaves every Nth row of tiles empty, and 0 leaves none. None tries 0, and then 2."""
    artix7: bool = True


@dataclass
class Outcome:
    row: Row
    """The cells that have changed, and `engine`."""
    troubles: list[str] = field(default_factory=list)
    """One error message for each step that failed."""


@dataclass(frozen=True)
class _Candidate:
    netlist: flow.Netlist
    stage: Stage = Stage.SYNTHESISED
    fmax_mhz: float = 0
    seed: int = 0
    empty_rows: int = 0


def measure(
    name: str, method: Method, known: Row, notify: Callable[[str], None] = lambda _: None
) -> Outcome:
    """Measures the engine. Figures in its earlier row `known` are reused if they are current."""
    outcome = Outcome({"engine": name})
    try:
        notify("exporting")
        core = export(catalogue.find_engine(name))
        design = design_hash(core)
        known = known if known.get("design") == design else {}
        if not _is_complete(known, method):
            row = _ecp5(name, core, method, outcome.troubles, notify)
            if not _same_goal(known, method) or _stage(row).reaches(_stage(known)):
                outcome.row |= row | {"design": design, "stale": "false"} | yowasp.versions()
            if not known:
                outcome.row |= {"artix7_luts": "", "artix7_ffs": ""}
        if method.artix7 and not known.get("artix7_luts"):
            notify("synthesising for Artix-7")
            luts, ffs = flow.count_artix7(core, method.seconds)
            outcome.row |= {"artix7_luts": str(luts), "artix7_ffs": str(ffs)}
    except tools.ToolError as error:
        outcome.troubles.append(str(error))
    return outcome


def design_hash(core: Export) -> str:
    """Returns a hash of the Verilog and the flow. A row with a different hash is out of date."""
    passes = carry_cells.parameters(core.files[core.source])
    return fingerprint([core.design, *flow.parameters(), *passes])[:12]


def _stage(row: Row) -> Stage:
    return Stage(row["stage"])


def _same_goal(row: Row, method: Method) -> bool:
    return row.get("goal") == method.goal


def _is_complete(row: Row, method: Method) -> bool:
    if not _same_goal(row, method):
        return False
    if method.stage == Stage.SYNTHESISED or int(row["luts"]) > method.max_luts:
        return True
    if _stage(row) != method.stage:
        return _stage(row).reaches(method.stage)
    same_rows = method.empty_rows in (None, int(row["empty_rows"]))
    return same_rows and int(row["seeds"]) >= method.seeds


def _ecp5(
    name: str, core: Export, method: Method, troubles: list[str], notify: Callable[[str], None]
) -> Row:
    engine = catalogue.find_engine(name)
    notify("simulating")
    cycles, latency = flow.count_cycles(core, method.seconds)

    netlists = []
    for mapping in MAPPINGS[method.goal]:
        notify(f"synthesising ({mapping})")
        netlists.append(flow.synthesise(core, mapping, method.seconds))
    # The smallest netlist is the only one placed for the area goal, and the result if none is.
    smallest = min(netlists, key=lambda netlist: netlist.luts)
    candidates = [
        candidate
        for netlist in ([smallest] if method.goal == Goal.AREA else netlists)
        if method.stage != Stage.SYNTHESISED and netlist.luts <= method.max_luts
        for candidate in _implement(netlist, method, troubles, notify)
    ]
    best = max(
        candidates,
        key=lambda candidate: (candidate.stage == Stage.ROUTED, candidate.fmax_mhz),
        default=_Candidate(smallest),
    )

    block_bits = 8 * engine.core.rated.block_bytes
    mbit_s = block_bits * engine.lanes * best.fmax_mhz / cycles
    timed = {
        "fmax_mhz": f"{best.fmax_mhz:.2f}",
        "mbit_s": f"{mbit_s:.1f}",
        "mbit_s_per_lut": f"{mbit_s / best.netlist.luts:.4f}",
        "seeds": max((candidate.seed for candidate in candidates), default=0),
        "seed": best.seed,
        "empty_rows": best.empty_rows,
    }
    cells = {
        "stage": best.stage,
        "luts": best.netlist.luts,
        "ffs": best.netlist.ffs,
        "block_rams": best.netlist.block_rams,
        "lanes": engine.lanes,
        "block_bits": block_bits,
        "cycles_per_block": f"{cycles:g}",
        "latency_cycles": latency,
        "port_bits": core.port_bits,
        "goal": method.goal,
        "mapping": best.netlist.mapping,
        **(timed if candidates else dict.fromkeys(timed, "")),
    }
    return {column: str(value) for column, value in cells.items()}


def _implement(
    netlist: flow.Netlist, method: Method, troubles: list[str], notify: Callable[[str], None]
) -> list[_Candidate]:
    """Places and routes with each seed. If the first seed fails, an easier setting is tried.

    The settings are: no empty rows, empty rows, and placing only. Each stops at its first failure.
    """
    spacings = [0, 2] if method.empty_rows is None else [method.empty_rows]
    attempts = [(method.stage, rows) for rows in spacings if not rows or flow.fits(netlist, rows)]
    if method.stage == Stage.ROUTED:
        attempts.append((Stage.PLACED, spacings[0]))

    found: list[_Candidate] = []
    failure = f"it does not fit with one row in {spacings[0]} empty"
    for stage, rows in attempts:
        for seed in range(1, method.seeds + 1):
            doing = "routing" if stage == Stage.ROUTED else "placing"
            notify(f"{doing} with seed {seed}" + f", one row in {rows} empty" * bool(rows))
            try:
                mhz = flow.place(netlist, seed, stage == Stage.ROUTED, rows, method.seconds)
            except tools.ToolError as error:
                failure = str(error)
                break
            found.append(_Candidate(netlist, stage, mhz, seed, rows))
        if found:
            break
    if not found or found[0].stage != method.stage:
        troubles.append(f"not {method.stage}: {failure}")
    return found

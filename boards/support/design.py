"""Turns a board, variant and profile name into the plan of an SoC. It needs no LiteX."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from ipaddress import IPv4Address
from math import ceil

from hashsoc.boards.support.board import Board, choose, find_board
from hashsoc.boards.support.parts import PARTS, Part
from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.gateware.family import Engine
from hashsoc.gateware.link import wire
from hashsoc.soc.flow.ecp5.tuning import VCO_MHZ, exact_hz
from hashsoc.soc.flow.report import Timing
from hashsoc.soc.plan import Plan, choose_clocks, find_engines, split_units
from hashsoc.soc.program import Program

VCO_HZ = VCO_MHZ * 1_000_000
"""Every clock is planned as this frequency divided by an integer: 110, 91.7 MHz and so on."""
CLOCK_RANGE_MHZ = (5, 275)
ARTIX7_CLOCK_RANGE_MHZ = (9, 275)
"""The Artix-7's VCO runs at twice `VCO_HZ`, and its largest divider is 128."""
SPEED_GRADES = {6: 1.0, 7: 1.2, 8: 1.4}
"""Each ECP5 grade's clocks, relative to the slowest. Grade 8 is measured, and 7 lies between."""
ARTIX7_SPEED = 0.75
"""Likewise an Artix-7's. It is a cautious guess, as none has been routed."""
PORT_ROOM = 1.2
"""Routing may leave an engine this much faster than planned, relative to the DMA."""
CLASH_ROOM = 1.25
"""The DMA's clock over that of ports with no idle cycles, whose reads clash in the banks."""


def achievable_hz(mhz: float) -> int:
    """Returns the fastest PLL output frequency that is not above `mhz`."""
    return VCO_HZ // ceil(VCO_HZ / (mhz * 1e6))


def _nearest_mhz(mhz: float, least: float) -> float:
    """Returns the PLL output frequency that is nearest to `mhz`, rounded up to a whole kHz."""
    return ceil(1000 * VCO_MHZ / round(VCO_MHZ / max(mhz, least))) / 1000


def _dma_mhz_for_clashes(engines: Sequence[Engine], mhz: Mapping[str, float], most: float) -> float:
    """Returns the DMA clock that several ports need if each takes a word in every cycle, or 0."""
    busy = [
        achievable_hz(mhz[engine.name])
        for engine in engines
        for port in split_units(engine, 1.0)
        if 8 * port.block_bytes * port.lanes >= port.port_bits() * port.cycles_per_block
    ]
    if len(busy) < 2:
        return 0
    divider = max(1, int(VCO_HZ / (CLASH_ROOM * max(busy))))
    return _nearest_mhz(min(VCO_MHZ / divider, most), 0)


@dataclass(frozen=True)
class Design:
    board: Board
    variant: str
    profile: str | None
    """None if the engines were named one by one."""
    plan: Plan
    program: Program | None = None
    """A user's program, which takes the firmware's place in the ROM."""

    @property
    def part(self) -> Part:
        return PARTS[self.variant]

    @property
    def mhz(self) -> dict[str, float]:
        """The clock frequency of `cpu`, `dma`, each engine and, if present, `ethernet`."""
        plan = self.plan
        hz = {"cpu": plan.cpu_hz, "dma": plan.dma_hz}
        hz |= {engine.name: hz for engine, hz in zip(plan.engines, plan.engine_hz, strict=True)}
        mhz = {name: value / 1e6 for name, value in hz.items()}
        return mhz | ({"ethernet": self.board.ethernet_mhz} if plan.ip else {})

    def running_at(self, clocks: Mapping[str, Timing]) -> "Design":
        """Returns this design with the clocks that a build has set. Its gateware is the same."""
        _, dma_hz, *engine_hz = self.plan.planned_clocks.values()
        plan = replace(self.plan, planned_hz=tuple(engine_hz), planned_dma_hz=dma_hz)
        hz = {name: exact_hz(timing.target_mhz) for name, timing in clocks.items()}
        return replace(self, plan=_with_clocks(plan, hz))

    def slowed_to(self, mhz: Mapping[str, float]) -> "Design":
        """Returns a design, with other gateware, in which these clocks are no faster than `mhz`."""
        hz = {name: achievable_hz(limit) for name, limit in mhz.items()}
        return replace(self, plan=_with_clocks(self.plan, hz))


def _with_clocks(plan: Plan, hz: Mapping[str, int]) -> Plan:
    engines = zip(plan.engines, plan.engine_hz, strict=True)
    engine_hz = tuple(hz.get(engine.name, before) for engine, before in engines)
    return replace(plan, engine_hz=engine_hz, dma_hz=hz.get("dma", plan.dma_hz))


def choose_design(
    board: str,
    variant: str | None = None,
    profile: str | None = None,
    engines: Sequence[str] = (),
    ip: str | None = None,
    clocks: Mapping[str, float] | None = None,
) -> Design:
    """Checks the names and returns the design. `clocks` gives MHz by engine name or `dma`."""
    target = find_board(board)
    variant = choose("variant", variant or target.variants[0], {v: v for v in target.variants})
    if profile and engines:
        raise CatalogueError("give a profile or engines, not both")
    if ip is not None and not target.ethernet:
        raise CatalogueError(f"{target.name} has no Ethernet, so it takes no IP address")
    profile = None if engines else (profile or "default").lower()
    chosen, part = (
        find_engines(target.engines(variant, profile) if profile else engines),
        PARTS[variant],
    )

    limits = ARTIX7_CLOCK_RANGE_MHZ if part.artix7 else CLOCK_RANGE_MHZ
    speed = ARTIX7_SPEED if part.artix7 else SPEED_GRADES[target.speed_grade]
    slowest = {"dma": target.dma_mhz} | {engine.name: engine.architecture.mhz for engine in chosen}
    usual = {name: _nearest_mhz(speed * mhz, limits[0]) for name, mhz in slowest.items()}
    if profile and profile in target.profile_mhz:
        usual = dict.fromkeys(usual, target.profile_mhz[profile])
    else:
        asked = choose_clocks(usual, clocks or {}, limits)
        usual["dma"] = max(usual["dma"], _dma_mhz_for_clashes(chosen, asked, limits[1]))
    mhz = choose_clocks(usual, clocks or {}, limits)
    plan = Plan(
        target.name,
        chosen,
        engine_hz=tuple(achievable_hz(mhz[engine.name]) for engine in chosen),
        cpu_hz=achievable_hz(target.cpu_mhz),
        dma_hz=achievable_hz(mhz["dma"]),
        ring_bytes=part.ring_bytes,
        ip=_check_ip(wire.DEFAULT_IP if ip is None else ip) if target.ethernet else None,
        small_cpu=part.small_cpu,
        rom_limit=part.rom_limit,
        sram_limit=part.sram_limit,
        batches=part.batches,
        row_limit=part.row_limit,
        port_room=PORT_ROOM,
    )
    return Design(target, variant, profile, plan)


def _check_ip(text: str) -> str:
    try:
        address = IPv4Address(text)
    except ValueError as error:
        raise CatalogueError(
            f"{text!r} is not an IPv4 address, such as {wire.DEFAULT_IP}"
        ) from error
    if address.packed[0] in (0, 127) or address.packed[0] >= 224:
        raise CatalogueError(f"{text} cannot be the address of a device on a network")
    return text

"""From an engine's description to its hardware, replicated if the name says so."""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module

from litex.soc.interconnect.stream import Endpoint
from migen import Array

from hashsoc.gateware import cores
from hashsoc.gateware.arbiter import PacketMerger
from hashsoc.gateware.core import Core
from hashsoc.gateware.core.group_buses import GROUP_UNITS, group_buses, groups_of
from hashsoc.gateware.core.layouts import RESULT_BITS
from hashsoc.gateware.core.packer import Packer
from hashsoc.gateware.core.registered_reset import RegisteredReset
from hashsoc.gateware.family import Engine
from hashsoc.gateware.logic import lookup
from hashsoc.gateware.pad import FrontEnd
from hashsoc.gateware.pad.squeezer import Squeezer
from hashsoc.gateware.register_fifo import RegisterFifo
from hashsoc.gateware.result_width import RESULT_WIDTHS, choose_result_bits


def build_engine(engine: Engine, port_bits: int) -> Core:
    if engine.result_bits not in RESULT_WIDTHS:
        raise ValueError(f"results cannot have {engine.result_bits} bits, only {RESULT_WIDTHS}")
    if engine.pad:
        front_end = _hardware(engine.core.front_end) if engine.core.front_end else FrontEnd
        bits = engine.result_bits if engine.xof else RESULT_BITS
        inner = build_engine(replace(engine.behind_padding, result_bits=bits), port_bits)
        return _packed(front_end(engine, port_bits, Squeezer(inner) if engine.xof else inner))
    if engine.tree and engine.core.tree:
        inner = _build_lanes(engine, 8 * engine.block_bytes)
        return _hardware(engine.core.tree)(engine, port_bits, inner)
    return _build_lanes(engine, port_bits)


def _build_lanes(engine: Engine, port_bits: int) -> Core:
    if engine.units > GROUP_UNITS and not engine.tree:  # A tree controller is wired to every unit.
        return _packed(RegisteredReset(Grouped(engine, port_bits)))
    if engine.units > 1:
        return Parallel(engine, port_bits)
    path = engine.architecture.hardware or engine.core.hardware
    return _packed(_hardware(path)(engine, port_bits, **engine.architecture.parameters))


def _packed(core: Core) -> Core:
    """`core`, with a `Packer` if its results are narrower than its engine asks for."""
    if len(core.source.data) < core.engine.result_bits:
        core.submodules.packer = Packer(core.source, core.engine.result_bits)
        core.source = core.packer.source
    return core


def _hardware(path: str) -> Callable[..., Core]:
    module, name = path.split(":")
    return getattr(import_module(f"{cores.__name__}.{module}"), name)


def _stagger(engine: Engine, port_bits: int) -> int:
    """The cycles by which each unit's timetable must follow that of the unit before, or 0.

    A pipeline's block that misses its slot waits a whole period, and stalls the shared port. If all
    units had their slots in the same cycles, a port with no cycle to spare would always miss one.
    """
    words, slots = 8 * engine.block_bytes // port_bits, engine.architecture.lanes
    spare = engine.cycles_per_block - words * engine.lanes
    return words if 0 <= spare < slots and slots > 1 and not engine.tree else 0


class Parallel(Core):
    """`-parN`: N units side by side. Lane i is lane i // N of unit i % N."""

    def __init__(self, engine: Engine, port_bits: int) -> None:
        super().__init__(engine, port_bits, engine.result_bits)
        sink, count = self.sink, engine.units
        lanes = range(engine.lanes)
        self.units = units = [_build_lanes(engine.unit, port_bits) for _ in range(count)]
        if step := _stagger(engine, port_bits):
            units = [RegisteredReset(unit, i * step) for i, unit in enumerate(units)]
        results = [Endpoint(self.source.description, name="unit_result") for _ in units]

        target = self.wire("target", lookup([lane % count for lane in lanes], sink.lane))
        inner_lane = self.wire("inner_lane", lookup([lane // count for lane in lanes], sink.lane))
        self.comb += sink.ready.eq(Array(unit.sink.ready for unit in units)[target])
        for i, (unit, result) in enumerate(zip(units, results, strict=True)):
            setattr(self.submodules, f"unit{i}", unit)
            self.comb += [
                sink.connect(unit.sink, omit={"valid", "ready", "lane"}),
                unit.sink.valid.eq(sink.valid & (target == i)),
                unit.sink.lane.eq(inner_lane),
                unit.source.connect(result, omit={"lane"}),
                result.lane.eq(lookup(lanes[i::count], unit.source.lane)),
            ]
        self.submodules.merger = PacketMerger(results, self.source)


class Grouped(Core):
    """`-parN` for many units: the lanes of `Parallel`, in groups that may lie anywhere on the chip.

    A group's results have a bus of their own too. It is only as wide as the engine's own clock
    needs, or twice that for a pipeline, which may give a beat in every other cycle.
    """

    def __init__(self, engine: Engine, port_bits: int) -> None:
        slowdown = min(engine.architecture.lanes, 2)
        bits = choose_result_bits(engine, slowdown, 1, engine.result_bits)
        super().__init__(engine, port_bits, bits)
        self.submodules.buses = buses = group_buses(engine, self.sink)

        results = []
        for i, blocks in enumerate(buses.sources):
            unit = _build_lanes(replace(engine.unit, result_bits=bits), len(blocks.data))
            setattr(self.submodules, f"unit{i}", unit)
            beats = self._carry(unit.source)
            results.append(result := Endpoint(self.source.description, name="unit_result"))
            self.comb += [
                blocks.connect(unit.sink),
                beats.connect(result, omit={"lane"}),
                result.lane.eq(lookup(range(i, engine.lanes, engine.units), beats.lane)),
            ]

        merged = []
        for units in groups_of(engine.units):
            bus = Endpoint(self.source.description, name="group_result")
            self.submodules += PacketMerger([results[i] for i in units], bus)
            merged.append(self._carry(bus))
        self.submodules.merger = PacketMerger(merged, self.source)

    def _carry(self, beats: Endpoint) -> Endpoint:
        """A FIFO at each end of a long way, so that it adds to no multiplexer's path."""
        for _ in range(2):
            fifo = RegisterFifo(beats.description)
            self.submodules += fifo
            self.comb += beats.connect(fifo.sink)
            beats = fifo.source
        return beats

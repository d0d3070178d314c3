"""From an engine's description to its hardware, replicated if the name says so."""

from collections.abc import Callable
from importlib import import_module

from litex.soc.interconnect.stream import Endpoint
from migen import Array

from hashsoc.gateware import cores
from hashsoc.gateware.arbiter import PacketMerger
from hashsoc.gateware.core import Core, result_layout
from hashsoc.gateware.family import Engine
from hashsoc.gateware.logic import lookup
from hashsoc.gateware.pad import FrontEnd


def build_engine(engine: Engine, port_bits: int) -> Core:
    if engine.pad:
        front_end = _hardware(engine.core.front_end) if engine.core.front_end else FrontEnd
        return front_end(engine, port_bits, build_engine(engine.behind_padding, port_bits))
    if engine.tree and engine.core.tree:
        inner = _build_lanes(engine, 8 * engine.block_bytes)
        return _hardware(engine.core.tree)(engine, port_bits, inner)
    return _build_lanes(engine, port_bits)


def _build_lanes(engine: Engine, port_bits: int) -> Core:
    if engine.units > 1:
        return Parallel(engine, port_bits)
    path = engine.architecture.hardware or engine.core.hardware
    return _hardware(path)(engine, port_bits, **engine.architecture.parameters)


def _hardware(path: str) -> Callable[..., Core]:
    module, name = path.split(":")
    return getattr(import_module(f"{cores.__name__}.{module}"), name)


class Parallel(Core):
    """`-parN`: N units side by side. Lane i is lane i // N of unit i % N."""

    def __init__(self, engine: Engine, port_bits: int) -> None:
        super().__init__(engine, port_bits)
        sink, count = self.sink, engine.units
        lanes = range(engine.lanes)
        self.units = units = [_build_lanes(engine.unit, port_bits) for _ in range(count)]
        results = [Endpoint(result_layout(engine.lanes), name="unit_result") for _ in units]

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

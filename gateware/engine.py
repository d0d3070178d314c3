"""From an engine's description to its hardware, replicated if the name says so."""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module

from litex.soc.interconnect.stream import Endpoint, EndpointDescription
from migen import Array, Cat

from hashsoc.gateware import cores
from hashsoc.gateware.arbiter import PacketMerger
from hashsoc.gateware.core import Core, result_layout
from hashsoc.gateware.family import Engine
from hashsoc.gateware.logic import lookup
from hashsoc.gateware.pad import FrontEnd
from hashsoc.gateware.register_fifo import RegisterFifo

GROUP_UNITS = 4
"""The most units that share their input's wires. More lie too far apart for one clock cycle."""


def build_engine(engine: Engine, port_bits: int) -> Core:
    if engine.pad:
        front_end = _hardware(engine.core.front_end) if engine.core.front_end else FrontEnd
        return front_end(engine, port_bits, build_engine(engine.behind_padding, port_bits))
    if engine.tree and engine.core.tree:
        inner = _build_lanes(engine, 8 * engine.block_bytes)
        return _hardware(engine.core.tree)(engine, port_bits, inner)
    return _build_lanes(engine, port_bits)


def _build_lanes(engine: Engine, port_bits: int) -> Core:
    if engine.units > GROUP_UNITS and not engine.tree:  # A tree controller is wired to every unit.
        return Grouped(engine, port_bits)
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


class Grouped(Core):
    """`-parN` for many units: the lanes of `Parallel`, in G groups with registers between them.

    Unit i is in group i % G, so blocks that go to the lanes in turn also go to the groups in turn.
    """

    def __init__(self, engine: Engine, port_bits: int) -> None:
        super().__init__(engine, port_bits)
        count = -(-engine.units // GROUP_UNITS)
        group_of = [lane % engine.units % count for lane in range(engine.lanes)]
        words = self._register_input(group_of, count)

        # A group needs a word in every cycle if it gets two in a row.
        one_word = all(8 * a.block_bytes == port_bits for a in engine.algorithms)
        full_rate = not one_word or engine.units % count == 1
        accepted, results = [], []
        for i in range(count):
            lanes = [lane for lane, group in enumerate(group_of) if group == i]
            units = len(lanes) // engine.architecture.lanes
            group = Parallel(replace(engine.unit, units=units), port_bits)
            inputs = RegisterFifo(group.sink.description, full_rate)
            outputs = RegisterFifo(self.source.description)
            setattr(self.submodules, f"group{i}", group)
            self.submodules += inputs, outputs
            self.comb += [
                words.connect(inputs.sink, omit={"valid", "ready", "groups"}),
                inputs.sink.valid.eq(words.valid & words.groups[i]),
                inputs.source.connect(group.sink),
                group.source.connect(outputs.sink, omit={"lane"}),
                outputs.sink.lane.eq(lookup(lanes, group.source.lane)),
            ]
            accepted.append(inputs.sink.ready)
            results.append(outputs.source)
        self.comb += words.ready.eq((words.groups & Cat(accepted)) != 0)
        self.submodules.merger = PacketMerger(results, self.source)

    def _register_input(self, group_of: list[int], count: int) -> Endpoint:
        """`sink` a cycle later, with its group's bit set in `groups`, and that group's `lane`."""
        sink = self.sink
        layout = [*sink.description.payload_layout, ("groups", count)]
        self.submodules.inputs = fifo = RegisterFifo(EndpointDescription(layout))
        inner_lanes = [group_of[:lane].count(group) for lane, group in enumerate(group_of)]
        self.comb += [
            sink.connect(fifo.sink, omit={"lane"}),
            fifo.sink.lane.eq(lookup(inner_lanes, sink.lane)),
            fifo.sink.groups.eq(lookup([1 << group for group in group_of], sink.lane)),
        ]
        return fifo.source

"""From one port to many units: each group of units has a narrow bus, with registers along it.

Both kinds of bus give `sources`, a stream of blocks for each unit, with that unit's lane numbers.
"""

from dataclasses import replace
from functools import reduce
from operator import or_

from litex.soc.interconnect.stream import Endpoint, SyncFIFO
from migen import Array, Cat, If, Mux, Record, Signal

from hashsoc.gateware.core.layouts import block_layout
from hashsoc.gateware.family import Engine
from hashsoc.gateware.logic import Logic, Value, index_bits, lookup, split
from hashsoc.gateware.register_fifo import RegisterFifo

GROUP_UNITS = 4
"""The most units that share a handshake. More lie too far apart for one clock cycle."""
BUS_REGISTERS = 2
CREDIT_CYCLES = 2 * BUS_REGISTERS + 3
"""With one more for each beat, the least time from a unit's block to its next on `CreditBuses`."""
STREAM_ROOM = 1.25
"""How much faster than its units a `StreamBuses` bus is, as it waits whenever one of them does."""


def groups_of(units: int) -> list[list[int]]:
    """The units of each group. In a rotation over all units, a group's turns are evenly spread."""
    rounds = [(units + i) // GROUP_UNITS for i in reversed(range(GROUP_UNITS))]
    places = [place for length in rounds for place in range(length)]
    return [[u for u in range(units) if places[u] == group] for group in range(rounds[0])]


def group_buses(engine: Engine, sink: Endpoint) -> "CreditBuses | StreamBuses":
    port_bits, group = len(sink.data), replace(engine, units=GROUP_UNITS)
    if 8 * engine.block_bytes > port_bits:
        return StreamBuses(engine, sink, min(port_bits, group.port_bits(STREAM_ROOM)))
    bits = min(port_bits, group.port_bits())
    if (port_bits // bits + CREDIT_CYCLES) * engine.architecture.lanes > engine.cycles_per_block:
        return StreamBuses(engine, sink, port_bits)
    return CreditBuses(engine, sink, bits)


def _unit_lane(engine: Engine, lane: Value) -> Value:
    return lookup([i // engine.units for i in range(engine.lanes)], lane)


def _unit_bits(engine: Engine, lane: Value) -> Value:
    """A bit for each unit, set for the one that has `lane`."""
    return lookup([1 << i % engine.units for i in range(engine.lanes)], lane, engine.units)


def _side_band(word: Endpoint | Record) -> Value:
    names = [name for name, *_ in getattr(word, "payload", word).layout]
    others = [name for name in names if name not in ("data", "first", "last")]
    return Cat(getattr(word, name) for name in ("first", "last", *others))


class CreditBuses(Logic):
    """For blocks of one port word. The buses never stall, so their registers need no LUTs.

    Each unit gathers a block in a shift register, and returns a credit when it has taken it.
    A block leaves the port when its unit has that credit and its bus is free.
    """

    def __init__(self, engine: Engine, sink: Endpoint, bits: int) -> None:
        layout, groups = block_layout(engine.unit, len(sink.data)), groups_of(engine.units)
        self.sources = [Endpoint(layout, name="gathered") for _ in range(engine.units)]
        credits = Signal(engine.units, name="credits", reset=2**engine.units - 1)
        returned = Signal(engine.units, name="credits_returned")
        free = Signal(engine.units, name="free")
        block, sent = self._hold(engine, sink, free)
        self.sync += credits.eq(credits & ~sent | returned)

        # Beat k of every block is delayed by k cycles. The side band goes with the last beat.
        beats = split(block.data, bits)
        beats[-1] = Cat(beats[-1], _side_band(block))
        beats = [self.delay_by("beat", beat, k) for k, beat in enumerate(beats)]
        for units in groups:
            turns = self._line("turn", Cat(sent[u] for u in units), len(beats))
            due = self._line("beat_due", turns[0] != 0, len(beats))
            busy = self.wire("bus_busy", reduce(or_, due[:-1], 0), 1)

            # A flip-flop's clear is free, so this multiplexer is one OR gate for each bit.
            gated = [self.delay("gated", Mux(d, b, 0)) for d, b in zip(due, beats, strict=True)]
            bus = self.delay_by("bus", reduce(or_, gated), BUS_REGISTERS)
            shifts = self._line("shifts", reduce(or_, turns), BUS_REGISTERS + 2)[-1]
            ends = self._line("ends", due[-1], BUS_REGISTERS + 2)[-1]
            for i, u in enumerate(units):
                taken = self._gather(self.sources[u], bus, bits, shifts[i], ends)
                self.comb += [
                    returned[u].eq(self._line("credit", taken, BUS_REGISTERS + 1)[-1]),
                    free[u].eq(credits[u] & ~busy & ~sent[u]),
                ]

    def _hold(self, engine: Engine, sink: Endpoint, free: Value) -> tuple[Record, Value]:
        """The block that waits at the port, and a bit for the unit that it is sent to now.

        `free` says which units could be sent one in the next cycle, so `sink.ready` is a register.
        """
        layout = [("first", 1), ("last", 1), *block_layout(engine.unit, len(sink.data))]
        block = Record(layout, name="waiting", reset_less=True)
        target, room = Signal(engine.units, name="target"), Signal(name="room", reset=1)
        offered = self.wire("offered", Mux(sink.valid, _unit_bits(engine, sink.lane), 0))
        self.comb += sink.ready.eq(room)
        self.sync += [
            room.eq((Mux(room, offered, target) & ~free) == 0),
            If(
                room,
                [getattr(block, n).eq(getattr(sink, n)) for n, _ in layout if n != "lane"],
                block.lane.eq(_unit_lane(engine, sink.lane)),
                target.eq(offered),
            ),
        ]
        return block, self.wire("sent", Mux(room, target, 0))

    def _gather(self, source: Endpoint, bus: Value, bits: int, shift: Value, ends: Value) -> Value:
        """Shifts beats into `source`. Returns a strobe for the block's leaving."""
        data = Signal(len(source.data), name="gathering", reset_less=True)
        self.comb += [
            source.data.eq(data),
            _side_band(source).eq(self.delay("side_band", bus[bits:], enable=shift)),
        ]
        self.sync += [
            If(shift, data.eq(Cat(*split(data, bits)[1:], bus[:bits]))),
            source.valid.eq(source.valid & ~source.ready | shift & ends),
        ]
        return source.valid & source.ready

    def _line(self, name: str, control: Value, length: int) -> list[Value]:
        """`control` now and in the `length` - 1 cycles before. A reset clears the line."""
        line = [self.wire(name, control)]
        for _ in range(length - 1):
            line.append(Signal(len(control), name=name))
            self.sync += line[-1].eq(line[-2])
        return line


class StreamBuses(Logic):
    """For all other blocks. The units take the bus's words, and each register has a handshake."""

    def __init__(self, engine: Engine, sink: Endpoint, bits: int) -> None:
        def layout(data_bits: int, units: int) -> list[tuple[str, int]]:
            return [*block_layout(engine.unit, data_bits), ("units", units)]

        port_bits = len(sink.data)
        self.sources = [
            Endpoint(block_layout(engine.unit, bits), name="unit_word") for _ in range(engine.units)
        ]
        port = Endpoint(layout(port_bits, engine.units), name="port")
        self.comb += [
            sink.connect(port, omit={"lane"}),
            port.lane.eq(_unit_lane(engine, sink.lane)),
            port.units.eq(_unit_bits(engine, sink.lane)),
        ]
        words, taken = self._register(port), []
        for units in groups_of(engine.units):
            bus = Endpoint(layout(port_bits, len(units)), name="bus")
            self.comb += [
                words.connect(bus, omit={"valid", "ready", "units"}),
                bus.units.eq(Cat(words.units[u] for u in units)),
                bus.valid.eq(words.valid & (bus.units != 0)),
            ]
            taken.append(bus.valid & bus.ready)
            if bits < port_bits:
                depth = 8 * engine.block_bytes // port_bits
                bus = self._narrow(bus, Endpoint(layout(bits, len(units)), name="beat"), depth)
            for _ in range(BUS_REGISTERS):
                bus = self._register(bus)
            sources = [self.sources[u] for u in units]
            for i, source in enumerate(sources):
                self.comb += bus.connect(source, omit={"valid", "ready", "units"})
                self.comb += source.valid.eq(bus.valid & bus.units[i])
            self.comb += bus.ready.eq((bus.units & Cat(s.ready for s in sources)) != 0)
        self.comb += words.ready.eq(Cat(taken) != 0)

    def _register(self, words: Endpoint) -> Endpoint:
        fifo = RegisterFifo(words.description)
        self.submodules += fifo
        self.comb += words.connect(fifo.sink)
        return fifo.source

    def _narrow(self, words: Endpoint, beats: Endpoint, depth: int) -> Endpoint:
        """A RAM takes a block at the port's rate. It holds just one, so one of zeros wipes it."""
        fifo = SyncFIFO(words.description, depth)
        self.submodules += fifo
        parts = split(fifo.source.data, len(beats.data))
        index = Signal(index_bits(len(parts)), name="beat_index")
        self.comb += [
            words.connect(fifo.sink),
            fifo.source.connect(beats, omit={"ready", "data"}),
            beats.data.eq(Array(parts)[index]),
            fifo.source.ready.eq(beats.ready & (index == len(parts) - 1)),
        ]
        self.sync += If(beats.valid & beats.ready, index.eq(index + 1))
        return beats

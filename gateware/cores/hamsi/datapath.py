"""Hamsi's architectures: a ring of one round or three, with one register or one for each lane.

Blocks are added at the ring's entry point, which takes no extra cycle. The chaining values
circulate in a second ring, in step with the states, and reach the entry point with them. A last
block has twice the rounds: its second, `final` pass goes through the entry point unchanged.
"""

from migen import Array, Cat, Mux, Replicate, Signal

from hashsoc.gateware.core import Core
from hashsoc.gateware.core.layouts import by_mode
from hashsoc.gateware.cores.common.delayed_control import LAG, DelayedControl
from hashsoc.gateware.cores.common.recirculating import slot_spacing
from hashsoc.gateware.cores.hamsi.function import DROPPED_WORDS, Function, initial_value
from hashsoc.gateware.families.hamsi import ROUNDS
from hashsoc.gateware.family import Engine
from hashsoc.gateware.logic import Value, assign, gate, index_bits, lookup, registers, swap_bytes


class Hamsi(Core):
    def __init__(self, engine: Engine, port_bits: int, unrolled: int) -> None:
        super().__init__(engine, port_bits)
        self.columns, pipelined = engine.block_bytes, engine.lanes > 1
        starts = [slot_spacing(engine) * lane for lane in range(engine.lanes)]
        self.submodules.control = control = DelayedControl(engine, self.sink, starts)
        self.submodules.function = function = Function(self.columns)

        # An idle lane keeps entering the same block, so its state does not toggle.
        times = control.times
        enters = self.wire("enters", times.slot(0)[0] & ~times.start.final)
        final, number = self._count_rounds(enters, unrolled)

        returning = [Signal(32, name=f"returning{i}") for i in range(4 * self.columns)]
        chain = self._chain(function.truncate(returning))
        entering = control.later("entering", enters)
        pairs = zip(function.concatenate(self._expanded(), chain), returning, strict=True)
        state = [Mux(entering, new, old) for new, old in pairs]

        stage = 0
        for i in range(unrolled):
            state = function.add_constants(
                state,
                control.later("final", final, stage),
                control.later("round", self.wire("round", number + i, len(number)), stage),
            )
            if pipelined or i == 0:
                state, stage = self._registered("state", state), stage + 1
            state = function.diffuse(function.substitute(state))
        self.comb += assign(returning, self._registered("state", state) if pipelined else state)

    def _registered(self, name: str, words: list[Value], enable: Value = None) -> list[Value]:
        return [self.delay(f"{name}{i}", word, enable=enable) for i, word in enumerate(words)]

    def _a_trip_ago(self, name: str, value: Value) -> Value:
        return self.delay_by(name, value, self.engine.lanes)

    def _count_rounds(self, enters: Value, unrolled: int) -> tuple[Value, Value]:
        """For the trip round the ring that starts now: if its block is last, and its round."""
        start = self.control.times.start
        final = Signal(name="is_last")
        number = Signal(index_bits(2 * ROUNDS[self.columns]), name="first_round")
        self.comb += [
            final.eq(Mux(enters, start.last, self._a_trip_ago("was_last", final))),
            number.eq(Mux(enters, 0, self._a_trip_ago("earlier_round", number) + unrolled)),
        ]
        return final, number

    def _expanded(self) -> list[Value]:
        """The block, expanded in the two cycles before it enters."""
        start = self.control.times.start
        parities = self._registered("parities", self.function.parities(start.data), start.valid)
        return self._registered("m", self.function.expand(parities), self.delay("new", start.valid))

    def _chain(self, truncated: list[Value]) -> list[Value]:
        """The chaining value that leaves the entry point."""
        engine, control = self.engine, self.control
        start, end = control.times.start, control.times.end

        # `option` is the mode on a restart, and else says to feed forward: one LUT for each bit.
        restarts = self.wire("restarts", start.valid & start.first)
        restart = control.later("restart", restarts)
        option = control.later("option", Mux(restarts, start.mode, end.valid & ~start.final))
        values = [initial_value(algorithm.digest_bits) for algorithm in engine.algorithms]
        initial = [by_mode(engine, words, option, 32) for words in zip(*values, strict=True)]

        ring = [registers("c", len(initial), 32) for _ in range(engine.lanes)]
        words = zip(initial, ring[-1], truncated, strict=True)
        chain = self.wires("chain", [Mux(restart, iv, c ^ gate(option, s)) for iv, c, s in words])
        self.sync += list(map(assign, ring, [chain, *ring[:-1]]))
        self._send(ring[0])
        return chain

    def _send(self, chain: list[Value]) -> None:
        """Sends digests from `chain`, which left the entry point one cycle ago."""
        engine, times, count = self.engine, self.control.times, len(chain)
        word = Signal(32, name="digest_word")
        port = self.send_results(Replicate(word, count), by_word=True)

        order = []
        for algorithm in engine.algorithms:
            dropped = DROPPED_WORDS[algorithm.digest_bits]
            order += [*(i for i in range(count) if i not in dropped), *dropped]
        place = self.wire("digest_place", lookup(order, Cat(self.results.index, port.mode)))
        self.comb += word.eq(swap_bytes(self.wire("chain_word", Array(chain)[place])))

        lanes = {(slot + LAG + 1) % engine.lanes: lane for lane, slot in enumerate(times.starts)}
        showing = [lanes[phase % engine.lanes] for phase in range(times.period)]
        self.control.offer_results(port, times.table("showing", showing))

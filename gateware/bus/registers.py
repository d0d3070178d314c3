"""The registers of `register_map.py` in front of a `Hasher`, on a bus of no particular standard."""

from litex.soc.interconnect.stream import Endpoint
from migen import C, Cat, If, Mux, Signal

from hashsoc.gateware.bus.hasher import Hasher, registered
from hashsoc.gateware.bus.register_map import (
    BUS_BITS,
    LANE_BYTES,
    Event,
    Register,
    Status,
    identity,
)
from hashsoc.gateware.bus.results import Results
from hashsoc.gateware.bus.selection import Selection
from hashsoc.gateware.logic import Logic, Value, gate, index_bits, lookup

OFFSET_BITS = index_bits(LANE_BYTES)


class Registers(Logic):
    """An access takes effect in the cycle in which `access.valid` and `access.ready` are both set.

    In that cycle, `read_data` and `refused` are its answer. A refused access reads 0, and changes
    nothing but an error bit. A write of message waits until the lane's queue has room, a read of
    OUTPUT for its word, and START for results that were asked for ahead. All wait while `wiping`,
    which the strobe `wipe` asks for.
    """

    def __init__(self, selection: Selection) -> None:
        self.selection, lanes = selection, selection.engine.lanes
        self.address_bits = OFFSET_BITS + (lanes - 1).bit_length()
        layout = [("write", 1), ("address", self.address_bits), ("data", BUS_BITS), ("strobes", 4)]
        self.access = access = Endpoint(layout, name="access")
        self.submodules.hasher = hasher = Hasher(selection, BUS_BITS)
        self.submodules.results = results = Results(selection, hasher)
        self.wiping = Signal(name="wiping")
        self.lanes = [_Lane(len(hasher.sink.algorithm)) for _ in range(lanes)]
        for number, lane in enumerate(self.lanes):
            setattr(self.submodules, f"lane{number}", lane)

        if 4 * max(selection.digest_words) > LANE_BYTES - Register.DIGEST:
            raise ValueError(f"the digests of {selection.engine.name} do not fit in DIGEST")
        self.lane = self.wire("lane", access.address[OFFSET_BITS:] if lanes > 1 else C(0))
        self.status, self.algorithm = self._of_lane("status"), self._of_lane("algorithm")
        reads, writes = self._decode()
        errors = self._check(reads, writes)
        self.refused = self.wire("refused", errors != 0)
        self.irq = self.delay("irq", Cat(lane.events & lane.enable for lane in self.lanes) != 0)

        index, waits = access.address[2:OFFSET_BITS][:-1], C(0)
        if selection.xof:
            index, waits = self._squeeze(reads, writes, index)
        else:
            results.keep_digests()
        stored = results.read(self.lane, index)
        values = {
            Register.ID: C(identity(selection), BUS_BITS),
            Register.STATUS: self.status,
            Register.EVENTS: self._of_lane("events"),
            Register.ENABLE: self._of_lane("enable"),
            Register.DIGEST: stored,
        } | ({Register.OUTPUT: stored} if selection.xof else {})
        reads[Register.DIGEST] &= self._is(Status.VALID)
        word = C(0, BUS_BITS)
        for register, value in values.items():
            word |= gate(self.wire(f"gives_{register.name.lower()}", reads[register]), value)
        self.read_data = self.wire("read_data", word)

        has_room = self._send_message(writes, hasher.sink)
        self.comb += access.ready.eq(has_room & ~waits & ~self.wiping)
        self.wipe = self.wire("wipe", access.valid & writes[Register.WIPE])
        words = hasher.source
        for number, lane in enumerate(self.lanes):
            here = self.wire(
                f"lane{number}_accessed", access.valid & ~waits & (self.lane == number)
            )
            self.comb += lane.result_ends.eq(words.valid & words.last & (words.lane == number))
            self.comb += If(
                here,
                lane.errors.eq(errors),
                lane.start.eq(writes[Register.START] & ~self.refused),
                lane.end.eq(writes[Register.LAST] & self._is(Status.OPEN) & has_room),
                lane.clear.eq(writes[Register.EVENTS]),
                lane.set_enable.eq(writes[Register.ENABLE]),
            )
            self.comb += lane.data.eq(access.data)

    def _of_lane(self, name: str) -> Value:
        return self.of_lane(name, (getattr(lane, name) for lane in self.lanes), self.lane)

    def _is(self, state: Status) -> Value:
        return self.status[state.bit_length() - 1]

    def _decode(self) -> tuple[dict[Register, Value], dict[Register, Value]]:
        """For each register, whether the access is a read of it, and whether a whole write."""
        access = self.access
        word = self.wire("register", access.address[2:OFFSET_BITS])
        at = {register: word == register // 4 for register in Register}
        at[Register.LAST] = word[2:] == Register.LAST // 16
        length = lookup(self.selection.digest_words, self.algorithm)
        at[Register.DIGEST] = word[-1] & (word[:-1] < length)

        exists = self.wire("lane_exists", self.lane <= len(self.lanes) - 1)
        read = self.wire("reads", exists & ~access.write)
        write = self.wire("writes", exists & access.write & (access.strobes == 0xF))
        both = (Register.EVENTS, Register.ENABLE)
        readable: tuple[Register, ...] = (Register.ID, Register.STATUS, *both, Register.DIGEST)
        readable += (Register.OUTPUT,) * self.selection.xof
        writable = (*both, Register.START, Register.DATA, Register.WIPE, Register.LAST)
        return (
            {r: self.wire(f"reads_{r.name.lower()}", read & at[r]) for r in readable},
            {r: self.wire(f"writes_{r.name.lower()}", write & at[r]) for r in writable},
        )

    def _check(self, reads: dict[Register, Value], writes: dict[Register, Value]) -> Value:
        """The error bits that the access sets, in their places in EVENTS."""
        start, message = writes[Register.START], writes[Register.DATA] | writes[Register.LAST]
        count, number = len(self.selection.offers), self.access.data
        low = len(self.algorithm)
        causes = {
            Event.BAD_ORDER: start & (self._is(Status.OPEN) | self._is(Status.BUSY))
            | message & ~self._is(Status.OPEN)
            | reads[Register.DIGEST] & ~self._is(Status.VALID),
            Event.BAD_ALGORITHM: start & ((number[low:] != 0) | (number[:low] > count - 1)),
            Event.BAD_ACCESS: Cat(*reads.values(), *writes.values()) == 0,
        }
        if self.selection.xof:
            extendable = lookup([int(o.extendable) for o in self.selection.offers], self.algorithm)
            has_output = self._is(Status.VALID) | self._is(Status.SQUEEZING)
            causes[Event.BAD_ORDER] |= reads[Register.OUTPUT] & ~(has_output & extendable)
        return self.wire("access_errors", Cat(causes.get(event, C(0)) for event in Event))

    def _send_message(self, writes: dict[Register, Value], sink: Endpoint) -> Value:
        """Returns whether the access need not wait for room."""
        access, beat = self.access, Endpoint(sink.description, name="written")
        message = (writes[Register.DATA] | writes[Register.LAST]) & self._is(Status.OPEN)
        message = self.wire("writes_message", message)
        self.comb += [
            beat.valid.eq(access.valid & message),
            beat.data.eq(access.data),
            beat.last.eq(writes[Register.LAST]),
            beat.size.eq(Mux(beat.last, access.address[2:4], 4)),
            beat.lane.eq(self.lane),
            beat.algorithm.eq(self.algorithm),
            registered(self, "posted", beat).connect(sink),
        ]
        return self.wire("has_room", beat.ready | ~message)

    def _squeeze(
        self, reads: dict[Register, Value], writes: dict[Register, Value], digest_index: Value
    ) -> tuple[Value, Value]:
        """Returns the word of `results` that the access reads, and whether it has to wait."""
        rings = self.results.keep_rings(self.lanes)

        def of_ring(name: str) -> Value:
            return self.of_lane(f"ring_{name}", (getattr(ring, name) for ring in rings), self.lane)

        reads[Register.OUTPUT] = asks = self.wire("asks", reads[Register.OUTPUT] & ~self.refused)
        waits = asks & of_ring("is_empty") | writes[Register.START] & of_ring("is_filling")
        waits = self.wire("waits", waits)
        for number, (lane, ring) in enumerate(zip(self.lanes, rings, strict=True)):
            takes = self.access.valid & asks & ~waits & (self.lane == number)
            self.comb += lane.squeeze.eq(takes), ring.take.eq(lane.squeeze)
        return Mux(asks, of_ring("read"), digest_index), waits


class _Lane(Logic):
    """One lane's registers. `errors` and the inputs of one bit are strobes."""

    def __init__(self, algorithm_bits: int) -> None:
        self.start, self.end, self.result_ends, self.squeeze, self.clear, self.set_enable = (
            Signal(name=name)
            for name in ("start", "end_message", "result_ends", "squeeze", "clear", "set_enable")
        )
        self.data = Signal(BUS_BITS, name="data")
        self.errors = Signal(len(Event), name="errors")
        self.status = Signal(len(Status), name="status")
        self.events = Signal(len(Event), name="events")
        self.enable = Signal(len(Event), name="enable")
        self.algorithm = Signal(algorithm_bits, name="algorithm")
        self.squeezing = self.status[Status.SQUEEZING.bit_length() - 1]
        done = self.wire("done", self.result_ends & ~self.squeezing)

        kept = gate(~self.start, self.events & ~gate(self.clear, self.data[: len(Event)]))
        self.sync += [
            self.events.eq(kept | self.errors | Mux(done, Event.DONE.value, 0)),
            If(self.set_enable, self.enable.eq(self.data)),
            If(self.start, self.status.eq(Status.OPEN.value), self.algorithm.eq(self.data)),
            If(self.end, self.status.eq(Status.BUSY.value)),
            If(done, self.status.eq(Status.VALID.value)),
            If(self.squeeze, self.status.eq(Status.SQUEEZING.value)),
        ]

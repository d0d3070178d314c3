"""Skein's plain hashing: the UBI calls before and after a message, and the choice of its digest.

Making the configuration call afresh costs each message a block time. In return, no table of
initial values is needed, and the digest may have any number of words.
"""

from litex.soc.interconnect.stream import Endpoint
from migen import FSM, Array, C, Cat, If, Mux, NextState, NextValue, Signal

from hashsoc.gateware.core.layouts import RESULT_BITS, digest_words_bits
from hashsoc.gateware.families.skein import (
    CONFIGURATION_BITS,
    COUNTER_BITS,
    SCHEMA_AND_VERSION,
    CallType,
    Tweak,
)
from hashsoc.gateware.family import Engine
from hashsoc.gateware.lane_memory import LaneMemory
from hashsoc.gateware.logic import Logic, Value, index_bits, split


class Calls(Logic):
    """Sends four strings for a message: a zero key, the configuration, the message, a counter.

    The message's first word waits at `sink` during the first two, and its last word during the
    fourth. A lane starts only after a handshake on `expected`, which gives the digest's length.
    """

    def __init__(
        self, engine: Engine, sink: Endpoint, strings: Endpoint, expected: Endpoint
    ) -> None:
        port_bits = len(sink.data)
        configured = Array(Signal(name=f"configured{i}") for i in range(engine.lanes))
        sent = self.wire("sent", strings.valid & strings.ready)
        self.comb += [
            sink.connect(strings, keep={"lane", "algorithm"}),
            sink.connect(expected, keep={"lane", "digest_words"}),
        ]

        def send(kind: int, data: Value, bits: Value, last: Value, valid: Value = 1) -> Value:
            fields = {"tweak": kind << Tweak.TYPE, "data": data, "bits": bits, "last": last}
            return [strings.valid.eq(valid), [getattr(strings, n).eq(v) for n, v in fields.items()]]

        self.submodules.fsm = fsm = FSM("MESSAGE")
        going = self.wire("going", configured[sink.lane])
        fsm.act(
            "MESSAGE",
            send(CallType.MESSAGE, sink.data, sink.bits, sink.last, valid=sink.valid & going),
            sink.ready.eq(going & strings.ready & ~sink.last),
            expected.valid.eq(sink.valid & ~going),
            If(expected.valid & expected.ready, NextState("LOAD")),
            If(sent & sink.last, NextState("OUTPUT")),
        )
        fsm.act(
            "LOAD",
            send(0, data=0, bits=0, last=1),
            strings.load.eq(1),
            NextValue(configured[sink.lane], 1),
            If(sent, NextState("CONFIGURE0")),
        )
        fields = Cat(C(SCHEMA_AND_VERSION, 64), C(0, index_bits(RESULT_BITS)), sink.digest_words)
        words = split(self.wire("configuration", fields, CONFIGURATION_BITS), port_bits)
        for i, word in enumerate(words):
            last = i == len(words) - 1
            fsm.act(
                f"CONFIGURE{i}",
                send(CallType.CONFIGURATION, word, len(word), last),
                If(sent, NextState("MESSAGE" if last else f"CONFIGURE{i + 1}")),
            )
        fsm.act(
            "OUTPUT",
            send(CallType.OUTPUT, data=0, bits=COUNTER_BITS, last=1),
            sink.ready.eq(strings.ready),
            NextValue(configured[sink.lane], 0),
            If(sent, NextState("MESSAGE")),
        )


class Digests(Logic):
    """Skein gives three results a message. Drops two, and cuts the third to the digest's length.

    `expected` announces a message, and is ready once the lane's last digest has gone.
    """

    def __init__(self, engine: Engine, results: Endpoint, source: Endpoint) -> None:
        bits = digest_words_bits(engine)
        layout = [("lane", len(source.lane)), ("digest_words", bits)]
        self.expected = expected = Endpoint(layout, name="expected")
        announced = self.wire("announced", expected.valid & expected.ready)
        self.submodules.lengths = lengths = LaneMemory("digest_words", bits, engine.lanes)
        lengths.write(announced, expected.lane, expected.digest_words)

        due = Array(Signal(2, name=f"results_due{i}") for i in range(engine.lanes))
        number, cut = Signal(bits, name="word_number", reset=1), Signal(name="cut")
        wanted = self.wire("wanted", (due[results.lane] == 1) & ~cut)
        self.comb += [
            expected.ready.eq(due[expected.lane] == 0),
            results.connect(source, keep={"data", "lane"}),
            source.valid.eq(results.valid & wanted),
            source.last.eq(number == lengths.read(results.lane)),
            results.ready.eq(source.ready | ~wanted),
        ]
        self.sync += [
            If(announced, due[expected.lane].eq(3)),
            If(
                results.valid & results.ready,
                number.eq(Mux(results.last, 1, number + 1)),
                cut.eq((cut | source.last) & ~results.last),
                If(results.last, due[results.lane].eq(due[results.lane] - 1)),
            ),
        ]

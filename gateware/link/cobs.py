"""Frames on a byte stream: Stuart Cheshire and Mary Baker, "Consistent Overhead Byte Stuffing".

A stuffed frame holds no zero byte and has one before and after it. So after any damage, and with
any payload, the decoder resynchronises at the next zero.
"""

from litex.soc.interconnect import stream
from migen import FSM, C, Cat, If, NextState, NextValue, Signal

from hashsoc.gateware.link.deframer import FRAME_LAYOUT
from hashsoc.gateware.logic import Logic, Value

BYTE_LAYOUT = [("data", 8)]
LONGEST_RUN = 254


class Decoder(Logic):
    """Bytes to words. It takes a byte in every cycle in which `source` is free."""

    def __init__(self) -> None:
        self.sink = sink = stream.Endpoint(BYTE_LAYOUT, name="stuffed")
        self.source = source = stream.Endpoint(FRAME_LAYOUT, name="unstuffed")

        run = Signal(8, name="run")
        in_frame, zero_pending = Signal(name="in_frame"), Signal(name="zero_pending")
        # A word is held back until what follows shows whether it was the last.
        word, count = Signal(32, name="word"), Signal(3, name="count")

        def append(byte: Value) -> list[Value]:
            return [
                word.eq(Cat(word[8:], byte)),
                count.eq(count + 1),
                If(count == 4, count.eq(1), source.valid.eq(1)),
            ]

        self.comb += sink.ready.eq(~source.valid | source.ready)
        self.sync += [
            If(source.ready, source.valid.eq(0)),
            If(
                sink.valid & sink.ready,
                in_frame.eq(sink.data != 0),
                source.data.eq(word),
                source.last.eq(sink.data == 0),
                source.error.eq((run != 0) | (count != 4)),
                If(
                    sink.data == 0,
                    source.valid.eq(in_frame),
                    run.eq(0),
                    zero_pending.eq(0),
                    count.eq(0),
                )
                .Elif(run != 0, append(sink.data), run.eq(run - 1))
                .Else(
                    If(zero_pending, append(C(0, 8))),
                    run.eq(sink.data - 1),
                    zero_pending.eq(sink.data != LONGEST_RUN + 1),
                ),
            ),
        ]


class Encoder(Logic):
    """Words to bytes, `last` on the closing zero. It gathers a run, then sends it."""

    def __init__(self) -> None:
        self.submodules.splitter = splitter = stream.Converter(32, 8)
        self.sink = splitter.sink
        self.source = source = stream.Endpoint(BYTE_LAYOUT, name="stuffed")

        self.submodules.run = run = stream.SyncFIFO(BYTE_LAYOUT, 256, buffered=True)
        plain = splitter.source
        length = Signal(8, name="length")
        ended, zero_pending = Signal(name="ended"), Signal(name="zero_pending")

        self.comb += run.sink.data.eq(plain.data)
        self.submodules.fsm = fsm = FSM()
        fsm.act(
            "OPEN",
            source.valid.eq(plain.valid),
            If(plain.valid & source.ready, NextState("GATHER")),
        )
        fsm.act(
            "GATHER",
            plain.ready.eq(1),
            If(
                plain.valid,
                NextValue(ended, plain.last),
                NextValue(zero_pending, plain.data == 0),
                If(plain.data != 0, run.sink.valid.eq(1), NextValue(length, length + 1)),
                If((plain.data == 0) | plain.last | (length == LONGEST_RUN - 1), NextState("CODE")),
            ),
        )
        fsm.act(
            "CODE",
            source.valid.eq(1),
            source.data.eq(length + 1),
            If(source.ready, NextState("RUN")),
        )
        fsm.act(
            "RUN",
            If(
                length != 0,
                run.source.connect(source, omit={"last"}),
                If(source.valid & source.ready, NextValue(length, length - 1)),
            )
            .Elif(~ended, NextState("GATHER"))
            .Elif(zero_pending, NextValue(zero_pending, 0), NextState("CODE"))
            .Else(NextState("CLOSE")),
        )
        fsm.act("CLOSE", source.valid.eq(1), source.last.eq(1), If(source.ready, NextState("OPEN")))

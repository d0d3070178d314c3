"""One serial line, shared by frames and the console."""

from litex.soc.interconnect import stream
from litex.soc.interconnect.csr import AutoCSR, CSRField, CSRStatus, CSRStorage
from migen import If, ResetInserter, Signal

from hashsoc.gateware.arbiter import PacketMerger
from hashsoc.gateware.link import cobs
from hashsoc.gateware.link.wire import SILENCE_MILLISECONDS
from hashsoc.gateware.logic import Logic, Value


class SerialLink(Logic, AutoCSR):
    """`sink` and `source` face the PHY; `received` and `to_send` carry frames.

    No one types a zero byte, and every frame starts with one. So a zero mutes the console, in both
    directions. It stays muted until the firmware writes `wake`, or until no zero has arrived for
    `SILENCE_MILLISECONDS`.
    """

    def __init__(self, millisecond: Value) -> None:
        self.sink = sink = stream.Endpoint(cobs.BYTE_LAYOUT, name="rx")
        self.source = stream.Endpoint(cobs.BYTE_LAYOUT, name="tx")
        self.submodules.decoder = decoder = cobs.Decoder()
        self.submodules.encoder = encoder = cobs.Encoder()
        self.received, self.to_send = decoder.source, encoder.sink

        self.key = CSRStatus(
            name="key",
            description="The oldest byte typed.",
            fields=[
                CSRField("data", 8, description="The byte."),
                CSRField("valid", description="`data` holds a byte."),
            ],
        )
        self.next_key = CSRStorage(
            name="next_key", description="Writing removes the byte in `key`."
        )
        self.print = CSRStorage(8, name="print", description="Sends a byte to the terminal.")
        self.full = CSRStatus(
            name="full", description="The FIFO is full: do not write `print` until this is 0."
        )
        self.wake = CSRStorage(name="wake", description="Writing unmutes the console.")

        self.submodules.typed = typed = ResetInserter()(stream.SyncFIFO(cobs.BYTE_LAYOUT, 64))
        self.submodules.printed = printed = stream.SyncFIFO(cobs.BYTE_LAYOUT, 16)
        self.submodules.merger = PacketMerger([encoder.source, printed.source], self.source)

        arrives = self.wire("arrives", sink.valid & sink.ready)
        muted_for = Signal(max=SILENCE_MILLISECONDS + 1, name="muted_for")
        muted = self.wire("muted", muted_for != 0)
        self.sync += [
            If(millisecond & muted, muted_for.eq(muted_for - 1)),
            If(self.wake.re, muted_for.eq(0)),
            If(arrives & (sink.data == 0), muted_for.eq(SILENCE_MILLISECONDS)),
        ]
        self.comb += [
            sink.connect(decoder.sink),
            typed.reset.eq(muted),
            typed.sink.valid.eq(arrives),
            typed.sink.data.eq(sink.data),
            typed.source.ready.eq(self.next_key.re),
            self.key.fields.data.eq(typed.source.data),
            self.key.fields.valid.eq(typed.source.valid & ~muted),
            printed.sink.valid.eq(self.print.re & ~muted),
            printed.sink.data.eq(self.print.storage),
            printed.sink.last.eq(1),
            self.full.status.eq(~printed.sink.ready),
        ]

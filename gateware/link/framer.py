"""Sends the firmware's frames, each with its CRC."""

from litex.soc.interconnect import stream
from litex.soc.interconnect.csr import AutoCSR, CSRStatus, CSRStorage
from migen import If, Mux, Signal

from hashsoc.gateware import crc
from hashsoc.gateware.logic import Logic

DEPTH = 256


class Framer(Logic, AutoCSR):
    """`source` gives each frame's words, `last` on the CRC. It may stall for any time.

    With `envelopes`, words marked `first` may precede a frame, outside its CRC; and a frame is
    held back until it is whole, as Ethernet cannot pause.
    """

    def __init__(self, envelopes: bool = False) -> None:
        self.source = source = stream.Endpoint([("data", 32)], name="frame")
        self.word = CSRStorage(32, name="word", description="Appends a word to the frame.")
        self.last_word = CSRStorage(32, name="last_word", description="Appends its last word.")
        self.room = CSRStatus(16, name="room", description="Words that may be written.")

        self.submodules.queue = queue = stream.SyncFIFO([("data", 32)], DEPTH, buffered=True)
        words = queue.source
        check = Signal(32, reset=crc.INITIAL, name="check")
        sealing, released = Signal(name="sealing"), Signal(name="released", reset=1)

        self.comb += [
            queue.sink.valid.eq(self.word.re | self.last_word.re),
            queue.sink.last.eq(self.last_word.re),
            queue.sink.data.eq(Mux(self.word.re, self.word.storage, self.last_word.storage)),
            self.room.status.eq(Mux(queue.level < DEPTH, DEPTH - queue.level, 0)),
            source.valid.eq(sealing | words.valid & released),
            source.first.eq(words.first & ~sealing),
            source.last.eq(sealing),
            source.data.eq(Mux(sealing, ~check, words.data)),
            words.ready.eq(source.ready & ~sealing & released),
        ]
        self.sync += If(
            source.valid & source.ready & ~source.first,
            sealing.eq(~sealing & words.last),
            check.eq(
                Mux(sealing, crc.INITIAL, crc.advance(self.wire("mixed", check ^ words.data), 32))
            ),
        )
        if envelopes:
            self._add_envelopes(released)

    def _add_envelopes(self, released: Signal) -> None:
        self.envelope = CSRStorage(32, name="envelope", description="Appends to its envelope.")
        sink, words = self.queue.sink, self.queue.source
        whole = Signal(max=DEPTH, name="whole_frames")
        self.comb += [
            If(
                self.envelope.re,
                sink.valid.eq(1),
                sink.first.eq(1),
                sink.data.eq(self.envelope.storage),
            ),
            released.eq(whole != 0),
        ]
        self.sync += whole.eq(whole + self.last_word.re - (words.valid & words.ready & words.last))

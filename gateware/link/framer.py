"""Sends the firmware's frames, each with its CRC."""

from litex.soc.interconnect import stream
from litex.soc.interconnect.csr import AutoCSR, CSRStatus, CSRStorage
from migen import If, Mux, Signal

from hashsoc.gateware import crc
from hashsoc.gateware.logic import Logic

DEPTH = 256


class Framer(Logic, AutoCSR):
    """`source` gives each frame's words, `last` on the CRC. It may stall for any time.

    With `envelopes`, a frame may be preceded by an *envelope*: address words for the `Switch`,
    marked `first` and not covered by the CRC. A frame is then held back until it is whole, as
    Ethernet cannot pause.
    """

    def __init__(self, envelopes: bool = False) -> None:
        self.source = source = stream.Endpoint([("data", 32)], name="frame")
        self.word = CSRStorage(32, name="word", description="Appends a word to the frame.")
        self.last_word = CSRStorage(
            32, name="last_word", description="Appends a word and ends the frame."
        )
        self.room = CSRStatus(16, name="room", description="Free words in the transmit FIFO.")

        self.submodules.queue = queue = stream.SyncFIFO([("data", 32)], DEPTH, buffered=True)
        words = queue.source
        check = Signal(32, reset=crc.INITIAL, name="check")
        sending_crc, released = Signal(name="sending_crc"), Signal(name="released", reset=1)

        self.comb += [
            queue.sink.valid.eq(self.word.re | self.last_word.re),
            queue.sink.last.eq(self.last_word.re),
            queue.sink.data.eq(Mux(self.word.re, self.word.storage, self.last_word.storage)),
            self.room.status.eq(Mux(queue.level < DEPTH, DEPTH - queue.level, 0)),
            source.valid.eq(sending_crc | words.valid & released),
            source.first.eq(words.first & ~sending_crc),
            source.last.eq(sending_crc),
            source.data.eq(Mux(sending_crc, ~check, words.data)),
            words.ready.eq(source.ready & ~sending_crc & released),
        ]
        self.sync += If(
            source.valid & source.ready & ~source.first,
            sending_crc.eq(~sending_crc & words.last),
            check.eq(
                Mux(
                    sending_crc,
                    crc.INITIAL,
                    crc.advance(self.wire("mixed", check ^ words.data), 32),
                )
            ),
        )
        if envelopes:
            self._add_envelopes(released)

    def _add_envelopes(self, released: Signal) -> None:
        self.envelope = CSRStorage(
            32,
            name="envelope",
            description="Appends a word to the UDP address that precedes a frame.",
        )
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

"""Checks the host's frames and stores their payload in the buffer's ring."""

from litex.soc.interconnect import stream
from litex.soc.interconnect.csr import AutoCSR, CSRField, CSRStatus, CSRStorage
from migen import FSM, C, Cat, If, Mux, NextState, NextValue, Record, Signal

from hashsoc.gateware import crc
from hashsoc.gateware.buffer import write_layout
from hashsoc.gateware.link import wire
from hashsoc.gateware.logic import Logic, Value, gate, index_bits

FRAME_LAYOUT = [("data", 32), ("error", 1)]
"""A frame's words, `last` on its CRC. `error`, with `last`, says that the link saw damage."""

HEADER = [("connection", 32), ("kind", 8), ("tag", 8), ("bits", 16), ("sequence", 16), ("ack", 16)]


class Deframer(Logic, AutoCSR):
    """Takes a word in every cycle, and pauses for one cycle at the end of a frame.

    The next frame in sequence is stored as a record at `head`, in units of `granule` bytes: one
    unit that starts with the frame's second word, then the payload, then `slack` more bytes if its
    kind is `PADDED`. Payload is written only to free space, and `head` moves only once the CRC is
    right. Any other frame is reported to the firmware as a *notice*, which holds just its header.

    `writes` has no back-pressure. A frame belongs to the connection only if the input `from_host`
    is set from its third word on.
    """

    def __init__(self, ring_bytes: int, granule: int, slack: int, millisecond: Value) -> None:
        self.sink = sink = stream.Endpoint(FRAME_LAYOUT, name="frame")
        self.writes = writes = stream.Endpoint(write_layout(index_bits(ring_bytes)), name="record")
        self.from_host = Signal(name="from_host", reset=1)
        self._add_registers()
        head, restart = self.head.status, self.connection.re

        header = Record(HEADER, name="header")
        words = Signal(max=wire.MAX_FRAME // 4 + 2, name="words")
        payload_words = self.wire("payload_words", header.bits + 31 >> 5, 12)
        payload_index = self.wire("payload_index", words - wire.HEADER_BYTES // 4, len(words))
        in_header = self.wire("in_header", words < wire.HEADER_BYTES // 4)
        in_payload = self.wire("in_payload", ~in_header & (payload_index < payload_words))

        # The size and the room are known in time for the first word of payload.
        padded = (header.kind & wire.PADDED) != 0
        granules = self.wire("granules", header.bits + (16 * granule - 1), 17)[3:] & (
            2**14 - granule
        )
        size = self.delay("size", granules + Mux(padded, slack, 0), 15)
        used = self.delay("used", head - self.tail.storage, 32)
        ours = self.wire(
            "ours",
            (header.connection == self.connection.storage)
            & (header.connection != 0)
            & self.from_host,
        )
        dropped = Signal(name="dropped")
        wanted = self.wire(
            "wanted",
            ours
            & ((header.kind & wire.SEQUENCED) != 0)
            & (header.sequence == self.expected.status)
            & (used + size <= C(ring_bytes, 33))
            & ~dropped,
        )

        check = Signal(32, reset=crc.INITIAL, name="check")
        well_formed = Signal(name="well_formed")
        intact = self.wire("intact", well_formed & (check == crc.RESIDUE))
        accept, notify = Signal(name="accept"), Signal(name="notify")

        self.submodules.fsm = fsm = FSM()
        fsm.act(
            "RECEIVE",
            sink.ready.eq(1),
            If(
                sink.valid,
                NextValue(check, crc.advance(self.wire("mixed", check ^ sink.data), 32)),
                If(words <= wire.MAX_FRAME // 4, NextValue(words, words + 1)),
                If(
                    sink.last,
                    NextValue(
                        well_formed,
                        ~sink.error
                        & ~in_header
                        & (payload_index == payload_words)
                        & (header.bits <= 8 * wire.MAX_PAYLOAD),
                    ),
                    NextState("CHECK"),
                ),
            ),
        )
        fsm.act(
            "CHECK",
            accept.eq(intact & wanted),
            notify.eq(~accept),
            NextValue(check, crc.INITIAL),
            NextValue(words, 0),
            NextState("RECEIVE"),
        )

        taken = self.wire("taken", sink.valid & sink.ready)
        self.sync += [
            If(taken & (words == 0), header.connection.eq(sink.data), dropped.eq(0)),
            If(taken & (words == 1), Cat(header.kind, header.tag, header.bits).eq(sink.data)),
            If(taken & (words == 2), Cat(header.sequence, header.ack).eq(sink.data)),
            If(restart | self.hold.storage | taken & in_payload & ~wanted, dropped.eq(1)),
            writes.valid.eq(taken & in_payload & wanted | accept),
            writes.address.eq(head + granule + (payload_index << 2)),
            writes.data.eq(sink.data),
            If(
                accept,
                writes.address.eq(head),
                writes.data.eq(Cat(header.kind, header.tag, header.bits)),
                head.eq(head + size),
                self.expected.status.eq(self.expected.status + 1),
            ),
            If((accept | notify) & intact & ours, self.acked.status.eq(header.ack)),
            If(
                restart,
                head.eq(self.connection.storage & (2**32 - granule)),
                self.expected.status.eq(self.connection.storage),
                self.acked.status.eq(self.connection.storage),
            ),
        ]
        silence = self.silence.status
        self.sync += [
            If(millisecond & (silence != 0xFFFF), silence.eq(silence + 1)),
            If(restart | (accept | notify) & intact & ours, silence.eq(0)),
        ]
        self._add_notices(header, notify, intact, ours)

    def _add_registers(self) -> None:
        self.connection = CSRStorage(
            32,
            name="connection",
            description="Connection ID, or 0. Writing sets `head`, `expected` and `acked` from it.",
        )
        self.head = CSRStatus(32, name="head", description="Ring position of the next record.")
        self.tail = CSRStorage(
            32, name="tail", description="Ring position of the oldest record in use."
        )
        self.expected = CSRStatus(
            16, name="expected", description="The sequence number to accept next."
        )
        self.acked = CSRStatus(16, name="acked", description="The latest `ack` from the host.")
        self.silence = CSRStatus(
            16, name="silence", description="Milliseconds since the host's last intact frame."
        )
        self.hold = CSRStorage(
            name="hold",
            description="While 1, no frame is stored, so the firmware may use the ring.",
        )

    def _add_notices(self, header: Record, notify: Value, intact: Value, ours: Value) -> None:
        self.notice = CSRStatus(
            name="notice",
            description="Header of the oldest frame that was not stored.",
            fields=[
                CSRField("kind", 8, description="0 for a damaged frame."),
                CSRField("tag", 8, description="The frame's tag."),
                CSRField("sequence", 16, description="The frame's sequence number."),
            ],
        )
        self.sender = CSRStatus(
            32, name="sender", description="Connection ID of the frame in `notice`."
        )
        self.noticed = CSRStatus(name="noticed", description="`notice` and `sender` are valid.")
        self.next_notice = CSRStorage(
            name="next_notice", description="Writing removes the oldest notice."
        )
        self.damaged = CSRStatus(
            32, name="damaged", description="Counts frames with a wrong CRC or length."
        )
        self.refused = CSRStatus(
            32, name="refused", description="Counts intact frames that were rejected."
        )

        # If this FIFO is full the notice is lost, and the host repeats its frame.
        self.submodules.notices = notices = stream.SyncFIFO([("sender", 32), ("notice", 32)], 16)
        sequenced = (header.kind & wire.SEQUENCED) != 0
        unwanted = sequenced | ~ours & (header.kind != wire.Request.HELLO.value)
        self.comb += [
            notices.sink.valid.eq(notify),
            notices.sink.sender.eq(header.connection),
            notices.sink.notice.eq(Cat(gate(intact, header.kind), header.tag, header.sequence)),
            self.noticed.status.eq(notices.source.valid),
            self.sender.status.eq(notices.source.sender),
            Cat(*self.notice.fields.fields).eq(notices.source.notice),
            notices.source.ready.eq(self.next_notice.re),
        ]
        self.sync += [
            If(notify & ~intact, self.damaged.status.eq(self.damaged.status + 1)),
            If(notify & intact & unwanted, self.refused.status.eq(self.refused.status + 1)),
        ]

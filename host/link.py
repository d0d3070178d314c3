"""A reliable connection over a transport that may lose, repeat and damage frames."""

import secrets
import struct
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from hashsoc.gateware.link import wire
from hashsoc.gateware.link.wire import Reply, Request
from hashsoc.host import frames
from hashsoc.host.errors import DeviceError
from hashsoc.host.transport import Transport

MAX_REPEATS = 100
"""Of one frame, before the link counts as unusable."""
PULSE_SECONDS = 1.5


def distance(later: int, earlier: int, bits: int) -> int:
    """`later` - `earlier`, for numbers that wrap."""
    half = 1 << bits - 1
    return (later - earlier + half) % (2 * half) - half


class Link:
    """Requests arrive once and in order, and `on_reply` gets the replies once and in order.

    Sequence numbers and ring positions start from the random `connection` ID, so every value,
    and every wrap, turns up in ordinary use.
    """

    def __init__(
        self,
        transport: Transport,
        on_reply: Callable[[frames.ReplyFrame], None],
        connection: int | None = None,
    ) -> None:
        self._transport, self._on_reply = transport, on_reply
        self._connection = connection or 1 + secrets.randbelow(2**32 - 1)
        self._oldest = self._expected = self._receipted = self._connection % 2**16
        self._unacknowledged: deque[bytes] = deque()
        self._granule = self._slack = self._position = self._credit = 0
        self._round, self._repeats = 1, 0
        self._resend_asked = False
        self._failure: DeviceError | None = None
        self._heard = self._polled = self._spoke = time.monotonic()
        self._speaking, self._closed = threading.Lock(), threading.Event()

        self._signal(Request.HELLO)
        self.wait_until(lambda: self._granule != 0)
        self._pulse = threading.Thread(target=self._keep_alive, daemon=True)
        self._pulse.start()

    def send(self, kind: Request, tag: int, payload: bytes = b"", bits: int | None = None) -> None:
        """Blocks until the device has room."""
        size = self._granule * (1 - -len(payload) // self._granule)
        size += self._slack if kind & wire.PADDED else 0
        self.wait_until(
            lambda: (
                len(self._unacknowledged) < self._transport.window
                and distance(self._credit, self._position, 32) >= size
            )
        )
        bits = 8 * len(payload) if bits is None else bits
        frame = self._pack(kind, tag, self._next_sequence, payload, bits)
        self._unacknowledged.append(frame)
        self._position = (self._position + size) % 2**32
        self._transmit(frame)

    def wait_until(self, condition: Callable[[], bool]) -> None:
        """Takes what has arrived, and goes on until `condition` holds."""
        if self._failure:
            raise self._failure
        try:
            self._receive(wait=False)
            self._heard = self._polled = time.monotonic()
            while not condition():
                self._receive(wait=True)
                self._mind_silence()
        except DeviceError as error:
            self._failure = error
            raise

    def close(self) -> None:
        self._closed.set()
        self._pulse.join()
        with suppress(DeviceError):
            self._signal(Request.GOODBYE)

    @property
    def _next_sequence(self) -> int:
        return (self._oldest + len(self._unacknowledged)) % 2**16

    def _transmit(self, frame: bytes) -> None:
        with self._speaking:
            self._spoke = time.monotonic()
            self._transport.send(frame)

    def _keep_alive(self) -> None:
        """A device drops the keys of a silent host, and ours may only be waiting for input."""
        with suppress(DeviceError):
            while not self._closed.wait(PULSE_SECONDS / 2):
                if time.monotonic() - self._spoke >= PULSE_SECONDS:
                    self._signal(Request.RECEIPT)

    def _pack(self, kind: Request, tag: int, sequence: int, payload: bytes, bits: int) -> bytes:
        ack = self._receipted = self._expected
        return frames.pack_request(self._connection, kind, tag, sequence, ack, payload, bits)

    def _signal(self, kind: Request, sequence: int = 0) -> None:
        self._transmit(self._pack(kind, self._round, sequence, b"", 0))

    def _mind_silence(self) -> None:
        """Silence never causes a repeat: the device may be slow. It is asked, and says."""
        now, transport = time.monotonic(), self._transport
        if now - self._heard > transport.patience_seconds:
            hint = (
                "it has stopped" if self._granule else "is it running hashsoc, at this baud rate?"
            )
            raise DeviceError(f"{transport.name} does not answer; {hint}")
        if now - max(self._heard, self._polled) >= transport.poll_seconds:
            self._polled, self._resend_asked = now, False
            self._signal(Request.POLL if self._granule else Request.HELLO, self._next_sequence)

    def _receive(self, wait: bool) -> None:
        for data in self._transport.receive(wait):
            frame = frames.unpack_reply(data)
            if frame and frame.connection == self._connection:
                self._heard = time.monotonic()
                self._take(frame)
        if distance(self._expected, self._receipted, 16) >= wire.REPLY_WINDOW // 4:
            self._signal(Request.RECEIPT)

    def _take(self, frame: frames.ReplyFrame) -> None:
        if frame.kind == Reply.STRANGER:
            raise DeviceError(f"{self._transport.name} was reset, or taken by another host")
        if frame.kind == Reply.WELCOME and not self._granule:
            self._take_welcome(frame)
        if frame.kind == Reply.WAIT or not self._granule:
            return
        self._take_acknowledgement(frame)

        ahead = distance(frame.sequence, self._expected, 16)
        if ahead > 0 and not self._resend_asked:
            self._resend_asked = True
            self._signal(Request.RESEND)
        elif ahead == 0 and frame.kind & wire.SEQUENCED:
            self._expected, self._resend_asked = (self._expected + 1) % 2**16, False
            self._on_reply(frame)

    def _take_welcome(self, frame: frames.ReplyFrame) -> None:
        version, granule, self._slack = struct.unpack_from("<III", frame.payload)
        if version != wire.VERSION:
            raise DeviceError(f"{self._transport.name} speaks protocol {version}; upgrade hashsoc")
        self._granule, self._credit = granule, frame.credit
        self._position = self._connection - self._connection % granule

    def _take_acknowledgement(self, frame: frames.ReplyFrame) -> None:
        if distance(frame.credit, self._credit, 32) > 0:
            self._credit = frame.credit
        news = distance(frame.ack, self._oldest, 16)
        if not 0 <= news <= len(self._unacknowledged):
            return
        for _ in range(news):
            self._unacknowledged.popleft()
            self._oldest, self._repeats = frame.ack, 0
        # One loss makes a gap of every frame behind it. After the first, only the answer to a poll
        # of this round says something new.
        is_news = self._repeats == 0 or frame.tag == self._round
        if frame.kind == Reply.GAP and self._unacknowledged and is_news:
            self._repeat()

    def _repeat(self) -> None:
        self._round, self._repeats = self._round % 255 + 1, self._repeats + 1
        if self._repeats > MAX_REPEATS:
            raise DeviceError(f"{self._transport.name}: the link damages every frame")
        first, *rest = self._unacknowledged
        self._transmit(first)
        self._signal(Request.POLL, (self._oldest + 1) % 2**16)
        for frame in rest:
            self._transmit(frame)

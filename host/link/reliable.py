"""A reliable connection over a transport that may lose, repeat and damage frames."""

import os
import secrets
import struct
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import cycle, groupby

from hashsoc.gateware.link import wire
from hashsoc.gateware.link.wire import Reply, Request
from hashsoc.host.errors import ClosedError, DeviceError
from hashsoc.host.link import frames
from hashsoc.host.link.transport import Transport

MAX_REPEATS = 100
"""Of one frame, before the link counts as unusable."""
MAX_VAIN_POLLS = 40
"""Likewise, in a row: the device is heard, but only with damage or replies that are missing."""
PULSE_SECONDS = 0.4
LONGEST_POLL_SECONDS = 0.25
"""Polls that bring nothing new are sent ever more seldom, down to this."""
PROBE_COPIES = (1, 3, 3, 3)
"""In each try of a frame size. Ten in all, so that random loss seldom looks like a limit."""
BUSY_SECONDS = 1.0
"""Time for the last frames of a host that has died to arrive."""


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
        self._round, self._repeats, self._stale_gaps = 1, 0, 0
        self.burst, self._poll_gap = transport.burst, transport.poll_seconds
        self._owner: tuple[float, int, int] | None = None
        self._resend_asked = False
        self._failure: DeviceError | None = None
        self._heard = self._polled = time.monotonic()
        self._silence, self._vain_polls = 0.0, 0
        self._spoke = False
        self._speaking, self._closed = threading.RLock(), threading.Event()
        self._lock, self._process = threading.Condition(), os.getpid()
        self._answered_polls: set[int] = set()
        self._probe_tags = cycle(range(2, 256))
        self.max_payload = transport.max_payload

        self._signal(Request.HELLO)
        self.wait_until(lambda: self._granule != 0)
        self._pulse = threading.Thread(target=self._keep_alive, daemon=True)
        self._pulse.start()

    def locked(self) -> threading.Condition:
        """The lock that guards the link and all its messages. Hold it over no caller's code."""
        # Checked first: in a forked child, a thread that no longer exists may hold the lock.
        if os.getpid() != self._process:
            raise ClosedError("this device belongs to the parent process; connect after the fork")
        self._require_open()
        return self._lock

    def send(self, kind: Request, tag: int, payload: bytes = b"", bits: int | None = None) -> None:
        """Blocks until the device has room."""
        self.send_each(kind, tag, [payload], 8 * len(payload) if bits is None else bits)

    def send_each(
        self, kind: Request, tag: int, payloads: Sequence[bytes | memoryview], bits: int
    ) -> None:
        """A frame for each of `payloads`, which are all of that length."""
        size = self._granule * (1 - -bits // (8 * self._granule))
        size += self._slack if kind & wire.PADDED else 0
        with self.locked():
            while payloads:
                self.wait_until(lambda: self._room(size) > 0)
                count = min(self._room(size), self.burst)
                numbers = self._next_sequence, self._acknowledge()
                burst = frames.pack_requests(
                    self._connection, kind, tag, *numbers, payloads[:count], bits
                )
                self._unacknowledged += burst
                self._position = (self._position + size * len(burst)) % 2**32
                self._transmit(burst)
                payloads = payloads[count:]

    def wait_until(self, condition: Callable[[], bool]) -> None:
        """Takes what has arrived, and goes on until `condition` holds."""
        with self.locked():
            self._require_open()
            if self._failure:
                raise self._failure
            try:
                self._receive(wait=False)
                self._heard, self._silence = time.monotonic(), 0.0
                while not condition():
                    self._require_open()
                    self._receive(wait=True)
                    self._mind_silence()
            except DeviceError as error:
                self._failure = error
                raise

    def carries(self, payload_bytes: int) -> bool:
        """Whether a poll that is padded to this size reaches the device. For an idle link.

        A short poll follows each try. If only that one is answered, the long one was lost.
        """
        tag, answered = next(self._probe_tags), self._answered_polls
        for copies in PROBE_COPIES:
            for _ in range(copies):
                self._signal(Request.POLL, self._next_sequence, tag, bytes(payload_bytes))
            answered.clear()
            self._signal(Request.POLL, self._next_sequence, short := next(self._probe_tags))
            self._await_poll({tag, short, self._round})
            if tag in answered:
                return True
        return False

    def close(self) -> None:
        self._closed.set()
        # The garbage collector may close a dropped device from any thread.
        if threading.current_thread() is not self._pulse:
            self._pulse.join()
        with self._lock, suppress(DeviceError):
            self._signal(Request.GOODBYE)

    def _await_poll(self, tags: set[int]) -> None:
        self.wait_until(lambda: not tags.isdisjoint(self._answered_polls))

    def _require_open(self) -> None:
        if self._closed.is_set():
            raise ClosedError("the device has been closed")

    @property
    def _next_sequence(self) -> int:
        return (self._oldest + len(self._unacknowledged)) % 2**16

    def _room(self, size: int) -> int:
        """For how many frames that each take `size` bytes of the ring."""
        in_ring = distance(self._credit, self._position, 32) // size
        return min(self._transport.window - len(self._unacknowledged), in_ring)

    def _transmit(self, burst: Sequence[bytes]) -> None:
        with self._speaking:
            self._spoke = True
            self._transport.send_alike(burst)

    def _keep_alive(self) -> None:
        """A silent host loses its keys and its claim, and ours may only be waiting for input."""
        with suppress(DeviceError):
            while not self._closed.wait(PULSE_SECONDS):
                if not self._spoke:
                    self._signal(Request.RECEIPT)
                self._spoke = False

    def _acknowledge(self) -> int:
        self._receipted = self._expected
        return self._receipted

    def _signal(self, kind: Request, sequence: int = 0, tag: int = 0, fill: bytes = b"") -> None:
        header = self._connection, kind, tag or self._round, sequence, self._acknowledge()
        self._transmit([frames.pack_request(*header, fill, 8 * len(fill))])

    def _mind_silence(self) -> None:
        """Silence never causes a repeat: the device may be slow. It is asked, and says."""
        now, transport = time.monotonic(), self._transport
        waited = now - max(self._heard, self._polled)
        if waited < self._poll_gap:
            return
        self._vain_polls += not self._silence
        if self._vain_polls > MAX_VAIN_POLLS:
            raise self._unusable()
        # Time in which this process was stopped, or busy sending, is not the device's silence.
        longest = max(transport.poll_seconds, LONGEST_POLL_SECONDS)
        self._silence += min(waited, 2 * longest)
        if self._silence > transport.patience_seconds:
            hint = "it has stopped" if self._granule else transport.silence_hint
            raise DeviceError(f"{transport.name} does not answer; {hint}")
        self._poll_gap = min(2 * self._poll_gap, longest)
        self._polled, self._resend_asked = now, False
        self._signal(Request.POLL if self._granule else Request.HELLO, self._next_sequence)

    def _unusable(self) -> DeviceError:
        name, hint = self._transport.name, self._transport.loss_hint
        return DeviceError(f"{name}: the link damages every frame{hint}")

    def _receive(self, wait: bool) -> None:
        for data in self._transport.receive(wait):
            frame = frames.unpack_reply(data)
            if frame and frame.connection == self._connection:
                self._heard, self._silence = time.monotonic(), 0.0
                self._take(frame)
        if distance(self._expected, self._receipted, 16) >= wire.REPLY_WINDOW // 4:
            self._signal(Request.RECEIPT)

    def _take(self, frame: frames.ReplyFrame) -> None:
        if frame.kind == Reply.STRANGER:
            raise DeviceError(f"{self._transport.name} was reset, or taken by another host")
        if frame.kind == Reply.WELCOME and not self._granule:
            self._take_welcome(frame)
        if frame.kind == Reply.BUSY and not self._granule:
            self._take_busy(*struct.unpack_from("<HH", frame.payload))
        if frame.kind in (Reply.WAIT, Reply.BUSY) or not self._granule:
            self._vain_polls = 0
            return
        self._take_acknowledgement(frame)
        if frame.kind == Reply.ACK:
            self._answered_polls.add(frame.tag)

        ahead = distance(frame.sequence, self._expected, 16)
        if ahead == 0 and frame.kind != Reply.GAP:
            self._vain_polls = 0
        if ahead > 0 and not self._resend_asked:
            self._resend_asked = True
            self._signal(Request.RESEND)
        elif ahead == 0 and frame.kind & wire.SEQUENCED:
            self._expected, self._resend_asked = (self._expected + 1) % 2**16, False
            self._poll_gap = self._transport.poll_seconds
            self._on_reply(frame)

    def _take_busy(self, silence: int, requests: int) -> None:
        """The owner may have died, and then its claim will lapse. So wait for a sign of life."""
        since, earlier_silence, earlier_requests = self._owner or (self._heard, silence, requests)
        self._owner = since, silence, requests
        is_alive = silence < earlier_silence or requests != earlier_requests
        if is_alive and self._heard - since > BUSY_SECONDS:
            raise DeviceError(f"{self._transport.name} is busy; another host is using it")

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
        if news:
            self._oldest, self._repeats, self._vain_polls = frame.ack, 0, 0
            self._poll_gap = self._transport.poll_seconds

        # One loss makes a gap of every frame that was on its way. Those are over when a poll of
        # this round is answered. Counting them cannot tell, as a frame may arrive in many pieces,
        # each a gap; but once each frame is accounted for, the poll may be lost, and is sent again.
        is_gap, unprompted = frame.kind == Reply.GAP, frame.tag == 0
        if frame.kind in (Reply.ACK, Reply.GAP) and frame.tag == self._round:
            self._stale_gaps = 0
        self._stale_gaps -= news
        if is_gap and self._stale_gaps > 0:
            self._stale_gaps -= unprompted
            if not self._stale_gaps:
                self._stale_gaps = sys.maxsize
                self._signal(Request.POLL, self._next_sequence)
        elif is_gap and self._unacknowledged and (unprompted or frame.tag == self._round):
            self._repeat()

    def _repeat(self) -> None:
        self._round, self._repeats = self._round % 255 + 1, self._repeats + 1
        if self._repeats > MAX_REPEATS:
            raise self._unusable()
        self._stale_gaps, self._poll_gap = len(self._unacknowledged), self._transport.poll_seconds
        first, *rest = self._unacknowledged
        self._transmit([first])
        self._signal(Request.POLL, (self._oldest + 1) % 2**16)
        for _, alike in groupby(rest, len):
            self._transmit(list(alike))

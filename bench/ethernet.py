"""The payload rate of one long file over gigabit Ethernet, in simulated time.

    python -m hashsoc.bench.ethernet [BOARD [VARIANT]]

The simulated SoC has the board's buffer and clocks, and its first engine. The host is the real
library; its own delays hardly count, because simulated time runs much more slowly.
"""

import random
import sys
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from hashsoc.boards.support.design import choose_design
from hashsoc.host import Device
from hashsoc.host.link.udp import UdpTransport
from hashsoc.soc.plan import Plan
from hashsoc.soc.sim.simulator import serve_plan

ROUND_TRIP = 250e-6
FILE_BYTES = 2 << 20
ALGORITHM = "cubehash256"


class FaultInjector:
    """Drops, duplicates and reorders datagrams, each with the probability `share`."""

    def __init__(self, share: float, seed: int) -> None:
        self.share, self.count = share, 0
        self._random = random.Random(seed)
        self._late: list[bytes] = []

    def __call__(self, datagram: bytes) -> list[bytes]:
        fault = int(self._random.random() / self.share) if self.share else 3
        self.count += fault < 3
        if fault == 0:
            self._late.append(datagram)
            return []
        late, self._late = self._late, []
        return [datagram] * {1: 0, 2: 2}.get(fault, 1) + late


class LossyTransport(UdpTransport):
    """A UDP transport that injects faults in both directions, and counts its timeouts.

    Its timeouts are long, because simulated time runs much more slowly than real time.
    """

    poll_seconds, patience_seconds = 3.0, 120.0
    segmenting = False

    def __init__(self, device: str, share: float) -> None:
        address = urlsplit(device)
        super().__init__(address.hostname or "", address.port or 0)
        self.outward, self.inward = FaultInjector(share, 1), FaultInjector(share, 2)
        self.silences = 0

    def send(self, frame: bytes) -> None:
        for datagram in self.outward(frame):
            super().send(datagram)

    def receive(self, wait: bool) -> list[bytes]:
        arrived = super().receive(wait)
        self.silences += wait and not arrived
        return [datagram for frame in arrived for datagram in self.inward(frame)]


@dataclass(frozen=True)
class Transfer:
    digest: bytes
    megabytes_a_second: float
    mishaps: int


def board_plan(board: str, variant: str | None = None) -> Plan:
    """Returns the board's plan with its first engine only. Idle engines slow the simulator."""
    plan = choose_design(board, variant).plan
    return replace(plan, name="sim", engines=plan.engines[:1], engine_hz=plan.engine_hz[:1])


def transfer(device_name: str, data: bytes, share: float = 0.0) -> Transfer:
    """Hashes `data`, and times that with the device's cycle counter.

    The counter stops while the simulator sleeps, so one poll interval is added for each timeout.
    """
    transport = LossyTransport(device_name, share)
    with Device(transport) as device:
        began, transport.silences = device.status().cycles, 0
        digest = device.new(ALGORITHM, data).digest()
        seconds = (device.status().cycles - began) / device.info.cpu_hz
        seconds += transport.silences * UdpTransport.poll_seconds
    mishaps = transport.outward.count + transport.inward.count
    return Transfer(digest, len(data) / seconds / 1e6, mishaps)


def main(board: str = "ecpix5", variant: str | None = None) -> None:
    data = random.Random(0).randbytes(FILE_BYTES)
    with serve_plan(board_plan(board, variant), notify=print, round_trip=ROUND_TRIP) as server:
        for share in (0.0, 0.01):
            result = transfer(server.udp or "", data, share)
            print(
                f"{share:.0%} each lost, repeated and delayed ({result.mishaps} in all): "
                f"{result.megabytes_a_second:.1f} MB/s, digest {result.digest.hex()[:16]}"
            )


if __name__ == "__main__":
    main(*sys.argv[1:3])

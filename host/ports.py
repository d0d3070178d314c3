"""Serial ports that may be boards."""

from collections.abc import Iterable
from dataclasses import dataclass

from serial.tools import list_ports

from hashsoc.boards.board import all_boards
from hashsoc.boards.usb import Bridge

_KNOWN = {bridge for board in all_boards().values() for bridge in board.bridges}
BRIDGES = {(bridge.vendor, bridge.product): bridge.name for bridge in _KNOWN}
"""By USB vendor and product."""


@dataclass(frozen=True)
class Port:
    name: str
    bridge: Bridge
    serial_number: str | None
    socket: str
    """Where on the USB its chip is. The channels of one chip share it."""


def find_ports(bridges: Iterable[Bridge] = _KNOWN) -> list[Port]:
    """Those of these bridges, less the channels that are wired to JTAG."""
    known, found = {(bridge.vendor, bridge.product): bridge for bridge in bridges}, []
    for port in sorted(list_ports.comports()):
        socket, _, interface = (port.location or "").partition(":")
        bridge = known.get((port.vid or 0, port.pid or 0))
        if bridge and not (bridge.jtag_first and interface.endswith(".0")):
            found.append(Port(port.device, bridge, port.serial_number, socket))
    return found


def attached_boards() -> list[str]:
    return [port.name for port in find_ports()]

"""Finds the serial ports that may belong to boards."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from hashsoc.boards.support.board import all_boards
from hashsoc.boards.support.usb import Bridge

_KNOWN = {bridge for board in all_boards().values() for bridge in board.bridges}
BRIDGES = {(bridge.vendor, bridge.product): bridge.name for bridge in _KNOWN}
"""The name of each known USB serial bridge, by its vendor and product ID."""


@dataclass(frozen=True)
class Port:
    name: str
    bridge: Bridge
    serial_number: str | None
    socket: str
    """The USB location of the port's chip. All channels of one chip have the same."""


def find_ports(bridges: Iterable[Bridge] = _KNOWN) -> list[Port]:
    """Returns the attached ports of these bridges, except channels that are wired to JTAG."""
    known, found = {(bridge.vendor, bridge.product): bridge for bridge in bridges}, []
    attached = sorted(list_ports.comports())
    for port in attached:
        bridge = known.get((port.vid or 0, port.pid or 0))
        if bridge and not (bridge.jtag_first and _is_first_channel(port, attached)):
            socket = (port.location or "").partition(":")[0]
            found.append(Port(port.device, bridge, port.serial_number, socket))
    return found


def _is_first_channel(port: ListPortInfo, attached: Sequence[ListPortInfo]) -> bool:
    if not port.location:
        # FTDI's Windows driver hides the location, and adds the channel to the serial number.
        return (port.serial_number or "").endswith("A")
    if ":" in port.location:
        return port.location.endswith(".0")
    # macOS gives all channels the chip's location, and names them in order.
    channels = [other for other in attached if other.location == port.location]
    return len(channels) > 1 and port is channels[0]


def attached_boards() -> list[str]:
    return [port.name for port in find_ports()]

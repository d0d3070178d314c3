"""Serial ports that may be boards."""

from serial.tools import list_ports

BRIDGES = {(0x0403, 0x6015): "FT231X, as on the ULX3S"}
"""By USB vendor and product."""


def attached_boards() -> list[str]:
    return [port.device for port in list_ports.comports() if (port.vid, port.pid) in BRIDGES]

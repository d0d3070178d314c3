"""The USB serial bridges that boards carry."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Bridge:
    name: str
    vendor: int
    product: int
    jtag_first: bool = False
    """True if the chip's first channel is wired to JTAG, although it shows as a serial port."""
    selectable: bool = False
    """True if the chip is also the JTAG cable, and openFPGALoader can pick it by serial number."""


FT231X = Bridge("FT231X", 0x0403, 0x6015, selectable=True)
FT232R = Bridge("FT232R", 0x0403, 0x6001)
FT2232H = Bridge("FT2232H", 0x0403, 0x6010, jtag_first=True, selectable=True)
FT4232H = Bridge("FT4232H", 0x0403, 0x6011, jtag_first=True, selectable=True)
DAPLINK = Bridge("DAPLink", 0x0D28, 0x0204)

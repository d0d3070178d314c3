"""Blue Midnight Wish: one compression function, either laid out whole or folded."""

from typing import Any

from hashsoc.gateware.core import Core
from hashsoc.gateware.cores.bmw.folded import Folded
from hashsoc.gateware.cores.bmw.unrolled import Unrolled
from hashsoc.gateware.family import Engine


def build(engine: Engine, port_bits: int, **parameters: Any) -> Core:
    return (Folded if "loops" in parameters else Unrolled)(engine, port_bits, **parameters)

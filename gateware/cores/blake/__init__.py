"""BLAKE. An architecture is a number of half-G functions, of the 16 that make a round.

| module     | holds                                                             |
|------------|-------------------------------------------------------------------|
| `function` | the constants, and half a G                                       |
| `message`  | where blocks wait, and the terms m ^ k that are made of them      |
| `ring`     | 4, 8 or 16 half-Gs, with the state in registers, pipelined or not |
| `serial`   | 1 or 2 half-Gs beside a state in RAM                              |

With `-salt`, a `load` block gives its lane a salt. It takes the time of a block and destroys the
chaining value, so the next block must be a `first`.
"""

from hashsoc.gateware.core import Core
from hashsoc.gateware.cores.blake.ring import Ring
from hashsoc.gateware.cores.blake.serial import Serial
from hashsoc.gateware.family import Engine


def build(engine: Engine, port_bits: int, half_gs: int) -> Core:
    return (Ring if half_gs >= 4 else Serial)(engine, port_bits, half_gs)

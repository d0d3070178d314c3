"""A small memory with asynchronous reads, mostly used for one value for each lane."""

from migen import If, Memory, Signal

from hashsoc.gateware.logic import Logic, Value


class LaneMemory(Logic):
    """`lanes` values of `bits` each: a register if there is only one, else distributed RAM."""

    def __init__(self, name: str, bits: int, lanes: int) -> None:
        self.single = lanes == 1
        self.store = (
            Signal(bits, name=name, reset_less=True)
            if self.single
            else Memory(bits, lanes, name=name)
        )
        if not self.single:
            self.specials += self.store

    def write(self, enable: Value, lane: Value, value: Value) -> None:
        """Adds the write port. Call it only once."""
        if self.single:
            self.sync += If(enable, self.store.eq(value))
            return
        port = self.port(lane, write_capable=True)
        self.comb += port.we.eq(enable), port.dat_w.eq(value)

    def read(self, lane: Value) -> Value:
        """The value, in the same cycle. In RAM, each call costs a copy of the bits it uses."""
        return self.store if self.single else self.port(lane).dat_r

    def port(self, lane: Value, write_capable: bool = False) -> Value:
        """Adds a Migen memory port at the address `lane`. It needs two lanes or more."""
        port = self.store.get_port(write_capable=write_capable, async_read=True)
        self.specials += port
        self.comb += port.adr.eq(lane)
        return port

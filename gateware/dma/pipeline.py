"""Register stages that never stall, and the credits that keep them from overrunning a FIFO."""

from collections.abc import Mapping
from types import SimpleNamespace

from migen import Constant, If, Record, Signal

from hashsoc.gateware.crossing import EventCounter
from hashsoc.gateware.logic import Logic, Value, index_bits

Stage = SimpleNamespace
"""A stage's signals by name, `valid` among them."""


class Pipeline(Logic):
    def stage(self, name: str, valid: Value, fields: Mapping[str, Value]) -> Stage:
        """`fields` a cycle later. They change only when `valid`, and constants get no register."""
        later = {
            field: value
            if isinstance(value, Constant)
            else Signal(len(value), name=f"{name}_{field}", reset_less=True)
            for field, value in fields.items()
            if field != "valid"
        }
        loads = [later[f].eq(fields[f]) for f in later if not isinstance(later[f], Constant)]
        stage = Stage(**later, valid=Signal(name=f"{name}_valid"))
        self.sync += stage.valid.eq(valid), If(valid, loads)
        return stage


def fields_of(record: Record) -> dict[str, Value]:
    """The payload of an endpoint, with `first` and `last`."""
    names = ["first", "last", *(name for name, _ in record.description.payload_layout)]
    return {name: getattr(record, name) for name in names}


class Credits(Logic):
    """`room` is set while fewer than `limit` items are `sent` and not yet `taken`.

    It comes from a register, so it stays set for one cycle too long: `limit` + 1 can be sent.
    `sent` and `room` are in the domain `sender`, and `taken` in `receiver`.
    """

    def __init__(self, limit: int, sent: Value, sender: str, taken: Value, receiver: str) -> None:
        bits = index_bits(limit + 2)
        self.submodules.taken = EventCounter(taken, bits, receiver, sender)
        count, self.room = Signal(bits, name="sent"), Signal(name="room")
        sync = getattr(self.sync, sender)
        sync += [
            count.eq(count + sent),
            self.room.eq(self.wire("in_flight", count - self.taken.count, bits) < limit),
        ]

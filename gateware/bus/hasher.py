"""What the buses share: the engine behind its input queues, and the base of a top module."""

from dataclasses import dataclass, replace

from litex.soc.interconnect.stream import Endpoint, PipeValid
from migen import Module

from hashsoc.gateware.bus.queues import InputQueues
from hashsoc.gateware.bus.selection import Selection
from hashsoc.gateware.bus.wiper import Wiper
from hashsoc.gateware.core.layouts import RESULT_BITS
from hashsoc.gateware.engine import build_engine
from hashsoc.gateware.logic import Logic, Value, lookup


def registered(module: Module, name: str, endpoint: Endpoint) -> Endpoint:
    """Adds a register stage behind `endpoint`, and returns the stage's output."""
    stage = PipeValid(endpoint.description)
    setattr(module.submodules, name, stage)
    module.comb += endpoint.connect(stage.sink)
    return stage.source


class Hasher(Logic):
    """`sink` takes beats of `beat_bits`, as `InputQueues` does. `source` is the engine's.

    With `selection.xof`, `squeezer` is the engine's `Squeezer`.
    """

    def __init__(
        self, selection: Selection, beat_bits: int, result_bits: int = RESULT_BITS
    ) -> None:
        engine, offers = replace(selection.trimmed, result_bits=result_bits), selection.offers
        port_bits, blocks = engine.port_bits(), [offer.algorithm.block_bytes for offer in offers]
        self.submodules.queues = queues = InputQueues(beat_bits, port_bits, engine.lanes, blocks)
        word = registered(self, "queued", queues.source)
        self.submodules.core = core = build_engine(engine, port_bits)
        self.sink, self.source = queues.sink, core.source
        if selection.xof:
            self.squeezer = core.inner

        places = [selection.engine.algorithms.index(offer.algorithm) for offer in offers]
        self.comb += [
            word.connect(core.sink, keep={"valid", "ready", "last", "data", "lane"}),
            core.sink.bits.eq(word.size << 3),
            core.sink.algorithm.eq(lookup(places, word.algorithm)),
        ]
        if hasattr(core.sink.payload, "digest_words"):
            self.comb += core.sink.digest_words.eq(lookup(selection.digest_words, word.algorithm))


@dataclass(frozen=True)
class Port:
    signal: Value
    is_output: bool
    meaning: str


class BusCore(Logic):
    """A top module. `ports` has all its ports by name, except the clock and the reset."""

    standard: str
    clock = "aclk"
    reset = "aresetn"
    reset_is_low = True
    wiper: Wiper

    def __init__(self) -> None:
        self.ports: dict[str, Port] = {}

    def input(self, name: str, value: Value, meaning: str) -> Value:
        self.ports[name] = Port(value, False, meaning)
        return value

    def output(self, name: str, value: Value, meaning: str) -> Value:
        self.ports[name] = Port(self.wire(name, value), True, meaning)
        return value

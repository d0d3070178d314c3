"""A reset from a register of its own, for a core that spreads over the whole chip.

In a SoC, an engine's reset is the OR of two signals that start near the DMA. The way to that gate
and on to the farthest unit takes more than a cycle.
"""

from typing import Any

from migen import If, ResetInserter, Signal
from migen.fhdl.tools import list_targets

from hashsoc.gateware.core import Core


class RegisteredReset(Core):
    """`core`, with its reset a cycle later. Until that has ended, no word goes in or out.

    The reset also lasts `longer` more cycles, which shifts the core's timetable by as many.
    """

    def __init__(self, core: Core, longer: int = 0) -> None:
        super().__init__(core.engine, len(core.sink.data), len(core.source.data))
        # Two registers, so that one can lie in the middle of the core and the other at its port.
        resetting, running = Signal(name="resetting", reset=1), Signal(name="running")
        release = [resetting.eq(0), running.eq(1)]
        if longer:
            left = Signal(max=longer + 1, name="reset_cycles_left", reset=longer)
            release = [If(left == 0, release).Else(left.eq(left - 1))]
        self.sync += release
        self.submodules.core = inner = _SoleReset()(core)
        self.comb += [
            inner.reset.eq(resetting),
            self.sink.connect(inner.sink, omit={"ready"}),
            self.sink.ready.eq(inner.sink.ready & running),
            inner.source.connect(self.source, omit={"valid"}),
            self.source.valid.eq(inner.source.valid & running),
        ]


class _SoleReset(ResetInserter):
    """Adds the input `reset`, and takes the module's registers off every other reset."""

    def transform_fragment(self, module: Any, fragment: Any) -> None:
        super().transform_fragment(module, fragment)
        for register in list_targets(fragment.sync["sys"]):
            register.reset_less = True

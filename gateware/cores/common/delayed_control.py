"""Control signals for a datapath that runs two cycles behind its `Timetable`."""

from collections.abc import Sequence

from litex.soc.interconnect.stream import Endpoint

from hashsoc.gateware.cores.common.timetable import Timetable
from hashsoc.gateware.family import Engine
from hashsoc.gateware.logic import Logic, Value

LAG = 2


class DelayedControl(Logic):
    """A block enters the state register `LAG` cycles after its `times.start`.

    That leaves time to prepare the block, and every control signal can come straight from a
    register, even if a pass begins in each cycle.
    """

    def __init__(
        self, engine: Engine, sink: Endpoint, starts: Sequence[int], initial_passes: int = 0
    ) -> None:
        final_passes = max(algorithm.final_blocks for algorithm in engine.algorithms)
        self.submodules.times = Timetable(
            engine, sink, starts, final_passes=final_passes, initial_passes=initial_passes
        )

    def later(self, name: str, value: Value, cycles: int = 0) -> Value:
        """Delays `value`, a signal of `times`, until `cycles` after its block enters the state."""
        return self.delay_by(name, value, LAG + cycles)

    def offer_results(self, port: Endpoint, showing: Value) -> None:
        """Lets `port` take a digest word whenever its lane is `showing`, the lane at the output."""
        result = self.times.result
        settled = result.valid
        for _ in range(LAG):
            settled = result.valid & self.delay("result_settling", settled)
        shown = self.wire("result_shown", settled & (result.lane == showing))
        self.comb += [
            result.connect(port, omit={"valid", "ready"}),
            port.valid.eq(shown),
            result.ready.eq(port.ready & shown),
        ]

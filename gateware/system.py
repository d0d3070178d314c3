"""The cycle counter, the millisecond strobe, and the firmware's status outputs."""

from litex.soc.interconnect.csr import AutoCSR, CSRField, CSRStatus, CSRStorage
from migen import If, Signal

from hashsoc.gateware.logic import Logic


class System(Logic, AutoCSR):
    """`millisecond` is a strobe. `skip` forces an extra one, for a simulator that has slept."""

    def __init__(self, clock_hz: int) -> None:
        self.millisecond = Signal(name="millisecond")
        self.skip = Signal(name="skip")
        self.cycles = CSRStatus(64, name="cycles", description="CPU cycles since reset.")
        self.show = CSRStorage(
            name="show",
            description="The firmware's state.",
            fields=[
                CSRField(
                    "idle", pulse=True, description="Nothing will happen until a byte arrives."
                ),
                CSRField("passed", description="Every engine passed its self-test."),
                CSRField("failed", description="An engine failed."),
            ],
        )

        period = clock_hz // 1000
        remaining = Signal(max=period, name="until_millisecond")
        self.sync += [
            self.cycles.status.eq(self.cycles.status + 1),
            remaining.eq(remaining - 1),
            If(remaining == 0, remaining.eq(period - 1)),
            self.millisecond.eq((remaining == 0) | self.skip),
        ]

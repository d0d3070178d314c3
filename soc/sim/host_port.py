"""The registers through which a simulated program reaches the computer that runs it.

A serial line would not do: it has no end of input, no exit status, and one stream each way.
"""

from litex.soc.interconnect.csr import AutoCSR, CSRField, CSRStatus, CSRStorage

from hashsoc.gateware.logic import Logic


class HostPort(Logic, AutoCSR):
    """harness/hosted/main.cpp carries out each call in the cycle of `call.re`."""

    def __init__(self) -> None:
        self.call = CSRStorage(
            name="call",
            description="Writing makes a call.",
            fields=[
                CSRField("byte", 8, description="Its argument."),
                CSRField("kind", 3, description="One of `HostCall`."),
            ],
        )
        self.answer = CSRStatus(32, name="answer", description="The latest `INPUT`'s byte, or -1.")

"""The clocks of an ECP5 board."""

from typing import Any

from litex.soc.cores.clock import ECP5PLL

from hashsoc.boards.support.clocks import PllClocks
from hashsoc.boards.support.design import VCO_HZ
from hashsoc.soc.plan import Plan

OUTPUTS_PER_PLL = 3
"""An ECP5 PLL has four outputs, and one of them is its feedback."""


class Clocks(PllClocks):
    """Makes the plan's clocks with ECP5 PLLs, whose VCOs all run at `VCO_HZ`."""

    def __init__(self, platform: Any, plan: Plan, reset_button: str, pressed: int = 1) -> None:
        self.oscillator = platform.request(platform.default_clk_name)
        self.oscillator_hz = 1e9 / platform.default_clk_period
        self._add_domains(plan, OUTPUTS_PER_PLL, platform.request(reset_button) == pressed)

    def _new_pll(self) -> ECP5PLL:
        pll = ECP5PLL()
        pll.vco_freq_range = VCO_HZ, VCO_HZ
        # LiteX feeds back through an output with the least divider that it may, but an output
        # carries only 400 MHz. With the phase detector at 25 MHz, the divider can be 2.
        pll.clko_div_range = 2, pll.clko_div_range[1]
        pll.pfd_freq_range = pll.pfd_freq_range[0], 25e6
        pll.register_clkin(self.oscillator, self.oscillator_hz)
        return pll

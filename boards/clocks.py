"""The clocks of an ECP5 board."""

from math import ceil
from typing import Any

from litex.soc.cores.clock import ECP5PLL
from migen import ClockDomain, Module

from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.soc.plan import Plan
from hashsoc.soc.soc import engine_domain

VCO_HZ = 550_000_000
"""Every clock is this over a whole number: 110, 91.7, 78.6, 68.8, 61.1, 55, 50 MHz and so on."""
OUTPUTS_PER_PLL = 3
"""The fourth feeds back."""
PLLS = 2


def achievable_hz(mhz: float) -> int:
    """The fastest clock that is not above `mhz`."""
    return VCO_HZ // ceil(VCO_HZ / (mhz * 1e6))


class Clocks(Module):
    """One clock net for each frequency of the plan."""

    def __init__(self, platform: Any, plan: Plan, reset_button: str) -> None:
        wanted = {"sys": plan.cpu_hz, "dma": plan.dma_hz}
        wanted |= {engine_domain(i): hz for i, hz in enumerate(plan.engine_hz)}
        frequencies = sorted(set(wanted.values()))
        if len(frequencies) > PLLS * OUTPUTS_PER_PLL:
            raise CatalogueError("these engines need more different clocks than the PLLs give")

        oscillator = platform.request(platform.default_clk_name)
        button = platform.request(reset_button)
        sources = {}
        for i, hz in enumerate(frequencies):
            if i % OUTPUTS_PER_PLL == 0:
                pll = ECP5PLL()
                pll.register_clkin(oscillator, 1e9 / platform.default_clk_period)
                self.submodules += pll
                self.comb += pll.reset.eq(button)
            sources[hz] = ClockDomain(f"pll{i}")
            self.clock_domains += sources[hz]
            pll.create_clkout(sources[hz], hz, margin=1e-6)

        for name, hz in wanted.items():
            domain = ClockDomain(name)
            self.clock_domains += domain
            self.comb += domain.clk.eq(sources[hz].clk), domain.rst.eq(sources[hz].rst)

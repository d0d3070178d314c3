"""The clocks of an ECP5 board."""

from typing import Any

from litex.soc.cores.clock import ECP5PLL
from migen import ClockDomain, Module

from hashsoc.boards.support.design import VCO_HZ, achievable_hz
from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.soc.plan import Plan
from hashsoc.soc.soc import engine_domain

__all__ = ["VCO_HZ", "Clocks", "achievable_hz"]

OUTPUTS_PER_PLL = 3
"""The fourth feeds back."""
PLLS = 2


class Clocks(Module):
    """One clock net for each frequency of the plan."""

    def __init__(self, platform: Any, plan: Plan, reset_button: str, pressed: int = 1) -> None:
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
                pll.vco_freq_range = VCO_HZ, VCO_HZ
                pll.register_clkin(oscillator, 1e9 / platform.default_clk_period)
                self.submodules += pll
                self.comb += pll.reset.eq(button == pressed)
            sources[hz] = ClockDomain(f"pll{i}")
            self.clock_domains += sources[hz]
            pll.create_clkout(sources[hz], hz, margin=1e-6)

        for name, hz in wanted.items():
            domain = ClockDomain(name)
            self.clock_domains += domain
            self.comb += domain.clk.eq(sources[hz].clk), domain.rst.eq(sources[hz].rst)

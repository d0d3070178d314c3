"""The part of clock generation that is the same on every FPGA family."""

from abc import ABC, abstractmethod
from typing import Any

from migen import ClockDomain, Module

from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.gateware.logic import Value
from hashsoc.soc.plan import Plan
from hashsoc.soc.soc import engine_domain

PLLS = 2
"""The number of PLLs that the CPU, the DMA and the engines may use. A PHY may use more."""


class PllClocks(Module, ABC):
    """Drives the SoC's clock domains from PLLs. A subclass supplies its FPGA family's PLL."""

    def _add_domains(self, plan: Plan, outputs_per_pll: int, reset: Value) -> None:
        """Adds the plan's clock domains. Those of equal frequency share one PLL output."""
        wanted = {"sys": plan.cpu_hz, "dma": plan.dma_hz}
        wanted |= {engine_domain(i): hz for i, hz in enumerate(plan.engine_hz)}
        frequencies = sorted(set(wanted.values()))
        if len(frequencies) > PLLS * outputs_per_pll:
            raise CatalogueError("these engines need more different clocks than the PLLs give")

        sources = {}
        for i, hz in enumerate(frequencies):
            if i % outputs_per_pll == 0:
                pll = self._pll(reset)
            sources[hz] = self._source_domain(f"pll{i}", hz)
            pll.create_clkout(sources[hz], hz, margin=1e-6)

        for name, hz in wanted.items():
            domain = ClockDomain(name)
            self.clock_domains += domain
            self.comb += domain.clk.eq(sources[hz].clk), domain.rst.eq(sources[hz].rst)

    def _pll(self, reset: Value) -> Any:
        pll = self._new_pll()
        self.submodules += pll
        self.comb += pll.reset.eq(reset)
        return pll

    @abstractmethod
    def _new_pll(self) -> Any:
        """Returns a LiteX PLL whose input is connected to the board's oscillator."""

    def _source_domain(self, name: str, hz: float) -> ClockDomain:
        """Adds a domain whose clock is a net of its own, such as a PLL output."""
        domain = ClockDomain(name)
        self.clock_domains += domain
        return domain

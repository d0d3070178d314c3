"""The clocks of an Artix-7 board."""

from typing import Any

from litex.soc.cores.clock import S7PLL
from migen import ClockDomain, Instance, Module

from hashsoc.boards.support.board import Board
from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.gateware.logic import Value
from hashsoc.soc.plan import Plan
from hashsoc.soc.soc import engine_domain

OUTPUTS_PER_PLL = 6
PLLS = 2
"""For the plan. The PHY may take two more, and the smallest part has five."""


class Artix7Clocks(Module):
    """One clock net for each frequency of the plan. `nets` gives every clock's MHz by its name."""

    def __init__(self, platform: Any, plan: Plan, board: Board) -> None:
        wanted = {"sys": plan.cpu_hz, "dma": plan.dma_hz}
        wanted |= {engine_domain(i): hz for i, hz in enumerate(plan.engine_hz)}
        frequencies = sorted(set(wanted.values()))
        if len(frequencies) > PLLS * OUTPUTS_PER_PLL:
            raise CatalogueError("these engines need more different clocks than the PLLs give")

        # A pin reaches only the PLL of its own clock region, and a global buffer reaches all.
        self.nets: dict[str, float] = {}
        self.oscillator_hz = 1e9 / platform.default_clk_period
        self.oscillator = self._domain("oscillator", self.oscillator_hz).clk
        pin = platform.request(platform.default_clk_name)
        self.specials += Instance("BUFG", i_I=pin, o_O=self.oscillator)

        reset = platform.request(board.reset_button) == board.pressed
        if board.reference_mhz:
            hz, pll = board.reference_mhz * 1e6, self._pll(reset)
            pll.create_clkout(self._domain("reference", hz), hz, margin=1e-6, with_reset=False)
            reset = ~pll.locked  # So the PHY leaves its reset with its clock running.

        sources = {}
        for i, hz in enumerate(frequencies):
            if i % OUTPUTS_PER_PLL == 0:
                pll = self._pll(reset)
            sources[hz] = self._domain(f"pll{i}", hz)
            pll.create_clkout(sources[hz], hz, margin=1e-6)

        for name, hz in wanted.items():
            domain = ClockDomain(name)
            self.clock_domains += domain
            self.comb += domain.clk.eq(sources[hz].clk), domain.rst.eq(sources[hz].rst)

    def add_phy(self, phy: Any, mhz: float) -> None:
        """Takes note of the clocks that one of LiteEth's PHYs makes."""
        for domain in vars(phy.crg).values():
            if isinstance(domain, ClockDomain):
                self._keep(domain, mhz)

    def _pll(self, reset: Value) -> S7PLL:
        pll = S7PLL()
        pll.register_clkin(self.oscillator, self.oscillator_hz)
        self.submodules += pll
        self.comb += pll.reset.eq(reset)
        return pll

    def _domain(self, name: str, hz: float) -> ClockDomain:
        domain = ClockDomain(name)
        self.clock_domains += domain
        self._keep(domain, hz / 1e6)
        return domain

    def _keep(self, domain: ClockDomain, mhz: float) -> None:
        """Constraints name the net, so synthesis must leave it its name."""
        domain.clk.attr.add(("keep", "true"))
        self.nets[domain.clk.name_override] = mhz

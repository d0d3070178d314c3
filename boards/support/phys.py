"""LiteEth's PHYs, for `Board.ethernet`."""

from collections.abc import Callable
from typing import Any

RTL8211E_RESET_CYCLES = 2**21
"""Of the CPU's clock. The chip needs 10 ms, which this gives at up to 209 MHz."""


def ecp5_rgmii(**delays: float) -> Callable[[Any], Any]:
    """Selects a gigabit-only PHY. Set `rx_delay` or `tx_delay` to 0 if the chip adds it."""

    def make(platform: Any) -> Any:
        from liteeth.phy.ecp5rgmii import LiteEthPHYRGMII

        pads = platform.request("eth_clocks", 0), platform.request("eth", 0)
        return LiteEthPHYRGMII(*pads, with_inband_status=False, **delays)

    return make


def artix7_rgmii(platform: Any) -> Any:
    """Makes a gigabit-only PHY. Its input delays need a `reference` clock of 200 MHz."""
    from liteeth.phy.s7rgmii import LiteEthPHYRGMII
    from migen import ClockSignal, Instance, ResetSignal

    pads = platform.request("eth_clocks", 0), platform.request("eth", 0)
    phy = LiteEthPHYRGMII(*pads, hw_reset_cycles=RTL8211E_RESET_CYCLES)
    phy.specials += Instance("IDELAYCTRL", i_REFCLK=ClockSignal("reference"), i_RST=ResetSignal())
    return phy


def mii(platform: Any) -> Any:
    """Makes a 100 Mbit/s PHY. The chip has no crystal, and needs a 25 MHz `reference` clock."""
    from liteeth.phy.mii import LiteEthPHYMII
    from migen import ClockSignal

    clocks = platform.request("eth_clocks", 0)
    phy = LiteEthPHYMII(clocks, platform.request("eth", 0))
    phy.comb += platform.request("eth_ref_clk").eq(ClockSignal("reference"))
    for pad in (clocks.rx, clocks.tx):
        platform.add_period_constraint(pad, 1e9 / phy.rx_clk_freq)
    return phy

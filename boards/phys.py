"""LiteEth's PHYs, for `Board.ethernet`."""

from collections.abc import Callable
from typing import Any


def ecp5_rgmii(**delays: float) -> Callable[[Any], Any]:
    """Gigabit only. `rx_delay` and `tx_delay` are 0 where the board's PHY chip adds its own."""

    def make(platform: Any) -> Any:
        from liteeth.phy.ecp5rgmii import LiteEthPHYRGMII

        pads = platform.request("eth_clocks", 0), platform.request("eth", 0)
        return LiteEthPHYRGMII(*pads, with_inband_status=False, **delays)

    return make

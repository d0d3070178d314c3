"""Maps each clock domain's logic to LUTs on its own.

ABC knows of no clocks. To save LUTs it lets every path in a module grow as long as the longest,
which in an SoC is one of the CPU's clock. So each other domain's logic is moved into a module of
its own for that step, and is then held to its own longest path.
"""

import re
from collections.abc import Sequence

CPU_CLOCK = "sys_clk"
# A rule for Yosys's `select`: a cone of logic ends at registers, block RAMs and write ports.
WITHIN_A_CYCLE = "-TRELLIS_FF,DP16KD,PDPW16KD,EHXPLLL:-TRELLIS_DPR16X4[WCK,WRE,WAD,DI]"
LOGIC = "t:$_*_ t:$lut t:CCU2C t:TRELLIS_DPR16X4 %u %u %u"


def clock_nets(verilog: str) -> list[str]:
    """Returns the clocks of LiteX's domains in `verilog`, without the CPU's."""
    return sorted(set(re.findall(r"always @\(posedge (\w+_clk)\)", verilog)) - {CPU_CLOCK})


def separate(nets: Sequence[str]) -> list[str]:
    """Returns the Yosys commands that move the logic before and after each clock's registers."""
    before = f"@registers %ci1:+[DI,CE,LSR] t:TRELLIS_FF %d %ci*:{WITHIN_A_CYCLE}"
    after = f"@registers %co1:+[Q] t:TRELLIS_FF %d %co*:{WITHIN_A_CYCLE}"
    steps = []
    for net in nets:
        steps += [
            f"select -set registers w:{net} %a %co1:+TRELLIS_FF[CLK] t:TRELLIS_FF %i",
            f'setattr -set submod "{net}_logic" {before} {after} %u {LOGIC} %i',
        ]
    return [*steps, "submod -hidden"]  # Flattening then gives back the names of the nets.

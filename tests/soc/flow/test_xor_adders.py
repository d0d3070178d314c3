"""An adder that asks for it gets its XOR in the carry cells.

`test_the_bench_passes_on_the_ecp5_netlist` simulates such cells, in Skein's pipeline.
"""

import json
from collections import Counter

import pytest

from hashsoc.soc.flow import ecp5

VERILOG = """
module top(input [63:0] a, b, c, output [63:0] {name});
    assign {name} = a + (b ^ c);
endmodule
"""


@pytest.mark.full
@pytest.mark.parametrize(("name", "luts"), [("ring_xor_sum_1", 0), ("sum", 64)])
def test_only_the_named_sum_needs_no_luts(tmp_path, name, luts):
    (tmp_path / "top.v").write_text(VERILOG.format(name=name))
    ecp5.synthesise(tmp_path, "top")
    cells = json.loads((tmp_path / "top.json").read_text())["modules"]["top"]["cells"]
    assert Counter(cell["type"] for cell in cells.values()) == Counter(CCU2C=32, LUT4=luts)

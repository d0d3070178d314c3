"""A fast clock's logic stays shallow beside a slow clock's."""

import json
from functools import cache

from hashsoc.soc.flow import ecp5, synthesis

# `seen` is smallest as a chain of OR gates. `mixed` is deep however it is mapped.
VERILOG = """
module top(input sys_clk, fast, input [47:0] a, output reg [47:0] seen, output reg mixed);
    reg [47:0] near, far;
    integer i;
    wire dma_clk = fast;
    always @(posedge dma_clk) begin
        near <= a;
        for (i = 0; i < 48; i = i + 1) seen[i] <= |(near & (2 << i) - 48'd1);
    end
    always @(posedge sys_clk) begin
        far <= a;
        mixed <= scrambled[31];
    end
    reg [31:0] scrambled;
    integer j;
    always @* begin
        scrambled = far[31:0];
        for (j = 0; j < 8; j = j + 1) scrambled = (scrambled + far[47:16]) ^ (scrambled >> 29);
    end
endmodule
"""


def lut_levels(folder, clock):
    """The most LUTs before a flip-flop of `clock`."""
    top = json.loads((folder / "top.json").read_text())["modules"]["top"]
    cells = [(cell["type"], cell["connections"]) for cell in top["cells"].values()]
    inputs = {pins["Z"][0]: [pins[p][0] for p in "ABCD"] for kind, pins in cells if kind == "LUT4"}

    @cache
    def levels(bit):
        return 1 + max(map(levels, inputs[bit])) if bit in inputs else 0

    clocked = [pins for _, pins in cells if pins.get("CLK") == top["ports"][clock]["bits"]]
    return max(levels(bit) for pins in clocked for p in ("DI", "LSR") for bit in pins[p])


def test_a_domain_is_held_to_its_own_longest_path(tmp_path):
    (tmp_path / "top.v").write_text(VERILOG)
    synthesis.run_yosys(ecp5.synthesis_script(["top.v"], "top"), tmp_path, 300)
    together = lut_levels(tmp_path, "fast")
    ecp5.synthesise(tmp_path, "top")
    assert 2 * lut_levels(tmp_path, "fast") <= together

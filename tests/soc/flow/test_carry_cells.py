"""Logic in front of an adder moves into its carry cells, with the real tools."""

import json
import re

import pytest

from hashsoc.gateware.flow_hints import IN_CARRY
from hashsoc.soc.flow import ecp5, tools
from hashsoc.soc.flow.ecp5 import carry_cells
from tests.boards import netlist

K = "8'h5c"
# Each sum's operands, and whether any LUT stays outside the carry cells.
SUMS = {
    "ch": ("a", "b & c ^ ~b & d", False),
    "maj": ("b & c ^ b & d ^ c & d", "a", False),
    "constant": (f"a ^ b ^ {K}", f"(a & b | {K} & (a | b)) << 1", False),
    "two_way_xor": ("a", "b ^ c", False),
    "three_way_xor": ("a", "b ^ c ^ d", True),
    "shared": ("a", "b & c", True),
}
BITS = 8 * len(SUMS)
BENCH = f"""
module bench;
    reg [{BITS - 1}:0] w, x, y, z;
    wire [{BITS + 7}:0] expected, got;
    top source(w, x, y, z, expected);
    netlist result(.w(w), .x(x), .y(y), .z(z), .out(got));
    integer seed = 1, wrong = 0;
    initial begin
        repeat (1000) begin
            {{w, x, y, z}} = {{{", ".join(["$random(seed)"] * len(SUMS))}}};
            #1 wrong += got !== expected;
        end
        $display("%0d wrong", wrong);
    end
endmodule
"""


def adder(index, name):
    first, second, _ = SUMS[name]
    at = f"[{8 * index} +: 8]"
    return f"""
    if (1) begin : {name}
        wire [7:0] a = w{at}, b = x{at}, c = y{at}, d = z{at};
        wire [7:0] first = {first}, second{IN_CARRY} = {second};
        assign out{at} = first + second{IN_CARRY};
    end"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sums")
    (folder / "top.v").write_text(f"""
module top(input [{BITS - 1}:0] w, x, y, z, output [{BITS + 7}:0] out);
    generate {"".join(adder(*each) for each in enumerate(SUMS))} endgenerate
    assign out[{BITS} +: 8] = shared.second{IN_CARRY};
endmodule""")
    ecp5.synthesise(folder, "top")
    return folder


def test_only_logic_that_fits_and_has_no_other_use_moves(folder):
    top = json.loads((folder / "top.json").read_text())["modules"]["top"]
    luts = [cell["connections"] for cell in top["cells"].values() if cell["type"] == "LUT4"]
    read = {pins[pin][0] for pins in luts for pin in "ABCD"}
    in_the_middle = top["ports"]["x"]["bits"][4::8]
    assert [bit in read for bit in in_the_middle] == [stays for *_, stays in SUMS.values()]


def test_the_netlist_does_what_its_source_does(folder):
    netlist.write_verilog(folder, "top")
    (folder / "bench.sv").write_text(BENCH)
    sources = ["bench.sv", "top.v", "netlist.v", *netlist.cell_models(folder)]
    tools.run([tools.IVERILOG.path(), "-g2012", "-DNO_INCLUDES", "-sbench", *sources], folder)
    assert re.search(r"^0 wrong", tools.run([tools.VVP.path(), "a.out"], folder), re.M)


def test_a_design_that_names_no_operand_keeps_its_hash():
    assert carry_cells.parameters("wire ch;") == []
    assert carry_cells.parameters(f"wire ch{IN_CARRY};") == [carry_cells.VERSION]

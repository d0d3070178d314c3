"""Maps `a + (b ^ c)` to an ECP5's carry cells alone, where the sum's wire has `NAME` in its name.

A carry cell has inputs to spare for the XOR, but Yosys gives that a LUT, and so a second wire.
The gateware asks for each such adder by name, because most XORs also feed other logic, and then
this mapping only adds wires. The sum must have 64 bits, and the XOR must be written within it.
"""

from pathlib import Path

NAME = "xor_sum"
"""A netlist's hash covers this name, but not the rule. So change both together."""

PATTERN = """
module xor_adder (input [63:0] A, B, C, output [63:0] Y);
    assign Y = A + (B ^ C);
endmodule
"""
# With D high, INIT's upper half gives the sum's bit before the carry: A ^ B ^ C. Where that is 0,
# the carry out comes from INIT's lowest four bits, which give A.
RULE = """
module xor_adder (input [63:0] A, B, C, output [63:0] Y);
    wire [32:0] carries;
    assign carries[0] = 0;
    genvar i;
    for (i = 0; i < 64; i = i + 2) begin:pair
        CCU2C #(.INIT0(16'h96AA), .INIT1(16'h96AA), .INJECT1_0("NO"), .INJECT1_1("NO")) bits (
            .A0(A[i]), .B0(B[i]), .C0(C[i]), .D0(1'b1), .S0(Y[i]),
            .A1(A[i+1]), .B1(B[i+1]), .C1(C[i+1]), .D1(1'b1), .S1(Y[i+1]),
            .CIN(carries[i/2]), .COUT(carries[i/2+1]));
    end
endmodule
"""


def add_to(script: str, folder: Path) -> str:
    """Returns `script`, with this mapping after its `proc` if the Verilog in `folder` wants it."""
    if "synth_ecp5" not in script or all(NAME not in v.read_text() for v in folder.glob("*.v")):
        return script
    (folder / "xor_adder.pattern").write_text(PATTERN)
    (folder / "xor_adder.techmap").write_text(RULE)
    find = f"extract -map xor_adder.pattern w:*{NAME}* %ci6:+$add,$xor"
    return script.replace("proc;", f"proc; {find}; techmap -map xor_adder.techmap t:xor_adder;", 1)

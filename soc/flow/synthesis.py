"""The Yosys steps that are the same for every FPGA family, and the cache of netlists."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from hashsoc.soc.flow import xor_adders, yowasp
from hashsoc.soc.flow.cache import cached, fingerprint
from hashsoc.soc.flow.tools import Notify

# Yosys would merge a sum of many words into a tree of LUTs, which is larger and has many more wires
# than a carry chain for each addition. It leaves alone the cells that this rule makes.
ADDER_RULE = r"""
(* techmap_celltype = "$add $sub" *)
module adder (A, B, Y);
    parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
    parameter _TECHMAP_CELLTYPE_ = "";
    localparam [0:0] MINUS = _TECHMAP_CELLTYPE_ == "$sub";
    input [A_WIDTH-1:0] A;
    input [B_WIDTH-1:0] B;
    output [Y_WIDTH-1:0] Y;
    wire [Y_WIDTH-1:0] differences, carries;
    wire _TECHMAP_FAIL_ = Y_WIDTH < 32;
    \$alu #(.A_SIGNED(A_SIGNED), .B_SIGNED(B_SIGNED),
            .A_WIDTH(A_WIDTH), .B_WIDTH(B_WIDTH), .Y_WIDTH(Y_WIDTH))
        _TECHMAP_REPLACE_ (.A(A), .B(B), .CI(MINUS), .BI(MINUS),
                           .Y(Y), .X(differences), .CO(carries));
endmodule
"""


def sources(folder: Path) -> list[Path]:
    """Returns the Verilog files and memory images in `folder`."""
    return sorted([*folder.glob("*.v"), *folder.glob("*.init")])


def first_steps(names: Sequence[str], top: str) -> list[str]:
    """Returns the Yosys commands that read these Verilog files and apply `ADDER_RULE` to `top`."""
    return [
        f"read_verilog {' '.join(names)}",
        f"proc; wreduce {top}; techmap -map adder.techmap {top}",  # The CPU keeps its own adders.
    ]


def run_yosys(script: str, folder: Path, seconds: float) -> None:
    """Runs a script that contains `first_steps`, with `folder` as the working directory."""
    (folder / "adder.techmap").write_text(ADDER_RULE)
    yowasp.run("yosys", ["-p", xor_adders.add_to(script, folder)], folder, "yosys", seconds)


def cached_netlist(
    folder: Path,
    inputs: Sequence[Path],
    parameters: Sequence[str],
    synthesise: Callable[[Path], None],
    notify: Notify,
) -> Path:
    """Returns the cache folder in which `synthesise` ran on copies of `inputs`, now or earlier.

    `parameters` must hold everything else that affects the netlist. Yosys's log is copied to
    `folder`.
    """

    def build(place: Path) -> None:
        notify("synthesising")
        for source in inputs:
            shutil.copy(source, place)
        synthesise(place)

    netlist = cached("netlists", fingerprint([*parameters, *inputs]), build)
    shutil.copy(netlist / "yosys.log", folder)
    return netlist

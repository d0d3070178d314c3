"""Two more outputs of the simulated VexRiscv, through which the harness watches a program.

Both variants of the CPU have these signals. Watching them costs the program no cycles.
"""

from pathlib import Path

PROBES = {
    "stack_pointer": "RegFilePlugin_regFile[2]",
    "finished_address": "lastStageIsFiring ? lastStagePc : 0",
}
"""The second is the address of the instruction that ends in this cycle, or 0 if none does."""


def add_probes(folder: Path) -> None:
    """Edits the copy of the CPU's Verilog in `folder`."""
    (source,) = folder.glob("VexRiscv*.v")
    before, start, rest = source.read_text().partition("module VexRiscv (\n")
    body, end, after = rest.partition("endmodule")
    ports = "".join(f"  output [31:0] {name},\n" for name in PROBES)
    values = "".join(f"  assign {name} = {value};\n" for name, value in PROBES.items())
    source.write_text(before + start + ports + body + values + end + after)

"""Exported Verilog has nothing to fold away, and has the logic of LiteX's for the same module."""

import re

import pytest
from litex.gen.fhdl.verilog import convert as litex_convert
from migen import ClockDomain, Signal

from hashsoc.gateware import catalogue
from hashsoc.gateware.bus.axi_lite import AxiLite
from hashsoc.gateware.bus.axi_stream import AxiStream
from hashsoc.gateware.bus.selection import select
from hashsoc.soc.export import export, verilog
from hashsoc.soc.export.netlist import Netlist
from hashsoc.soc.flow import tools, yowasp
from hashsoc.soc.naming import stable_names

UNTIDY = {
    "an alias": r"^(assign|always @\*) (?!m_axis|s_axi|wb_|source_|sink_)\w+ = [a-z]\w*;",
    "a constant condition": r"if \(\d+'[dh]\w+\)|\d'[dh]\w+ \?",
    "a constant key": r"case \(\d+'[dh]\w+\)",
    "a case with only a default": r"case \(.*\)\s+default",
    "a name that says nothing": r"^(wire|reg) .*signal(_\d+)?;",
}
# Inferring a clock enable would change the wires on a register's feedback path.
PREPARE = "proc; memory -nomap -nordff; memory_map; opt -nodffe -nosdff -sat; splitnets"
PROVE = "equiv_make gold gate both; equiv_simple -short both; equiv_induct -seq 1 both"


def untidiness(text):
    return [name for name, pattern in UNTIDY.items() if re.search(pattern, text, re.M)]


def test_nothing_is_left_to_fold():
    core = export(catalogue.find_engine("sha256:x1"), bus="axi-lite")
    assert untidiness(core.files[core.source]) == []
    sample = "assign a = b;\nif (1'd1)\ncase (1'd0)\n    default: ;\nwire signal_1;"
    assert untidiness(sample) == [*UNTIDY]


def test_names_and_comments_are_no_part_of_a_design():
    engine = catalogue.find_engine("sha256:x1")
    core = export(engine, name="one")
    text = core.files[core.source]
    assert core.design == export(engine, name="another").design
    assert core.design == verilog.without_names(re.sub(r"\bbusy\b", "occupied // \n", text))
    assert core.design != verilog.without_names(text.replace("h1 <=", "h2 <="))


def both_texts(engine, width, xof):
    """Ours, and LiteX's with the same names for the signals that are left in ours."""
    selection = select(catalogue.find_engine(engine), xof=xof)
    with stable_names():
        top = AxiStream(selection, width) if width else AxiLite(selection)
        ports = {"clk": Signal(), "rst": Signal()} | {n: p.signal for n, p in top.ports.items()}
        outputs = {name for name, port in top.ports.items() if port.is_output}
        netlist = Netlist(top, "gate", ports, outputs, verilog.AS_IN_A_SOC)
        ours, names = verilog.module_text("gate", netlist), netlist.names
        for item in names.parts:
            narrowed = netlist.width(item) == 1 and isinstance(item, Signal) and len(item) > 1
            item.name_override = names.final.get(item, f"gone{item.duid}")
            if narrowed:  # So that `splitnets` gives its bit the name that LiteX's has.
                ours = re.sub(rf"\b{item.name_override}\b", rf"\\{item.name_override}[0] ", ours)
        for name, signal in ports.items():
            signal.name_override = name
        domain = ClockDomain("sys")
        domain.clk, domain.rst = ports["clk"], ports["rst"]
        top._fragment.clock_domains.append(domain)
        theirs = litex_convert(top._fragment, set(ports.values()), name="gold", regular_comb=False)
    return ours, theirs


def prove(folder, ours, theirs):
    for name, text in {"gate.v": ours, "gold.v": theirs.main_source, **theirs.data_files}.items():
        (folder / name).write_text(text)
    script = f"read_verilog gate.v gold.v; {PREPARE}; {PROVE}; equiv_status -assert both"
    yowasp.run("yosys", ["-p", script], folder, "yosys")


@pytest.mark.full
@pytest.mark.parametrize(
    ("engine", "width", "xof"), [("sha256:x1", None, False), ("ascon:x1", 64, True)]
)
def test_the_tidying_changes_no_logic(engine, width, xof, tmp_path):
    prove(tmp_path, *both_texts(engine, width, xof))


@pytest.mark.full
def test_the_proof_fails_for_other_logic(tmp_path):
    ours, theirs = both_texts("ascon:x1", 64, False)
    with pytest.raises(tools.ToolError):
        prove(tmp_path, ours.replace("= 8'd240;", "= 8'd241;"), theirs)
    assert "unproven $equiv" in (tmp_path / "yosys.log").read_text()

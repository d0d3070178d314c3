"""The placer with the real tools, beside nextpnr's own flow on the same netlist."""

import json
import re
import shutil
from collections import Counter

import pytest

from hashsoc.soc.flow import ecp5, tools, yowasp
from hashsoc.soc.flow.ecp5 import placer, routed_timing
from hashsoc.soc.flow.ecp5.placer.grid import BLOCK_RAM, LOGIC, MULTIPLIER, Grid
from hashsoc.soc.flow.report import Routed

PART = "LFE5U-25F-6BG381C"
CLOCKS = {"fast": 120, "slow": 50}
# Every kind of cell that a SoC has, and flip-flops with many different controls.
VERILOG = """
module top(input fast, slow, in, output reg out, output reg other);
    reg [63:0] a, b, sum;
    reg [7:0] queue[0:15], word;
    always @(posedge fast) begin
        {a, b} <= {a, b, in};
        sum <= a + b;
        if (a[9]) queue[a[3:0]] <= b[7:0];
        word <= queue[b[11:8]];
        out <= sum[63] ^ word[a[2:0]];
    end
    reg [31:0] shifted, product, held;
    (* no_rw_check *) reg [8:0] memory[0:2047];
    reg [8:0] read;
    integer i;
    always @(posedge slow) begin
        shifted <= {shifted, in};
        product <= shifted[15:0] * shifted[31:16];
        for (i = 0; i < 32; i = i + 1)
            if (shifted[i % 5]) held[i] <= 0; else if (shifted[8 + i % 7]) held[i] <= product[i];
        if (shifted[20]) memory[shifted[10:0]] <= held[8:0];
        read <= memory[shifted[21:11]];
        other <= ^{read, held};
    end
endmodule
"""
PINS = {"fast": "G2", "slow": "H2", "in": "M1", "out": "L4", "other": "B2"}
LPF = "".join(f'LOCATE COMP "{port}" SITE "{pin}";\n' for port, pin in PINS.items())
LPF += "".join(f'FREQUENCY PORT "{port}" {mhz} MHz;\n' for port, mhz in CLOCKS.items())
RESULTS = ["--report", "report.json", "--sdf", "top.sdf", "--textcfg", "top.config"]


def nextpnr(folder, *arguments):
    files = ["--json", "top.json", "--lpf", "top.lpf", "--timing-allow-fail"]
    yowasp.run("nextpnr-ecp5", [*ecp5.device_flags(PART), *files, *arguments], folder, "nextpnr")


def place(packed, folder, seed):
    shutil.copytree(packed, folder, dirs_exist_ok=True)

    def mhz(net):
        return next(mhz for name, mhz in CLOCKS.items() if name in net)

    (folder / "top.lpf").write_text(LPF + placer.place(folder / "top.json", PART, mhz, seed, 600))
    return folder


def sites(folder):
    cells = json.loads((folder / "top.json").read_text())["modules"]["top"]["cells"]
    return {name: cell["attributes"].get("BEL") for name, cell in cells.items()}


def achieved(folder, corrected):
    report = shutil.copy(folder / "report.json", folder / "copy.json")
    if corrected:
        routed_timing.correct(report, folder / "top.sdf", is_5g=False)
    return {name: t.achieved_mhz for name, t in Routed.read(report, 1, CLOCKS).clocks.items()}


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    folder = tmp_path_factory.mktemp("usual")
    (folder / "top.v").write_text(VERILOG)
    (folder / "top.lpf").write_text(LPF)
    ecp5.synthesise(folder, "top")
    nextpnr(folder, *RESULTS)
    return folder


@pytest.fixture(scope="module")
def packed(usual, tmp_path_factory):
    folder = tmp_path_factory.mktemp("packed")
    for name in ("top.json", "top.lpf"):
        shutil.copy(usual / name, folder)
    nextpnr(folder, "--pack-only", "--write", "top.json")
    return folder


@pytest.fixture(scope="module")
def ours(packed, tmp_path_factory):
    folder = place(packed, tmp_path_factory.mktemp("ours"), 1)
    nextpnr(folder, *placer.NEXTPNR, *RESULTS)
    return folder


@pytest.mark.parametrize(
    ("size", "counts"), [(25, (3036, 56, 28)), (45, (5481, 108, 72)), (85, (10455, 208, 156))]
)
def test_the_grid_has_every_site_of_the_data_sheet(size, counts):
    letters = "".join(Grid.of(f"LFE5U-{size}F-6BG381C").rows())
    assert tuple(map(letters.count, (LOGIC, BLOCK_RAM, MULTIPLIER))) == counts


def test_the_cells_have_the_settings_of_nextpnrs_own_flow(usual, ours):
    """The tie-offs of unused inputs are among them. Nothing else would show that one is lost."""

    def settings(folder):
        text = (folder / "top.config").read_text()
        # These are left out or renamed, as they depend on the site or on the routing.
        text = re.sub(r".*(SLICE.\.([A-D]\dMUX|GSR|CEMUX)|: (CLK|LSR)\d\.).*", "", text)
        text = re.sub(r"CIB\.J(CLK|LSR)\dMUX 0", "CIB.JCE 1", text)  # These two are inverted.
        text = re.sub(r"\b(SLICE|EBR|CIB\.J|MULT18_)\w+", r"\1", text)
        text = re.sub(r"(REG|INJECT1_)\d", r"\1", text)
        return Counter(re.findall(r"^enum: (?!SLICE\.MODE LOGIC)(.*)", text, re.M))

    expected = settings(usual)
    assert {"CIB.J 0", "CIB.J 1", "SLICE.MODE CCU2", "SLICE.MODE DPRAM"} <= set(expected)
    assert settings(ours) == expected


def test_the_router_swaps_only_those_inputs_of_a_carry_cell_that_it_may(usual, ours):
    """Those are A with B, and C with D. The first four bits of INIT then keep their count of 1s."""

    def carry_functions(folder):
        return Counter(
            (init[-4:].count("1"), init.count("1"))
            for tile in (folder / "top.config").read_text().split("\n.tile ")
            for letter in re.findall(r"SLICE(.)\.MODE CCU2", tile)
            for init in re.findall(rf"SLICE{letter}\.K.\.INIT (\d+)", tile)
        )

    assert carry_functions(usual).total() > 64
    assert carry_functions(ours) == carry_functions(usual)


def test_nextpnr_refuses_an_illegal_placement(ours, tmp_path):
    shutil.copytree(ours, tmp_path, dirs_exist_ok=True)
    design = json.loads((tmp_path / "top.json").read_text())
    cells = design["modules"]["top"]["cells"].values()
    by_clock = {c["connections"]["CLK"][0]: c for c in cells if c["type"] == "TRELLIS_FF"}
    for half, cell in enumerate(by_clock.values()):
        cell["attributes"]["BEL"] = f"X70/Y48/SLICEA.FF{half}"
    (tmp_path / "top.json").write_text(json.dumps(design))
    with pytest.raises(tools.ToolError, match="is not valid for cell"):
        nextpnr(tmp_path, *placer.NEXTPNR)


def test_a_seed_decides_the_placement(packed, ours, tmp_path):
    assert sites(place(packed, tmp_path / "same", 1)) == sites(ours)
    assert sites(place(packed, tmp_path / "other", 2)) != sites(ours)


def test_the_corrected_timing_is_nextpnrs_where_that_needs_no_correction(usual):
    assert achieved(usual, corrected=True) == pytest.approx(achieved(usual, False), abs=0.02)


def test_each_slice_of_a_carry_chain_counts_once(usual, ours):
    counted_twice, corrected = (1e3 / achieved(ours, each)["fast"] for each in (False, True))
    assert counted_twice - corrected == pytest.approx(31 * 0.071, abs=0.3)
    assert achieved(ours, corrected=True)["fast"] > 0.9 * achieved(usual, False)["fast"]

"""Block RAMs' output registers and their delays on a 5G part, with the real tools."""

import json
import random
import re
import shutil

import pytest

from hashsoc.soc.flow import ecp5, tools, yowasp
from hashsoc.soc.flow.ecp5 import rom, routed_timing
from hashsoc.soc.flow.report import Routed
from tests.boards import netlist

READ, LOAD = "word <= memory[from];", "held <= word;"
# Each memory: its bits, its depth, what happens on the clock `fast`, and its ports' REGMODEs.
MEMORIES = {
    "queue": (36, 512, READ + LOAD, ["OUTREG", "OUTREG"]),
    "wide_enabled": (36, 512, f"{READ} if (load) {LOAD}", ["OUTREG", "OUTREG"]),
    "buffer": (18, 1024, READ + LOAD, ["NOREG", "OUTREG"]),
    "enabled": (18, 1024, f"if (read) begin {READ} {LOAD} end", ["NOREG", "OUTREG"]),
    "loads_without_reading": (9, 2048, f"if (read) {READ} {LOAD}", ["NOREG", "NOREG"]),
    "reset_port": (9, 2048, f"word <= load ? 0 : memory[from]; {LOAD}", ["NOREG", "NOREG"]),
    "shared": (9, 2048, READ + LOAD, ["NOREG", "NOREG"]),
    "inverted": (9, 2048, f"{READ} if (!load) {LOAD}", ["NOREG", "OUTREG"]),
    "cleared": (9, 2048, f"{READ} held <= load ? word : 0;", ["NOREG", "NOREG"]),
    "tapped": (9, 2048, f"{READ} held <= {{word[0] ^ load, word[7:0]}};", ["NOREG", "NOREG"]),
    "preset": (9, 2048, READ + LOAD, ["NOREG", "NOREG"]),
    "two_enables": (
        9,
        2048,
        f"{READ} if (load) held[0] <= word[0]; held[8:1] <= word[8:1];",
        ["NOREG", "NOREG"],
    ),
    "other_clock": (9, 2048, f"{READ} end always @(posedge slow) begin {LOAD}", ["NOREG", "NOREG"]),
}
MORE = {
    "preset": "initial held = 1;",
    "buffer": "reg [17:0] q = 0; always @(posedge slow) q <= memory[to]; assign extra[17:0] = q;",
    "shared": "assign extra[18] = ^word;",
}
BENCH = """
module bench;
    reg slow = 0, fast = 0, read = 0, load = 0;
    reg [3:0] write = 0;
    reg [10:0] to = 0, from = 0;
    reg [35:0] data = 0;
    wire [13*36+18:0] expected, got;
    top source(slow, fast, read, load, write, to, from, data, expected);
    netlist result(.slow(slow), .fast(fast), .read(read), .load(load), .write(write), .to(to),
        .from(from), .data(data), .out(got));
    integer seed = 1, wrong = 0;
    initial begin
        repeat (1000) begin
            {read, load, write, data} = {$random(seed), $random(seed)};
            {to, from} = $random(seed) & {2{11'h503}};
            #1 if ($random(seed) & 256) slow = 1; else fast = 1;
            #1 {slow, fast} = 0;
            wrong += got !== expected;
        end
        $display("%0d wrong", wrong);
    end
endmodule
"""


def memory(index, name):
    bits, depth, action, _ = MEMORIES[name]
    return f"""
    if (1) begin : {name}
        reg [{bits - 1}:0] memory[0:{depth - 1}], word = 0, held{" = 0" * (name != "preset")};
        wire [{depth.bit_length() - 2}:0] to = write_address, from = read_address;
        integer j;
        initial $readmemh("zeros{depth}.init", memory);
        always @(posedge slow) for (j = 0; j < {bits // 9}; j = j + 1)
            if (write[j]) memory[to][9*j +: 9] <= data[9*j +: 9];
        always @(posedge fast) begin {action} end
        assign out[{36 * index} +: 36] = held;
        {MORE.get(name, "")}
    end"""


@pytest.fixture(scope="module")
def memories(tmp_path_factory):
    folder = tmp_path_factory.mktemp("memories")
    for depth in (512, 1024, 2048):
        (folder / f"zeros{depth}.init").write_text("0\n" * depth)
    (folder / "top.v").write_text(f"""
module top(input slow, fast, read, load, input [3:0] write, input [10:0] to, from,
        input [35:0] data, output [13*36+18:0] out);
    wire [10:0] write_address = to, read_address = from;
    wire [18:0] extra;
    assign out[13*36 +: 19] = extra;
    generate {"".join(memory(*each) for each in enumerate(MEMORIES))} endgenerate
endmodule""")
    ecp5.synthesise(folder, "top")
    return folder


def test_only_a_plain_register_moves_into_its_ram(memories):
    cells = json.loads((memories / "top.json").read_text())["modules"]["top"]["cells"]
    modes = {
        name.partition(".")[0]: sorted(cell["parameters"][f"REGMODE_{port}"] for port in "AB")
        for name, cell in cells.items()
        if cell["type"] == "DP16KD"
    }
    assert modes == {name: expected for name, (*_, expected) in MEMORIES.items()}


def test_the_netlist_does_what_its_source_does(memories):
    def wrong(verilog):
        (memories / "bench.sv").write_text(BENCH + verilog)
        sources = ["bench.sv", "top.v", *netlist.cell_models(memories)]
        tools.run([tools.IVERILOG.path(), "-g2012", "-DNO_INCLUDES", "-sbench", *sources], memories)
        return int(re.search(r"(\d+) wrong", tools.run([tools.VVP.path(), "a.out"], memories))[1])

    netlist.write_verilog(memories, "top")
    verilog = (memories / "netlist.v").read_text()
    assert wrong(verilog) == 0
    assert wrong(verilog.replace('"OUTREG"', '"NOREG"')) > 0


# A ROM with its output register, and a RAM without. Their paths are the longest of their clocks.
TIMED = """
module top(input fast, slow, flip, output reg [31:0] shown, output reg [8:0] mixed, crossed);
    reg [31:0] rom[0:511], word, held;
    initial $readmemh("top_rom.init", rom);
    reg [8:0] address;
    always @(posedge fast) begin
        address <= {address, flip};
        word <= rom[address];
        held <= word;
        shown <= held;
    end
    (* no_rw_check *) reg [8:0] ram[0:2047];
    reg [8:0] read;
    reg [10:0] at;
    always @(posedge slow) begin
        at <= {at, flip};
        if (flip) ram[at] <= at;
        read <= ram[at];
        mixed <= mixed + read;
    end
    always @(posedge fast) crossed <= read;
endmodule
"""


@pytest.fixture(scope="module")
def routed(tmp_path_factory):
    folder, generator = tmp_path_factory.mktemp("routed"), random.Random(1)
    words = (f"{generator.getrandbits(32):08x}\n" for _ in range(512))
    (folder / "top_rom.init").write_text("".join(words))
    (folder / "top.v").write_text(TIMED)
    (folder / "top.lpf").write_text(
        'FREQUENCY PORT "fast" 100 MHz;\nFREQUENCY PORT "slow" 50 MHz;\n'
    )
    ecp5.synthesise(folder, "top")
    files = ["--json", "top.json", "--sdf", "top.sdf", "--textcfg", "top.config"]
    files += ["--lpf", "top.lpf", "--lpf-allow-unconstrained", "--report", "report.json"]
    files += ["--seed", "1"]
    yowasp.run("nextpnr-ecp5", [*ecp5.device_flags("LFE5UM5G-25F-8BG381C"), *files], folder, "log")
    return folder


def test_the_bitstream_has_the_output_register_and_its_rom_can_be_replaced(routed, tmp_path):
    yowasp.run("ecppack", ["top.config", "top.bit"], routed, "ecppack")
    yowasp.run("ecpunpack", ["top.bit", "unpacked.config"], routed, "ecpunpack")
    settings = re.findall(
        r"EBR\d\.(REGMODE_. \w+|OCE.MUX \w+)", (routed / "unpacked.config").read_text()
    )
    assert sorted(settings) == ["REGMODE_A OUTREG", "REGMODE_B OUTREG"]
    rom.find_rams(routed, "top", tmp_path / "trial")


def test_a_5g_parts_rams_are_timed_as_grade_8s(routed, tmp_path):
    def nanoseconds(report):
        result = Routed.read(report, 1, {"fast": 100, "slow": 50})
        crossing = max(crossing.delay_ns for crossing in result.crossings)
        return [*(1e3 / timing.achieved_mhz for timing in result.clocks.values()), crossing]

    report = shutil.copy(routed / "report.json", tmp_path / "report.json")
    routed_timing.correct(report, routed / "top.sdf", is_5g=True)
    before, after = nanoseconds(routed / "report.json"), nanoseconds(report)
    fast, slow, crossing = (new - old for old, new in zip(before, after, strict=True))
    # From clock to output, grade 8 is slower by 0.49 ns on port A and 0.48 on B with the register,
    # and by 2.74 and 2.84 ns without it.
    assert 0.47 < fast < 0.5 and 2.72 < slow < 2.86 and 2.72 < crossing < 2.86

"""examples/litex: `hello` in a stock litex-boards SoC, simulated down to its serial pin."""

import hashlib
import re
import shutil
import sys
from pathlib import Path

from hashsoc.soc.flow import tools
from tests.support import ROOT


def test_hello_runs_on_a_stock_target(tmp_path):
    tools.run([sys.executable, ROOT / "examples/litex/build.py", tmp_path])
    folder = tmp_path / "gateware"
    (cpu,) = re.findall(
        r"read_verilog (\S*VexRiscv.v)", (folder / "lattice_ecp5_evn.ys").read_text()
    )
    sources = [
        shutil.copy(Path(__file__).with_name("litex_bench.v"), folder),
        "lattice_ecp5_evn.v",
        cpu,
    ]
    flags = [
        "--binary",
        "--top-module",
        "bench",
        "-Wno-fatal",
        "-MAKEFLAGS",
        "OPT_FAST=-O0 OPT_GLOBAL=-O0 CURDIR=.",
    ]
    tools.run([tools.VERILATOR.path(), *flags, *sources], folder)
    first_byte = hashlib.sha256(b"abc").hexdigest()[:2]
    assert re.match(rf"{first_byte}\.\.\. in \d+ cycles\n", tools.run(["obj_dir/Vbench"], folder))

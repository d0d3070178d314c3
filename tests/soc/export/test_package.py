"""The options of `export`, and what every export carries."""

import re
import shlex
import sys
from pathlib import Path

import pytest

from hashsoc.bench.export_figures import section
from hashsoc.bench.measure import design_hash
from hashsoc.gateware.catalogue import find_engine
from hashsoc.soc.export import export, package
from hashsoc.soc.flow import tools
from tests.boards.conftest import command as command
from tests.host.cli.helpers import refusal
from tests.soc.export.test_tidiness import untidiness
from tests.support import ROOT, hashsoc

SHA256 = find_engine("sha256:x1")
BUSES = [None, "axi-stream", "axi-lite", "wishbone"]


def ports(core):
    header = core.files[core.source].partition(");")[0]
    found = re.findall(r"put +\w+ +(?:\[(\d+):0\] +)?(\w+)", header)
    return {name: int(top or 0) + 1 for top, name in found}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sha256:x1 --bus apb", "unknown bus 'apb'; choose from axi-stream, axi-lite, wishbone"),
        ("sha256:x1 --bus ''", "unknown bus ''"),
        *((f"sha256:x1 --bus axi-stream --width={n}", f"of {n} bits") for n in (0, -8, 24, 1024)),
        ("sha256:x1 --bus axi-stream --width wide", "--width"),
        ("sha256:x1 --bus wishbone --width 64", "it takes 32"),
        ("sha256:x1 --width 32", "--width needs --bus"),
        ("sha256:x1-pad -a sha256", "-a needs --bus"),
        ("sha256:x1 --bus axi-lite -a sha512", "no algorithm 'sha512' on a bus; it has sha224, "),
        ("skein256:x1 --bus axi-lite -a skein256-512", "up to 256, not 512"),
        ("skein256:x1 --bus axi-lite -a skein256-0", "not 0"),
        ("skein256:x1-tree --bus axi-lite", "drop -tree"),
        ("blake256:x1-salt --bus axi-lite", "drop -salt"),
        ("sha256:x1-ctx --bus axi-lite", "drop -ctx"),
        *(
            (f"sha256:x1 --name {name}", "cannot name")
            for name in ("''", "1st", "a-b", "../a", "a__b", "é", "'a\n'", "logic", "clk", "a" * 65)
        ),
    ],
)
def test_bad_input_writes_nothing(command, line, cause, tmp_path):
    status, output, message = command("export", *shlex.split(line), "-o", tmp_path / "out")
    assert (status, output) == (2, "") and message.startswith("hashsoc: ") and cause in message
    assert not any(tmp_path.iterdir())


def test_the_command_in_the_notice_gives_the_same_bytes(tmp_path):
    algorithms = ["SHA256", "sha224", "sha256"]
    core = export(
        find_engine("sha256:x1-pad-par2"), bus="axi-lite", algorithms=algorithms, figures=section
    )
    (line,) = re.findall(r"Written by: hashsoc (.*)", core.files[core.source])
    assert hashsoc(*line.split(), "-o", tmp_path).returncode == 0
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == core.files
    assert "ALG_SHA256 0u" in core.files["sha256_x1_par2_axi_lite_regs.h"]
    assert "--bus" in refusal(hashsoc("export", "sha256:x1", "-a", "sha256", "-o", tmp_path), 2)


@pytest.mark.parametrize("bus", BUSES)
def test_an_export_has_its_notices_and_passes_in_fusesoc(bus, tmp_path, monkeypatch):
    core = export(SHA256, bus=bus, name="on")
    others = dict(core.files)
    assert others.pop(package.LICENCE) == (ROOT / "LICENSE").read_text()
    for text in others.values():
        assert "SPDX-License-Identifier: BSD-2-Clause" in text[:60]
        assert re.search(r"Written by: hashsoc export sha256:x1 .*--name on\b", text[:300])

    core.write(tmp_path / "core")
    for variable in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    run = [Path(sys.executable).with_name("fusesoc"), "--cores-root", "core", "run", "--target"]
    assert "%Warning" not in tools.run([*run, "lint", "hashsoc:cores:on"], tmp_path)
    assert re.search(r"PASS: [1-9]", tools.run([*run, "sim", "hashsoc:cores:on"], tmp_path))


def test_two_exports_share_a_folder_and_a_design(tmp_path):
    (tmp_path / "LICENSE").write_text("Mine.")
    for name, bus in (("left", "axi-lite"), ("busy", "axi-lite"), ("left", "wishbone")):
        export(SHA256, bus=bus, name=name).write(tmp_path)
    assert (tmp_path / "LICENSE").read_text() == "Mine."
    tools.run([tools.IVERILOG.path(), "-o", "both", "left.v", "busy.v"], tmp_path)
    tools.run(["verilator", "--lint-only", "-Wall", "-Wno-UNUSED", "busy.v"], tmp_path)
    tools.run(["gcc", "-shared", "-fPIC", "left.c", "busy.c"], tmp_path)


def test_one_algorithm_has_no_select_input_and_no_other_constants():
    alone = export(SHA256, bus="axi-stream", algorithms=["sha256"], width=16)
    widths = {"tdata": 16, "tkeep": 2, "tlast": 1, "tvalid": 1, "tready": 1}
    streams = {f"{side}_axis_{name}": bits for side in "sm" for name, bits in widths.items()}
    assert ports(alone) == {"aclk": 1, "aresetn": 1, **streams}
    both = export(find_engine("sha256:x1-par4"), bus="axi-stream", width=16)
    assert ports(both) == ports(alone) | {"s_axis_tuser": 1, "s_axis_tid": 2, "m_axis_tid": 2}
    sha224s_iv = "c1059ed8"
    assert sha224s_iv in both.files[both.source] and sha224s_iv not in alone.files[alone.source]


@pytest.mark.parametrize("engine", ["sha256:x1", "cubehash:x1", "skein256:x1-pad"])
def test_every_signal_has_one_name(engine):
    core = export(find_engine(engine))
    assert not untidiness(core.files[core.source])


def test_the_design_hash_ignores_the_notice(monkeypatch):
    before = export(SHA256)
    monkeypatch.setattr(package, "NOTICE", ("Another notice.",))
    after = export(SHA256)
    assert after.files != before.files and design_hash(after) == design_hash(before)
    assert design_hash(export(find_engine("sha256:x1-pad"))) != design_hash(before)

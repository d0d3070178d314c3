"""Cores on buses, driven by the bus models of cocotbext-axi and cocotbext-wishbone."""

import re
from math import inf
from pathlib import Path

import pytest

from hashsoc.bench import results
from hashsoc.gateware import catalogue
from hashsoc.gateware.bus.axi_stream import WIDTHS
from hashsoc.gateware.bus.selection import select
from hashsoc.soc.export.bus import answers
from hashsoc.soc.flow import tools
from tests.host.cli.helpers import refusal
from tests.soc.export.bus import costs
from tests.soc.export.bus.answers import digest_file
from tests.soc.export.bus.harness import MODULE, exported, simulate
from tests.soc.export.test_export import LINT, icarus
from tests.soc.export.test_tidiness import untidiness
from tests.support import hashsoc

WARNINGS = ["-std=c99", "-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror"]
FIGURES = results.figures()
SKEINS = ["skein256-160", "skein256-256-v1.2", "skein256-32"]


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


def small_engine(core):
    """The smallest that has been measured."""
    names = [f"{core.name}:{architecture.name}" for architecture in core.architectures]
    return min(names, key=lambda name: FIGURES[name].luts if name in FIGURES else inf)


def build_driver(folder, *arguments, xof=False):
    exported(folder, *arguments, xof=xof)
    source = Path(__file__).with_name("driver_on_model.c")
    tools.run(["gcc", *WARNINGS, "-I.", "-shared", "-fPIC", source, "-o", "driver.so"], folder)


def passes_lint_and_bench(folder, *arguments):
    """Returns the cycles a block, if the bench counts them."""
    core = exported(folder, *arguments)
    assert "%Warning" not in tools.run([*LINT, core.source], folder)
    assert not untidiness(core.files[core.source])
    output = icarus(folder, core.bench, core.source)
    assert output.splitlines()[-1].startswith("PASS")
    counted = re.search(r"cycles_per_block (\S+)", output)
    return counted and float(counted[1])


@pytest.mark.parametrize(
    ("engine", "algorithms", "width"),
    [
        ("sha256:x1", ["sha256"], 32),
        ("sha256:x1-par3", [], 128),
        ("skein256:x1", SKEINS, 8),
        *(full("sha256:x1", [], width) for width in WIDTHS),
        *(full("skein256:x4-ppl2", SKEINS, width) for width in (16, 64, 512)),
        full("keccak:x1-ppl2", ["sha3-256", "shake128", "keccak512"], 256),
        full("hamsi256:x1-ppl2", [], 512),
        full("hamsi256:x1-ppl2-par3", [], 128),
    ],
)
def test_a_stream(engine, algorithms, width, tmp_path):
    simulate(tmp_path, "stream_cases wipe_cases", engine, "axi-stream", algorithms, width)


@pytest.mark.parametrize(
    ("engine", "bus", "algorithms"),
    [
        ("sha256:x1", "axi-lite", []),
        ("sha256:x1-par3", "wishbone", ["sha224"]),
        full("sha256:x1-par3", "axi-lite", []),
        full("skein256:x1", "wishbone", SKEINS),
        full("skein1024:x1", "axi-lite", []),
    ],
)
def test_the_registers_and_the_driver(engine, bus, algorithms, tmp_path):
    build_driver(tmp_path, engine, bus, algorithms)
    simulate(tmp_path, "register_cases driver_cases wipe_cases", engine, bus, algorithms)


@pytest.mark.parametrize(
    ("engine", "algorithms", "width"),
    [
        ("keccak:x1", ["sha3-224", "shake128", "shake256"], 64),
        ("ascon:x2-par2", ["ascon-xof128"], 128),
        ("blake3:f2h", [], 32),
        full("keccak:x1", [], 8),
        full("keccak:x1", ["shake256"], 32),
        full("keccak:x1-ppl2", ["shake128", "shake256"], 256),
        full("ascon:x1", [], 16),
        full("blake3:x1-ppl4", [], 64),
        full("blake3:f4h-par2", [], 512),
    ],
)
def test_any_length_on_a_stream(engine, algorithms, width, tmp_path):
    passes_lint_and_bench(tmp_path, engine, "axi-stream", algorithms, width, True)
    cases = "xof_stream_cases wipe_cases"
    simulate(tmp_path, cases, engine, "axi-stream", algorithms, width, xof=True)


@pytest.mark.parametrize(
    ("engine", "bus", "algorithms"),
    [
        ("ascon:x2-par2", "axi-lite", []),
        full("keccak:x1", "wishbone", ["sha3-256", "shake128", "shake256"]),
        full("keccak:x1-ppl2", "axi-lite", ["shake128"]),
        full("blake3:x1-ppl4", "wishbone", []),
    ],
)
def test_any_length_by_registers(engine, bus, algorithms, tmp_path):
    passes_lint_and_bench(tmp_path, engine, bus, algorithms, None, True)
    build_driver(tmp_path, engine, bus, algorithms, xof=True)
    simulate(tmp_path, "xof_register_cases wipe_cases", engine, bus, algorithms, xof=True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("sha256:x1 --bus axi-lite", "--xof needs SHAKE"),
        ("keccak:x1 --bus axi-stream -a sha3-256", "--xof needs SHAKE"),
        ("keccak:x1", "--xof needs --bus"),
    ],
)
def test_xof_is_refused_where_it_cannot_serve(words, cause, tmp_path):
    assert cause in refusal(hashsoc("export", *words.split(), "--xof", "-o", tmp_path / "new"), 2)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("case", costs.ROUTED + costs.SYNTHESISED, ids=str)
def test_the_datasheet_has_the_figures_of_this_very_circuit(case):
    """If it fails, costs.py measures them again."""
    core = costs.exported(case)
    stage = "routed" if case in costs.ROUTED else "synthesised"
    assert re.search(
        rf"This export \| {stage} \| \d+ .*LFE5U-85F", core.files[f"{core.module}.md"], re.S
    )


def test_a_datasheet_has_no_figures_of_another_circuit():
    core = costs.exported(("sha256:x1", "axi-lite", {"algorithms": ["sha224"]}))
    text = core.files[f"{core.module}.md"]
    assert "This export" not in text and f"| {FIGURES['sha256:x1'].luts} |" in text


def test_the_driver_needs_no_library(tmp_path):
    exported(tmp_path, "keccak:x1", "wishbone", xof=True)
    flags = ["-march=rv32i", "-mabi=ilp32", "-Os", "-ffreestanding", "-nostdlib", "-Wl,-e0"]
    tools.run([tools.RISCV_GCC.path(), *WARNINGS, *flags, f"{MODULE}.c"], tmp_path)
    tools.run([tools.CXX.path(), "-Wall", "-Werror", "-fsyntax-only", f"{MODULE}.c"], tmp_path)


@pytest.mark.parametrize(
    ("engine", "width", "cycles"),
    [
        ("sha256:x1", 8, 65),
        ("sha256:x1-par2", 8, 128),
        ("hamsi256:x1", 16, 3),
        ("cubehash:x1-par4", 64, 16),
        full("cubehash:x1-par4", 512, 16),
        full("keccak:x1", 64, 24),
        full("keccak:x1-ppl2", 128, 48),
        full("hamsi256:x3", 32, 1),
        full("hamsi256:x3-ppl4", 32, 4),
        full("luffa256:x8", 256, 1),
        full("luffa256:x8-ppl10", 256, 10),
        full("bmw256:f4h-ppl4", 128, 16),
        full("skein256:x8-ppl10", 32, 92),
        full("lane256:f6v-bram", 16, 61),
    ],
)
def test_a_stream_keeps_the_core_or_the_bus_busy(engine, width, cycles, tmp_path):
    assert passes_lint_and_bench(tmp_path, engine, "axi-stream", [], width) == cycles


def trimmed_engines():
    """Every algorithm on one small architecture, and every architecture with its last algorithm."""
    for engine in catalogue.engines():
        offers = select(engine).offers
        for offer in offers if engine.name == small_engine(engine.core) else offers[-1:]:
            quick = (engine.name, offer.name) == ("keccak:x1", "keccak224")
            yield (pytest.param if quick else full)(engine.name, offer.name)


@pytest.mark.parametrize(("engine", "algorithm"), [*trimmed_engines()])
def test_one_algorithm_alone_starts_from_x(engine, algorithm, tmp_path):
    core = exported(tmp_path, engine, "wishbone", [algorithm])
    assert re.search(r"PASS: [1-9]\d* known", icarus(tmp_path, core.bench, core.source))


def test_the_benches_digests_are_those_of_the_models():
    assert answers.DIGESTS.read_text() == digest_file()


def test_the_bench_knows_a_digest_of_several_blocks_for_all_that_a_bus_offers():
    selections = [select(catalogue.find_engine(small_engine(core))) for core in catalogue.cores()]
    for selection in [*selections, select(catalogue.find_engine("skein256:x1"), SKEINS)]:
        long = {o: m for o, m in answers.cases(selection) if m.bits > 8 * o.algorithm.block_bytes}
        assert [8 * len(long[o].digest) for o in selection.offers] == [
            offer.digest_bits for offer in selection.offers
        ]


def test_the_bench_checks_shortened_digests(tmp_path):
    core = exported(tmp_path, "skein256:x1", "axi-lite", ["skein256-160", "skein256-32"])
    assert "PASS: 2 known" in icarus(tmp_path, core.bench, core.source)


@pytest.mark.full
@pytest.mark.parametrize("engine", [*map(small_engine, catalogue.cores())])
def test_every_core_on_a_stream_and_on_registers(engine, tmp_path):
    passes_lint_and_bench(tmp_path, engine, "axi-lite")
    simulate(
        tmp_path,
        "stream_cases wipe_cases",
        engine,
        "axi-stream",
        only="any_beat|null_beats|remains",
    )


@pytest.mark.full
@pytest.mark.parametrize("bus", ["axi-stream", "axi-lite", "wishbone"])
def test_the_bench_passes_in_verilator_from_random_state(bus, tmp_path):
    core = exported(tmp_path, "skein256:x4-ppl2", bus)
    tools.run(["verilator", "--binary", "--x-initial", "unique", core.bench, core.source], tmp_path)
    for seed in range(1, 20):
        options = ["+verilator+rand+reset+2", f"+verilator+seed+{seed}"]
        assert "PASS" in tools.run([tmp_path / f"obj_dir/V{MODULE}_tb", *options], tmp_path)


@pytest.mark.parametrize("bus", ["axi-stream", "axi-lite", "wishbone"])
def test_the_bench_finds_a_wrong_constant(bus, tmp_path):
    core = exported(tmp_path, "sha256:x1", bus)
    text = core.files[core.source]
    assert not re.search(r"^initial\b|^(    output )?reg .*=", text, re.M)
    (tmp_path / core.source).write_text(text.replace("32'hc67178f2", "32'hc67178f3"))
    tools.run([tools.IVERILOG.path(), "-o", "bench", core.bench, core.source], tmp_path)
    with pytest.raises(tools.ToolError):
        tools.run([tools.VVP.path(), "bench"], tmp_path, tmp_path / "log")
    assert "FAIL: a wrong" in (tmp_path / "log").read_text()

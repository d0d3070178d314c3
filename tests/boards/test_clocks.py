"""The clocks that a board's design plans, and how they are shared out among an ECP5's PLLs."""

import re
from dataclasses import replace

import pytest

from hashsoc.bench import results
from hashsoc.boards.support import build
from hashsoc.boards.support.design import choose_design
from hashsoc.boards.support.top.clocks_ecp5 import spread
from hashsoc.gateware import catalogue
from hashsoc.soc.flow.ecp5 import tuning
from hashsoc.soc.flow.report import Timing


def names(groups):
    return [[" ".join(source.clocks) for source in group] for group in groups]


def test_each_target_is_near_the_engines_measured_clock():
    """The measurement is of speed grade 8, and the target of grade 6."""
    measured = results.figures()
    for engine in catalogue.engines():
        if engine.name in measured and (fmax := measured[engine.name].fmax_mhz):
            assert 0.45 <= engine.architecture.mhz / fmax <= 0.82, engine.name


def test_targets_follow_the_speed_grade_but_a_given_clock_does_not():
    def mhz(board, **more):
        return round(choose_design(board, engines=["cubehash:x1"], **more).mhz["cubehash:x1"])

    assert [mhz(board) for board in ("arty", "ulx3s", "ecpix5")] == [69, 92, 138]
    assert mhz("ecpix5", clocks={"cubehash:x1": 109}) == 92


def test_a_port_has_room_for_an_engine_that_routes_faster():
    plan = choose_design("ulx3s", profile="bmw", clocks={"bmw256:f4h-ppl4": 55, "dma": 55}).plan
    assert (plan.port_bits, replace(plan, port_room=1).port_bits) == ([256], [128])


def test_each_clock_has_its_own_output_and_avoids_a_cpu_that_fixes_the_vco():
    assert names(spread(choose_design("colorlight-i5").plan, 2)) == [
        ["cpu", "cubehash:x1"],
        ["dma", "sha256:x1"],
    ]
    groups = names(spread(choose_design("ecpix5").plan, 4))
    assert groups[0] == ["cpu"] and list(map(len, groups)) == [1, 2, 2, 2]


def test_too_many_clocks_share_outputs_or_are_refused():
    engines = [f"sha256:x1-par{n}" for n in range(2, 8)]
    groups = names(spread(choose_design("ulx3s", engines=engines).plan, 2))
    assert groups == [["cpu", " ".join(engines)], ["dma"]]
    clocks = {engine: 10 + i for i, engine in enumerate(engines)}
    with pytest.raises(catalogue.CatalogueError, match="more different clocks"):
        spread(choose_design("ulx3s", engines=engines, clocks=clocks).plan, 2)


@pytest.mark.parametrize("board", ["ulx3s", "ecpix5"])
def test_the_plls_are_as_their_layout_says(board, tmp_path):
    """Each feeds back through an output of its own, within 400 MHz, which bears its index."""
    build.write_sources(choose_design(board, engines=["sha256:x1"]), tmp_path)
    verilog, plls = (tmp_path / "hashsoc.v").read_text(), tuning.read_layout(tmp_path)
    instances = re.findall(r"^EHXPLLL #\((.*?)^\)", verilog, re.M | re.S)
    assert len(plls) == 3
    for index, (text, pll) in enumerate(zip(instances, plls, strict=True)):
        words = {name: int(value) for name, value in re.findall(r"\.(\w+) +\(\d+'d(\d+)", text)}
        (output,) = pll.outputs
        assert '"INT_OS"' in text and (words["CLKOS_DIV"], words["CLKOS_FPHASE"]) == (2, index)
        assert (words["CLKFB_DIV"], words["CLKOP_DIV"]) == (11, output.divider)
        assert re.search(rf'keep = "true" \*\)\nwire +{output.net};', verilog)


def test_tuned_clocks_change_the_rom_and_not_the_gateware(tmp_path):
    def made(design, folder):
        folder.mkdir()
        build.write_sources(design, folder)
        return build.design_hash(design, folder), (folder / "firmware/config.c").read_text()

    design = choose_design("ulx3s", "12F")
    tuned = design.running_at({"dma": Timing(7.02, 8), "sha256:x1": Timing(116.67, 130)})
    assert (tuned.plan.dma_hz, tuned.plan.engine_hz) == (7_017_543, (116_666_666,))
    before, after = made(design, tmp_path / "before"), made(tuned, tmp_path / "after")
    assert before[0] == after[0] and "116666666" in after[1] and "116666666" not in before[1]

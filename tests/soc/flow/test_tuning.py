"""Setting an ECP5's clocks after routing."""

import json
import random
import re

import pytest

from hashsoc.soc.flow import tools
from hashsoc.soc.flow.ecp5 import tuning
from hashsoc.soc.flow.ecp5.tuning import MARGIN, Output, Pll
from hashsoc.soc.flow.report import RESOURCES, Crossing, Routed, Timing


def pll(**dividers):
    return Pll([Output(f"{name}_net", [name], divider) for name, divider in dividers.items()])


def tuned(built, reached, estimates, crossings=()):
    """Returns the new setting, and the routing as judged at its clocks."""
    clocks = {n: Timing(round(f, 2), reached[n]) for n, f in tuning.clocks_mhz([built]).items()}
    routed = Routed(1, {}, clocks, crossings)
    setting = tuning.tune(built, routed, estimates)
    return setting, routed.running_at(tuning.clocks_mhz([setting]))


def tile(built, index):
    """A PLL as nextpnr writes it."""
    dividers = [*(output.divider for output in built.outputs), 2, 8, 8][:4]
    feedback = tuning.PINS[len(built.outputs)]
    lines = [".tile_group MIB_R50C2:PLL0_LL MIB_R50C3:BANKREF8", "word: CLKI_DIV 0000000"]
    lines += [f"word: CLKFB_DIV {built.vco_mhz // 50 - 1:07b}"]
    for pin, divider in zip(tuning.PINS, dividers, strict=True):
        lines += [f"word: {pin}_{word} {divider - 1:07b}" for word in ("DIV", "CPHASE")]
        lines += [f"word: {pin}_FPHASE {index * (pin == feedback):03b}"]
    return "\n".join([*lines, f"enum: FEEDBK_PATH INT_{feedback[3:]}", "", ""])


def test_a_clock_goes_up_or_down_and_the_cpus_stays_exact():
    setting, routed = tuned(pll(cpu=11, a=9, b=6), {"cpu": 60, "a": 104, "b": 52}, ["a", "b"])
    assert tuning.clocks_mhz([setting]) == {"cpu": 50, "a": 100, "b": 50} and not routed.misses


@pytest.mark.parametrize("names", ["a", "ab", "abc"])
def test_every_clock_ends_within_the_margin_and_a_fifth_of_what_it_reached(names):
    chance = random.Random(1)
    built = pll(**({"cpu": 11} if len(names) < 3 else {}), **dict.fromkeys(names, 7))
    for _ in range(300):
        reached = {"cpu": 55} | {name: chance.uniform(5, 200) for name in names}
        setting, routed = tuned(built, reached, list(names))
        assert setting.vco_mhz in range(400, 801, 50) and not routed.misses
        for name, mhz in tuning.clocks_mhz([setting]).items():
            assert mhz == 50 if name == "cpu" else 0.8 <= mhz / reached[name] <= 1 - MARGIN
            if mhz > 20:
                assert tuning.exact_hz(routed.clocks[name].target_mhz) == pytest.approx(1e6 * mhz)


def test_a_fixed_clock_holds_the_vco_and_its_own_output():
    setting, routed = tuned(pll(fixed=9, a=9), {"fixed": 60, "a": 104}, ["a"])
    assert setting == pll(fixed=9, a=6) and routed.misses == "fixed reaches 60 of 61.11 MHz"
    shared = Pll([Output("net", ["fixed", "a"], 9)])
    assert tuned(shared, {"fixed": 104, "a": 104}, ["a"])[0] == shared


def test_a_clock_below_the_largest_divider_misses():
    assert tuned(pll(a=110), {"a": 3}, ["a"])[1].misses == "a reaches 3 of 5.0 MHz"


@pytest.mark.parametrize(("ends", "limit"), [((("a",), ("cpu",)), 80), ((("cpu",), ("a",)), 160)])
def test_a_slow_crossing_limits_a_clock(ends, limit):
    crossings = (Crossing(50, 50, 12.5, *ends),)
    _, routed = tuned(pll(cpu=11, a=11), {"cpu": 60, "a": 250}, ["a"], crossings)
    assert 0.9 * limit < routed.clocks["a"].target_mhz <= (1 - MARGIN) * limit
    assert not routed.misses and "a crossing" in routed.running_at({"a": limit + 1}).misses


def test_nets_of_one_frequency_are_told_apart_by_any_of_their_names(tmp_path):
    bits = {"a_net": [5], "b_net": [6], "core.clk": [6], "other": [7]}
    wires = {name: {"bits": net} for name, net in bits.items()}
    (tmp_path / "top.json").write_text(json.dumps({"modules": {"top": {"netnames": wires}}}))
    nets = {"$glbnet$a_net": 70, "$glbnet$core.clk": 90, "pin": 130}
    figures = {
        "fmax": {net: {"constraint": 50, "achieved": mhz} for net, mhz in nets.items()},
        "utilization": {cell: {"used": 1, "available": 2} for cell in RESOURCES},
    }
    (tmp_path / "report.json").write_text(json.dumps(figures))
    named = tuning.report_names([pll(a=11, b=11)], tmp_path / "top.json", "top")
    routed = Routed.read(tmp_path / "report.json", 1, dict.fromkeys("abc", 50), named=named)
    assert [timing.achieved_mhz for timing in routed.clocks.values()] == [70, 90, 130]


def test_plls_with_equal_dividers_each_get_their_own_setting(tmp_path):
    built, config = [pll(a=7), pll(b=7)], tmp_path / "top.config"
    settings = [Pll(pll(a=5).outputs, 400), Pll(pll(b=9).outputs, 800)]
    config.write_text(f"{tile(built[1], 1)}{tile(built[0], 0)}.tile other\nword: CLKOP_DIV 1\n")
    tuning.configure(config, built, settings)
    assert config.read_text() == (
        f"{tile(settings[1], 0)}{tile(settings[0], 0)}.tile other\nword: CLKOP_DIV 1\n"
    )
    assert re.findall(r"CLKFB_DIV (\d+)", config.read_text()) == ["0001111", "0000111"]


@pytest.mark.parametrize(
    ("tiles", "cause"),
    [
        ([(7, 0)], "cannot tell"),
        ([(7, 0), (7, 0)], "cannot tell"),
        ([(7, 0), (8, 1)], "not as it was built"),
        ([(7, 0), (7, 2)], "not as it was built"),
    ],
)
def test_a_configuration_with_other_plls_is_refused(tmp_path, tiles, cause):
    built, config = [pll(a=7), pll(b=7)], tmp_path / "top.config"
    config.write_text("".join(tile(pll(a=divider), index) for divider, index in tiles))
    with pytest.raises(tools.ToolError, match=cause):
        tuning.configure(config, built, built)

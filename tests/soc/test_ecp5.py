"""The flow's own decisions, with a stand-in for the tools. `make bitstream` runs the real ones."""

import json
import sys

import pytest

from hashsoc.boards.build import build
from hashsoc.soc import ecp5, tools


def stand_in(monkeypatch, slack_by_seed):
    def run(tool, arguments, folder, log):
        if tool == "nextpnr-ecp5":
            slack = slack_by_seed[int(arguments[arguments.index("--seed") + 1]) - 1]
            clocks = {f"{f}": {"constraint": f, "achieved": f + slack} for f in (50, 61.11, 91.67)}
            cells = {cell: {"used": 1, "available": 2} for cell in ecp5.RESOURCES}
            report = folder / arguments[arguments.index("--report") + 1]
            report.write_text(json.dumps({"fmax": clocks, "utilization": cells}))
        if tool == "ecppack":
            (folder / arguments[-1]).write_text("bitstream")

    monkeypatch.setattr(ecp5, "_run", run)


def test_further_seeds_are_tried(monkeypatch, tmp_path):
    stand_in(monkeypatch, [-1, 1])
    report = build("ULX3S", output=tmp_path)
    assert (report.seed, report.bitstream.read_text()) == (2, "bitstream")
    assert report.clocks["cubehash:x1-par4"].target_mhz == 91.67
    assert (
        'LOCATE COMP "serial_rx" SITE "M1"' in (tmp_path / "hashsoc-work/hashsoc.lpf").read_text()
    )


def test_no_bitstream_is_left_if_timing_fails(monkeypatch, tmp_path):
    stand_in(monkeypatch, [-1] * len(ecp5.SEEDS))
    (tmp_path / "hashsoc.bit").write_text("from an earlier build")
    with pytest.raises(tools.ToolError, match=r"timing is not met.*cpu reaches 49 of 50"):
        build("ulx3s", engines=["sha256:x1"], output=tmp_path)
    assert not list(tmp_path.rglob("*.bit"))


def test_a_stalled_placer_is_replaced(monkeypatch, tmp_path):
    stand_in(monkeypatch, [-1, 1])
    tool, placers = ecp5._run, []

    def run(name, arguments, folder, log):
        if "--placer" in arguments:
            placers.append(arguments[arguments.index("--placer") + 1])
            if placers[-1] == "static":
                raise tools.Stalled
        tool(name, arguments, folder, log)

    monkeypatch.setattr(ecp5, "_run", run)
    assert build("ulx3s", output=tmp_path).seed == 2
    assert placers == ["static", "heap", "heap"]


def test_a_placer_that_never_legalises_is_ended(tmp_path):
    log, late = tmp_path / "log", f"Info: iter={ecp5.STALLED_ITERATIONS} steplen=1.8"
    endless = [sys.executable, "-uc", f"import time; print({late!r}); time.sleep(60)"]
    with pytest.raises(tools.Stalled):
        tools.run(endless, log=log, stalled=lambda: ecp5.placer_stalled(log))
    with pytest.raises(tools.ToolError, match="did not finish"):
        tools.run(endless, log=log, seconds=1)
    log.write_text(f"Info: Strict legalising 100 cells...\n{late}")
    assert not ecp5.placer_stalled(log)

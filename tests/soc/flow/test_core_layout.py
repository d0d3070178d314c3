"""How a core is placed on its own. tests/bench/test_sweep.py runs the real tools."""

import json
import sys

import pytest

from hashsoc.soc.flow import tools, yowasp
from hashsoc.soc.flow.ecp5 import core_layout


def test_empty_rows_are_whole_rows():
    design = {"modules": {"core": {"attributes": {"top": 1}, "cells": {}}}}
    filled = json.loads(core_layout.with_empty_rows(json.dumps(design), 4))
    sites = [cell["attributes"]["BEL"] for cell in filled["modules"]["core"]["cells"].values()]
    assert len(set(sites)) == 21 * 123 * 8
    assert len({site.split("/")[1] for site in sites}) == 21


def test_a_placer_that_stalls_is_replaced(monkeypatch, tmp_path):
    placers = []

    def run(tool, arguments, *_):
        placers.append(arguments[arguments.index("--placer") + 1])
        if placers == ["static"]:
            raise tools.Stalled

    monkeypatch.setattr(yowasp, "run", run)
    core_layout.place(tmp_path, [], 1, 60)
    assert placers == ["static", "heap"]


def test_a_placer_that_never_legalises_is_ended(tmp_path):
    log, late = tmp_path / "log", f"Info: iter={core_layout.STALLED_ITERATIONS} steplen=1.8"
    endless = [sys.executable, "-uc", f"import time; print({late!r}); time.sleep(60)"]
    with pytest.raises(tools.Stalled):
        tools.run(endless, log=log, stalled=lambda: core_layout.has_stalled(log))
    with pytest.raises(tools.TimedOut, match="did not finish"):
        tools.run(endless, log=log, seconds=1)
    log.write_text(f"Info: Strict legalising 100 cells...\n{late}")
    assert not core_layout.has_stalled(log)

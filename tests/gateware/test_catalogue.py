import csv

import pytest

from hashsoc.gateware import catalogue
from tests.support import VECTORS


def test_names_ignore_case_and_replicate():
    engine = catalogue.find_engine("CubeHash:F2H-par17")
    assert (engine.name, engine.lanes) == ("cubehash:f2h-par17", 17)
    assert catalogue.find_engine("sha256:x1-par1").name == "sha256:x1"
    assert catalogue.find_engine("blake256:x1-salt-PAD-par2").name == "blake256:x1-salt-pad-par2"


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("cubehash:x9", "did you mean cubehash:x1"),
        ("sha256", "sha256:x1"),
        ("sha256:x1-par0", "0 lanes"),
        ("sha256:x1-par129", "129 lanes"),
        ("skein512:x8-pad-tree", "drop one"),
        ("skein512:f4v-par2-tree", "too narrow for -tree"),
        ("jh:x1-ctx", "jh cannot save its state, so no -ctx; .*sha256"),
        ("cubehash:x1-ppl2-ctx", "cannot load a state, so no -ctx; x1, f2h, f32h can"),
        ("sha256:x1-ctx-pad", "-ctx does not go with -pad"),
        ("blake256:x1-salt-ctx", "-ctx does not go with -salt"),
        ("", "hashsoc cores"),
    ],
)
def test_bad_engine_names(name, complaint):
    with pytest.raises(catalogue.CatalogueError, match=complaint):
        catalogue.find_engine(name)


@pytest.mark.parametrize(
    ("name", "ratio", "bits"),
    [
        ("sha256:x1", 1, 64),
        ("cubehash:x1-par4", 1, 64),
        ("cubehash:x1-par4", 1.5, 128),
        ("cubehash:x1-par8", 1, 128),
        ("cubehash:x1-par33", 1, 256),
    ],
)
def test_port_is_the_narrowest_that_keeps_up(name, ratio, bits):
    assert catalogue.find_engine(name).port_bits(ratio) == bits


def test_in_a_soc_only_the_cores_that_compute_an_iv_differ():
    differing = {engine.name for engine in catalogue.engines() if engine.in_soc != engine}
    assert differing == {"cubehash:f32h", "cubehash:x1-ppl2"}
    engine = catalogue.find_engine("cubehash:f32h-ctx-par2")
    assert engine.in_soc.name == engine.name == "cubehash:f32h-ctx-par2"
    assert (engine.unit.initial_passes, engine.in_soc.unit.initial_passes) == (10, 0)


def test_no_architecture_is_slower_than_in_its_paper():
    table = VECTORS.parent / "catalogue.csv"
    if not table.exists():
        pytest.skip("the papers' table, catalogue.csv, is not beside the official vectors")
    cores = {core.name for core in catalogue.cores()}
    rows = csv.DictReader(table.read_text().splitlines())
    rows = [row for row in rows if row["engine"].split(":")[0] in cores]
    assert rows
    for row in rows:
        engine = catalogue.find_engine(row["engine"])
        assert engine.lanes == int(row["lanes"]), engine.name
        if cycles := int(row["cycles_per_block"] or 0):
            assert engine.cycles_per_block <= cycles + (cycles >= 10), engine.name

"""The forms of the S-box, and how much of it each architecture of ECHO and LANE has."""

import pytest

from hashsoc.gateware import catalogue
from hashsoc.gateware.cores.common import aes
from hashsoc.gateware.engine import build_engine
from tests.models.common.aes import SBOX


def test_the_table_in_logic_on_every_byte():
    """Python's integers serve as planes."""
    planes = [sum((x >> bit & 1) << x for x in range(256)) for bit in range(8)]
    planes = aes.look_up(planes, lambda name, outcome: outcome)
    assert bytes(sum((planes[bit] >> x & 1) << bit for bit in range(8)) for x in range(256)) == SBOX


def test_the_contents_of_the_block_ram():
    assert bytes(aes.sbox_table()) == SBOX


def built_sboxes(monkeypatch, name):
    """The form of each."""
    built, sub_bytes = [], aes.Pipeline.sub_bytes

    def counted(pipeline, x):
        built.extend([pipeline.sbox] * len(x[0]))
        return sub_bytes(pipeline, x)

    monkeypatch.setattr(aes.Pipeline, "sub_bytes", counted)
    engine = catalogue.find_engine(name)
    build_engine(engine, engine.port_bits())
    return built


@pytest.mark.parametrize(
    ("name", "count", "form"),
    [
        ("echo256:x1", 512, "gf"),
        ("echo256:2x4", 128, "gf"),
        ("echo512:2x1-bram-salt", 32, "bram"),
        ("echo256:1x16-gf", 256, "gf"),
        ("echo256:1x2-lut", 32, "lut"),
        ("groestl256:f8v-pq-bram-par2", 16, "bram"),
        ("lane256:x1", 192, "gf"),
        ("lane256:f6v-lut", 32, "lut"),
        ("lane512:f6v", 64, "gf"),
    ],
)
def test_an_engine_has_the_sboxes_that_its_name_says(monkeypatch, name, count, form):
    assert catalogue.find_engine(name.upper()).name == name
    assert built_sboxes(monkeypatch, name) == [form] * count


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("sha256:x1-lut", "sha256:x1 has no AES S-box, so no -lut"),
        ("echo256:x1-bram", "echo256:x1 has no register at its S-boxes, so no -bram"),
        ("groestl256:f2v-bram-par2", "no register"),
        ("lane256:x1-lut-bram", "unknown engine"),
        ("echo256:2x4-salt-lut", "unknown engine"),
        ("lane256:x1-salt", "takes no salt"),
    ],
)
def test_a_form_that_cannot_be_built(name, complaint):
    with pytest.raises(catalogue.CatalogueError, match=complaint):
        catalogue.find_engine(name)

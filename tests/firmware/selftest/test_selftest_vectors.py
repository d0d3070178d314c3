import pytest

from hashsoc.gateware import catalogue
from hashsoc.soc.firmware_tables import VECTORS
from tests.firmware.selftest_vectors import vector_file


@pytest.mark.parametrize("core", catalogue.cores(), ids=lambda core: core.name)
def test_the_known_answers_are_those_of_the_models(core):
    assert (VECTORS / f"{core.name}.txt").read_text() == vector_file(core)

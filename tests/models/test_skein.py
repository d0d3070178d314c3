"""Skein's model against the golden files and the generated trees and arguments."""

from dataclasses import asdict

import pytest

from hashsoc.gateware import catalogue
from hashsoc.host import kat
from tests.models import model
from tests.support import vectors

FILES = {"skein_golden_kat.txt.xz": 491, "generated_skein_tree_and_arguments.txt.xz": 63}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("folder", "version"), [("skein", "skein"), ("skein/v1.2", "skein-v1.2")])
def test_every_case(folder, version, name):
    cases = kat.load(str(vectors(folder, name)), version).cases
    assert len(cases) == FILES[name]
    for case in cases:
        skein = model(catalogue.find_algorithm(case.algorithm).name)
        options = {name: value for name, value in asdict(case.options).items() if value}
        digest = skein.digest(
            case.pattern, case.bits, catalogue.output_bits(case.algorithm), **options
        )
        assert digest == case.answer.digest, case.answer.label

"""What is particular to Blue Midnight Wish."""

import lzma
import re

import pytest
from migen import Signal, run_simulation

from hashsoc.gateware.cores.bmw.dataflow import RAM_WAIT, Dataflow, Word
from tests.models import model
from tests.support import vectors

AFTER_A_GIBIBYTE = """
    5B1BBBC1 B35324BD 9DE41C77 4A93FFA9 D60CD2AF 32F433E2 63A72828 D067CA3A
    70D45B40 C95A3F36 9FEC6C6B D1131605 71D316E0 8DD29F0A 947B79A7 F50A9E02
"""
"""The chaining value after the 2^33 bits of the extremely long message, before its padding."""


def test_the_models_length_is_right_past_32_bits():
    text = lzma.decompress(vectors("bmw", "ExtremelyLongMsgKAT_256.txt.xz").read_bytes()).decode()
    bmw, state = model("bmw256"), [int(word, 16) for word in AFTER_A_GIBIBYTE.split()]
    digest = bmw.run(bmw.blocks(b"", 0, before=2**33), state)
    assert digest == bytes.fromhex(re.search(r"MD = (\w+)", text)[1])


def test_words_wait_as_long_in_ram_as_in_registers():
    flow, value = Dataflow(8), Signal(8)
    waits = (1, RAM_WAIT, 2 * RAM_WAIT, 30)
    taps = [flow.at(Word(value), wait) for wait in waits]
    seen = []

    def count():
        for cycle in range(80):
            yield value.eq(cycle)
            yield
            for tap in taps:
                seen.append((yield value - tap))

    run_simulation(flow, count())
    assert seen[-40 * len(waits) :] == [*waits] * 40


def test_a_sum_is_cut_where_its_stage_is_full():
    flow = Dataflow(8, budgets=(0, 4, 4))
    total = flow.sum("total", [Word(Signal(8)) for _ in range(8)])
    assert total.ready() == (2, 2)
    with pytest.raises(ValueError, match="cycle 2 is wanted in cycle 1"):
        flow.at(total, 1)

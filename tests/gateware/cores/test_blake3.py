"""What the shared tests of cores and of `-pad` do not reach in BLAKE3: its counter and its tree."""

import pytest

from hashsoc.gateware import catalogue
from hashsoc.host import kat
from tests.gateware.core_bench import CoreBench
from tests.gateware.cores import test_cores
from tests.gateware.pad import test_pad
from tests.models import model
from tests.support import vectors

BLAKE3 = catalogue.find_algorithm("blake3")
CHUNK_BITS = 8 * 1024


def benches(quick, others):
    @pytest.fixture(scope="module", params=test_cores.parameters(quick, others))
    def fixture(request):
        return CoreBench(catalogue.find_engine(request.param))

    return fixture


core = benches({"blake3:f2h", "blake3:x1-ppl4"}, {"blake3:x1", "blake3:f4h", "blake3:x1-ppl2"})
padded = benches({"blake3:x1-ppl2-pad"}, {"blake3:f2h-pad", "blake3:x1-pad-par8"})


class Modes(test_cores.Traffic):
    """Each message has the next of the modes of the model's `transcript`."""

    mode = 0

    def transcript(self, algorithm, data, bits, before=0):
        self.mode = (self.mode + 1) % 4
        return model("blake3").transcript(data, bits, before, self.mode)


def test_the_chunk_counter_goes_as_far_as_the_count(core):
    traffic = Modes(core, 1)
    for chunk in (2**32 - 1, 2**33 - 1, 2**50 - 1, 2**51 - 2):
        for _ in range(4):
            traffic.add(0, BLAKE3, 2 * CHUNK_BITS - 8, before=chunk * CHUNK_BITS)
    traffic.check()


def test_every_mode_of_every_length_of_root(core):
    traffic = Modes(core, 2)
    sizes = (0, 1, 64, 65, 1023, 1024, 1025)
    for i, size in enumerate(sorted(4 * sizes)):
        traffic.add(i % core.engine.lanes, BLAKE3, 8 * size)
    traffic.check()
    traffic.check("stalls 3 20 95", shuffle=True)


def test_a_chunks_result_costs_its_lane_no_cycle(core):
    def cycles(chunks):
        traffic = test_cores.Traffic(core, 3)
        for lane in range(core.engine.lanes):
            traffic.add(lane, BLAKE3, chunks * CHUNK_BITS)
        return traffic.check().last_cycle

    assert cycles(4) - cycles(2) == 2 * 16 * core.engine.cycles_per_block


def test_parents_go_as_fast_as_the_core_or_its_result_port(core):
    engine = core.engine

    def cycles(blocks):
        traffic = test_cores.Traffic(core, 5)
        for i in range(blocks):
            traffic.add(i % engine.lanes, BLAKE3, 512)
        return traffic.check().last_cycle

    port = 8 if engine.lanes > 1 else 9  # A result register is refilled in a cycle of its own.
    assert cycles(96) - cycles(48) == 48 * max(port, engine.cycles_per_block / engine.lanes)


@pytest.mark.parametrize("stalls", ["0 0 0", "1 30 80"])
def test_pad_builds_trees(padded, stalls):
    traffic = test_pad.Traffic(padded, 4)
    sizes = [1024 * chunks + more for chunks in (1, 2, 3, 4, 7, 8) for more in (0, 1)]
    sizes += [0, 5, 33 * 1024 - 64, 0, 1023, 21 * 1024 + 65]
    for i, size in enumerate(sizes):
        data = traffic.random.randbytes(size)
        digest = model("blake3").digest(data)
        traffic.add(i % padded.engine.lanes, BLAKE3, data, 8 * size, digest)
    traffic.check(f"stalls {stalls}", shuffle=stalls != "0 0 0")


def test_pad_passes_the_official_cases_without_a_key(padded):
    suite = kat.load(str(vectors("blake3", "test_vectors.json.xz")))
    cases = [case for case in suite.cases if case.answer.label.endswith(", hash")]
    assert len(cases) == 35
    traffic = test_pad.Traffic(padded, 6)
    for i, case in enumerate(cases):
        data, digest = b"".join(case.chunks()), case.answer.digest[:32]
        traffic.add(i % padded.engine.lanes, BLAKE3, data, case.bits, digest)
    traffic.check()

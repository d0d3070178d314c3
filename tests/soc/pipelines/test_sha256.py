"""SHA-256's smallest and largest pipeline in a SoC. The second has the DMA for many lanes."""

import hashlib
import hmac

import pytest

from hashsoc.bench.computer import chip
from hashsoc.boards.support.design import choose_design
from hashsoc.host import Job, Options, connect
from hashsoc.soc.flow.report import Timing
from tests.bench.board_rates import bench_mbit_s
from tests.support import pattern, running

pytestmark = pytest.mark.full


@pytest.fixture(scope="module", params=["sha256:x4-ppl6", "sha256:x64-ppl70"])
def device(request):
    with connect(running(f"sim:{request.param}")) as device:
        yield device


def test_messages_of_many_lengths_with_and_without_a_key(device):
    cases = [
        (("sha224", "sha256")[i % 2], pattern(i, 7 * i), b"key" * (i % 30) if i % 3 else None)
        for i in range(100)
    ]
    expected = [
        hashlib.new(name, data).digest() if key is None else hmac.digest(key, data, name)
        for name, data, key in cases
    ]
    assert (
        list(
            device.hash_all(Job(name, data, options=Options(key=key)) for name, data, key in cases)
        )
        == expected
    )


def test_a_copy_goes_on_from_the_saved_state(device):
    message = device.new("sha224", pattern(1, 200))
    copy = message.copy()
    copy.update(b"more")
    assert copy.digest() == hashlib.sha224(pattern(1, 200) + b"more").digest()
    assert message.digest() == hashlib.sha224(pattern(1, 200)).digest()


@pytest.mark.parametrize("size", [20, 64])
@pytest.mark.parametrize("prefix", [b"", pattern(2, 128)], ids=["plain", "prefix"])
def test_records(device, size, prefix):
    records = [number.to_bytes(size, "little") for number in range(300)]
    digests = device.hash_records("sha256", b"".join(records), size, prefix=prefix)
    assert list(digests) == [hashlib.sha256(prefix + record).digest() for record in records]


def test_the_dma_and_the_library_keep_64_rounds_busy():
    """These clocks are assumed. No routing has reached them."""
    name = "sha256:x64-ppl70"
    clocks = {"dma": Timing(112.5, 112.5), name: Timing(100, 100)}
    design = choose_design("ecpix5", engines=[name]).running_at(clocks)
    short, long = chip.digests_a_second(design), bench_mbit_s(design)
    print(f"{short / 1e6:.1f} million digests a second, {long:.0f} Mbit/s")
    assert short >= 30e6
    assert long >= 50_000

"""BLAKE3's mode, with and without batches, in the firmware compiled for the host."""

import random
import subprocess
from dataclasses import replace

import pytest

from hashsoc.gateware.link.wire import Argument, Refusal
from hashsoc.host import Device, DeviceError, Job, UsageError
from hashsoc.host.message.engine_setup import EngineSetup
from hashsoc.soc.generate import FIRMWARE_INCLUDES
from hashsoc.soc.sim.simulator import simulated_plan
from tests.blake3_cases import random_case, random_size
from tests.firmware import native
from tests.raw_records import hash_frames
from tests.support import pattern

ENGINES = ("blake3:f2h", "blake3:f4h-par3", "blake3:x1-ppl4")
HASHER = native.stand_in("blake3")
KEY, CONTEXT = 1 << Argument.KEY, 1 << Argument.CUSTOMIZATION
each_engine = pytest.mark.parametrize("engine", ENGINES)


@pytest.fixture(scope="module", params=[True, False], ids=["batches", "no batches"])
def plan(request):
    return replace(simulated_plan(ENGINES), batches=request.param)


@pytest.fixture(scope="module")
def program(plan, tmp_path_factory):
    """The firmware. Beside it is blake3_pieces.c, which includes blake3.c and replaces main.c."""
    folder, own = tmp_path_factory.mktemp("native"), native.HERE / "blake3/blake3_pieces.c"
    sources = [*native.configure(plan, folder), *native.STAND_INS, native.HERE / "native_drivers.c"]
    gcc = ["gcc", *native.FLAGS, *native.SANITIZERS, "-I.", *FIRMWARE_INCLUDES]
    subprocess.run([*gcc, "-c", *sources, own], cwd=folder, check=True)
    for name, others in ("firmware", {"blake3_pieces"}), ("blake3_pieces", {"main", "blake3"}):
        objects = [path for path in folder.glob("*.o") if path.stem not in others]
        subprocess.run([*gcc, *objects, "-lz", "-o", name], cwd=folder, check=True)
    return folder / "firmware"


@pytest.fixture(scope="module")
def transport(program):
    with native.run(program) as transport:
        yield transport


@pytest.fixture
def in_pieces(program):
    def run(strings, engine=ENGINES[-1], arguments=0, length=256, skipped=0):
        """Each string is a list of its pieces' bits. Returns the output, or the refusal."""
        pieces = " ".join(" ".join(map(str, string)) + "." for string in strings).split()
        numbers = map(str, (ENGINES.index(engine), arguments, length, skipped))
        command = [program.with_name("blake3_pieces"), *numbers, *pieces]
        output, refusal = subprocess.check_output(command, text=True, timeout=60).split(" ")
        return Refusal(int(refusal)) or bytes.fromhex(output)

    return run


def counting(size):
    return (bytes(range(251)) * (size // 251 + 1))[:size]


@each_engine
def test_random_lengths_keys_and_contexts(device, engine):
    chance = random.Random(engine)
    cases = [random_case(chance, HASHER, engine, most_chunks=40) for _ in range(80)]
    assert list(device.hash_all(job for job, _ in cases)) == [digest for _, digest in cases]


def test_engines_take_turns_at_trees_larger_than_the_buffer(device):
    data = random.Random(1).randbytes(1_100_001)
    jobs = [Job("blake3", data, engine=engine) for engine in ENGINES]
    assert list(device.hash_all(jobs)) == [HASHER.digest(data)] * len(ENGINES)


@each_engine
def test_every_number_of_chunks(device, engine):
    for chunks in [*range(1, 36), 63, 64, 65, 127, 129, 255, 256, 257, 511, 512, 513, 1025]:
        size = 1024 * chunks - chunks % 3
        expected = HASHER.digest(pattern(0, size)).hex()
        assert device.bench("blake3", size, 1, engine=engine).digests == [expected], chunks


@each_engine
def test_pieces_of_any_size(in_pieces, engine):
    chance = random.Random(engine)

    def cut(size):
        pieces = []
        while (piece := 64 * chance.choice([1, 3, 15, 16, 17, 32, 100, 480])) < size:
            pieces, size = [*pieces, 8 * piece], size - piece
        return [*pieces, 8 * size]

    for _ in range(10):
        size, context, length = random_size(chance, 400), random_size(chance, 20), 8 * 70
        arguments, strings, options = chance.choice(
            [
                (0, [], {}),
                (KEY, [[256]], {"key": counting(32)}),
                (CONTEXT, [cut(context)], {"customization": counting(context)}),
            ]
        )
        output = in_pieces([*strings, cut(size)], engine, arguments, length)
        assert output == HASHER.digest(counting(size), length=length, **options)


@pytest.mark.parametrize("skipped", [2**32 - 5, 2**45 + 12345, 2**51 - 21])
def test_chunks_past_32_bits(in_pieces, plan, skipped):
    """The values that the skipped chunks would have left in the buffer are zeros."""
    data, done = counting(21 * 1024 - 1), [skipped]
    for slots in plan.chunk_slots(plan.engines[-1]):
        done.append(done[-1] // slots * slots // 2)

    def value(level, index):
        if index < done[level]:
            return bytes(32)
        if level and (2 * index + 1) << level - 1 >= skipped + 21:
            return value(level - 1, 2 * index)
        return HASHER.value(node(level, index))

    def node(level, index):
        if level:
            return HASHER.parent(HASHER.iv, 0, *(value(level - 1, 2 * index + i) for i in (0, 1)))
        return HASHER.chunk(HASHER.iv, 0, data[1024 * (index - skipped) :][:1024], index)

    expected = HASHER.output(node((skipped + 20).bit_length(), 0), 32)
    assert in_pieces([[8 * 1024, 8 * 9216, 8 * 11263]], skipped=skipped) == expected


@pytest.mark.parametrize(
    ("strings", "settings", "refusal"),
    [
        ([[248], [8]], {"arguments": KEY}, Refusal.BAD_LENGTH),
        ([[512, 8], [8]], {"arguments": KEY}, Refusal.BAD_LENGTH),
        ([[256], [8], [8]], {"arguments": KEY | CONTEXT}, Refusal.BAD_OPTION),
        ([[8], [8]], {"arguments": 1 << Argument.SALT}, Refusal.BAD_OPTION),
        ([[8]], {"length": 255}, Refusal.BAD_OPTION),
        ([[7]], {}, Refusal.BAD_LENGTH),
        ([[504, 8]], {}, Refusal.BAD_LENGTH),
        ([[512, 0]], {}, Refusal.BAD_LENGTH),
        ([[8192]], {"skipped": 2**51 - 1}, Refusal.BAD_LENGTH),
    ],
)
def test_the_firmware_refuses(in_pieces, strings, settings, refusal):
    assert in_pieces(strings, **settings) == refusal


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"key": bytes(31)}, "a key of 32 bytes, not 31"),
        ({"key": b""}, "a key of 32 bytes, not 0"),
        ({"key": bytes(32), "customization": b""}, "not both"),
        ({"length": 12}, "in steps of 8"),
        ({"tree": (1, 1, 2)}, "no tree mode"),
    ],
)
def test_the_library_refuses(device, options, complaint):
    with pytest.raises(UsageError, match=complaint):
        device.new("blake3", **options)


@pytest.mark.parametrize("size", [1, 64, 1024, 1025])
@pytest.mark.parametrize("options", [{}, {"key": bytes(range(32))}, {"customization": b"c" * 2000}])
def test_records(device, size, options):
    data = random.Random(size).randbytes(20 * size + size // 2)
    expected = [HASHER.digest(data[at : at + size], **options) for at in range(0, len(data), size)]
    assert list(device.hash_records("blake3", data, size, **options)) == expected


def test_a_record_or_a_batch_has_one_chunk(transport, plan):
    if not plan.batches:
        pytest.skip("records need batches")
    records = [b"", bytes(1024)]
    assert hash_frames(transport, plan, "blake3", [records]) == b"".join(
        map(HASHER.digest, records)
    )
    with pytest.raises(UsageError, match="length"):
        hash_frames(transport, plan, "blake3", [[bytes(1025)]])
    with Device(transport) as device, pytest.raises(UsageError, match="up to 1024 bytes"):
        device.bench("blake3", 1025, 2, batch=True)


def test_the_checksum_covers_every_chunk(device, monkeypatch):
    """The host expects another cut than the firmware makes, and must reject the digest."""
    monkeypatch.setattr(EngineSetup, "leaf_bytes", 2048)
    with pytest.raises(DeviceError, match="other bytes"):
        device.new("blake3", pattern(0, 5000)).digest()

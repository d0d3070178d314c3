"""`-pad` engines by themselves: raw messages in, digests out.

`make test` takes those in `QUICK`; `make test-full` also those in `FULL`, so every core.
"""

import random
from dataclasses import replace

import pytest

from hashsoc.gateware import catalogue
from hashsoc.gateware.link.wire import Argument
from hashsoc.host import Options, kat
from tests.gateware.core_bench import CoreBench
from tests.models import model
from tests.support import defined_bits, vectors

QUICK = {"ascon:x2-pad-par2", "blake2s:f2h-pad", "sha256:x1-pad-par2", "skein256:x1-pad"}
FULL = {
    "ascon:x1-pad",
    "blake256:f2h-ppl2-salt-pad",
    "blake2b:f2h-ppl2-pad",
    "blake3:f2h-pad",
    "blake512:f4h4v-pad",
    "bmw256:x1-pad",
    "bmw512:f32h-pad",
    "cubehash:x1-pad",
    "echo256:2x1-salt-pad",
    "echo512:2x1-pad",
    "groestl256:f8v-pq-pad-par2",
    "groestl512:f8v-pq-pad",
    "hamsi256:x1-ppl2-pad",
    "hamsi256:x3-pad",
    "hamsi512:x1-pad",
    "jh:x1-pad",
    "keccak:x1-pad",
    "lane256:f6v-pad",
    "lane512:f6v-pad",
    "luffa256:x1-pad",
    "luffa512:x1-pad",
    "sha512:x1-pad",
    "skein256:x4-ppl5-pad-par2",
    "skein512:x8-pad",
    "skein1024:x4-pad",
}
PORT_BITS = {"skein512:x8-pad": 512}
"""Wider than needed, as under many units: the configuration is then less than a word."""


@pytest.fixture(
    scope="module",
    params=[*sorted(QUICK), *(pytest.param(name, marks=pytest.mark.full) for name in sorted(FULL))],
)
def bench(request):
    return CoreBench(catalogue.find_engine(request.param), PORT_BITS.get(request.param))


class Traffic:
    """Messages for each lane, as runs of words that no other lane may interrupt."""

    def __init__(self, bench, seed):
        self.bench, self.engine, self.random = bench, bench.engine, random.Random(seed)
        self.runs = [[] for _ in range(self.engine.lanes)]
        self.expected, self.salts = {}, {}

    def add(self, lane, algorithm, data, bits, digest, salt=b"", empty_end=False, string=b""):
        """With `empty_end`, a message of whole words is ended by one more, of no bits."""
        fields = {"lane": lane, "algorithm": self.engine.algorithms.index(algorithm), "first": 0}
        fields |= {"digest_words": len(digest) // 4, "load": 0}
        fields["customization_bits"] = 8 * len(string)
        if string:
            self.runs[lane] += [[word] for word in self._words(fields, string, 8 * len(string))]
        if self.engine.salt and self.salts.get(lane) != salt:
            self.salts[lane] = salt
            self.runs[lane].append(self._words(fields | {"load": 1}, salt, 8 * len(salt)))
        words = self._words(fields, data, bits, empty_end)
        step = algorithm.block_bytes // self.bench.port_bytes
        self.runs[lane] += [words[at : at + step] for at in range(0, len(words), step)]
        self.expected.setdefault(lane, []).append(digest)

    def add_random(self, lane, algorithm, bits, length=None):
        """Skein gets `length` or else any, and a `-salt` engine now and then another salt."""
        bits = defined_bits(algorithm, bits)
        data, options = self.random.randbytes(bits // 8 + 1), {}
        if Argument.CUSTOMIZATION in algorithm.takes.arguments and not algorithm.chunks:
            options["customization"] = self.random.randbytes(self.random.choice([0, 0, 3, 8, 21]))
        if self.engine.chains_calls:
            options["length"] = length or 32 * self.random.randint(1, algorithm.digest_bits // 32)
        if self.engine.salt:
            salts = [b"", self.random.randbytes(self.engine.core.salt_bytes)]
            options["salt"] = self.random.choice([*salts, self.salts.get(lane, b"")])
        digest = model(algorithm.name).digest(data, bits, **options)
        empty_end = not algorithm.marks_last_block and self.random.random() < 0.5
        salt, string = options.get("salt", b""), options.get("customization", b"")
        self.add(lane, algorithm, data, bits, digest, salt, empty_end, string)

    def add_some(self, count):
        for i in range(count):
            algorithm = self.random.choice(self.engine.algorithms)
            bits = self.random.randrange(3 * 8 * algorithm.block_bytes)
            self.add_random(i % self.engine.lanes, algorithm, bits)

    def _words(self, fields, data, bits, empty_end=False):
        """Whatever does not count is noise: data past the end, and `bits` before it."""
        size, words = self.bench.port_bytes, []
        data = data + self.random.randbytes(size)
        starts = range(0, max(bits + empty_end, 1), 8 * size)
        for at in starts:
            last = at == starts[-1]
            values = {
                "data": int.from_bytes(data[at // 8 : at // 8 + size], "little"),
                "bits": bits - at if last else self.random.getrandbits(16),
                "last": last,
            }
            words.append(self.bench.word(fields | values))
        return words

    def words(self, shuffle=False):
        """The lanes' runs, in turn or in any order."""
        commands, queues = [], dict(enumerate(map(iter, self.runs)))
        while queues:
            for lane in [self.random.choice(list(queues))] if shuffle else list(queues):
                if run := next(queues[lane], None):
                    commands += run
                else:
                    del queues[lane]
        return commands

    def run(self, *prologue, shuffle=False):
        ending = [f"await {sum(map(len, self.expected.values()))}", "idle 3000"]
        return self.bench.run([*prologue, *self.words(shuffle), *ending])[0]

    def check(self, *prologue, shuffle=False):
        outcome = self.run(*prologue, shuffle=shuffle)
        assert outcome.results == self.expected
        return outcome


def test_every_core_is_tested():
    tested = {catalogue.find_engine(name).core.name for name in QUICK | FULL}
    assert tested == {core.name for core in catalogue.cores()}


def test_lengths_round_every_boundary(bench):
    traffic = Traffic(bench, 1)
    for algorithm in bench.engine.algorithms:
        block = 8 * algorithm.block_bytes
        edges = {0, 8 * bench.port_bytes, -algorithm.padding.least_bits % block, block, 2 * block}
        steps = (-8, -3, -1, 0, 0, 1, 8)
        for i, bits in enumerate(edge + step for edge in edges for step in steps):
            traffic.add_random(i % bench.engine.lanes, algorithm, max(bits, 0))
    traffic.check()


@pytest.mark.parametrize(("sink", "source"), [(50, 0), (0, 90), (30, 60)])
def test_lanes_interleaved_with_stalls(bench, sink, source):
    traffic = Traffic(bench, sink + source)
    traffic.add_some(max(12, 3 * bench.engine.lanes))
    traffic.check(f"stalls {sink + source} {sink} {source}", shuffle=True)


def test_reset_in_mid_message(bench):
    before, after = Traffic(bench, 2), Traffic(bench, 3)
    before.add_some(2 * bench.engine.lanes)
    after.add_some(bench.engine.lanes)
    words = before.words()
    for _ in range(8):
        interrupted = words[: before.random.randint(1, len(words))]
        after.check(*interrupted, f"idle {before.random.randrange(20)}", "reset")


def test_padding_costs_a_long_message_no_cycles(bench):
    engine = bench.engine
    algorithm = max(engine.algorithms, key=lambda a: a.block_bytes)

    def cycles(blocks):
        traffic = Traffic(bench, 4)
        for lane in range(engine.lanes):
            traffic.add_random(lane, algorithm, 8 * algorithm.block_bytes * blocks + 1, length=256)
        return traffic.check().last_cycle

    assert cycles(14) - cycles(8) == 6 * engine.cycles_per_block


def short_files(algorithm):
    """The folder of an algorithm's Short cases, their pattern, and the name for `kat.load`."""
    name = algorithm.name
    if name.startswith("skein"):
        version = "-v1.2" if name.endswith("-v1.2") else ""
        folder = "skein/v1.2" if version else "skein"
        return folder, ["ShortMsgKAT_*", "skein_golden_kat.*"], f"skein{version}"
    if name.startswith("blake2") and name[-1].isalpha():
        return "blake2", ["blake2-kat.json.*"], name
    if name.startswith("ascon"):
        return "ascon", [f"LWC_{name[6:-3].upper()}_KAT_*"], name
    if name.startswith("sha"):
        folder = "sha3" if name.startswith(("sha3-", "shake")) else "sha2"
        return folder, [f"{name.upper().replace('-', '_')}ShortMsg.*"], name
    return name[:-3], [f"*ShortMsgKAT_{name[-3:]}.*", f"*Salt*KAT_{name[-3:]}.*"], name


def short_cases(engine, algorithm):
    """Those that need no more than the engine has. Skein's golden file counts as Short."""
    folder, patterns, name = short_files(algorithm)
    paths = [path for pattern in patterns for path in sorted(vectors(folder, "").glob(pattern))]
    suites = [kat.load(str(path), name) for path in paths]
    for case in (c for s in suites for part in getattr(s, "parts", [s]) for c in part.cases):
        allowed = Options(length=case.options.length, customization=case.options.customization)
        if algorithm.takes.empty_is_absent and case.options.key == b"":
            allowed = replace(allowed, key=b"")
        if engine.salt:
            allowed = replace(allowed, salt=case.options.salt)
        bits = 8 * len(case.answer.digest)
        extendable = algorithm.takes.any_length and not algorithm.tag
        fits = (extendable or bits <= algorithm.digest_bits) and bits % 32 == 0
        if (
            catalogue.find_algorithm(case.algorithm) == algorithm
            and case.options == allowed
            and fits
        ):
            yield case


@pytest.mark.parametrize("step", [29, pytest.param(1, marks=pytest.mark.full)])
def test_official_short_cases(bench, step):
    if bench.engine.chunks:
        pytest.skip("tests/gateware/cores/test_blake3.py has its official cases")
    for algorithm in bench.engine.algorithms:
        traffic, cases = Traffic(bench, 5), list(short_cases(bench.engine, algorithm))
        assert len(cases) > 50
        for i, case in enumerate(cases[::step]):
            digest, salt = case.answer.digest, case.options.salt or b""
            lane, string = i % bench.engine.lanes, case.options.customization or b""
            digest = digest[: algorithm.digest_bits // 8]  # Ascon's files have two results.
            traffic.add(lane, algorithm, case.pattern, case.bits, digest, salt, string=string)
        results = traffic.run("stalls 5 10 10", shuffle=True).results
        if algorithm.default_bits:  # SHAKE's files give only the first half.
            results = {
                lane: [digest[: algorithm.default_bits // 16] for digest in digests]
                for lane, digests in results.items()
            }
        assert results == traffic.expected, algorithm.name


@pytest.mark.full
def test_a_message_of_a_gibibyte():
    """BMW takes a block in every cycle, so 2^33 bits are within the simulator's reach."""
    (case,) = kat.load(str(vectors("bmw", "ExtremelyLongMsgKAT_256.txt.xz")), "bmw256").cases
    bench = CoreBench(catalogue.find_engine("bmw256:x1-pad"))
    assert len(case.pattern) == bench.port_bytes and case.bits > 2**32
    values = {"first": 0, "lane": 0, "algorithm": 1, "bits": 8 * bench.port_bytes}
    values["data"] = int.from_bytes(case.pattern, "little")
    word, last = (bench.word(values | {"last": last}) for last in (0, 1))
    (outcome,) = bench.run([word, f"again {case.bits // values['bits'] - 2}", last, "await 1"])
    assert outcome.results == {0: [case.answer.digest]}

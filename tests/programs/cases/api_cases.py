"""The cases that api_cases.c runs, and what it must print for them."""

from dataclasses import dataclass, field
from pathlib import Path

from hashsoc.gateware.family import Algorithm, Construction
from hashsoc.gateware.link.wire import Argument
from hashsoc.soc.c_source import Code, initialiser
from tests.models import model
from tests.models.hmac import keyed_digest

SOURCE = Path(__file__).with_name("api_cases.c")
PATTERN = bytes((i + i // 256) % 256 for i in range(4608))
BATCH_STRIDE = 128
OK, BAD_OPTION, UNSUPPORTED = 0, 2, 6
STRINGS = ("salt", "key", "person", "customization")


@dataclass(frozen=True)
class Case:
    algorithm: Algorithm
    size: int
    options: dict = field(default_factory=dict)
    """Each string by its size, `digest_bytes`, and `tree`."""
    count: int = 0
    kept: int = 0
    status: int = OK

    def fields(self):
        options = {"digest_bytes": 0}
        for name, value in self.options.items():
            if name in STRINGS:
                options |= {name: Code("STRING" if value else "HASH_EMPTY"), f"{name}_bytes": value}
            else:
                options[name] = list(value) if name == "tree" else value
        sizes = {"size": self.size, "count": self.count, "kept": self.kept}
        named = {"algorithm": self.algorithm.name, "has_options": bool(self.options)}
        return named | sizes | {"options": options}

    def digest(self):
        options = {n: PATTERN[:v] if n in STRINGS else v for n, v in self.options.items()}
        if "digest_bytes" in options:
            options["length"] = 8 * options.pop("digest_bytes")
        starts = range(0, BATCH_STRIDE * (self.count or 1), BATCH_STRIDE)
        messages = (PATTERN[at : at + self.size] for at in starts)
        digests = (keyed_digest(model(self.algorithm.name), m, **options) for m in messages)
        return b"".join(digest[: self.kept or None] for digest in digests)


def option_sets(engine, algorithm, trees):
    """Valid options, from none to all that the algorithm takes."""
    takes, block = algorithm.takes, algorithm.block_bytes
    sizes = {a.name.lower(): allowed for a, allowed in takes.arguments.items()}
    strings = {name: min(sizes[name][-1], block + 3) for name in STRINGS if name in sizes}
    required = {a.name.lower(): strings[a.name.lower()] for a in takes.required}
    yield required
    if algorithm.has_hmac:
        yield from ({"key": 0}, {"key": block + 1})
    if engine.salt:
        yield {"salt": engine.core.salt_bytes}
    if takes.any_length or takes.sized_name:
        longest = min(takes.lengths[-1] // 8 - 1, algorithm.digest_bits // 8 + 5)
        yield required | {"digest_bytes": longest}
        yield required | {"digest_bytes": 20}
    for name, size in strings.items():
        yield required | {name: size}
    if Argument.KEY in takes.arguments and 0 in sizes["key"]:
        yield {"key": 0}
    if algorithm.construction == Construction.UBI and trees:
        yield {"tree": (1, 2, 3), "key": 5}


def cases_for(engine, name, trees=True):
    (algorithm,) = (a for a in engine.all_algorithms if a.name == name)
    block = algorithm.block_bytes
    usual, *others = option_sets(engine, algorithm, trees)
    cases = [Case(algorithm, size, usual) for size in (0, block - 1, 2 * block, 2400)]
    cases += [Case(algorithm, 0, usual, 3), Case(algorithm, block, usual, 20, kept=16)]
    cases.append(Case(algorithm, 1100, usual, 2))
    cases.append(Case(algorithm, 37, usual, 5, kept=7))
    for i, options in enumerate(others):
        cases.append(Case(algorithm, 4500 if "tree" in options else (900, 0)[i % 2], options))
        if algorithm.chunks:
            cases += [Case(algorithm, size, options) for size in (64, 1024, 4500)]
        cases.append(Case(algorithm, block + 5, options, 2))
    wrong = {"customization": 1} if Argument.PERSON in algorithm.takes.arguments else {"person": 1}
    return [*cases, *(Case(algorithm, 3, wrong, count, status=BAD_OPTION) for count in (0, 2))]


def header(cases):
    table = initialiser([case.fields() for case in cases])
    return (
        f"#define BATCH_STRIDE {BATCH_STRIDE}\nstatic const struct test_case cases[] = {table};\n"
    )


def can_copy(case, engines):
    (engine,) = (e.with_implied_ctx for e in engines if case.algorithm in e.all_algorithms)
    return (engine.ctx and "tree" not in case.options) or engine.chunks


def check(cases, lines, engines):
    """`lines` are split into words."""
    results = [(int(number, 16), way, int(status, 16), text) for number, way, status, text in lines]
    for number, case in enumerate(cases):
        ways = "bb" if case.count else "wpksx" if case.options else "cccwpksx"
        right = (case.status, ":" if case.status else f":{case.digest().hex()}")
        copied = right if case.status or can_copy(case, engines) else (UNSUPPORTED, ":")
        squeezed = right if case.status or case.algorithm.takes.extendable else (BAD_OPTION, ":")
        answers = {"k": copied, "x": copied, "s": squeezed}
        expected = [(number, way, *answers.get(way, right)) for way in ways]
        assert [result for result in results if result[0] == number] == expected, case

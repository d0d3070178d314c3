"""Generates a core's test bench, with the self-test's known answers as stimulus and results."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, zip_longest
from pathlib import Path
from string import Template
from typing import TypeVar

from hashsoc.gateware.core.layouts import RESULT_BITS
from hashsoc.gateware.family import Algorithm, Construction, Engine
from hashsoc.gateware.logic import index_bits
from hashsoc.soc.export import stimulus
from hashsoc.soc.export.stimulus import Word
from hashsoc.soc.firmware_tables import known_answers

TEMPLATE = Path(__file__).with_suffix(".v")
SHORT_BYTES = 64
"""The length of the message whose latency is measured."""
EXTRA_BLOCKS = 6
Case = TypeVar("Case")


@dataclass(frozen=True)
class Message:
    algorithm: Algorithm
    bits: int
    seed: int = 0
    digest: bytes = b""
    """The expected digest. It is empty if it is not known."""

    @property
    def data(self) -> bytes:
        return bytes((self.seed + i) % 256 for i in range(self.bits // 8 + 1))

    @property
    def title(self) -> str:
        return f"{self.algorithm.name}, {self.bits} bits from {self.seed:02x} upwards"


@dataclass(frozen=True)
class Exchange:
    """One message on one lane: the input words of each block, and the expected result bytes."""

    title: str
    lane: int
    blocks: list[list[Word]]
    results: list[bytes]
    result_bytes: int


@dataclass(frozen=True)
class Wiring:
    """How the bench connects to a core."""

    fields: Mapping[str, int]
    """The width of each field of an input word."""
    inputs: Mapping[str, str]
    """The port of each field."""
    ports: Mapping[str, str]
    """The bench's expression for each of the other ports."""
    result_bytes: int = RESULT_BITS // 8
    ties: Mapping[str, str] = field(default_factory=dict)
    """The values of the bench's wires that the core does not drive."""
    wipe_cycles: int = 0


def files(engine: Engine, module: str, fields: Mapping[str, int]) -> dict[str, str]:
    """Returns the test bench's files by name. `fields` gives each `sink` field's width."""
    known = known_messages(engine)
    runs = [
        [_exchange(engine, fields["data"], i % engine.lanes, m) for i, m in enumerate(messages)]
        for messages in (on_every_lane(engine, known), *timed_runs(engine, engine.core.rated))
    ]
    results = (f"source_{name}" for name in ("valid", "ready", "data", "lane", "last"))
    ports = {name: name for name in ("clk", "rst", "sink_valid", "sink_ready", *results)}
    inputs = {name: f"sink_{name}" for name in fields}
    return render(engine, module, runs, Wiring(fields, inputs, ports, ties={"source_keep": "~0"}))


def render(
    engine: Engine, module: str, runs: Sequence[list[Exchange]], wiring: Wiring
) -> dict[str, str]:
    """Returns the files of a bench with the four `runs` that `testbench.v` describes."""
    fields, size = wiring.fields, wiring.result_bytes
    digits = {name: -(-bits // 4) for name, bits in fields.items()}
    *starts, run_start = accumulate((4 * count for count in digits.values()), initial=0)
    columns = {"run": 1} | dict(reversed(digits.items()))

    words = [f"// {', '.join(columns)}"]
    for number, run in enumerate(runs):
        for title, block in _in_turn(run):
            words.append(f"// {title}")
            words += (_hex(word | {"run": number}, columns) for word in block)
    words += ["// the end", _hex({"run": len(runs)}, columns)]
    results = [[line for each in run for line in _result_lines(each, size)] for run in runs]
    due = list(accumulate(map(_entries, results)))
    connections = dict(wiring.ports)
    for (name, bits), start in zip(fields.items(), starts, strict=True):
        connections[wiring.inputs[name]] = f"word[{start}+:{bits}]"

    bench = Template(TEMPLATE.read_text()).substitute(
        engine=engine.name,
        module=module,
        lanes=engine.lanes,
        lane_bits=index_bits(engine.lanes),
        word_bits=run_start + 4,
        words=_entries(words) - 1,
        results=due[-1],
        due=" ".join(f"due[{run}] = {count};" for run, count in enumerate(due)),
        result_bytes=size,
        ties="".join(
            f"assign {name} = {value};\n    " for name, value in wiring.ties.items()
        ).strip(),
        connections=connect(connections),
        timeout=5000 + 40 * engine.cycles_per_block + wiring.wipe_cycles,
        wipe=wiring.wipe_cycles,
        answers=sum(any(exchange.results) for exchange in runs[0]),
        extra_blocks=EXTRA_BLOCKS,
        short_bytes=SHORT_BYTES,
    )
    heading = "// lane, last, bytes, known bytes, data"
    return {
        f"{module}_tb.v": bench,
        f"{module}_stimulus.hex": "\n".join(words) + "\n",
        f"{module}_results.hex": "\n".join([heading, *chain(*results)]) + "\n",
    }


def connect(ports: Mapping[str, str]) -> str:
    """Returns the port list of an instance."""
    return ",\n        ".join(f".{port}({value})" for port, value in ports.items())


def known_messages(engine: Engine) -> list[Message]:
    """Returns the self-test's answers. Keys and trees are omitted: they feed results back."""
    algorithms = {algorithm.name: algorithm for algorithm in engine.algorithms}
    longest = 8 * engine.chunks.size if engine.chunks and not engine.pad else math.inf
    return [
        Message(algorithms[answer.algorithm], answer.bits, answer.seed, answer.digest)
        for answer in known_answers(engine.core)
        if answer.algorithm in algorithms
        and not answer.key_bytes
        and not any(answer.tree)
        and answer.bits <= longest
    ]


def on_every_lane(engine: Engine, cases: Sequence[Case]) -> list[Case]:
    """Repeats `cases` until each lane has one."""
    return [cases[i % len(cases)] for i in range(max(len(cases), engine.lanes))]


def timed_runs(engine: Engine, rated: Algorithm) -> list[list[Message]]:
    """Returns the messages of the three runs in which the bench counts cycles."""
    # Skein's configuration results share the result port with the digests. The timed messages are
    # long enough for all of them to leave first.
    early = engine.lanes * rated.digest_bits // RESULT_BITS // engine.cycles_per_block
    blocks = 4 + early * (rated.construction == Construction.UBI)
    return [
        [Message(rated, 8 * rated.block_bytes * blocks)] * engine.lanes,
        [Message(rated, 8 * rated.block_bytes * (blocks + EXTRA_BLOCKS))] * engine.lanes,
        [Message(rated, 8 * SHORT_BYTES)],
    ]


def _exchange(engine: Engine, port_bits: int, lane: int, message: Message) -> Exchange:
    algorithm, digest = message.algorithm, message.digest
    title = f"lane {lane}: {message.title}"
    if engine.pad:
        size = algorithm.usual_bits // 8
        raw = stimulus.unpadded_blocks(
            engine, algorithm, message.data, message.bits, port_bits, lane
        )
        return Exchange(title, lane, raw, [digest[:size]], size)

    size = algorithm.digest_bits // 8
    blocks = stimulus.message_blocks(engine, algorithm, message.data, message.bits)
    results = [b""] * (sum(block.last for block in blocks) - 1) + [digest[:size]]
    for at in range(size, len(digest), size):
        blocks.append(stimulus.squeeze(algorithm))
        results.append(digest[at : at + size])
    words = [stimulus.words(block, port_bits, lane, algorithm.mode) for block in blocks]
    return Exchange(title, lane, words, results, size)


def _in_turn(run: list[Exchange]) -> list[tuple[str, list[Word]]]:
    """Interleaves the lanes' blocks round-robin."""
    queues: dict[int, list[tuple[str, list[Word]]]] = {}
    for exchange in run:
        for number, block in enumerate(exchange.blocks):
            queues.setdefault(exchange.lane, []).append(
                (f"{exchange.title}, block {number}", block)
            )
    return [entry for turn in zip_longest(*queues.values()) for entry in turn if entry]


def _result_lines(exchange: Exchange, size: int) -> Iterator[str]:
    yield f"// {exchange.title}"
    digits = {"lane": 2, "last": 1, "bytes": 2, "known": 2, "data": 2 * size}
    for result in exchange.results:
        for at in range(0, exchange.result_bytes, size):
            known, left = result[at : at + size], exchange.result_bytes - at
            word = {"lane": exchange.lane, "last": left <= size, "bytes": min(left, size)}
            yield _hex(
                word | {"known": len(known), "data": int.from_bytes(known, "little")}, digits
            )


def _hex(word: Word, digits: Mapping[str, int]) -> str:
    return "_".join(f"{word.get(name, 0):0{count}x}" for name, count in digits.items())


def _entries(lines: list[str]) -> int:
    return sum(not line.startswith("//") for line in lines)

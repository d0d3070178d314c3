"""The scripts that fuzzing starts from: sessions of well-behaved hosts. script.c has the format."""

import struct
from enum import IntEnum, IntFlag
from itertools import pairwise

from hashsoc.gateware.family import ANY_SIZE, Construction
from hashsoc.gateware.link.wire import Argument, Option, Request
from hashsoc.host.link.frames import pack_options
from tests.support import defined_bits

Action = IntEnum("Action", "SEND FORGE TYPE SILENCE CONGEST JAM FAIL", start=0)
Flag = IntFlag("Flag", "SECRET DAMAGED NO_ACK AT_REST OWNERS_ID")
SERIAL, REMOTE, OTHER_PORT, OTHER_COMPUTER = range(4)


def step(action, kind=0, tag=0, value=0, flags=0, who=0, text=b""):
    fields = struct.pack("<4BH2B", action, flags, kind, tag, value or 8 * len(text), who, 1)
    return fields + text + bytes(-len(text) % len(fields))


def send(kind, tag=0, bits=0, flags=0):
    return step(Action.SEND, kind, tag, bits, flags)


def hello(who, connection=0xFF00):
    return step(Action.FORGE, Request.HELLO, 0, connection, Flag.AT_REST, who)


def connect(who):
    return hello(who) + send(Request.POLL, flags=Flag.AT_REST)


def request(kind, tag, options, flags=0):
    return step(Action.SEND, kind, tag, flags=flags, text=pack_options(options))


def typed(text):
    return step(Action.TYPE, flags=Flag.AT_REST, text=text)


def tree(leaf, fanout, height):
    return {Option.TREE: leaf | fanout << 8 | height << 16}


def arguments(*names):
    return {Option.ARGUMENTS: sum(1 << name for name in names)}


def option_sets(engine):
    """Options that the engine takes."""
    yield {}
    construction = engine.algorithms[-1].construction
    if engine.algorithms[-1].has_hmac:
        yield arguments(Argument.KEY)
    if engine.salt:
        yield arguments(Argument.SALT)
        yield arguments(Argument.SALT, Argument.KEY)
    if construction != Construction.PADDED:
        yield {Option.OUTPUT_BITS: 3001}
    if construction == Construction.BLAKE3:
        yield arguments(Argument.KEY)
        yield arguments(Argument.KEY) | {Option.OUTPUT_BITS: 3000}
        yield arguments(Argument.CUSTOMIZATION)
    if construction == Construction.UBI:
        yield arguments(*engine.algorithms[-1].takes.arguments)
        yield tree(1, 1, 255) | arguments(Argument.KEY)
        yield tree(2, 3, 3)
        yield tree(1, 2, 9) | {Option.TREE_TO: 4, Option.TREE_OFFSET: 2**20}
        yield tree(1, 1, 255) | {Option.TREE_FROM: 2}
    if engine.ctx:
        resume = {Option.RESUME: 24 * engine.algorithms[-1].block_bytes}
        key = arguments(Argument.KEY) if engine.algorithms[-1].has_hmac else {}
        yield from ({Option.SAVE: 1} | key, resume | key, resume | {Option.SAVE: 1})
        yield resume | key | {Option.RECORDS: 1}
    if engine.tree:
        yield tree(1, 1, 9) | {Option.TREE_IN_HARDWARE: 1}


def records(tag, port_bytes, *runs):
    """A frame of records. Each run is their size and their number."""
    table = b"".join(struct.pack("<HH", *run) for run in runs)
    return step(Action.SEND, Request.RECORDS, tag, who=port_bytes.bit_length() - 3, text=table)


def message(engine, options, tag, flags=0, port_bytes=4):
    """Its steps, one by one."""
    algorithm = engine.all_algorithms[options[Option.ALGORITHM]]
    block = 8 * algorithm.block_bytes
    steps = [request(Request.OPEN, tag, options, flags)]
    for argument in Argument:
        if not options.get(Option.ARGUMENTS, 0) >> argument & 1:
            continue
        sizes = algorithm.takes.arguments.get(argument, ANY_SIZE)
        if argument == Argument.KEY and tag and block // 8 + 5 in sizes:
            steps.append(send(Request.ARGUMENT, tag, block))
        size = engine.core.salt_bytes or max(5, sizes[0])
        steps.append(send(Request.ARGUMENT_END, tag, 8 * size))
    if Option.RESUME in options:
        steps.append(send(Request.ARGUMENT_END, tag, 8 * engine.core.state_bytes))
    if Option.RECORDS in options:
        frames = [[(5, 3), (block // 8, 1), (0, 2)], [(33, 4)], [(1, 1), (block // 8 - 1, 2)]]
        steps += [records(tag, port_bytes, *runs) for runs in frames]
        return [*steps, send(Request.END, tag)]
    tail = block if options.keys() & {Option.TREE_FROM, Option.SAVE} else block - 3
    tail = defined_bits(algorithm, tail)
    if algorithm.chunks and tag:
        steps += [send(Request.DATA, tag, 21 * block)] * 2
    return [*steps, send(Request.DATA, tag, 5 * block), send(Request.END, tag, tail)]


def sessions(plan):
    for index, engine in enumerate(plan.engines):
        choice = {Option.ENGINE: index, Option.ALGORITHM: len(engine.algorithms) - 1}
        for option_set in option_sets(engine):
            secret = message(engine, choice | option_set, 1, Flag.SECRET)
            plain = message(engine, choice | option_set, 0)
            later = message(engine, choice, 1, Flag.AT_REST)
            receipt = send(Request.RECEIPT, flags=Flag.AT_REST)
            yield [connect(index % 2), *secret, *plain, receipt, *later]
            if not option_set.keys() & {Option.ARGUMENTS, Option.OUTPUT_BITS, Option.TREE_TO}:
                sizes = {Option.BENCH_BYTES: 640, Option.BENCH_MESSAGES: 3, Option.BENCH_FIRST: 7}
                yield [connect(SERIAL), request(Request.BENCH, 255, choice | option_set | sizes)]
        yield from own_arguments(engine, index)
        yield from mishaps(engine, index, choice)
        yield from batches(engine, index, choice, plan.port_bits[index] // 8)
    yield [connect(SERIAL), *[send(Request.DESCRIBE, 255)] * 2, send(Request.TEMPERATURE, 255)]
    yield [typed(b"help\r\n info\nSelfTest\rip\rip 10.0.0.7\rip 300.1\rnonsense\b\x7f\r")]
    yield [connect(REMOTE), typed(b"selftest\r"), step(Action.SILENCE, value=2000), typed(b"ip\r")]


def own_arguments(engine, index):
    """Each algorithm with all that it declares: as a secret, then in the open, then cancelled.

    Then one argument as a secret, and the next alone in the open.
    """
    for number, algorithm in enumerate(engine.all_algorithms):
        if algorithm.takes.arguments and not engine.chains_calls:
            options = {Option.ENGINE: index, Option.ALGORITHM: number, Option.OUTPUT_BITS: 160}
            options |= arguments(*algorithm.takes.arguments)
            secret, plain = message(engine, options, 1, Flag.SECRET), message(engine, options, 0)
            yield [connect(SERIAL), *secret, *plain, *secret[:2], send(Request.CANCEL, 1), *plain]
            for first, second in pairwise(sorted(algorithm.takes.arguments)):
                secret = message(engine, options | arguments(first), 1, Flag.SECRET)
                plain = message(engine, options | arguments(second), 0, Flag.AT_REST)
                yield [connect(SERIAL), *secret, *plain]


def batches(engine, index, choice, port_bytes):
    later = message(engine, choice, 1, Flag.AT_REST)
    for option_set in option_sets(engine):
        if option_set.keys() <= {Option.ARGUMENTS}:
            options = choice | option_set | {Option.RECORDS: 1}
            *secret, end = message(engine, options, 1, Flag.SECRET, port_bytes)
            plain = message(engine, options, 0, Flag.AT_REST, port_bytes)
            yield [connect(SERIAL), *secret, end, *plain, *later]
    for event in (step(Action.JAM, tag=index), step(Action.FAIL), send(Request.CANCEL, 1)):
        yield [connect(REMOTE), *secret[:-1], event, secret[-1], end, *plain]
    sizes = {Option.BENCH_BYTES: 70, Option.BENCH_MESSAGES: 9, Option.BENCH_BATCH: 1}
    yield [connect(SERIAL), request(Request.BENCH, 255, choice | sizes), *later]


def mishaps(engine, index, choice):
    keyed = arguments(Argument.KEY) if engine.algorithms[-1].has_hmac or engine.chains_calls else {}
    *unfinished, end = message(engine, choice | keyed, 1, Flag.SECRET)
    plain = message(engine, choice, 0, Flag.AT_REST)
    others = [Request.DESCRIBE, Request.STATUS, Request.SELFTEST, Request.RESEND, Request.GOODBYE]
    events = [
        [end, *(send(kind, 255, flags=Flag.AT_REST) for kind in others), connect(SERIAL)],
        [
            send(Request.CANCEL, 1),
            step(Action.CONGEST, tag=9),
            send(Request.END, 1, 99, Flag.DAMAGED),
        ],
        [hello(OTHER_COMPUTER, 5), step(Action.SILENCE, value=5000), connect(OTHER_PORT)],
        [step(Action.FORGE, Request.END, 1, 8, Flag.OWNERS_ID, OTHER_PORT), hello(REMOTE, 6)],
        [step(Action.FORGE, Request.GOODBYE, flags=Flag.OWNERS_ID, who=OTHER_COMPUTER)],
        [hello(REMOTE, 7), send(Request.STATUS), send(Request.STATUS)],
        [step(Action.JAM, tag=index), end],
        [step(Action.FAIL), end, step(Action.FAIL)],
    ]
    for event in events:
        yield [connect(REMOTE), *unfinished, *event, *plain]

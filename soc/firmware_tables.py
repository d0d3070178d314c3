"""The C tables that tell the firmware what its SoC holds; see firmware/catalogue.h."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from ipaddress import IPv4Address
from pathlib import Path

from hashsoc import firmware
from hashsoc.gateware.dma.batch import MESSAGES_BITS, SHARED_DEPTH
from hashsoc.gateware.dma.descriptor import HEAD_BITS, KEEP_BITS, QUEUE_DEPTH, SIZE_BITS
from hashsoc.gateware.dma.fifos import DEPTH as FIFO_DEPTH
from hashsoc.gateware.family import Construction, CoreType, Engine
from hashsoc.gateware.link import framer, wire
from hashsoc.soc.algorithm_tables import (
    algorithms_source,
    argument_bits,
    constants_header,
    in_records,
)
from hashsoc.soc.c_source import Code, enumeration, initialiser, macros
from hashsoc.soc.load import load_bytes
from hashsoc.soc.plan import (
    PATTERN_PERIOD,
    RECORD_GROUPS,
    SHARED_BYTES,
    TREE_SLOTS_RATIO,
    TREE_UPPER_SLOTS,
    Plan,
)
from hashsoc.soc.sim.host_calls import HostCall

VECTORS = Path(firmware.__file__).parent / "selftest" / "vectors"


@dataclass(frozen=True)
class KnownAnswer:
    """The digest of the first `bits` bits of the bytes `seed`, `seed` + 1, ... modulo 256.

    Each of its `arguments`, such as a key, is the first `key_bytes` of the same pattern.
    """

    algorithm: str
    bits: int
    seed: int
    key_bytes: int
    tree: tuple[int, ...]
    digest: bytes
    arguments: tuple[wire.Argument, ...] = ()


def known_answers(core: CoreType) -> list[KnownAnswer]:
    """Those with arguments come after the plain ones, and those with a tree last."""
    lines = (VECTORS / f"{core.name}.txt").read_text().splitlines()
    answers = [_known_answer(*line.split()) for line in lines if not line.startswith("#")]
    return sorted(answers, key=lambda answer: (any(answer.tree), bool(answer.arguments)))


def _known_answer(name: str, bits: str, seed: str, key: str, tree: str, digest: str) -> KnownAnswer:
    """`key` is a number of bytes, followed by the arguments' names unless it is a key alone."""
    size, *names = key.split(",")
    arguments = tuple(wire.Argument[each.upper()] for each in names or ["key"] if int(size))
    shape = tuple(map(int, tree.split(",")))
    return KnownAnswer(
        name, int(bits), int(seed), int(size), shape, bytes.fromhex(digest), arguments
    )


def describe(plan: Plan, build_id: str) -> str:
    """What the device says about itself; `hashsoc.host.description` reads it."""
    engines = [
        {
            "name": engine.name,
            "lanes": engine.lanes,
            "cycles_per_block": engine.cycles_per_block,
            "clock_hz": hz,
            "port_bytes": port_bits // 8,
            "salt_bytes": engine.core.salt_bytes * engine.salt,
            "tree_limits": _controller_limits(engine),
            "keyed_records": plan.batches
            and any(wire.Argument.KEY in in_records(engine, a) for a in engine.algorithms),
            "algorithms": [
                {
                    key: getattr(a, key)
                    for key in (
                        "name",
                        "digest_bits",
                        "block_bytes",
                        "final_blocks",
                        "construction",
                    )
                }
                | {"padding_bits": a.padding.least_bits}
                for a in plan.algorithms(engine.core)
            ],
        }
        | ({"state_bytes": engine.core.state_bytes} if engine.ctx else {})
        for engine, hz, port_bits in zip(plan.engines, plan.engine_hz, plan.port_bits, strict=True)
    ]
    sizes = ("buffer_bytes", "ring_bytes", "max_messages", "max_bench_messages", "bench_bytes")
    device = {key: getattr(plan, key) for key in ("name", "cpu_hz", "dma_hz", *sizes)}
    if plan.batches:
        device |= {"max_runs": plan.max_runs, "record_digest_bytes": plan.record_digest_bytes}
    device |= {"max_load_rounds": wire.MAX_LOAD_ROUNDS, "thermometer": plan.name != "sim"}
    device |= {"build_id": build_id, "protocol": wire.VERSION, "engines": engines}
    return json.dumps(device, separators=(",", ":"))


def _controller_limits(engine: Engine) -> list[int]:
    return list(engine.tree_mode.controller_limits if engine.tree and engine.tree_mode else (0, 0))


def _wiping_messages(plan: Plan) -> int:
    """So many results of any size overwrite all that a port's result FIFO held, and its core."""
    beats = (
        -(-algorithm.digest_bits // bits)
        for engine, bits in zip(plan.engines, plan.result_bits, strict=True)
        for algorithm in engine.algorithms
    )
    return max(4, -(-FIFO_DEPTH // min(beats)))


def config_header(plan: Plan, build_id: str) -> str:
    constants = {
        "DEVICE_NAME": plan.name,
        "BUILD_ID": build_id,
        "DESCRIPTION_BYTES": len(describe(plan, build_id)),
        "CPU_HZ": plan.cpu_hz,
        "ENGINE_COUNT": len(plan.engines),
        "LANE_COUNT": plan.lanes,
        "MAX_ENGINE_LANES": max(engine.lanes for engine in plan.engines),
        "MAX_MESSAGES": plan.max_messages,
        "MAX_BENCH_MESSAGES": plan.max_bench_messages,
        "BUFFER_BYTES": plan.buffer_bytes,
        "RING_BYTES": plan.ring_bytes,
        "RING_LOG2": plan.ring_bytes.bit_length() - 1,
        "GRANULE": plan.granule,
        "SLACK": plan.slack,
        "PATTERN_PERIOD": PATTERN_PERIOD,
        "PATTERN_TAILS": plan.pattern_tails,
        "PATTERN_TAIL_BYTES": plan.pattern_tail_bytes,
        "PATTERN_DIGESTS": plan.pattern_digests,
        "PATTERN_DIGEST_BYTES": wire.PATTERN_DIGEST_BYTES,
        "DMA_QUEUE_DEPTH": QUEUE_DEPTH - SHARED_DEPTH,
        "DMA_MAX_HEAD_BYTES": 2**HEAD_BITS - 1,
        "DMA_MAX_MESSAGES": 2**MESSAGES_BITS - 1,
        "DMA_MAX_KEEP": 2**KEEP_BITS - 1,
        "DMA_HAS_BATCHES": plan.batches,
        "MAX_RUNS": plan.max_runs,
        "RECORD_DIGEST_BYTES": plan.record_digest_bytes,
        "MAX_RECORDS_RESUMED_BITS": wire.MAX_RECORDS_RESUMED_BITS,
        "RECORD_GROUPS": RECORD_GROUPS,
        "BENCH_BYTES": plan.bench_bytes,
        "HAS_INITIAL_BLOCKS": any(e.architecture.initial_blocks for e in plan.engines),
        "HAS_CHAINS": any(engine.core.side_band.load or engine.salt for engine in plan.engines),
        "HAS_SMALL_ROM": plan.small_rom,
        "DMA_FIFO_WORDS": FIFO_DEPTH,
        "WIPING_MESSAGES": _wiping_messages(plan),
        "DMA_MAX_BYTES": 2**SIZE_BITS,
        "DMA_HAS_COUNT": any(engine.side_band.count for engine in plan.engines),
        "DMA_HAS_TWEAK": any(engine.side_band.tweak_bits for engine in plan.engines),
        "ZEROS": plan.zeros,
        "ZEROS_LOG2": SHARED_BYTES.bit_length() - 1,
        "DISCARD": plan.discard,
        "TREE_COUNT": len(plan.tree_engines),
        "TREE_LEVELS": plan.tree_levels,
        "TREE_UPPER_SLOTS": TREE_UPPER_SLOTS,
        "TREE_SLOTS_RATIO": TREE_SLOTS_RATIO,
        "TREE_MAX_SLOTS": max((sum(plan.tree_slots(e)) for e in plan.tree_engines), default=1),
        "MAX_OUTPUT_BITS": wire.MAX_OUTPUT_BITS,
        "SILENCE_MILLISECONDS": wire.SILENCE_MILLISECONDS,
        "LAPSE_MILLISECONDS": wire.LAPSE_MILLISECONDS,
        "ACKNOWLEDGE_FRAMES": wire.ACKNOWLEDGE_FRAMES,
        "IS_HOSTED": plan.hosted,
        "HAS_ETHERNET": plan.ip is not None,
        "IP_ADDRESS": Code(f"{int(IPv4Address(plan.ip or 0))}u"),
        "PROTOCOL_VERSION": wire.VERSION,
        "FRAMER_FIFO_WORDS": framer.DEPTH,
        "REPLY_BYTES": wire.REPLY_BYTES,
        "REPLY_WINDOW": wire.REPLY_WINDOW,
        "KIND_SEQUENCED": wire.SEQUENCED,
        "KIND_PADDED": wire.PADDED,
    }
    enums: dict[str, type[IntEnum]] = {
        "request": wire.Request,
        "reply": wire.Reply,
        "option": wire.Option,
        "refusal": wire.Refusal,
        "host_call": HostCall,
    }
    used = {a.construction for engine in plan.engines for a in plan.algorithms(engine.core)}
    constants["HAS_BLAKE3"] = Construction.BLAKE3 in used
    constants["HAS_CHAINED_CALLS"] = Construction.UBI in used
    # Without them, the code for all but HMAC and plain padding is left out of a small ROM.
    constants["HAS_OWN_CONSTRUCTIONS"] = bool(used - {Construction.PADDED, Construction.SPONGE})
    # A program needs the scheduler only for the self-test and for Skein's trees.
    constants["HAS_RECORDS"] = Code(f"({int(plan.batches)} && !FOR_PROGRAM)")
    has_state = any(engine.ctx for engine in plan.engines)
    constants["HAS_SAVED_STATE"] = Code(f"({int(has_state)} && !FOR_PROGRAM)")
    # Without them it leaves out the cases with HMAC, as a program's HMAC is not the scheduler's.
    needs_calls = constants["HAS_OWN_CONSTRUCTIONS"] or any(e.salt for e in plan.engines)
    constants["HAS_CALLS"] = Code("1" if needs_calls else "(!FOR_PROGRAM)")
    lines = ["#pragma once", '#include "hash_constants.h"', *macros(constants)]
    lines += ["#ifndef FOR_PROGRAM", "#define FOR_PROGRAM 0", "#endif"]
    return "\n".join([*lines, *(enumeration(*each) for each in enums.items()), ""])


def config_source(plan: Plan, build_id: str, answers: Mapping[str, Sequence[KnownAnswer]]) -> str:
    """`answers` holds the self-test's cases for each core."""
    lines = ['#include "catalogue.h"']
    offered = {a.name for engine in plan.engines for a in plan.algorithms(engine.core)}
    answers = {core: [a for a in answers[core] if a.algorithm in offered] for core in answers}
    for core in dict.fromkeys(engine.core for engine in plan.engines):
        names = [algorithm.name for algorithm in plan.algorithms(core)]
        cases = [
            {
                "algorithm": names.index(answer.algorithm),
                "signature": _fnv1a(answer.digest),
                "bits": answer.bits,
                "digest_bytes": len(answer.digest),
                "seed": answer.seed,
                "arguments": argument_bits(answer.arguments),
                "argument_bytes": answer.key_bytes,
            }
            | ({"tree": list(answer.tree)} if any(answer.tree) and plan.tree_engines else {})
            for answer in answers[core.name]
        ]
        lines.append(
            f"static const struct known_answer {core.name}_answers[] = {initialiser(cases)};"
        )

    for i, engine in enumerate(plan.engines):
        lines.append(algorithms_source(f"algorithms{i}", engine, plan.algorithms(engine.core)))
    engines = [_engine(plan, i, answers[engine.core.name]) for i, engine in enumerate(plan.engines)]
    lines.append(f"const struct hash_engine engines[] = {initialiser(engines)};")
    description = describe(plan, build_id)
    counts = re.finditer(r'"lanes":\d+', description)
    digits = [Code(f"&description[{count.end() - 1}]") for count in counts]
    lines.append(f"const char description[] = {initialiser(description)};")
    lines.append(f"const char *const described_lanes[] = {initialiser(digits)};")
    return "\n".join(lines) + "\n"


def config_files(
    plan: Plan, build_id: str, answers: Mapping[str, Sequence[KnownAnswer]]
) -> dict[str, str]:
    """The text of every generated table and header, by file name."""
    return {
        "hash_constants.h": constants_header(),
        "config.h": config_header(plan, build_id),
        "config.c": config_source(plan, build_id, answers),
    }


def _engine(plan: Plan, index: int, answers: Sequence[KnownAnswer]) -> dict[str, object]:
    engine, trees = plan.engines[index], sum(any(answer.tree) for answer in answers)
    plain = sum(not answer.arguments for answer in answers)
    fields: dict[str, object] = {
        "name": engine.name,
        "algorithms": Code(f"algorithms{index}"),
        "algorithm_count": len(plan.algorithms(engine.core)),
        "answers": Code(f"{engine.core.name}_answers"),
        "answer_count": Code(f"HAS_CALLS ? {len(answers) - trees} : {plain}"),
        "tree_answer_count": trees,
        "index": index,
        "first_lane": sum(earlier.lanes for earlier in plan.engines[:index]),
        "lanes": engine.lanes,
        "first_port": sum(map(len, plan.ports[:index])),
        "ports": len(plan.ports[index]),
        "initial_bytes": engine.architecture.initial_blocks * engine.block_bytes,
        "shared_space": plan.shared_spaces[engine].start,
        "shared_space_bytes": len(plan.shared_spaces[engine]),
        "tail_bytes": plan.tail_bytes(engine),
        "clock_hz": plan.engine_hz[index],
        "load_bytes": load_bytes(plan, index),
        "port_bytes": plan.port_bits[index] // 8,
        "workspace": plan.workspaces[index],
        "workspace_bytes": plan.workspace_bytes(engine),
        "state_bytes": engine.core.state_bytes * engine.ctx,
        "state_space": plan.state_space(engine),
        "loads": engine.core.side_band.load or engine.salt,
        "tree_limits": _controller_limits(engine),
    }
    if engine.tree_mode:
        fields["tree_index"] = plan.tree_engines.index(engine)
        fields["leaf_slots"] = plan.tree_slots(engine)[0]
    if engine.chunks:
        fields["leaf_slots"] = plan.chunk_slots(engine)[0]
    return fields


def _fnv1a(data: bytes) -> int:
    """Any one wrong byte changes it. Other errors escape it with a chance of about 2^-32."""
    value = 0x811C9DC5
    for byte in data:
        value = (value ^ byte) * 0x01000193 % 2**32
    return value

"""The C tables that tell the firmware what its SoC holds; see firmware/catalogue.h."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import accumulate
from pathlib import Path

from hashsoc import firmware
from hashsoc.gateware.dma.descriptor import QUEUE_DEPTH, SIZE_BITS
from hashsoc.gateware.family import Algorithm, CoreType
from hashsoc.gateware.link import wire
from hashsoc.gateware.padding import BitOrder
from hashsoc.soc.plan import PATTERN_DIGEST_BYTES, Plan

VECTORS = Path(firmware.__file__).with_name("vectors")


@dataclass(frozen=True)
class KnownAnswer:
    """The digest of the first `bits` bits of the bytes `seed`, `seed` + 1, ... modulo 256."""

    algorithm: str
    bits: int
    seed: int
    digest: bytes


def known_answers(core: CoreType) -> list[KnownAnswer]:
    lines = (VECTORS / f"{core.name}.txt").read_text().splitlines()
    rows = [line.split() for line in lines if not line.startswith("#")]
    return [
        KnownAnswer(name, int(bits), int(seed), bytes.fromhex(x)) for name, bits, seed, x in rows
    ]


def describe(plan: Plan, build_id: str) -> str:
    """What the device says about itself; `hashsoc.host.description` reads it."""
    engines = [
        {
            "name": engine.name,
            "lanes": engine.lanes,
            "cycles_per_block": engine.cycles_per_block,
            "clock_hz": hz,
            "port_bytes": port_bits // 8,
            "algorithms": [
                {
                    key: getattr(a, key)
                    for key in ("name", "digest_bits", "block_bytes", "final_blocks")
                }
                | {"padding_bits": a.padding.least_bits}
                for a in engine.algorithms
            ],
        }
        for engine, hz, port_bits in zip(plan.engines, plan.engine_hz, plan.port_bits, strict=True)
    ]
    sizes = ("buffer_bytes", "ring_bytes", "max_messages", "max_bench_messages")
    device = {key: getattr(plan, key) for key in ("name", "cpu_hz", "dma_hz", *sizes)}
    device |= {"build_id": build_id, "protocol": wire.VERSION, "engines": engines}
    return json.dumps(device, separators=(",", ":"))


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
        "PATTERN_TAILS": plan.pattern_tails,
        "PATTERN_TAIL_BYTES": plan.pattern_tail_bytes,
        "PATTERN_DIGESTS": plan.pattern_digests,
        "PATTERN_DIGEST_BYTES": PATTERN_DIGEST_BYTES,
        "DMA_QUEUE_DEPTH": QUEUE_DEPTH,
        "DMA_MAX_BYTES": 2**SIZE_BITS,
        "DMA_HAS_COUNT": any(engine.side_band.count for engine in plan.engines),
        "DMA_HAS_TWEAK": any(engine.side_band.tweak_bits for engine in plan.engines),
        "PROTOCOL_VERSION": wire.VERSION,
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
        "bit_order": BitOrder,
    }
    lines = ["#pragma once", *(f"#define {name} {_c(value)}" for name, value in constants.items())]
    for name, members in enums.items():
        values = ", ".join(f"{name.upper()}_{member.name} = {member.value}" for member in members)
        lines.append(f"enum {name} {{{values}}};")
    return "\n".join(lines) + "\n"


def config_source(plan: Plan, build_id: str, answers: Mapping[str, Sequence[KnownAnswer]]) -> str:
    """`answers` holds the self-test's cases for each core."""
    lines = ['#include "catalogue.h"']
    for core in dict.fromkeys(engine.core for engine in plan.engines):
        names = [algorithm.name for algorithm in core.algorithms]
        algorithms = [_algorithm(algorithm) for algorithm in core.algorithms]
        cases = [
            {
                "algorithm": Code(f"&{core.name}_algorithms[{names.index(answer.algorithm)}]"),
                "digest": answer.digest,
                "bits": answer.bits,
                "seed": answer.seed,
            }
            for answer in answers[core.name]
        ]
        lines.append(f"static const struct algorithm {core.name}_algorithms[] = {_c(algorithms)};")
        lines.append(f"static const struct known_answer {core.name}_answers[] = {_c(cases)};")

    first_lanes = list(accumulate((engine.lanes for engine in plan.engines), initial=0))
    engines = [
        {
            "name": engine.name,
            "algorithms": Code(f"{engine.core.name}_algorithms"),
            "answers": Code(f"{engine.core.name}_answers"),
            "workspace": plan.workspaces[i],
            "workspace_bytes": plan.workspace_bytes(engine),
            "clock_hz": plan.engine_hz[i],
            "index": i,
            "first_lane": first_lanes[i],
            "lanes": engine.lanes,
            "algorithm_count": len(engine.algorithms),
            "answer_count": len(answers[engine.core.name]),
            "port_bytes": plan.port_bits[i] // 8,
        }
        for i, engine in enumerate(plan.engines)
    ]
    lines.append(f"const struct engine engines[] = {_c(engines)};")
    lines.append(f"const char description[] = {_c(describe(plan, build_id))};")
    return "\n".join(lines) + "\n"


def _algorithm(algorithm: Algorithm) -> dict[str, object]:
    rule = algorithm.padding
    same = ("order", "length_bytes", "after_length", "least_bits", "big_endian", "counts_blocks")
    return {
        "name": algorithm.name,
        "padding": {
            "marker": rule.marker_byte,
            "constant": int.from_bytes(rule.constant, "little"),
            "constant_bytes": len(rule.constant),
            **{name: getattr(rule, name) for name in same},
        },
        "block_bytes": algorithm.block_bytes,
        "digest_bytes": algorithm.digest_bits // 8,
        "mode": algorithm.mode,
    }


class Code(str):
    """C that stands as it is."""


def _c(value: object) -> str:
    """A Python value as a C initialiser."""
    match value:
        case Code():
            return value
        case str():
            return json.dumps(value)
        case int():
            return str(int(value))
        case bytes():
            return f"(const uint8_t[]){{{', '.join(map(str, value))}}}"
        case dict():
            return f"{{{', '.join(f'.{name} = {_c(item)}' for name, item in value.items())}}}"
        case list():
            return "{\n" + "".join(f"    {_c(item)},\n" for item in value) + "}"
    raise TypeError(f"no C for {value!r}")

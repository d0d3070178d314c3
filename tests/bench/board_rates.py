"""Fills in `bench_mbit_s` of boards.csv: `python -m tests.bench.board_rates [NAME]...`.

A name is BOARD:VARIANT:PROFILE. Without names, it takes each current routed row that lacks the
figure. It is among the tests because it checks digests against their models.
"""

import sys
from dataclasses import replace

from hashsoc.bench.boards import RECORD, as_built
from hashsoc.boards.support.records import BUILDS
from hashsoc.boards.support.table import Table, editing
from hashsoc.host import connect
from hashsoc.soc.sim.simulator import serve_plan
from tests.models import model
from tests.support import pattern

CYCLES = 2**19
"""Each engine gets work for about this many of its cycles."""
TREES = {"skein-tree": (7, 4, 255), "skein-controller": (4, 4, 255)}
"""These profiles hash one message as a tree. The others hash one message on each lane."""


def bench_mbit_s(design, cycles=CYCLES):
    """The sum of what each engine gives alone. Its first and last digests must be right."""
    total, tree = 0, TREES.get(design.profile)
    plan = replace(design.plan, name="sim", ip=None)
    with serve_plan(plan) as server, connect(server.port) as device:
        for engine in plan.engines:
            algorithm, options = engine.core.rated, {"tree": tree} if tree else {}
            size = cycles // engine.cycles_per_block * algorithm.block_bytes
            size, messages = (size * engine.lanes, 1) if tree else (size, engine.lanes)
            result = device.bench(algorithm.name, size, messages, engine=engine.name, **options)
            for i in {0, messages - 1}:
                expected = model(algorithm.name).digest(pattern(i, size), **options)
                assert result.digests[i] == expected.hex(), f"{engine.name}: digest {i} is wrong"
            total += result.mbit_s
    return total


def main(*names):
    for _, row in Table(RECORD, BUILDS).rows():
        key = {column: row[column] for column in BUILDS.key}
        name = ":".join(key.values())
        lacks = (row["timing_met"], row["stale"], row["bench_mbit_s"]) == ("true", "false", "")
        if name in names or (lacks and not names):
            rate = round(bench_mbit_s(as_built(row)))
            with editing(RECORD, BUILDS) as table:
                table.set(key | {"bench_mbit_s": str(rate)})
            print(f"{name}: {rate} Mbit/s", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

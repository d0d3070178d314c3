"""SHA-256 on a board's simulated SoC, with its buffer and clocks. Digests are checked."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile

from hashsoc.bench.computer import host
from hashsoc.boards.support import programs
from hashsoc.boards.support.design import Design
from hashsoc.host import connect
from hashsoc.soc.flow.tools import ToolError
from hashsoc.soc.program import Program
from hashsoc.soc.sim.running import Streams, as_hosted, run_program
from hashsoc.soc.sim.simulator import Simulator, serve_plan

MESSAGES, BATCHES, QUEUED = 256, 200, 4
LEAVES = 256
"""The largest tree that a board's `HASH_MEMORY` holds."""
LONG_BYTES = 2**19
MERKLE = Path("examples/merkle/merkle.c")


def digests_a_second(design: Design) -> float:
    """Of 64-byte messages, for a program that keeps batches of them queued."""
    flags = [f"-DMESSAGES={MESSAGES}", f"-DBATCHES={BATCHES}"]
    printed = _run(design, Path(__file__).with_name("batches.c"), flags)
    digests = b"".join(map(host.digest, host.numbered(MESSAGES)))
    if printed["digests"] != host.digest(QUEUED * digests).hex():
        raise ToolError("the batches' digests are wrong")
    return MESSAGES * BATCHES * design.plan.cpu_hz / int(printed["batches"])


def merkle_seconds(design: Design) -> float:
    printed = _run(design, MERKLE, [f"-DLEAVES={LEAVES}"])
    if printed["root"] != host.merkle_root(host.numbered(LEAVES)).hex():
        raise ToolError("the Merkle root is wrong")
    return int(printed["tree"]) / design.plan.cpu_hz


def long_bits_a_second(design: Design) -> float:
    """By `bench`, for a message of `LONG_BYTES` on each lane."""
    plan = replace(design.plan, name="sim", ip=None)
    with serve_plan(plan) as server, connect(server.port) as device:
        result = device.bench("sha256", LONG_BYTES, plan.lanes)
    for i, digest in enumerate(result.digests):
        period = bytes((i + j) % 256 for j in range(256))
        if digest != host.digest(period * (LONG_BYTES // 256)).hex():
            raise ToolError(f"the digest of long message {i} is wrong")
    return 1e6 * result.mbit_s


def _run(design: Design, source: Path, flags: Sequence[str]) -> dict[str, str]:
    """Returns the second word of each line that the program prints, by its first."""
    design = programs.with_program(design, Program([source], flags))
    assert design.program
    with TemporaryFile("w+") as output:
        simulator = Simulator.build(as_hosted(design.plan))
        if run_program(simulator, design.program, streams=Streams(output=output.fileno())):
            raise ToolError(f"{source} failed")
        output.seek(0)
        return dict(re.findall(r"^(\S+) (\S+)", output.read(), re.M))

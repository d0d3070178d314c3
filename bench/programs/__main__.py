"""Prints the table of docs/performance.md, "Programs". Run it in the project's folder."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryFile

from hashsoc.gateware.catalogue import find_engine
from hashsoc.soc.program import Program
from hashsoc.soc.sim.running import Streams, hosted_plan, run_program
from hashsoc.soc.sim.simulator import Simulator

HERE, EXAMPLES = Path(__file__).parent, Path("examples")
ITERATIONS = 1000
MERKLE_BLOCKS, PBKDF2_BLOCKS = 2 * 2047, 4 * ITERATIONS
SIGNING_BLOCKS = 2 + (33 * (2 * 64 + 63) + 5) + 22 * (8 * (35 * 16 + 5) + 7)
"""Of SHAKE256: the message's two hashes, FORS, and the 22 XMSS trees."""


def output_of(engine: str, sources: Sequence[Path], *arguments: str) -> dict[str, str]:
    """Runs a program. Returns the first number or digest of each line, by its first word."""
    program = Program(sources, arguments=[word.encode() for word in arguments])
    with TemporaryFile("w+") as output:
        streams = Streams(output=output.fileno())
        if run_program(Simulator.build(hosted_plan([engine])), program, streams=streams):
            raise SystemExit(f"{sources[0]} failed on {engine}")
        output.seek(0)
        return dict(re.findall(r"^(\S+) (?:in )?(\S+)", output.read(), re.M))


def row(work: str, engine: str, blocks: int, ours: str | int, plain: int) -> None:
    found = find_engine(engine)
    core = blocks * found.cycles_per_block // found.lanes
    print(
        f"| {work} | `{engine}` | {core:,} | {int(ours):,} | {plain:,} | {plain / int(ours):.0f}× |"
    )


def example(name: str) -> list[Path]:
    return sorted((EXAMPLES / name).glob("*.c"))


def main() -> None:
    plain = output_of("sha256:x1", sorted(HERE.glob("*.c")), str(ITERATIONS))
    shaken = bytes(16)
    for _ in range(int(plain["shakes"])):
        shaken = hashlib.shake_256(bytes(48) + shaken).digest(16)
    key = hashlib.pbkdf2_hmac("sha256", b"password", b"salt", ITERATIONS)
    if (plain["shaken"], plain["key"]) != (shaken.hex(), key.hex()):
        raise SystemExit("the plain C is wrong")

    cycles = output_of("sha256:x1", example("hello"))["ba..."]
    row("`hello`: the first call", "sha256:x1", 1, cycles, int(plain["hello"]))
    for engine in ("sha256:x1", "sha256:x1-par4"):
        ours = output_of(engine, example("merkle"))
        if ours["root"] != plain["root"]:
            raise SystemExit("the Merkle roots differ")
        row("`merkle`: the tree", engine, MERKLE_BLOCKS, ours["tree"], int(plain["tree"]))
    ours = output_of("sha256:x1", example("pbkdf2"), "password", "salt", str(ITERATIONS))
    work = f"`pbkdf2`: {ITERATIONS:,} iterations"
    row(work, "sha256:x1", PBKDF2_BLOCKS, ours["derive"], int(plain["derive"]))
    for engine in ("keccak:x1", "keccak:x1-par2", "keccak:x1-par4"):
        signing = output_of(engine, example("slh_dsa"))["sign"]
        row(
            "`slh_dsa`: signing",
            engine,
            SIGNING_BLOCKS,
            signing,
            SIGNING_BLOCKS * int(plain["shake"]),
        )


if __name__ == "__main__":
    main()

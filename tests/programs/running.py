"""Runs programs without the command."""

import os
from dataclasses import dataclass
from functools import cache

from hashsoc.soc.program import Program
from hashsoc.soc.sim.running import Streams, hosted_plan, run_program
from hashsoc.soc.sim.simulator import Simulator

SHA256, KECCAK = ("sha256:x1",), ("keccak:x1",)
MIXED = ("sha256:x1-ctx", "skein256:x4-ppl2")


@dataclass(frozen=True)
class Result:
    status: int
    output: str
    errors: str

    @property
    def lines(self):
        return [line.split() for line in self.output.splitlines()]

    def number(self, label):
        """The number after `label` at the start of a line."""
        (found,) = (int(line[1]) for line in self.lines if line[0] == label)
        return found


@cache
def simulator_for(engines):
    return Simulator.build(hosted_plan(engines))


def run_sources(engines, files, folder, *, flags=(), arguments=(), given=b"", cycles=20_000_000):
    """`engines` may also be a simulator. The program must compile without a warning."""
    simulator = simulator_for(engines) if isinstance(engines, tuple) else engines
    flags = ["-Wextra", "-Werror", f"-I{folder}", *flags]
    program = Program(files, flags, [os.fsencode(word) for word in arguments])
    paths = [folder / name for name in ("input", "output", "errors")]
    paths[0].write_bytes(given)
    with paths[0].open() as given, paths[1].open("w") as output, paths[2].open("w") as errors:
        streams = Streams(given.fileno(), output.fileno(), errors.fileno())
        status = run_program(simulator, program, max_cycles=cycles, streams=streams)
    return Result(status, paths[1].read_text(), paths[2].read_text())

"""Builds the firmware for libFuzzer, and runs it.

An input is a script of frames from four peers, keystrokes, silence, a full transmit queue, stalled
engines and faults of the DMA. One that breaks a rule is left as `crash-*` in the test's folder, and
the program `fuzz` beside it replays it. The rules:

- Nothing reaches outside the buffer. The sanitizers watch the CPU, and the stand-in DMA every word
  of a descriptor, a batch and a result.
- A message reads only its own data. Each word that the DMA reads must lie in one of the message's
  own unfreed frames, its workspace, the space of its tree or records or the block of zeros. The
  stand-in DMA reads and stores late, to expose memory that is freed too early.
- No reply depends on another message. Each script runs twice, with different bytes in some
  messages. All replies except those to the changed messages must be the same.
- The owner keeps the device. Other peers get only `WAIT`, `STRANGER` or `BUSY`, until the owner
  says `GOODBYE` or times out.
- Nothing hangs. At most 5,000 polls pass without progress. When the device is idle, the ring is
  empty and every ended message has been answered. After the script, a new host can connect.
"""

import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path
from unittest import mock

from hashsoc.gateware.link.wire import DEFAULT_IP
from hashsoc.soc.firmware_tables import known_answers
from hashsoc.soc.generate import FIRMWARE, FIRMWARE_INCLUDES
from hashsoc.soc.sim.simulator import simulated_plan
from tests.firmware import native
from tests.firmware.fuzz.scripts import sessions

HERE = Path(__file__).parent
ENGINES = [
    "cubehash:x1-par2",
    "sha512:x1-ctx",
    "blake256:f2h-salt-par2",
    "keccak:x1-ctx",
    "hamsi256:x1",
    "groestl256:f4v",
    "skein256:x8-ctx-par3",
    "skein512:x1-tree",
    "blake2s:f2h",
    "ascon:x1",
    "blake3:f4h-par3",
]
PLAN = replace(simulated_plan(ENGINES), ring_bytes=8192, ip=DEFAULT_IP)
"""Every construction, and a ring that a short script fills."""

# Comparisons and stack depths involve addresses, which would make two runs of one seed differ.
COVERAGE = ["-fsanitize=fuzzer-no-link", "-fno-sanitize-coverage=trace-cmp,stack-depth"]
SECONDS_FOR_AN_ENDLESS_LOOP = 120


def few_cases(core):
    """Each run starts with the self-test, so it is cut to the shortest case of each kind."""
    answers = sorted(known_answers(core), key=lambda answer: answer.bits, reverse=True)
    shortest = {any(answer.tree): answer for answer in answers}
    return [shortest[tree] for tree in sorted(shortest)]


@dataclass
class Fuzzer:
    folder: Path

    @classmethod
    def build(cls, folder):
        fuzzer, device = cls(folder), folder / "device"
        device.mkdir()
        with mock.patch("hashsoc.soc.firmware_tables.load_bytes", return_value=1):  # As few_cases.
            fuzzer._compile(device, *COVERAGE, *native.configure(PLAN, folder, few_cases))
        stand_ins = [HERE / name for name in ("script.c", "wire.c", "dma.c")]
        fuzzer._compile(device, *stand_ins, *native.STAND_INS)
        fuzzer._compile(folder, HERE / "target.c", HERE / "mutator.c")
        fuzzer._link()
        return fuzzer

    def with_bug(self, folder, name, right, wrong):
        """A copy in which the firmware's file `name` says `wrong` for `right`."""
        source = (FIRMWARE / name).read_text()
        assert source.count(right) == 1
        copy = Fuzzer(shutil.copytree(self.folder, folder / "planted"))
        planted = copy.folder / Path(name).name
        planted.write_text(source.replace(right, wrong))
        copy._compile(copy.folder / "device", *COVERAGE, planted)
        copy._link()
        return copy

    def run(self, folder, seed, runs):
        """Returns the log. That and any failing script are left in `folder`."""
        corpus = folder / "corpus"
        corpus.mkdir()
        for number, steps in enumerate(sessions(PLAN)):
            (corpus / f"{number:03}").write_bytes(b"".join(steps))
        options = {"seed": seed, "runs": runs, "max_len": 1024, "len_control": 0, "reload": 0}
        options |= {"timeout": SECONDS_FOR_AN_ENDLESS_LOOP, "detect_leaks": 0}
        command = [self.folder / "fuzz", *(f"-{k}={v}" for k, v in options.items()), corpus]
        process = subprocess.run(command, cwd=folder, stderr=subprocess.PIPE, errors="replace")
        (folder / "fuzz.log").write_text(process.stderr)
        return process.stderr

    def _compile(self, into, *arguments):
        flags = [*native.FLAGS, *native.SANITIZERS, f"-I{self.folder}", *FIRMWARE_INCLUDES]
        command = ["clang", *flags, "-Dmain=firmware_main", "-c", *arguments]
        subprocess.run(command, cwd=into, check=True)

    def _link(self):
        objects = sorted(path.relative_to(self.folder) for path in self.folder.rglob("*.o"))
        flags = [*native.SANITIZERS, "-fsanitize=fuzzer", f"-Wl,-T,{HERE / 'state.ld'}"]
        subprocess.run(
            ["clang", *flags, *objects, "-lz", "-o", "fuzz"], cwd=self.folder, check=True
        )

"""Each proof holds, for all time or up to its bound, on the real design. Each mutant fails.

A mutant is the module with a one-line fault. Inputs are unconstrained, except as said here.

- `RoundRobin` (5 requesters). Only a requester is granted. One that keeps requesting waits for at
  most 4 grants.
- `PacketMerger` (3 streams of 8 bits). Each word comes out once and in order, and packets do not
  mix. A valid input waits for at most 2 packets, and the merger never idles for two cycles.
- `LaneQueues` (3 lanes; only filled lanes are popped). Each entry comes out of its lane's queue
  once and in order, until a queue overflows, which it reports. Both forms of that report hold.
- `Banks` (3 channels, 2 banks). A wanted bank serves exactly one channel, at that channel's
  address. A channel waits at most 2 cycles.
- `Sequencer` (2 lanes, 4 address bits, a queue of 2 batches of up to 15 messages; each message is
  stored once, and if checked read once). A batch gives exactly its messages, at their strides, in
  their ring and on its lanes. No lane has more than 4 unstored. `wait` and a group's event wait for
  all earlier work.
- `Walker`, bounded: 14 cycles (2 lanes, 6 address bits, 5 size bits, blocks of 2 words; each lane
  repeats any one descriptor of up to 2 blocks and a head). Words come once and in order, from the
  head, the ring or the tail as described, then any zeros for squeezing, and stop at the size.
- `Walker` of two ports, bounded: 15 cycles (the same, with a lane in each port). The same, and each
  word has had room reserved in its port.
- `ResultWriter`, bounded: 10 cycles (a sponge with beats of 1 word and a core with beats of 2;
  results of 3 words; one length and two addresses for each lane; any output of the cores). Word n
  goes to its lane's address plus 4n, and a request is reported only when all its words are written.
  Sound cores get no fault.
- `Deframer` (rings of 32 bytes and 64 KiB, granules of 8; any CRC; the tail never passes the head,
  and is reset with the connection). Every write lands in free space, and the ring never overfills.
"""

import pytest

from tests.proofs import batch, dma, ring, turns
from tests.proofs.prover import mutated, prove, search_mutants

PROOFS = [
    turns.RoundRobin,
    turns.TreeRoundRobin,
    turns.PacketMerger,
    dma.LaneQueues,
    dma.ManyLaneQueues,
    dma.Banks,
    dma.Walker,
    dma.SharedWalker,
    dma.ResultWriter,
    batch.Sequencer,
    ring.Deframer,
]


@pytest.mark.parametrize("proof", [*PROOFS, pytest.param(ring.WholeRing, marks=pytest.mark.full)])
def test_the_real_design_is_proved(proof, tmp_path):
    verdict = prove(proof, tmp_path)
    assert verdict == ("bounded" if proof.bound else "proved"), f"see {tmp_path}"


@pytest.mark.parametrize(
    "proof", [PROOFS[0], *(pytest.param(proof, marks=pytest.mark.full) for proof in PROOFS[1:])]
)
def test_every_mutant_is_refuted(proof, tmp_path):
    verdicts = search_mutants(proof, tmp_path)
    assert set(verdicts) == {"refuted"}, f"see {tmp_path}"


@pytest.mark.parametrize("proof", PROOFS)
def test_every_mutation_names_one_place_in_the_source(proof):
    assert all(mutated(proof.module, *mutation) for mutation in proof.mutations)

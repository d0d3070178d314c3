"""The arbiters lose, repeat and starve nothing."""

from unittest.mock import patch

from litex.soc.interconnect.stream import Endpoint
from migen import Array, Cat, If, Signal

from hashsoc.gateware import arbiter
from hashsoc.gateware.logic import lookup
from tests.proofs.prover import Proof, inner


def claim_fairness(proof, requests, turn, turn_ends):
    """While one keeps asking, each of the others has at most one turn before it."""
    count = len(requests)
    proof.claim(turn < count)
    for i in range(count):
        waited = Signal(max=count + 1, name="waited")
        proof.sync += If(~requests[i] | (turn == i), waited.eq(0)).Elif(
            turn_ends, waited.eq(waited + 1)
        )
        distance = lookup([(i - other) % count for other in range(count)], turn)
        proof.claim(waited < count)
        proof.lemma(proof.wire("at_worst", waited + distance) < count)


class RoundRobin(Proof):
    module = arbiter
    mutations = (("(turn < i)", "(turn <= i)"), ("if i]", "if i > 1]"))
    count = 5

    def watch(self, module):
        requests = Signal(self.count, name="requests")
        self.submodules.order = order = module.RoundRobin(requests)
        claim_fairness(self, requests, order.turn, order.advance)

        moved, turn = Signal(name="moved"), Signal(3, name="before")
        asked = Signal(self.count, name="asked")
        self.sync += moved.eq(order.advance & (requests != 0)), turn.eq(order.turn)
        self.sync += asked.eq(requests)
        self.claim(Array(asked)[order.turn], when=moved)
        self.claim(order.turn == turn, when=~moved)


class TreeRoundRobin(RoundRobin):
    mutations = (("bits[:i] != 0", "bits[: i + 1] != 0"), ("first + half", "half"))
    count = 7

    def watch(self, module):
        with patch.object(module, "CHAIN_LIMIT", 0):
            super().watch(module)
        after_turn = Cat(self.order.turn < i for i in range(self.count))
        self.lemma(inner(self.order, "after_turn") == after_turn)


class PacketMerger(Proof):
    module = arbiter
    mutations = (
        ("sink.ready.eq(room & (order.turn == i))", "sink.ready.eq(order.turn == i)"),  # Loses.
        ("source.valid.eq(valid)", "source.valid.eq(valid | source.valid)"),  # Repeats.
        ("~valid & ~within_packet", "~valid"),  # Mixes packets.
        ("valid & last & room | ", ""),  # Starves.
    )

    def watch(self, module):
        *sinks, source = (Endpoint([("data", 8)], name=f"stream{i}") for i in range(4))
        self.submodules.merger = merger = module.PacketMerger(sinks, source)
        offered = self.wire("offered", Cat(sink.valid for sink in sinks))
        taken = self.wire("taken", offered & Cat(sink.ready for sink in sinks))

        # The word that is owed to `source`, and the sink that is in the middle of a packet.
        owed, word = Signal(name="owed"), Signal(9, name="word")
        unfinished = Signal(len(sinks), name="unfinished")
        self.sync += If(source.ready, owed.eq(0))
        for i, sink in enumerate(sinks):
            self.sync += If(
                taken[i],
                owed.eq(1),
                word.eq(Cat(sink.data, sink.last)),
                unfinished[i].eq(~sink.last),
            )
            self.claim(taken == 1 << i, when=taken[i])
            self.claim(taken[i] | (taken == 0), when=unfinished[i])
            self.lemma(merger.order.turn == i, when=unfinished[i])
        room = self.wire("has_room", ~owed | source.ready)
        self.claim(room, when=taken != 0)
        self.claim(source.valid == owed)
        self.claim(Cat(source.data, source.last) == word, when=owed)
        self.lemma(inner(merger, "within_packet") == (unfinished != 0))

        ends = self.wire("ends", (taken & Cat(sink.last for sink in sinks)) != 0)
        claim_fairness(self, offered, merger.order.turn, ends)

        # Offers that stand are not all passed over for two cycles running.
        eligible = self.wire("eligible", (unfinished == 0) | ((offered & unfinished) != 0))
        dawdles = self.wire("dawdles", (offered != 0) & eligible & room & (taken == 0))
        passed_over = Signal(len(sinks), name="passed_over")
        self.sync += passed_over.eq(0), If(dawdles, passed_over.eq(offered))
        self.claim(~dawdles, when=(passed_over != 0) & ((passed_over & offered) == passed_over))

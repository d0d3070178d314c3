"""Threefish as a pipelined loop, with a different encryption in each stage.

Wires set its clock, so a stage has as few as possible between its registers and its adders:

- A MIX registers its sum and its rotated word. Their XOR is an input of the next stage's adder,
  which an ECP5 makes in the adder's own carry cells.
- A block enters through such XORs too, while the sums that have come round are cleared.
- The tweak is added to the key ahead of time.
- Each word of the key schedule waits in a small RAM until it is next used.

Cycles are counted from the first stage, the *head*, which adds a subkey.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from migen import Mux

from hashsoc.gateware.cores.common.delay_line import RamDelay
from hashsoc.gateware.cores.skein.threefish import (
    KEY_PARITY,
    PERMUTATIONS,
    ROUNDS_PER_SUBKEY,
    SUBKEY_BITS,
    WORD,
    State,
    rotated,
)
from hashsoc.gateware.logic import Logic, Value, assign, lookup, registers, xor

RAM_CYCLES = 3
"""The shortest delay that takes a RAM, and not flip-flops."""

Word = tuple[Value, ...]
"""The XOR of one or two values."""


class Timed(NamedTuple):
    """A word of the key schedule, and the cycle in which `value` holds it."""

    value: Value
    cycle: int


@dataclass
class Schedule:
    """The key and the tweak as closed rings, and the number of the subkey that they stand at."""

    k: list[Timed]
    t: list[Timed]
    s: Timed


class Ring(Logic):
    """`unrolled` rounds and their subkeys, whose adders are shared out evenly over `stages`.

    In the cycle after `enters`, `fresh` replaces the encryption that is about to reach the head.
    Its words `v` must have the tweak added already, as the first subkey is the key alone.
    `encrypted` is what came round in the cycle before, plus its next subkey. After the last round
    that is the ciphertext.
    """

    def __init__(self, unrolled: int, stages: int, enters: Value, fresh: State) -> None:
        self.unrolled, self.stages = unrolled, stages
        # Both clear hundreds of flip-flops, with no time for an inverter on the way.
        self.entering, self.looping = self.delay("entering", enters), self.delay("looping", ~enters)
        self.words = n = len(fresh.v)
        self.one_adder_a_stage = stages > ROUNDS_PER_SUBKEY

        head, subkey = State.registers("head", n), registers("head_subkey", 3, WORD)
        sums = registers("head_sum", n // 2, WORD)
        schedule = self._close_rings(head)
        v = [(sums[self._mix_of(i)], head.v[i]) for i in range(n)]
        looped = self._go_round(self._add(v, [*head.k[:-3], *subkey]), schedule, head.s[0])

        # A multiplexer follows these tweak adders, so they work a cycle sooner if there is time.
        following = self._subkey(schedule, stages, lead=1 + self.one_adder_a_stage)
        last = [self.delay("last_subkey", word) for word in following]
        self.encrypted = [word for (word,) in self._add(self._register(looped), last)]

        kept = [*schedule.k[n - 3 : n], *schedule.t[:2], schedule.s, Timed(head.mode, 0)]
        returning = [*following[:-3], *(self._wait(word, stages - 1) for word in kept)]
        self._enter(head.schedule, fresh.schedule, returning)
        self._enter(subkey, fresh.k[-3:], following[-3:])
        self._enter(head.v[1::2], fresh.v[1::2], [turned for _, turned in looped[1::2]])
        self.sync += assign(head.v[::2], [Mux(self.looping, 0, word) for word in fresh.v[::2]])
        totals = {self._mix_of(i): word[0] for i, word in enumerate(looped)}
        self._enter(sums, [0] * len(sums), [totals[j] for j in range(len(sums))])

    def _mix_of(self, i: int) -> int:
        """The MIX that gives word `i` of the next round."""
        return PERMUTATIONS[self.words][i] // 2

    def _enter(self, head: list[Value], fresh: Sequence[Value], looped: Sequence[Value]) -> None:
        pairs = zip(fresh, looped, strict=True)
        self.sync += assign(head, [Mux(self.entering, new, old) for new, old in pairs])

    def _go_round(self, v: list[Word], schedule: Schedule, odd_subkey: Value) -> list[Word]:
        """The loop after the head's adders, up to the registers of the head."""
        adders = self.unrolled + self.unrolled // ROUNDS_PER_SUBKEY
        cuts = {-(-adders * stage // self.stages) for stage in range(1, self.stages)}
        cycle = d = 0
        for adder in range(1, adders):
            if adder in cuts:
                v, cycle = self._register(v), cycle + 1
                odd_subkey = self.delay("odd_subkey", odd_subkey)
            else:
                v = [(self._whole(word),) for word in v]
            if adder % (ROUNDS_PER_SUBKEY + 1) == 0:
                subkey = [self.delay("subkey", w) for w in self._subkey(schedule, cycle, lead=1)]
                schedule.k[: self.words - 3] = [Timed(word, cycle) for word in subkey[:-3]]
                v = self._add(v, subkey)
            else:
                v = self._round(v, range(d, 8, self.unrolled), odd_subkey)
                d += 1
        return v

    def _round(self, v: list[Word], rows: Sequence[int], select: Value) -> list[Word]:
        """A round with the rotations of `rows[select]`."""
        f: list[Word] = []
        for j in range(self.words // 2):
            total = self._sum(self._whole(v[2 * j]), v[2 * j + 1])
            turned = rotated(self._whole(v[2 * j + 1]), self.words, j, rows, select)
            f += [(total,), (total, self.wire("rotated", turned, WORD))]
        return [f[i] for i in PERMUTATIONS[self.words]]

    def _add(self, v: list[Word], subkey: list[Value]) -> list[Word]:
        return [(self._sum(key, word),) for word, key in zip(v, subkey, strict=True)]

    def _sum(self, a: Value, b: Word) -> Value:
        """`soc/flow/xor_adders.py` looks for the name `xor_sum`."""
        return self.wire("xor_sum" if len(b) > 1 else "sum", a + xor(b), WORD)

    def _whole(self, word: Word) -> Value:
        return self.wire("mixed", xor(word)) if len(word) > 1 else word[0]

    def _register(self, v: list[Word]) -> list[Word]:
        """A MIX's sum is part of two words, and gets one register."""
        parts = dict.fromkeys(part for word in v for part in word)
        later = {part: self.delay("stage", part) for part in parts}
        return [tuple(later[part] for part in word) for word in v]

    def _close_rings(self, head: State) -> Schedule:
        """Appends the third tweak word, and the key's parity: in two steps, if there is time."""
        terms = [xor(head.k[i : i + 4]) for i in range(0, self.words, 4)]
        if self.one_adder_a_stage:
            terms = [self.delay("k_partial", term) for term in terms]
            constant = lookup(KEY_PARITY, self.delay("mode", head.mode), WORD)
            parity = Timed(self.delay("k_parity", xor([*terms, constant])), 2)
        else:
            constant = lookup(KEY_PARITY, head.mode, WORD)
            parity = Timed(self.wire("k_parity", xor([*terms, constant])), 0)
        return Schedule(
            [*(Timed(word, 0) for word in head.k), parity],
            [Timed(word, 0) for word in (*head.t, self.wire("t2", xor(head.t)))],
            Timed(head.s, 0),
        )

    def _subkey(self, schedule: Schedule, cycle: int, lead: int) -> list[Value]:
        """Moves `schedule` to its next subkey, and returns that in the cycle before `cycle`.

        The tweak and the subkey's number are added `lead` cycles before `cycle`.
        """
        n, early = self.words, cycle - lead
        k, t, s = schedule.k, schedule.t, schedule.s
        k.append(k.pop(0))
        t.append(t.pop(0))
        k[n - 3 : n] = [self._hold(word, early) for word in k[n - 3 : n]]
        t[:2] = [self._hold(word, early) for word in t[:2]]
        schedule.s = s = self._hold(Timed(self.wire("s", s.value + 1, SUBKEY_BITS), s.cycle), early)
        pairs = zip(k[n - 3 : n], (*t[:2], s), strict=True)
        tweaked = [Timed(self.wire("tweaked", a.value + b.value, WORD), early) for a, b in pairs]
        return [self._wait(word, cycle - 1) for word in (*k[: n - 3], *tweaked)]

    def _hold(self, word: Timed, cycle: int) -> Timed:
        """`word` in a register, in `cycle`."""
        return Timed(self.delay("held", self._wait(word, cycle - 1)), cycle)

    def _wait(self, word: Timed, cycle: int) -> Value:
        """The value of `word` in `cycle`."""
        value, cycles = word.value, cycle - word.cycle
        if cycles < RAM_CYCLES or len(value) < WORD:
            return self.delay_by("waiting", value, cycles)
        self.submodules += (ram := RamDelay("key", value, cycles))
        return ram.output

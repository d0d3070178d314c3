"""The whole compression laid out once, taking a block in every cycle: `x1` and `x1-pplN`.

No stage carries M, H and Q along. Each term joins its sum as soon as it exists, so what crosses a
stage is one partial sum for each step to come, and the words that f2 needs wait in RAM.
"""

from collections.abc import Sequence
from itertools import accumulate

from migen import C

from hashsoc.gateware.cores.bmw.chaining import Chaining
from hashsoc.gateware.cores.bmw.compression import W_OFFSETS, W_SIGNS, k_constant, rotated_message
from hashsoc.gateware.cores.bmw.dataflow import Word


class Unrolled(Chaining):
    def compress(self, m: list[Word], h: list[Word]) -> list[Word]:
        r = rotated_message(m)
        k = {j: Word(C(k_constant(j, self.bits), self.bits)) for j in range(16, 32)}
        a = {j: self.flow.a_term(j, r, h, k[j]) for j in k}
        return self.flow.f2(m, self._f1(self._f0(m, h), a))

    def _f0(self, m: list[Word], h: list[Word]) -> list[Word]:
        flow, q = self.flow, []
        x = [flow.xor("x", pair) for pair in zip(m, h, strict=True)]
        for j, signs in enumerate(W_SIGNS):
            terms: dict[str, list[Word]] = {"+": [], "-": []}
            for sign, offset in zip(signs, W_OFFSETS, strict=True):
                terms[sign].append(x[(j + offset) % 16])
            w = flow.sum("w", terms["+"], minus=terms["-"])
            q.append(flow.sum("q", [flow.s(j % 5, w), h[(j + 1) % 16]]))
        return q

    def _f1(self, q: list[Word], a: dict[int, Word]) -> list[Word]:
        """A light step's unrotated words are two running sums: down from Q_15, and up from Q_16."""
        flow = self.flow
        for j in (16, 17):
            q.append(flow.heavy_step([a[j]], q[-16:]))

        down = self._running_sums(q, range(14, 1, -2)) | self._running_sums(q, range(15, 1, -2))
        up: dict[int, list[Word]] = {14: [], 15: []}
        for j in range(18, 32):
            if j >= 20:
                up[j - 4] = [flow.sum("up", [*up[j - 6], q[j - 4]])]
            q.append(flow.light_step([a[j], down[j - 16], *up[j - 4]], q[-16:]))
        return q

    def _running_sums(self, q: list[Word], indices: Sequence[int]) -> dict[int, Word]:
        sums = accumulate((q[i] for i in indices), lambda *pair: self.flow.sum("down", pair))
        return dict(zip(indices, sums, strict=True))

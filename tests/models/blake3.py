"""BLAKE3, with its key, its key derivation and any length of output."""

from dataclasses import replace

from tests.models import sha2
from tests.models.blake import COLUMNS, DIAGONALS
from tests.models.common.base import Block, ror, to_bytes, to_words

IV = to_bytes(sha2.MODELS["sha256"].iv, 4, "little")
PERMUTATION = (2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8)
CHUNK_START, CHUNK_END, PARENT, ROOT, KEYED_HASH, CONTEXT, MATERIAL = (1 << i for i in range(7))
EMPTY, UPPER_HALF = 1, 128
"""Of the core's tweak."""
CHUNK = 1024


class Blake3:
    """A *node* is the arguments of `compress` for the last block of a chunk, or for a parent."""

    block_bytes, digest_bytes, iv = 64, 32, IV

    def compress(self, chain, block, counter, length, flags):
        h, m = to_words(chain, 4, "little"), to_words(block, 4, "little")
        v = [*h, *to_words(IV[:16], 4, "little"), counter % 2**32, counter >> 32, length, flags]
        for _ in range(7):
            for i, (a, b, c, d) in enumerate(COLUMNS + DIAGONALS):
                for word, (p, q) in zip(m[2 * i : 2 * i + 2], ((16, 12), (8, 7)), strict=True):
                    v[a] = (v[a] + v[b] + word) % 2**32
                    v[d] = ror(v[d] ^ v[a], p, 32)
                    v[c] = (v[c] + v[d]) % 2**32
                    v[b] = ror(v[b] ^ v[c], q, 32)
            m = [m[i] for i in PERMUTATION]
        return to_bytes([x ^ y for x, y in zip(v, v[8:] + h, strict=True)], 4, "little")

    def value(self, node):
        return self.compress(*node)[:32]

    def chunk(self, key, flags, data, number):
        *whole, last = [data[at : at + 64] for at in range(0, len(data) or 1, 64)]
        chain, start = key, CHUNK_START
        for block in whole:
            chain, start = self.value((chain, block, number, 64, flags | start)), 0
        return chain, last.ljust(64, b"\0"), number, len(last), flags | start | CHUNK_END

    def parent(self, key, flags, left, right):
        return key, left + right, 0, 64, flags | PARENT

    def subtree(self, key, flags, data, first=0):
        """The left part is the largest power of two of chunks that leaves something over."""
        if len(data) <= CHUNK:
            return self.chunk(key, flags, data, first)
        cut = 1 << (len(data) - 1).bit_length() - 1
        left = self.subtree(key, flags, data[:cut], first)
        right = self.subtree(key, flags, data[cut:], first + cut // CHUNK)
        return self.parent(key, flags, self.value(left), self.value(right))

    def output(self, root, size):
        chain, block, _, length, flags = root
        counters = range(-(-size // 64))
        return b"".join(self.compress(chain, block, t, length, flags | ROOT) for t in counters)[
            :size
        ]

    def digest(self, data, bits=None, length=None, key=None, customization=None):
        data, flags = data if bits is None else data[: bits // 8], KEYED_HASH if key else 0
        if customization is not None:
            key, flags = self.output(self.subtree(self.iv, CONTEXT, customization), 32), MATERIAL
        return self.output(self.subtree(key or self.iv, flags, data), -(-(length or 256) // 8))

    def transcript(self, data, bits, before=0, mode=None):
        """The blocks that a core is given for a message, and the results that it must give.

        Modes 1 and 2 take a key. 2 and 3 go on with a parent of the last chunk, and with 128 bytes
        of output from both as roots. By default the size chooses: whole blocks have mode 0.
        A message that starts within a chunk takes the key as its chaining value there.
        """
        size = bits // 8
        mode = (0 if before else size % 4) if mode is None else mode
        key, flags = (data[-32:].rjust(32), KEYED_HASH) if mode in (1, 2) else (IV, 0)

        def opening(chain, block):
            if chain == IV:
                return [replace(block, first=True)]
            return [Block(chain + data[:32].ljust(32), load=True), block]

        given, results, chain = [], [], key
        for at in range(0, size or 1, 64):
            part, position = data[at : min(size, at + 64)], before // 8 + at
            starts, ends = position % CHUNK == 0, position % CHUNK == CHUNK - 64 or at + 64 >= size
            own = flags | CHUNK_START * starts | CHUNK_END * ends
            node = (chain, part.ljust(64, b"\0"), position // CHUNK, len(part), own)
            count = 8 * (position + len(part))
            block = Block(node[1], last=ends, count=count, tweak=flags | CHUNK_END)
            given += opening(key, block) if starts or not at else [block]
            chain = key if ends else self.value(node)
            results += [self.value(node)] * ends

        roots = [(node, count % (8 * CHUNK) or 8 * CHUNK)] if mode in (2, 3) else []
        roots += [(self.parent(key, flags, results[-1], results[0]), 512)] * len(roots)
        for root, count in roots:
            tweak = root[4] & ~CHUNK_START | ROOT | EMPTY * (not root[3])
            for i in range(4):
                position = 8 * CHUNK * (i // 2) + (count if root[3] else 8)
                half = UPPER_HALF * (i % 2)
                given += opening(root[0], Block(root[1], False, True, position, tweak | half))
                results.append(self.output(root, 128)[32 * i : 32 * i + 32])
        return given, results


MODELS = {"blake3": Blake3()}

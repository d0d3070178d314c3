"""Seeded random calls for random_calls.c, and what it must print for them."""

import hashlib
import hmac
import random
from dataclasses import dataclass, replace
from pathlib import Path

from hashsoc.gateware import catalogue
from hashsoc.gateware.link.wire import Argument
from hashsoc.soc.c_source import Code, initialiser
from tests.models import model
from tests.models.hmac import keyed_digest

SOURCE = Path(__file__).with_name("random_calls.c")
POOL_BYTES, CONTEXTS, NO_PREFIX = 4096, 4, 255


@dataclass(frozen=True)
class Message:
    name: str
    key: bytes | None = None
    data: bytes = b""
    squeezed: int | None = None

    @property
    def algorithm(self):
        return catalogue.find_algorithm(self.name)

    def output(self, size=0):
        """By hashlib, if that has the algorithm."""
        size, name = size or self.algorithm.usual_bits // 8, self.name.replace("-", "_")
        if self.name.startswith("shake"):
            return hashlib.new(f"shake_{name[5:]}", self.data).digest(size)
        if name.startswith("sha"):
            whole = hashlib.new(name, self.data).digest()
            return (hmac.digest(self.key, self.data, name) if self.key else whole)[:size]
        options = {"key": self.key} if self.key else {}
        options |= {"length": 8 * size} if self.algorithm.takes.extendable else {}
        return keyed_digest(model(self.name), self.data, **options)[:size]


def fnv1a(data):
    value = 0x811C9DC5
    for byte in data:
        value = (value ^ byte) * 0x01000193 % 2**32
    return value


class Script:
    """Every call is valid. The algorithms must be ones whose contexts can be copied."""

    def __init__(self, names, seed, length):
        self.names, self.random, self.steps, self.lines = names, random.Random(seed), [], []
        self.pools = bytearray((i + i // 256) % 256 for i in range(2 * POOL_BYTES))
        self.open = {}
        self.add("SCRUB")
        calls = [self.init, self.copy, self.end, self.compute, *[self.go_on] * 4, *[self.batch] * 3]
        while len(self.steps) < length:
            self.random.choice(calls)(self.random.randrange(CONTEXTS))
        for half in (self.pools[:POOL_BYTES], self.pools[POOL_BYTES:]):
            self.lines.append(f"=0{fnv1a(half):08x}")

    def header(self):
        sizes = f"#define POOL_BYTES {POOL_BYTES}\n#define CONTEXTS {CONTEXTS}\n"
        return f"{sizes}static const struct step steps[] = {initialiser(self.steps)};\n"

    def add(self, kind, output=None, **fields):
        self.steps.append({"kind": Code(kind), "other": NO_PREFIX, **fields})
        if output is not None:
            self.pools[fields["to"] : fields["to"] + len(output)] = output
            self.lines += [f"=0{fnv1a(output):08x}"] * (kind != "BATCH")

    def place(self, size, half=None):
        """In either pool, and most often aligned. `half` keeps it in one half of that pool."""
        room = POOL_BYTES if half is None else POOL_BYTES // 2
        at = self.random.randrange(room - size + 1) & self.random.choice([-1, -64, -64])
        return self.random.choice([0, 0, POOL_BYTES]) + room * (half or 0) + at

    def size(self, name, most=3000):
        block = catalogue.find_algorithm(name).block_bytes
        edge = block * self.random.randrange(4) + self.random.choice([-9, -1, 0, 0, 0, 1])
        short, long = self.random.randrange(70), self.random.randrange(most)
        return min(max(self.random.choice([edge, edge, short, long]), 0), most)

    def message(self, to):
        """Any key lies at `to`."""
        message = Message(self.random.choice(self.names))
        takes_key = message.algorithm.has_hmac or Argument.KEY in message.algorithm.takes.arguments
        size = self.random.choice([0, 0, 32, 200 if message.algorithm.has_hmac else 32]) * takes_key
        fields = {"algorithm": message.name, "key_bytes": size, "to": to}
        return replace(message, key=bytes(self.pools[to : to + size]) or None), fields

    def init(self, context):
        self.open[context], fields = self.message(self.place(200))
        self.add("INIT", context=context, **fields)

    def copy(self, context):
        if others := sorted(self.open.keys() - {context}):
            other = self.random.choice(others)
            self.open[context] = self.open[other]
            self.add(self.random.choice(["COPY", "ASSIGN"]), context=context, other=other)

    def go_on(self, context):
        if not (message := self.open.get(context)):
            return
        size, done = self.size(message.name), message.squeezed or 0
        begins = message.algorithm.takes.extendable and self.random.random() < 0.25
        if begins or message.squeezed is not None:
            self.open[context] = replace(message, squeezed=done + size)
            output = message.output(done + size + 1)[done:-1]
            self.add("SQUEEZE", output, context=context, to=self.place(size), size=size)
        else:
            at = self.place(size)
            self.open[context] = replace(message, data=message.data + self.pools[at : at + size])
            self.add("UPDATE", context=context, size=size, **{"from": at})

    def end(self, context):
        message = self.open.pop(context, None)
        if not message:
            self.add("SCRUB")
        elif message.squeezed is None:
            digest = message.output()
            self.add("FINAL", digest, context=context, to=self.place(64), digest_bytes=len(digest))
        else:
            self.add("ABORT", context=context)

    def compute(self, _):
        message, fields = self.message(self.place(200))
        size = self.size(message.name)
        at = self.place(size)
        digest = replace(message, data=bytes(self.pools[at : at + size])).output()
        if not message.key:
            digest = replace(message, data=digest[:20]).output()
        self.add("COMPUTE", digest, size=size, digest_bytes=len(digest), **fields, **{"from": at})

    def batch(self, context):
        half = self.random.randrange(2)
        message, fields = self.message(self.place(2000, half))
        prefix = self.open.get(context)
        if prefix and prefix.squeezed is None:
            message = prefix
            fields |= {"algorithm": prefix.name, "key_bytes": 0, "other": context}
        usual = message.algorithm.usual_bits // 8
        longest = 400 if message.algorithm.takes.extendable else usual
        kept = self.random.choice([usual, usual, 16, 7, longest])
        for _ in range(self.random.choice([1, 1, 3])):  # The later ones reuse its set-up.
            if message.key and not fields.get("other", NO_PREFIX) < CONTEXTS:
                key = self.pools[fields["to"] : fields["to"] + len(message.key)]
                message = replace(message, key=bytes(key))
            size = self.size(message.name, 300)
            stride = self.random.choice([size + 1, -(-(size + 1) // 64) * 64])
            count = self.random.randint(1, min(2000 // stride, 2000 // kept, 40))
            at = self.place(count * stride, 1 - half)
            texts = (self.pools[i : i + size] for i in range(at, at + count * stride, stride))
            digests = b"".join(replace(message, data=message.data + t).output(kept) for t in texts)
            sizes = {"count": count, "size": size, "stride": stride, "digest_bytes": kept}
            self.add("BATCH", digests, **sizes, **fields, **{"from": at})

"""`-pad`: any engine behind a front end that pads, for a design with no firmware.

`sink` takes messages as they are, the first byte in the low bits of the first word, and `source`
gives one digest for each, as `gateware/core/` describes. A message has fewer than 2^64 bits.

| field          | valid with    | meaning                                                         |
|----------------|---------------|-----------------------------------------------------------------|
| `data`         | every word    | message; past its end, anything                                 |
| `lane`         | every word    | which of the messages in flight                                 |
| `algorithm`    | every word    | its place, from 0, in the list that `hashsoc cores` gives       |
| `last`         | every word    | the word ends its message; the lane's next word starts another  |
| `bits`         | the last word | how many of its bits are message, from 0 to all                 |
| `load`         | every word    | with `-salt`: not a message, but the salt of those that follow  |
| `digest_words` | every word    | for Skein: the digest's length over 32, from 1 to a whole state |

- A partial byte has its bits at the top, but for SHA-3, SHAKE and Ascon at the bottom.
- `lane` may change after any whole block of message, and after a `last` word.
- A `-salt` lane needs a salt before its first message. Zeros fill up one that is short or empty.
- Skein, BLAKE2 and BLAKE3 must know that a block is the last (`marks_last_block`), so there only
  an empty message may end with 0 `bits`.
- BLAKE2 takes whole bytes. Its `load` words are the chaining value of the next message alone.
- BLAKE3 takes whole bytes too. Its parents wait for the end of a block that has been begun.
- An extendable output has its default length. With `Engine.xof` it has whole results instead, as
  many as `inner`, a `Squeezer`, is asked for.
- A family with a `front_end` of its own describes its further fields there.

Either side may stall for any time, but a word that is offered stays until it is taken.
"""

from hashsoc.gateware.core import Core
from hashsoc.gateware.family import Engine
from hashsoc.gateware.pad.padder import Padder
from hashsoc.gateware.pad.ubi import Calls, Digests


class FrontEnd(Core):
    """One padder, shared by all the lanes and units of `inner`."""

    def __init__(self, engine: Engine, port_bits: int, inner: Core) -> None:
        super().__init__(engine, port_bits, len(inner.source.data))
        self.submodules.inner = inner
        self.submodules.padder = padder = Padder(inner.engine, port_bits)
        self.comb += padder.source.connect(inner.sink)
        if engine.chains_calls:
            self.submodules.digests = digests = Digests(engine, inner.source, self.source)
            self.submodules.calls = Calls(engine, self.sink, padder.sink, digests.expected)
        else:
            self.comb += self.sink.connect(padder.sink), inner.source.connect(self.source)

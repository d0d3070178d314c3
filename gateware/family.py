"""The terms in which a family describes itself to the SoC, the firmware, the host and the tests."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum, StrEnum
from math import gcd
from typing import Any

from hashsoc.gateware.link.wire import MAX_OUTPUT_BITS, Argument
from hashsoc.gateware.padding import Padding


class Construction(IntEnum):
    """How the firmware turns a message into blocks. Devices report these numbers, so they stay.

    A member NAME needs `hash_name_construction` in firmware/constructions/.
    """

    PADDED = 0
    """Pad it, and compress the blocks in order."""
    UBI = 1
    """Unique Block Iteration: a chain of tweaked calls, with any length of output."""
    SPONGE = 2
    """As `PADDED`; then each further `last` block of zeros squeezes out another result."""
    BLAKE2 = 3
    """As `PADDED`, after a parameter block and a key block if the message needs them."""
    CSHAKE = 4
    """As `SPONGE`, after blocks that encode the customisation string, if there is one."""
    KMAC = 5
    """As `CSHAKE`, with the key before the message and the length of output after it."""
    KMACXOF = 6
    """As `KMAC`, with 0 for that length."""
    CXOF = 7
    """As `SPONGE`, after the customisation string's length and the padded string."""
    BLAKE3 = 8
    """A binary tree over the message's chunks, on all the lanes of an engine."""


PLAIN_CONSTRUCTIONS = {
    Construction.PADDED,
    Construction.SPONGE,
    Construction.BLAKE2,
    Construction.CSHAKE,
}
MAX_ARGUMENT_BYTES = 2**20
ANY_SIZE = range(MAX_ARGUMENT_BYTES + 1)
ANY_LENGTH = range(1, MAX_OUTPUT_BITS + 1)


@dataclass(frozen=True)
class TreeMode:
    """A mode in which one message is hashed as a tree, on all the lanes of an engine."""

    levels: int
    """The greatest height."""
    controller_limits: tuple[int, int] = (0, 0)
    """The largest leaf and fan-out, as powers of two, that a `-tree` controller takes."""


@dataclass(frozen=True)
class Chunks:
    """Every message is a binary tree over chunks, so it takes all the lanes of its engine."""

    size: int
    """In bytes. A record, or a message of a batch, is one chunk at most."""
    levels: int
    """The most levels below the root."""


@dataclass(frozen=True)
class Takes:
    """What an algorithm takes beside its message. The host checks requests against this."""

    arguments: Mapping[Argument, range] = field(default_factory=dict, hash=False)
    """Its own arguments, with their sizes in bytes. Without `KEY` here, a key means HMAC."""
    empty_is_absent: bool = False
    """An empty argument gives the same digest as none."""
    any_length: bool = False
    """The option `length` sets the bits of output."""
    extendable: bool = False
    """With `any_length`: a shorter output is the start of a longer one."""
    sized_name: str | None = None
    """Or else the name sets them: this is the name, with `{}` in place of the bits."""
    tree: TreeMode | None = None
    lengths: range = ANY_LENGTH
    """The bits of output that it can give, with `any_length` or `sized_name`."""
    whole_bytes: bool = False
    """It is not defined for a message that ends in a partial byte."""
    required: frozenset[Argument] = frozenset()
    """The arguments without which it gives no digest."""
    exclusive: bool = False
    """It takes only one of its arguments at a time."""
    copied: frozenset[Argument] = frozenset({Argument.SALT})
    """The arguments that its firmware copies. The DMA's checksum covers only the others."""
    in_records: frozenset[Argument] | None = frozenset(Argument)
    """The arguments that a message of records may have; None if it takes no records at all."""
    saved_state: bool = True
    """Its firmware can save and resume a message, on an engine with saved state."""


@dataclass(frozen=True)
class Algorithm:
    name: str
    mode: int
    """The value of the core's `mode` side band that selects this algorithm."""
    digest_bits: int
    """Of one result of the core."""
    block_bytes: int
    padding: Padding
    final_blocks: int = 0
    """What the core does by itself after the last block, in block times."""
    construction: Construction = Construction.PADDED
    default_bits: int | None = None
    """The length of output if none is asked for, where that is not `digest_bits`."""
    takes: Takes = Takes()
    made_up_blocks: int = 0
    """The most blocks that its firmware makes up at a time, if that is more than two."""
    tag: str | None = None
    """Its tag in `b2sum`'s manner: `TAG` or `TAG-BITS`, and no tag if the digest shows the bits."""
    chunks: Chunks | None = None

    @property
    def plain(self) -> bool:
        """With no arguments, its usual output is the start of the padded message's one result."""
        return self.construction in PLAIN_CONSTRUCTIONS

    @property
    def squeezes(self) -> bool:
        """It is a sponge: each further `last` block of zeros gives more output."""
        return self.takes.any_length and self.takes.lengths == ANY_LENGTH

    @property
    def marks_last_block(self) -> bool:
        """Padding adds nothing to whole blocks, so the core must be told which block is last."""
        return not self.padding.least_bits

    @property
    def usual_bits(self) -> int:
        return self.default_bits or self.digest_bits

    @property
    def has_hmac(self) -> bool:
        fits = self.digest_bits <= 8 * self.block_bytes
        return self.construction == Construction.PADDED and fits and not self.has_own_key

    @property
    def has_own_key(self) -> bool:
        return Argument.KEY in self.takes.arguments


class SBox(StrEnum):
    """The forms of the AES S-box, by their suffixes."""

    FIELD = "gf"
    """Arithmetic in a composite field: the default."""
    TABLE = "lut"
    """The table, in logic."""
    RAM = "bram"
    """The table, in block RAM."""

    @classmethod
    def forms(cls, registered: bool) -> tuple["SBox", ...]:
        """A block RAM takes a cycle, so it can only replace an S-box that has a register."""
        return tuple(form for form in cls if registered or form != cls.RAM)


@dataclass(frozen=True)
class Size:
    """Resources of an ECP5, for the estimate that comes before a build.

    Fields of this type have no `repr`, so that a better estimate does not change a build ID.
    """

    luts: int = 0
    block_rams: int = 0


@dataclass(frozen=True)
class Architecture:
    name: str
    cycles_per_block: int
    """From one block of a message to its next; the shared core test counts this."""
    mhz: float
    """The target clock in a whole SoC, on the slowest speed grade of ECP5."""
    lanes: int = 1
    parameters: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Keyword arguments of the core's class."""
    sboxes: tuple[SBox, ...] = ()
    """The forms that a suffix may ask for. The core's class then takes the argument `sbox`."""
    hardware: str | None = None
    """In place of the core's, for a datapath of another kind. It takes no `-tree`."""
    initial_blocks: int = 0
    """Block times in which each message computes its IV; see `Engine.in_soc`."""
    saves_state: bool = True
    """It takes `-ctx`, if its core has `state_bytes`."""
    extra_in_soc: Size = field(default=Size(), repr=False)
    """What each unit needs in a SoC, besides the LUTs of its row in bench/results.csv."""

    def with_sbox(self, form: SBox) -> "Architecture":
        parameters = {**self.parameters, "sbox": form}
        return replace(self, name=f"{self.name}-{form}", parameters=parameters, sboxes=())


@dataclass(frozen=True)
class SideBand:
    """The optional side band fields that a core takes; see `gateware/core/__init__.py`."""

    count: bool = False
    load: bool = False
    tweak_bits: int = 0
    save: bool = False


@dataclass(frozen=True)
class CoreType:
    """One datapath: the algorithms that it serves and the ways it can be built."""

    name: str
    hardware: str
    """`module:Class`, within `hashsoc.gateware.cores`."""
    algorithms: tuple[Algorithm, ...]
    architectures: tuple[Architecture, ...]
    default: str
    """The architecture, with any suffix, for a command that names only an algorithm."""
    side_band: SideBand = SideBand()
    salt_bytes: int = 0
    """The size of the salt that the suffix `-salt` lets it take, as the start of a `load` block."""
    tree: str | None = None
    """The `hardware` of the controller that the suffix `-tree` puts round an engine."""
    constants: Mapping[str, int] = field(default_factory=dict, hash=False)
    """Macros for the family's C code, by name."""
    state_bytes: int = 0
    """The size of a saved state, with the suffix `-ctx`; 0 if the core does not offer that."""
    implies_ctx: bool = False
    """In a SoC and as a peripheral it has saved state, even if its name lacks `-ctx`."""
    firmware_algorithms: tuple[Algorithm, ...] = ()
    """Further algorithms that firmware makes of the same modes. No circuit depends on them."""
    front_end: str | None = None
    """The `hardware` that `-pad` puts round an engine, if padding alone is not enough."""
    front_end_fields: Mapping[str, int] = field(default_factory=dict, hash=False)
    """The bits of each field that this front end takes, in place of `tweak` and `load`."""
    tree_size: Size = field(default=Size(), repr=False)
    """That of the `tree` controller."""

    @property
    def all_algorithms(self) -> tuple[Algorithm, ...]:
        return self.algorithms + self.firmware_algorithms

    @property
    def family(self) -> str:
        return self.hardware.replace(":", ".").partition(".")[0]

    @property
    def rated(self) -> Algorithm:
        """The algorithm by which figures are given: the core's namesake, or its 256-bit one."""
        names = (self.name, f"{self.name}256")
        return next((a for a in self.algorithms if a.name in names), self.algorithms[0])


@dataclass(frozen=True)
class Engine:
    """`units` copies of one architecture, side by side."""

    core: CoreType
    architecture: Architecture
    units: int = 1
    salt: bool = False
    tree: bool = False
    pad: bool = False
    ctx: bool = False
    implied_ctx: bool = False
    """It has `ctx`, but its name does not say so; see `with_implied_ctx`."""
    fed_initial_blocks: bool = False
    """The core leaves its architecture's `initial_blocks` to its feeder; see `in_soc`."""
    xof: bool = False
    """With `pad`: it gives further results of an extendable output; see `pad/squeezer.py`."""
    result_bits: int = 32
    """The width of the core's results; see `gateware/result_width.py`."""

    @property
    def name(self) -> str:
        suffixes = {
            "-salt": self.salt,
            "-ctx": self.named_ctx,
            "-pad": self.pad,
            f"-par{self.units}": self.units > 1,
            "-tree": self.tree,
        }
        return f"{self.core.name}:{self.architecture.name}" + "".join(
            filter(suffixes.get, suffixes)
        )

    @property
    def named_ctx(self) -> bool:
        return self.ctx and not self.implied_ctx

    @property
    def with_implied_ctx(self) -> "Engine":
        """The engine that a SoC or a peripheral builds for this name, which it keeps."""
        implied = self.core.implies_ctx and not (self.ctx or self.pad)
        return replace(self, ctx=True, implied_ctx=True) if implied else self

    @property
    def unit(self) -> "Engine":
        return replace(self, units=1, pad=False)

    @property
    def in_soc(self) -> "Engine":
        """The same engine, with a core that never stalls its port to compute an IV.

        Its feeder sends `initial_blocks` blocks of zeros ahead of every message, and marks the
        earliest of them as `first`, in place of the message's own first block.
        """
        fed = self.architecture.initial_blocks and not self.pad
        return replace(self, fed_initial_blocks=True) if fed else self

    @property
    def initial_passes(self) -> int:
        """The `initial_blocks` that the core makes by itself."""
        return 0 if self.fed_initial_blocks else self.architecture.initial_blocks

    @property
    def behind_padding(self) -> "Engine":
        """The engine inside a `-pad` front end. Without `xof`, results have the default length."""
        cut = (a if self.xof else replace(a, digest_bits=a.usual_bits) for a in self.algorithms)
        return replace(self, core=replace(self.core, algorithms=tuple(cut)), pad=False)

    @property
    def tree_mode(self) -> TreeMode | None:
        return next((a.takes.tree for a in self.algorithms if a.takes.tree), None)

    @property
    def chunks(self) -> Chunks | None:
        return self.algorithms[0].chunks

    @property
    def chains_calls(self) -> bool:
        """Whether a message is a chain of tweaked calls, which a `-pad` front end has to make."""
        return self.algorithms[0].construction == Construction.UBI

    @property
    def algorithms(self) -> tuple[Algorithm, ...]:
        """Those that its hardware tells apart."""
        return self.core.algorithms

    @property
    def all_algorithms(self) -> tuple[Algorithm, ...]:
        """With those that firmware adds. A `-pad` engine has no firmware."""
        return self.algorithms if self.pad else self.core.all_algorithms

    @property
    def lanes(self) -> int:
        return self.units * self.architecture.lanes

    @property
    def cycles_per_block(self) -> int:
        return self.architecture.cycles_per_block

    @property
    def side_band(self) -> SideBand:
        own = self.core.side_band
        load = own.load or self.salt or self.ctx
        return SideBand(own.count, load, 32 if self.tree else own.tweak_bits, self.ctx)

    @property
    def block_bytes(self) -> int:
        """The largest block of any of its algorithms."""
        return max(algorithm.block_bytes for algorithm in self.algorithms)

    def load_blocks(self, algorithm: Algorithm) -> int:
        """The number of `load` blocks that hold a saved state."""
        return -(-self.core.state_bytes // algorithm.block_bytes)

    def port_bits(self, clock_ratio: float = 1.0) -> int:
        """The narrowest input port that keeps every lane busy, or else the widest possible.

        A port is a power of two of 64 bits or more that divides every block. `clock_ratio` is
        the engine's clock over that of its feeder.
        """
        common = 8 * gcd(*(algorithm.block_bytes for algorithm in self.algorithms))
        widest = common & -common
        needed = 8 * self.block_bytes * self.lanes * max(clock_ratio, 1.0) / self.cycles_per_block
        bits = 64
        while bits < needed:
            bits *= 2
        return min(bits, widest)

"""How one engine of a device is set up for one message, and the sizes that follow from that.

`options.tree` is (leaf, fanout, height): a leaf has 2^leaf blocks, and a parent 2^fanout children.
`Options` describes `subtree` and `values_of`, which select a part of such a tree.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from hashsoc.gateware import catalogue
from hashsoc.gateware.family import Construction, Takes
from hashsoc.gateware.link.wire import Argument, Option
from hashsoc.gateware.padding import BitOrder
from hashsoc.host.description import AlgorithmInfo, EngineInfo
from hashsoc.host.errors import UsageError
from hashsoc.host.message.options import Options

"""In these, a shorter output is the start of a longer one. In KMAC and BLAKE2 it is not."""


def round_up(value: int, unit: int) -> int:
    return value + -value % unit


@dataclass(frozen=True)
class SavedState:
    data: bytes = field(repr=False)
    """Only the engine and algorithm that saved it can load it."""
    bits: int
    """The length of the message so far: whole blocks."""


@dataclass(frozen=True)
class EngineSetup:
    name: str
    engine_index: int
    engine: EngineInfo
    algorithm: AlgorithmInfo
    output_bits: int
    options: Options
    records: bool = False
    """If true, the input is many short messages; see `hashsoc.host.records.frames`."""
    saves: bool = False
    """The input is whole blocks, and the answer is the state after them."""
    resumes: SavedState | None = None
    key_refusal: str | None = None
    """The transport's. Every message needs a setup, so no secret gets past the check below."""

    def __post_init__(self) -> None:
        if self.key_refusal and self._is_secret:
            raise UsageError(self.key_refusal)

    @property
    def _is_secret(self) -> bool:
        is_blake3 = self.algorithm.construction == Construction.BLAKE3
        derives_a_key = is_blake3 and Argument.CUSTOMIZATION in self.arguments
        return Argument.KEY in self.arguments or derives_a_key or self.saves or bool(self.resumes)

    @property
    def takes(self) -> Takes:
        return catalogue.find_algorithm(self.name).takes

    @property
    def extendable(self) -> bool:
        return self.takes.extendable

    @property
    def engine_can_save(self) -> bool:
        return bool(self.engine.state_bytes) and not self.options.tree and self.takes.saved_state

    @property
    def can_save(self) -> bool:
        return self.engine_can_save and not self.key_refusal

    def advice_on_saving(self) -> str:
        """For an error's text: how to get a message that has saved state, or why there is none."""
        if self.engine_can_save and self.key_refusal:
            return self.key_refusal
        if self.options.tree:
            return "a tree's state cannot be saved"
        if self.options.salt is None and self.takes.saved_state:
            for name in self.engine.name, catalogue.default_engine(self.name).name:
                with suppress(catalogue.CatalogueError):
                    wanted = replace(catalogue.find_engine(name), ctx=True).name
                    catalogue.find_engine(wanted)  # It raises if that cannot be built.
                    return f"for saved state, build with --engine {wanted}"
        return f"no engine can save the state of {self.name}"

    @cached_property
    def chunk_bytes(self) -> int | None:
        """The size of the leaves, for an algorithm that hashes every message as a tree."""
        chunks = catalogue.find_algorithm(self.name).chunks
        return chunks.size if chunks else None

    @property
    def all_lanes(self) -> bool:
        return bool(self.options.tree or self.records or self.chunk_bytes)

    @property
    def lanes(self) -> int:
        """The number of lanes that the message takes."""
        return self.engine.lanes if self.all_lanes else 1

    @property
    def output_bytes(self) -> int:
        """A subtree gives its root's chaining value, which is one block."""
        return self.algorithm.block_bytes if self.options.subtree else -(-self.output_bits // 8)

    @property
    def output_stride(self) -> int:
        """The bytes that a digest takes in a reply, which holds whole words."""
        return round_up(self.output_bytes, 4)

    @property
    def fits_a_batch(self) -> bool:
        """A batch of the DMA has no trees, and gives one result of the core for each message."""
        allowed = self.takes.in_records
        if allowed is None or not allowed.issuperset(self.arguments):
            return False
        return not self.options.tree and self.output_bits <= self.algorithm.digest_bits

    @property
    def arguments(self) -> dict[Argument, bytes]:
        """The byte strings, such as a key or a salt, that are sent before the message."""
        if self.resumes and self.algorithm.construction == Construction.UBI:
            return {}  # Skein's state holds them all. HMAC needs its key again at the end.
        return self.options.strings_for(catalogue.find_algorithm(self.name))

    @property
    def tree_in_hardware(self) -> bool:
        """Whether the engine has a tree controller that takes this tree."""
        options, (most_leaf, most_fanout) = self.options, self.engine.tree_limits
        if not options.tree or options.subtree or options.values_of:
            return False
        return options.tree[0] <= most_leaf and options.tree[1] <= most_fanout

    @cached_property
    def leaf_bytes(self) -> int | None:
        """The size of the nodes into which the firmware cuts the input, or None if it does not."""
        if not self.options.tree or self.tree_in_hardware:
            return self.chunk_bytes
        leaf, fanout, height = self.options.tree
        level = (self.options.values_of or 0) + 1  # The level whose nodes take the input.
        if level == height:  # The highest level is one node, of any size.
            return None
        return self.algorithm.block_bytes << (leaf if level == 1 else fanout)

    def bytes_apart(self, message_bytes: int) -> int:
        """The bytes at the end of a message that the firmware gives to the DMA by themselves.

        That is the last block of a lone chunk, which a long output compresses many times.
        """
        lone_chunk = 0 < message_bytes <= (self.chunk_bytes or 0)
        if not lone_chunk or self.output_bits <= self.algorithm.digest_bits:
            return 0
        return (message_bytes - 1) % self.algorithm.block_bytes + 1

    def wire_options(self) -> dict[Option, int]:
        """The options of the OPEN request. One whose value is 0 is left out."""
        options = self.options
        level, offset = options.subtree or (0, 0)
        further = {
            Option.OUTPUT_BITS: self.output_bits * (self.output_bits != self.algorithm.digest_bits),
            Option.ARGUMENTS: sum(1 << argument for argument in self.arguments),
            Option.TREE: int.from_bytes(bytes(options.tree or ()), "little"),
            Option.TREE_FROM: options.values_of + 1 if options.values_of else 0,
            Option.TREE_TO: level,
            Option.TREE_OFFSET: offset,
            Option.TREE_IN_HARDWARE: int(self.tree_in_hardware),
            Option.RECORDS: int(self.records),
            Option.SAVE: int(self.saves),
            Option.RESUME: self.resumes.bits if self.resumes else 0,
        }
        return {
            Option.ENGINE: self.engine_index,
            Option.ALGORITHM: self.engine.algorithms.index(self.algorithm),
        } | {option: value for option, value in further.items() if value}

    def trim(self, output: bytes) -> bytes:
        """Cuts the device's words to length. In a partial byte, a sponge keeps the low bits."""
        output = output[: self.output_bytes]
        if (
            self.output_bits % 8
            and catalogue.find_algorithm(self.name).padding.order == BitOrder.LOW
        ):
            return output[:-1] + bytes([output[-1] % (1 << self.output_bits % 8)])
        return output

    def split(self, output: bytes) -> list[bytes]:
        """Cuts the words of several digests apart."""
        stride = self.output_stride
        return [self.trim(output[at : at + stride]) for at in range(0, len(output), stride)]

    def compressions(self, message_bytes: int) -> int:
        """Counts compressions, with padding, finalisation, configuration, nodes and output."""
        algorithm = self.algorithm
        blocks = self._blocks(message_bytes)
        outputs = -(-self.output_bits // algorithm.digest_bits)
        if self.chunk_bytes:
            return blocks + (self._chunks(message_bytes) - 1) + (outputs - 1)
        if algorithm.construction != Construction.UBI:
            return blocks - 1 + outputs * (1 + algorithm.final_blocks)
        configuration = 0 if self.records else 1  # Records share one, made beforehand.
        children = max(0, sum(self._nodes(message_bytes)) - 1)  # Every node but the root.
        return configuration + blocks + children + outputs

    def usable_lanes(self, message_bytes: int, messages: int) -> int:
        """How many lanes can work at once: one for each leaf of a tree, or for each message."""
        if self.chunk_bytes and not self.records:
            return min(self.engine.lanes, self._chunks(message_bytes))
        return min(self.engine.lanes, next(self._nodes(message_bytes), messages))

    def _chunks(self, message_bytes: int) -> int:
        return max(1, -(-message_bytes // (self.chunk_bytes or 1)))

    def _blocks(self, message_bytes: int) -> int:
        bits = 8 * message_bytes + self.algorithm.padding_bits
        return max(1, -(-bits // (8 * self.algorithm.block_bytes)))

    def _nodes(self, message_bytes: int) -> Iterator[int]:
        """Yields the node count of each tree level. Each node is one block of its parent."""
        if not self.options.tree:
            return
        leaf, fanout, height = self.options.tree
        nodes, level = -(-self._blocks(message_bytes) >> leaf), 1
        yield nodes
        while nodes > 1:
            level += 1
            nodes = 1 if level == height else -(-nodes >> fanout)
            yield nodes

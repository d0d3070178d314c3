"""The description of an exported core's ports and timing."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from hashsoc.gateware.family import Algorithm, Construction, Engine
from hashsoc.gateware.padding import BitOrder
from hashsoc.soc.export import package

Figures = Callable[[Engine, str, bool], list[str]]
"""Gives the paragraphs on size and clock, for an engine, its Verilog, and whether it has a bus."""

MEANINGS = {
    "clk": "The clock. All ports are sampled on its rising edge.",
    "rst": "Synchronous, active high, one cycle or more. It aborts all messages.",
    "sink_valid": "The input word is valid.",
    "sink_ready": "The core accepts the word if `sink_valid` is high.",
    "sink_data": "The padded message, its first byte in the low bits of the first word.",
    "sink_lane": "The lane that the word belongs to. Read with every word.",
    "sink_mode": "Selects the algorithm. Read with every word.",
    "sink_first": "The block starts a new message on its lane. Read with a block's last word.",
    "sink_last": "Requests a result after this block. Read with a block's last word.",
    "sink_count": (
        "The number of message bits up to the end of this block, or 0 if the block is all padding."
        " Read with a block's last word."
    ),
    "sink_tweak": "Specific to the family, as described below. Read with a block's last word.",
    "sink_load": (
        "The block is a chaining value or salt for the blocks that follow."
        " Read with a block's last word."
    ),
    "sink_save": (
        "With `sink_last`: the result is the lane's state, not a digest."
        " Read with a block's last word."
    ),
    "source_valid": "The result word is valid.",
    "source_ready": "The receiver accepts the word if `source_valid` is high.",
    "source_data": "The digest, its first byte in the low bits of the first word.",
    "source_lane": "The lane that the result belongs to.",
    "source_last": "The result's last word. Results are never interleaved.",
}
PAD_MEANINGS = MEANINGS | {
    "sink_data": "The message, its first byte in the low bits of the first word.",
    "sink_algorithm": "Selects the algorithm. Read with every word.",
    "sink_last": "The word ends its message; the lane's next word starts another.",
    "sink_bits": "How many bits of a `sink_last` word are message, from 0 to all.",
    "sink_load": "The word is salt for the lane's next messages. Read with every word.",
    "sink_digest_words": "Digest size in 32-bit words, up to a state. Read with every word.",
    "sink_customization_bits": (
        "For Ascon-CXOF128, read with a message's first word. If it is not 0, the words up to the"
        " next `sink_last` are a customisation string of so many bits, and the message follows."
    ),
}
PAD = (
    "The core adds the padding. A message has fewer than 2^64 bits. Lanes may take turns after any"
    " whole block of message, and after a last word."
    " Hold a valid word until it is accepted."
)
PAD_SALT = "A lane needs a salt before its first message: {} bytes, or an empty one for none."
PAD_UBI = "Only an empty message may end with a word of 0 `sink_bits`."
PAD_CHUNKS = (
    "Each lane builds the tree of its own message. After every second chunk the input stalls while"
    " parents are hashed. They enter the core between blocks, so finish a block before you wait for"
    " another lane's digest."
)
CONSTRUCTIONS = {
    Construction.SPONGE: "After an XOF's result, each further `last` block of zeros gives more.",
    Construction.BLAKE2: (
        "A message starts from the default parameter block. For any other, send a `load` block"
        " straight before it, which starts with the IV XOR the parameter block. A key, filled with"
        " zeros, is the message's first block."
    ),
    Construction.BLAKE3: (
        "The core does the compressions, and you build the tree; a `-pad` core does both. Send"
        " each chunk and each parent from `first` to `last`; its chaining value is the result. With"
        " a key, send a `load` block that starts with the key in place of `first`. The counter, the"
        " block's length and CHUNK_START follow from `sink_count`, which is 512 for a parent. Bits"
        " 1 to 6 of `sink_tweak` are the other flags; CHUNK_END and ROOT apply to a `last` block"
        " only. For block t of a long output, repeat the root with 8192 t added to `sink_count`,"
        " and again with bit 7 for its second 32 bytes. Bit 0 makes the length 0, for an empty"
        " message's output. The test bench has messages of one chunk."
    ),
    Construction.CXOF: (
        "For Ascon-CXOF128, the first block is the number of bits in the customisation string,"
        " little-endian. That string follows, padded like a message, and then the message."
    ),
    Construction.UBI: (
        "The core makes one UBI call from `first` to `last`, and keeps the result as the lane's"
        " chaining value. `sink_tweak` has TreeLevel in bits 0 to 6 and Type in bits 8 to 13; with"
        " bit 7, a `last` block is not Final. A plain hash is a `load` block of zeros and three"
        " calls: configuration (type 4), message (48) and output (63). The third result is the"
        " digest."
    ),
}
SALT = "A `load` block ahead of each message starts with its {} bytes of salt; zeros mean none."
CTX = (
    "To save a message's state, set `sink_last` and `sink_save` on one of its whole blocks. The"
    " core does not finalise, and the result is the state: {} bytes, which only this architecture"
    " and `sink_mode` can load. The lane keeps that state too. To resume on any lane, send the"
    " state as that lane's next blocks, filled up to a whole block with any bytes, with `sink_load`"
    " high and `sink_first` and `sink_last` low. Then go on with the message, with `sink_first`"
    " low. The state does not hold the message's length. The test bench does not try this."
)
TREE = (
    "With bit 31 of `sink_tweak`, a `load` block gives G, and Yl, Yf and Ym in the tweak's low"
    " bytes; the blocks that follow with that bit are hashed as a tree on all lanes, and the root"
    " is lane 0's result. The test bench does not try this."
)
ORDERS = {
    BitOrder.HIGH: "high bits",
    BitOrder.LOW: "low bits",
    BitOrder.HIGH_TO_LOW: "high bits, moved to the low",
}


def describe(
    engine: Engine, module: str, ports: Mapping[str, tuple[str, int]], size: list[str]
) -> str:
    """Returns the datasheet as Markdown. `ports` gives each port's direction and width.

    `size` has the paragraphs on its size and clock.
    """
    meanings = PAD_MEANINGS if engine.pad else MEANINGS
    rated, lanes = engine.core.rated, engine.lanes
    block_words = 8 * rated.block_bytes // ports["sink_data"][1]
    sections = [
        f"# {engine.name}",
        f"`{module}.v` is one Verilog-2001 module with no vendor cells, written by"
        f" `hashsoc export {engine.name}`. Its registers and memories have initial values. The"
        " reset does not erase the last message or digest from them; that of a core on a bus does.",
        "## Ports",
        markdown_table(
            ("Port", "Direction", "Bits", "Meaning"),
            ((f"`{name}`", *shape, meanings[name]) for name, shape in ports.items()),
        ),
        "A word moves in a cycle in which `valid` and `ready` are both high. Either side may stall"
        " for any time. The words of one block are never interleaved with another's.",
        "## Algorithms",
        *(_messages(engine) if engine.pad else _blocks(engine)),
        "## Timing",
        markdown_table(
            ("", rated.name),
            [
                ("Lanes, each with one message in flight", lanes),
                ("Words a block", block_words),
                ("Cycles from a block to the next of its lane", engine.cycles_per_block),
                ("Cycles for which the port is busy meanwhile", block_words * lanes),
                ("Block times that finalising adds", rated.final_blocks),
            ],
        ),
        "The core takes the next block while it works on this one. For its full rate, give the"
        " lanes a block each in turn. The test bench prints the cycles a block and the latency"
        " that it counts. Ports are not all registered: `sink_ready` may depend on `sink_lane`.",
        *size,
        *bench_section(module),
    ]
    return "\n\n".join(sections) + "\n"


def bench_section(module: str) -> list[str]:
    return [
        "## Test bench",
        f"```sh\niverilog -o tb {module}_tb.v {module}.v && vvp tb\n"
        f"verilator --binary {module}_tb.v {module}.v && obj_dir/V{module}_tb\n"
        f"fusesoc --cores-root . run --target sim {package.core_name(module)}  # Or: lint.\n```",
        f"It ends with `PASS`, or fails with an error status. `{module}_stimulus.hex` shows each"
        " message word by word.",
    ]


def _blocks(engine: Engine) -> list[str]:
    """Returns the paragraphs on the padded blocks that a core without `-pad` takes."""
    table = markdown_table(
        ("Algorithm", "`sink_mode`", "Block bits", "Result bits", "Padding", "Partial byte"),
        (
            (a.name, a.mode, 8 * a.block_bytes, a.digest_bits, *_padding(a))
            for a in engine.algorithms
        ),
    )
    kinds = {algorithm.construction for algorithm in engine.algorithms}
    notes = [text for kind, text in CONSTRUCTIONS.items() if kind in kinds]
    notes += [SALT.format(engine.core.salt_bytes)] * engine.salt + [TREE] * engine.tree
    notes += [CTX.format(engine.core.state_bytes)] * engine.ctx
    return [table, *notes]


def _messages(engine: Engine) -> list[str]:
    """Returns the paragraphs on the unpadded messages that a core with `-pad` takes."""

    def partial_byte(algorithm: Algorithm) -> str:
        return "low bits" if algorithm.padding.order == BitOrder.LOW else "high bits"

    table = markdown_table(
        ("Algorithm", "`sink_algorithm`", "Block bits", "Digest bits", "Partial byte"),
        (
            (a.name, place, 8 * a.block_bytes, a.usual_bits, partial_byte(a))
            for place, a in enumerate(engine.algorithms)
        ),
    )
    salt = [PAD_SALT.format(engine.core.salt_bytes)] * engine.salt
    notes = [PAD_UBI] * engine.core.rated.marks_last_block + [PAD_CHUNKS] * bool(engine.chunks)
    return [table, PAD, *salt, *notes]


def _padding(algorithm: Algorithm) -> tuple[str, str]:
    rule = algorithm.padding
    unit = "padded blocks" if rule.counts_blocks else "bits"
    order = "big" if rule.big_endian else "little"
    filled = 8 * (len(rule.constant) + rule.length_bytes + rule.after_length)
    steps = {
        f"bits {rule.marker}"
        + " (after a partial byte only)" * (not rule.marks_whole_bytes): rule.marker,
        "zeros" + f" ({rule.trailer_bits - filled} or more)" * (rule.trailer_bits > filled): True,
        f"0x{rule.constant.hex()} ORed in": rule.constant,
        f"the number of {unit} in {rule.length_bytes} bytes, {order}-endian": rule.length_bytes,
        f"{rule.after_length} zero bytes": rule.after_length,
    }
    return "; ".join(filter(steps.get, steps)), ORDERS[rule.order]


def markdown_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (headings, *rows)]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])

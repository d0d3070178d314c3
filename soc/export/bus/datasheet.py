"""The description of a core on a bus."""

from hashsoc.gateware.bus import register_map
from hashsoc.gateware.bus.hasher import BusCore
from hashsoc.gateware.bus.selection import Selection
from hashsoc.soc.export.datasheet import bench_section, markdown_table

STREAM = (
    "A packet on `s_axis` is a message, and the core answers it with one packet on `m_axis`: its"
    " digest. A message has whole bytes, and fewer than 2^64 bits. Beats with `tkeep` zero may"
    " stand anywhere, and the empty message is one such beat with `tlast`. Messages may follow each"
    " other without a gap, and either side may stall for any time.",
    "A message is malformed if a beat breaks the rule for `tkeep`, or if it selects an algorithm"
    " that does not exist. Its answer has `tkeep` and `tdata` zero in every beat. Other messages"
    " are not affected.",
    "No output depends on an input in the same cycle.",
)
STREAM_LANES = (
    "Each lane hashes its own messages, in order. `s_axis_tid` may change after any beat. For the"
    " full rate, give the lanes a block each in turn, or a beat if that is more. {} A beat"
    " whose `s_axis_tid` is not a lane is dropped."
)
STREAM_XOF = (
    "`output_bytes` sets the length of an extendable output, from 1 to 65,535. A hash of fixed"
    " length takes 0 or its own length there; any other makes the message malformed. A lane takes"
    " its next message when this one's output has left, and `s_axis` waits meanwhile."
)
OUTPUT = (
    "For an extendable output, read OUTPUT in place of step 5, as often as you like. The core works"
    " ahead, and a read waits if it must. The next START waits until that work has ended."
)
SEQUENCE = (
    "To hash a message of whole bytes:\n\n"
    "1. Write the algorithm's number to START.\n"
    "2. Write each whole word to DATA.\n"
    "3. Write the remaining n bytes, from 0 to 3, to LAST + 4 n.\n"
    "4. Wait for DONE in EVENTS, or for the interrupt. No error bit may be set.\n"
    "5. Read DIGEST.",
    "To abandon a message, write LAST and wait until STATUS is not BUSY.",
    "A write to DATA or LAST is delayed while the core has no room for it, typically for one block"
    " time or less. A refused access reads 0, and changes nothing"
    " but its error bit. An address in no lane's window is refused, and sets no bit.",
)


def describe(title: str, selection: Selection, top: BusCore, module: str, usage: list[str]) -> str:
    """Returns the datasheet as Markdown. `usage` has the paragraphs on its kind of bus."""
    level = "low" if top.reset_is_low else "high"
    ports = [
        (top.clock, "in", 1, "The clock. All ports are sampled on its rising edge."),
        (top.reset, "in", 1, f"Synchronous, active {level}, one cycle or more."),
        *(
            (name, "out" if port.is_output else "in", len(port.signal), port.meaning)
            for name, port in top.ports.items()
        ),
    ]
    sections = [
        f"# {title}",
        f"`{module}.v` is one Verilog-2001 module with no vendor cells. It pads for itself. No"
        " register or RAM needs an initial value; only the ROMs of a `-bram` engine have initial"
        " contents.",
        "The reset sets every register and aborts all messages. The core then fills its RAMs with"
        f" zeros, so that nothing of an earlier message remains. For {top.wiper.cycles} cycles it"
        " is not ready, and the bus waits.",
        "## Ports",
        markdown_table(
            ("Port", "Direction", "Bits", "Meaning"), ((f"`{n}`", *rest) for n, *rest in ports)
        ),
        "## Algorithms",
        markdown_table(
            ("Number", "Algorithm", "Block bits", "Digest bits"),
            (
                (number, offer.name, 8 * offer.algorithm.block_bytes, offer.digest_bits)
                for number, offer in enumerate(selection.offers)
            ),
        ),
        *usage,
        *bench_section(module),
        "The bench checks known digests of every algorithm, at least one of them of a message of"
        " several blocks, and prints their number.",
    ]
    return "\n\n".join(sections) + "\n"


def stream(selection: Selection, width: int) -> list[str]:
    order = "Outputs alternate beat by beat." if selection.xof else "Digests are never interleaved."
    notes = [STREAM_XOF] * selection.xof + [STREAM_LANES.format(order)] * (
        selection.engine.lanes > 1
    )
    return ["## Messages", *STREAM, *notes, *_timing(selection, width, 1)]


def registers(selection: Selection, module: str) -> list[str]:
    lanes, window = selection.engine.lanes, register_map.LANE_BYTES
    windows = (
        f" Each of the {lanes} lanes has its own copy and hashes its own message: lane n's"
        f" registers start at {window:#x} × n."
    )
    return [
        "## Registers",
        f"Registers have 32 bits. ID reads {register_map.identity(selection):#010x}."
        + windows * (lanes > 1),
        markdown_table(
            ("Offset", "Register", "Access", "Meaning"),
            (
                (f"{r:#04x}", r.name, *texts)
                for r, texts in register_map.registers(selection).items()
            ),
        ),
        *(
            markdown_table(
                ("Bit", heading, "Meaning"),
                ((flag.bit_length() - 1, flag.name, text) for flag, text in flags.items()),
            )
            for heading, flags in (
                ("STATUS", register_map.states(selection)),
                ("EVENTS and ENABLE", register_map.EVENTS),
            )
        ),
        *SEQUENCE,
        *[OUTPUT] * selection.xof,
        "## Driver",
        f"Compile `{module}.c` with your program. `{module}.h` describes its calls, and"
        f" `{module}_regs.h` has the registers.",
        f"```c\nstruct {module}_lane lane;\nuint8_t digest[{module.upper()}_MAX_DIGEST_BYTES];\n\n"
        f"if ({module}_init(&lane, base_address, 0) != {module.upper()}_OK ||\n"
        f'    {module}_compute(&lane, 0, "abc", 3, digest) != {module.upper()}_OK)\n'
        "    return 1;\n```",
        *_timing(selection, register_map.BUS_BITS, 2),
    ]


def _timing(selection: Selection, width: int, cycles_a_beat: int) -> list[str]:
    engine = selection.engine
    block_bits = 8 * max(offer.algorithm.block_bytes for offer in selection.offers)
    rows = [
        ("Lanes, each with one message in flight", engine.lanes),
        ("Cycles from a block to the next of its lane", engine.cycles_per_block),
        (
            "Cycles that the bus needs to give each lane the largest block",
            f"{block_bits * engine.lanes * cycles_a_beat / width:g}",
        ),
    ]
    return [
        "## Timing",
        markdown_table(("", engine.core.name), rows),
        "The larger number sets the rate.",
    ]

"""What can be asked for beside an algorithm, and whether it makes sense."""

from dataclasses import dataclass, fields
from typing import Any

from hashsoc.gateware import catalogue
from hashsoc.gateware.families.skein import TREE_LEVELS
from hashsoc.gateware.family import Construction
from hashsoc.gateware.link import wire
from hashsoc.gateware.link.wire import Argument
from hashsoc.host.arguments import as_bytes, integer, integers, require
from hashsoc.host.errors import ArgumentTypeError, UsageError

MAX_KEY_BYTES = 2**20
"""Also of each of Skein's other arguments."""
MAX_OUTPUT_BITS = wire.MAX_OUTPUT_BITS


@dataclass(frozen=True, repr=False)
class Options:
    """Keeps a copy, as `bytes`, of each bytes-like value.

    It has no `repr`, so that no traceback or log shows a key.
    """

    length: int | None = None
    """Bits of output, for SHAKE. Skein's is part of its name."""
    key: bytes | None = None
    """For Skein's own MAC; with the other families, for HMAC."""
    salt: bytes | None = None
    person: bytes | None = None
    public_key: bytes | None = None
    key_id: bytes | None = None
    nonce: bytes | None = None
    tree: tuple[int, int, int] | None = None
    """Skein's Yl, Yf and Ym."""
    subtree: tuple[int, int] | None = None
    """A level (leaves are 1) and a byte offset: give the chaining value of the node of that level
    which starts there. The input is that node's share of the message."""
    values_of: int | None = None
    """The input is not the message, but the chaining values of this level's nodes, in order."""

    def __post_init__(self) -> None:
        for name, value in list(vars(self).items()):
            if value is None:
                continue
            if name in ("length", "values_of"):
                value = integer(name, value)
            elif name in ("tree", "subtree"):
                value = integers(name, value, 3 if name == "tree" else 2)
            elif name.upper() in Argument.__members__:
                value = as_bytes(name, value)
            object.__setattr__(self, name, value)

    def arguments(self, construction: Construction) -> dict[Argument, bytes]:
        """The strings that go before the message. To Skein, an empty one is one left out."""
        strings = {argument: getattr(self, argument.name.lower()) for argument in Argument}
        return {
            argument: string
            for argument, string in strings.items()
            if string or (string is not None and construction != Construction.UBI)
        }


NO_OPTIONS = Options()


def from_keywords(keywords: dict[str, Any]) -> Options:
    known = [field.name for field in fields(Options)]
    if unknown := keywords.keys() - known:
        raise ArgumentTypeError(f"there is no option {min(unknown)}; use {', '.join(known)}")
    return Options(**keywords)


def check(name: str, options: Options) -> None:
    """Raises `UsageError` if no device could do this."""
    require("the algorithm's name", name, str)
    require("options", options, Options)
    try:
        algorithm, core = catalogue.find_algorithm(name), catalogue.default_engine(name).core
    except catalogue.CatalogueError as error:
        raise UsageError(str(error)) from error
    construction = algorithm.construction

    def refuse_unless(condition: bool, reason: str) -> None:
        if not condition:
            raise UsageError(reason)

    for argument, string in options.arguments(construction).items():
        what = argument.name.lower().replace("_", " ")
        refuse_unless(len(string) <= MAX_KEY_BYTES, f"a {what} has at most {MAX_KEY_BYTES} bytes")
        if argument == Argument.SALT:
            refuse_unless(core.salt_bytes > 0, f"{name} takes no salt")
            refuse_unless(
                len(string) == core.salt_bytes, f"{name} takes a salt of {core.salt_bytes} bytes"
            )
        elif argument == Argument.KEY:
            reason = f"{name} takes no key: it has no keyed mode, and HMAC is not defined for it"
            refuse_unless(construction == Construction.UBI or algorithm.has_hmac, reason)
        else:
            refuse_unless(construction == Construction.UBI, f"only Skein takes a {what}")

    if options.length is not None:
        natural = catalogue.output_bits(name)
        free = construction == Construction.SPONGE
        refuse_unless(free or options.length == natural, f"{name} always gives {natural} bits")
    bits = catalogue.output_bits(name) if options.length is None else options.length
    refuse_unless(1 <= bits <= MAX_OUTPUT_BITS, f"an output has 1 to {MAX_OUTPUT_BITS} bits")

    if options.tree is None:
        refuse_unless(
            options.subtree is None and options.values_of is None,
            "a part of a tree needs the tree's parameters",
        )
        return
    refuse_unless(construction == Construction.UBI, f"{name} has no tree mode; only Skein has")
    leaf, fanout, height = options.tree
    refuse_unless(
        1 <= leaf <= 255 and 1 <= fanout <= 255 and 2 <= height <= 255,
        "a tree has Yl and Yf from 1 to 255, and Ym from 2 to 255",
    )
    below_root = range(1, min(height, TREE_LEVELS))
    levels = f"the level has to be from 1 to {below_root[-1]}"
    refuse_unless(options.values_of is None or options.values_of in below_root, levels)
    if options.subtree:
        level, offset = options.subtree
        refuse_unless(level in below_root and level > (options.values_of or 0), levels)
        span = (0 if options.values_of else leaf - fanout) + fanout * (
            level - (options.values_of or 0)
        )
        aligned = 0 <= offset < 2**60 and offset % (algorithm.block_bytes << span) == 0
        refuse_unless(aligned, f"no node of level {level} starts at byte {offset}")

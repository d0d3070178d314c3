"""The algorithms and their limits as C, for the firmware and for `add_hash_engine`'s library.

firmware/common/hash_algorithm.h describes the tables.
"""

from collections.abc import Iterable, Sequence

from hashsoc.gateware import catalogue
from hashsoc.gateware.family import Algorithm, Construction, Engine
from hashsoc.gateware.link.wire import Argument
from hashsoc.gateware.padding import BitOrder, Padding
from hashsoc.soc.c_source import Code, enumeration, initialiser, macros

ANY_SIZE = 2**16 - 1


def constants_header() -> str:
    """The macros that the families declare for their C code."""
    constants = {
        name: value for core in catalogue.cores() for name, value in core.constants.items()
    }
    constants |= {f"BIT_ORDER_{order.name}": order for order in BitOrder}
    constants["ARGUMENT_COUNT"] = len(Argument)
    return "\n".join(["#pragma once", *macros(constants), enumeration("argument", Argument), ""])


def tree_levels(engines: Iterable[Engine]) -> int:
    """How many chaining values of BLAKE3 a program's context must hold."""
    return max(engine.chunks.levels if engine.chunks else 0 for engine in engines)


def argument_bits(arguments: Iterable[Argument]) -> int:
    return sum(1 << argument for argument in set(arguments))


def construction_of(algorithm: Algorithm) -> str | None:
    """The name of its description in firmware/constructions/. BLAKE3's tree has its own code."""
    kind = algorithm.construction
    only_pads = kind in (Construction.PADDED, Construction.SPONGE) and not algorithm.has_hmac
    return None if only_pads or algorithm.chunks else f"hash_{kind.name.lower()}_construction"


def argument_sizes(engine: Engine, algorithm: Algorithm) -> dict[Argument, range]:
    """Its own arguments, the engine's salt and HMAC's key."""
    sizes = dict(algorithm.takes.arguments)
    if engine.salt:
        sizes[Argument.SALT] = range(engine.core.salt_bytes, engine.core.salt_bytes + 1)
    return sizes | ({Argument.KEY: range(ANY_SIZE + 1)} if algorithm.has_hmac else {})


def in_records(engine: Engine, algorithm: Algorithm) -> set[Argument]:
    """A batch has one head. If the salt or the IV needs that, it cannot hold a key."""
    taken = argument_sizes(engine, algorithm).keys() & (algorithm.takes.in_records or ())
    return taken - {Argument.KEY} if engine.salt or engine.architecture.initial_blocks else taken


def copy_blocks(engine: Engine, algorithm: Algorithm) -> int:
    """They hold the copied arguments and HMAC's key, or else one result."""
    sizes, block = argument_sizes(engine, algorithm), algorithm.block_bytes
    copied = sum(-(-sizes[a][-1] // 4) * 4 for a in algorithm.takes.copied & sizes.keys())
    return -(-max(copied + block * algorithm.has_hmac, algorithm.digest_bits // 8) // block)


def algorithms_source(name: str, engine: Engine, algorithms: Sequence[Algorithm]) -> str:
    """Defines the array `name`. Algorithms with the same limits share them."""
    limits = [initialiser(_takes(engine, algorithm)) for algorithm in algorithms]
    distinct = list(dict.fromkeys(limits))
    rows = [
        _algorithm(engine, algorithm) | {"takes": Code(f"&{name}_takes[{distinct.index(takes)}]")}
        for algorithm, takes in zip(algorithms, limits, strict=True)
    ]
    constructions = sorted(set(filter(None, map(construction_of, algorithms))))
    table = initialiser([Code(takes) for takes in distinct])
    return (
        "".join(f"extern const struct hash_construction {each};\n" for each in constructions)
        + f"static const struct hash_takes {name}_takes[] = {table};\n"
        + f"static const struct hash_algorithm {name}[] = {initialiser(rows)};\n"
    )


def _algorithm(engine: Engine, algorithm: Algorithm) -> dict[str, object]:
    return {
        "name": algorithm.name,
        "padding": padding_fields(algorithm.padding),
        "block_bytes": algorithm.block_bytes,
        "digest_bytes": algorithm.digest_bits // 8,
        "usual_bytes": algorithm.usual_bits // 8,
        "mode": algorithm.mode,
        "plain": algorithm.plain,
        "only_pads": algorithm.plain and not engine.salt,
        "extendable": algorithm.takes.extendable,
        "sponge": algorithm.squeezes,
    }


def _takes(engine: Engine, algorithm: Algorithm) -> dict[str, object]:
    takes, sizes = algorithm.takes, argument_sizes(engine, algorithm)
    construction = construction_of(algorithm)
    ranges = (sizes.get(argument, range(1)) for argument in Argument)
    return {
        "construction": Code(f"&{construction}" if construction else "NULL"),
        "most_bits": takes.lengths[-1] if takes.any_length or takes.sized_name else 0,
        "sizes": [{"least": each[0], "most": min(each[-1], ANY_SIZE)} for each in ranges],
        "chunk_bytes": algorithm.chunks.size if algorithm.chunks else 0,
        "copy_blocks": copy_blocks(engine, algorithm),
        "arguments": argument_bits(sizes),
        "required": argument_bits(takes.required),
        "copied": argument_bits(takes.copied & sizes.keys()),
        "in_records": argument_bits(in_records(engine, algorithm)),
        "exclusive": takes.exclusive,
        "salted": engine.salt,
        "records": takes.in_records is not None,
        "saved_state": takes.saved_state,
        "whole_bytes": takes.whole_bytes,
        "has_tree": takes.tree is not None,
    }


def padding_fields(rule: Padding) -> dict[str, object]:
    """The fields of a `struct hash_padding`."""
    field = rule.after_length + rule.length_bytes
    lowest = rule.after_length + 1 if rule.big_endian else field
    return {
        "marker": rule.marker_byte * rule.marks_whole_bytes,
        "bit_marker": rule.marker_byte,
        "constant": int.from_bytes(rule.constant, "little"),
        "constant_at": field + len(rule.constant),
        "length_at": lowest if rule.length_bytes else 0,
        "length_step": -1 if rule.big_endian else 1,
        **{name: getattr(rule, name) for name in ("order", "least_bits", "counts_blocks")},
    }

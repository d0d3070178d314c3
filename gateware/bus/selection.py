"""The algorithms that a core on a bus keeps, and the engine that has only their logic."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hashsoc.gateware import catalogue
from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.gateware.core.layouts import RESULT_BITS, message_layout
from hashsoc.gateware.family import Algorithm, Engine


@dataclass(frozen=True)
class Offer:
    """An algorithm with one length of digest."""

    name: str
    algorithm: Algorithm
    digest_bits: int

    @property
    def extendable(self) -> bool:
        return self.algorithm.takes.extendable


@dataclass(frozen=True)
class Selection:
    engine: Engine
    """A `-pad` engine, with all its algorithms."""
    offers: tuple[Offer, ...]
    """On the bus, an algorithm's number is its index here."""
    xof: bool = False
    """Whether an extendable output may be longer or shorter than its digest."""

    @property
    def digest_words(self) -> list[int]:
        return [offer.digest_bits // RESULT_BITS for offer in self.offers]

    @property
    def result_bytes(self) -> list[int]:
        """The size of each of the core's results. An extendable output is a run of them."""
        return [
            (offer.algorithm.digest_bits if self.xof else offer.digest_bits) // 8
            for offer in self.offers
        ]

    @property
    def trimmed(self) -> Engine:
        """The engine without the constants, block sizes and padding of the other algorithms.

        A core may index a table by mode, so every mode stays. A dropped algorithm is replaced by a
        copy of a kept one, and a table whose entries are then all equal becomes a constant.
        """
        kept = [offer.algorithm for offer in self.offers]

        def substitute(dropped: Algorithm) -> Algorithm:
            same_mode = (algorithm for algorithm in kept if algorithm.mode == dropped.mode)
            return replace(next(same_mode, kept[0]), mode=dropped.mode)

        algorithms = tuple(a if a in kept else substitute(a) for a in self.engine.algorithms)
        core = replace(self.engine.core, algorithms=algorithms)
        return replace(self.engine, core=core, xof=self.xof)


def select(engine: Engine, names: Sequence[str] = (), xof: bool = False) -> Selection:
    """Keeps the named algorithms in the order given, or all of them if none is named."""
    for suffix, present in {"-salt": engine.salt, "-ctx": engine.ctx, "-tree": engine.tree}.items():
        if present:
            raise CatalogueError(f"a core on a bus takes plain messages only; drop {suffix}")
    engine = catalogue.find_engine(replace(engine, pad=True).name)
    offers = (_offer(engine, name) for name in names or [a.name for a in engine.algorithms])
    selection = Selection(engine, tuple(dict.fromkeys(offers)), xof)
    if xof and not any(offer.extendable for offer in selection.offers):
        raise CatalogueError(
            "--xof needs SHAKE, one of Ascon's XOFs or BLAKE3 among the algorithms"
        )
    return selection


def digest_lengths(engine: Engine, algorithm: Algorithm) -> Sequence[int]:
    """The lengths in bits that a `-pad` engine can give."""
    if "digest_words" not in dict(message_layout(engine, engine.port_bits())):
        return [algorithm.usual_bits]
    return range(RESULT_BITS, algorithm.digest_bits + 1, RESULT_BITS)


def _offer(engine: Engine, name: str) -> Offer:
    served, bits = catalogue.split_length(name)
    algorithms = {algorithm.name: algorithm for algorithm in engine.algorithms}
    if served not in algorithms:
        raise CatalogueError(
            f"{engine.core.name} has no algorithm {name!r} on a bus; it has {', '.join(algorithms)}"
        )
    algorithm = algorithms[served]
    if bits in (None, algorithm.usual_bits):
        return Offer(served, algorithm, algorithm.usual_bits)
    lengths = digest_lengths(engine, algorithm)
    if len(lengths) == 1:
        raise CatalogueError(f"on a bus, {served} gives {algorithm.usual_bits} bits, not {bits}")
    if bits not in lengths:
        raise CatalogueError(
            f"on a bus, {served} gives a multiple of {RESULT_BITS} bits"
            f" up to {algorithm.digest_bits}, not {bits}"
        )
    return Offer(catalogue.canonical_name(name), algorithm, bits)

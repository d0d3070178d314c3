"""`python -m tests.soc.export.bus.answers` writes the bus benches' digests anew, by the models."""

from hashsoc.gateware import catalogue
from hashsoc.gateware.bus.selection import digest_lengths, select
from hashsoc.soc.export.bus.answers import DIGESTS, XOF_BITS, long_message
from tests.models import model


def lines(core):
    engine = select(catalogue.find_engine(f"{core.name}:{core.default}")).engine
    for algorithm in engine.algorithms:
        message = long_message(algorithm)
        for bits in [*digest_lengths(engine, algorithm), *[XOF_BITS] * algorithm.takes.extendable]:
            options = {} if bits == algorithm.usual_bits else {"length": bits}
            digest = model(algorithm.name).digest(message.data[: message.bits // 8], **options)
            yield f"{algorithm.name} {digest.hex()}\n"


def digest_file():
    return "# algorithm, digest\n" + "".join(
        line for core in catalogue.cores() for line in lines(core)
    )


if __name__ == "__main__":
    DIGESTS.write_text(digest_file())

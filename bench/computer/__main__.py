"""Prints the table of docs/performance.md, "Beside a computer". Run it in the project's folder."""

from hashsoc.bench import say
from hashsoc.bench.boards import as_built, recorded
from hashsoc.bench.computer import chip, host
from hashsoc.soc.flow.tools import ToolError

PROFILE = {"board": "ecpix5", "variant": "85F", "profile": "sha256-max"}
ASSUMED_MHZ = "dma=112.5 sha256:x64-ppl70=100"


def main() -> None:
    if not (row := recorded(**PROFILE)):
        say(f"sha256-max has not been routed, so its clocks are assumed: {ASSUMED_MHZ}")
        row = PROFILE | {"clocks_mhz": ASSUMED_MHZ}
    design, leaves = as_built(row), host.numbered(chip.LEAVES)
    measures = (host.hashlib_digests_a_second, host.openssl_digests_a_second)
    short = [chip.digests_a_second(design), *(measure(64) for measure in measures)]
    long = [chip.long_bits_a_second(design)]
    long += [8 * chip.LONG_BYTES * measure(chip.LONG_BYTES) for measure in measures]
    tree = [chip.merkle_seconds(design), host.seconds(lambda: host.merkle_root(leaves), 200)]
    tree.append((2 * chip.LEAVES - 1) / short[-1])
    rows = {
        "Messages of 64 bytes, million digests a second": [rate / 1e6 for rate in short],
        f"`merkle` with {chip.LEAVES} leaves, µs": [1e6 * seconds for seconds in tree],
        "Long messages, Gbit/s": [rate / 1e9 for rate in long],
    }
    for work, figures in rows.items():
        print(f"| {work} | {' | '.join(f'{figure:.1f}' for figure in figures)} |")


if __name__ == "__main__":
    try:
        main()
    except ToolError as error:
        raise SystemExit(error) from error

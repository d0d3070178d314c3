"""Prints the table of docs/performance.md, "Beside a computer". Run it in the project's folder."""

from hashsoc.bench.boards import as_built, recorded
from hashsoc.bench.computer import chip, host
from hashsoc.soc.flow.tools import ToolError


def main() -> None:
    if not (row := recorded("ecpix5", "85F", "sha256-max")):
        raise ToolError("boards.csv has no routing of sha256-max")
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

"""Prints ECP5 SoCs' LUTs by part, from synthesis alone: `python -m hashsoc.bench.area`."""

from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from hashsoc.bench import say
from hashsoc.bench.boards import designs
from hashsoc.boards.support import area
from hashsoc.boards.support.sources import write_sources
from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.soc import TOP
from hashsoc.soc.flow import ecp5, tools


def main(arguments: Sequence[str] | None = None) -> None:
    parser = ArgumentParser(description="Synthesise ECP5 boards, and print their LUTs by part.")
    parser.add_argument("names", nargs="+", metavar="BOARD[:VARIANT[:PROFILE]]")
    try:
        chosen = list(designs(parser.parse_args(arguments).names))
    except CatalogueError as error:
        parser.error(str(error))
    if any(design.part.artix7 for design in chosen):
        parser.error("LUTs are counted by part only on an ECP5")
    for design in chosen:
        with TemporaryDirectory() as folder:
            write_sources(design, Path(folder))
            netlist = ecp5.cached_netlist(Path(folder), TOP, say)
            rows = area.measure(design.plan, Path(folder), netlist).rows()
        print(f"{design.board.name}:{design.variant}:{design.profile}, from {netlist}")
        for part, luts, note in rows:
            print(f"{part:28}{luts:7,}  {note}".rstrip(), flush=True)


if __name__ == "__main__":
    tools.unwind_when_terminated()
    main()

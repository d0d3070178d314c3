"""`hashsoc cores`: the catalogue. Needs no device."""

from hashsoc.gateware import catalogue
from hashsoc.host import terminal
from hashsoc.host.commands.options import JsonOption


def cores(as_json: JsonOption = False) -> None:
    """List the engines that can be built, with their algorithms."""
    engines = catalogue.engines()
    if as_json:
        terminal.write_json(
            [
                {
                    "engine": engine.name,
                    "algorithms": [algorithm.name for algorithm in engine.algorithms],
                    "lanes": engine.lanes,
                    "cycles_per_block": engine.cycles_per_block,
                }
                for engine in engines
            ]
        )
        return
    terminal.write_table(
        ("engine", "lanes", "cycles/block", "algorithms"),
        (
            (e.name, e.lanes, e.cycles_per_block, " ".join(a.name for a in e.algorithms))
            for e in engines
        ),
    )
    terminal.write("")
    terminal.write("Add -lut or -bram to ECHO, Groestl or LANE for S-boxes that are tables.")
    terminal.write("Add -parN to any engine for N units side by side, as in cubehash:x1-par4.")
    terminal.write("Add -pad, before any -parN, for a core that pads for itself outside the SoC.")

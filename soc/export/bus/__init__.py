"""The files of a core on a standard bus."""

from hashsoc.gateware.bus.axi_lite import AxiLite
from hashsoc.gateware.bus.axi_stream import WIDTHS, AxiStream
from hashsoc.gateware.bus.register_map import BUS_BITS
from hashsoc.gateware.bus.selection import Selection
from hashsoc.gateware.bus.wishbone import Wishbone
from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.soc.export import package, verilog
from hashsoc.soc.export.bus import benches, datasheet, driver
from hashsoc.soc.export.datasheet import Figures
from hashsoc.soc.export.netlist import Clocking
from hashsoc.soc.naming import stable_names

STREAM = "axi-stream"
REGISTER_BUSES = {"axi-lite": AxiLite, "wishbone": Wishbone}
BUSES = (STREAM, *REGISTER_BUSES)


def checked_width(bus: str, width: int | None, selection: Selection) -> int:
    """Returns the bus's width. A stream's default is that of the engine's own port."""
    if bus not in BUSES:
        raise CatalogueError(f"unknown bus {bus!r}; choose from {', '.join(BUSES)}")
    widths = WIDTHS if bus == STREAM else (BUS_BITS,)
    if width is None:
        return min(selection.trimmed.port_bits(), max(widths))
    if width not in widths:
        offered = ", ".join(map(str, widths))
        raise CatalogueError(f"{bus} cannot have a width of {width} bits; it takes {offered}")
    return width


def files(
    bus: str, selection: Selection, width: int, module: str, figures: Figures
) -> dict[str, str]:
    """Returns `Export`'s `files`, still without their notices."""
    with stable_names():
        top = AxiStream(selection, width) if bus == STREAM else REGISTER_BUSES[bus](selection)
        ports = {name: port.signal for name, port in top.ports.items()}
        outputs = {name for name, port in top.ports.items() if port.is_output}
        clocking = Clocking(top.clock, top.reset, top.reset_is_low, initial_values=False)
        text = verilog.convert(top, module, ports, outputs, clocking)

    title = f"{selection.engine.behind_padding.name} on {top.standard}"
    if bus == STREAM:
        usage = datasheet.stream(selection, width)
        others = benches.stream(selection, top, module)
    else:
        usage = datasheet.registers(selection, module)
        others = benches.registers(selection, top, module) | driver.files(selection, module)
    source = package.source(title, module, text)
    usage += figures(selection.engine.behind_padding, source, True)
    return {
        f"{module}.v": source,
        f"{module}.md": datasheet.describe(title, selection, top, module, usage),
        **others,
    }

"""An engine as stand-alone Verilog, with a description, a test bench and a FuseSoC core file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hashsoc.gateware.bus.selection import select
from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.gateware.engine import build_engine
from hashsoc.gateware.family import Engine
from hashsoc.gateware.logic import Value
from hashsoc.soc.export import bus as buses
from hashsoc.soc.export import datasheet, package, testbench, verilog
from hashsoc.soc.export import folder as folders
from hashsoc.soc.export.names import check_module_name, default_module_name
from hashsoc.soc.naming import stable_names


@dataclass(frozen=True)
class Export:
    module: str
    port_bits: int
    files: dict[str, str]
    """The text of each file, by its name."""

    @property
    def design(self) -> str:
        """What identifies the circuit: its Verilog, without names, comments and layout."""
        return verilog.without_names(self.files[self.source])

    @property
    def source(self) -> str:
        """The name of the core's file."""
        return f"{self.module}.v"

    @property
    def bench(self) -> str:
        return f"{self.module}_tb.v"

    def write(self, folder: Path, *, force: bool = False) -> list[Path]:
        """Replaces an earlier export of this module. Returns those of its files that it removed.

        Another export's file is an `OSError`. Without `force`, so is an edited or unknown one.
        """
        return folders.write(folder, self.module, self.files, force)


def export(
    engine: Engine,
    *,
    bus: str | None = None,
    algorithms: Sequence[str] = (),
    width: int | None = None,
    name: str | None = None,
    xof: bool = False,
    figures: datasheet.Figures = lambda *_: [],
) -> Export:
    """Exports the engine, reproducibly. The options are those of `hashsoc export`.

    A request that cannot be built is a `CatalogueError`.
    """
    if bus is None:
        for option, given in {"-a": algorithms, "--width": width is not None, "--xof": xof}.items():
            if given:
                raise CatalogueError(f"{option} needs --bus")
        words, module = [engine.name], _module_name(name, engine.name)
        width, files = _with_own_ports(engine, module, figures)
    else:
        selection, bus = select(engine, algorithms, xof), bus.lower()
        plain, width = selection.engine.behind_padding, buses.checked_width(bus, width, selection)
        words = [plain.name, "--bus", bus, "--width", str(width)]
        words += [f"-a {offer.name}" for offer in selection.offers if algorithms]
        words += ["--xof"] * xof
        module = _module_name(name, plain.name, bus)
        files = buses.files(bus, selection, width, module, figures)
    command = " ".join(["hashsoc export", *words, *[f"--name {module}"] * (name is not None)])
    return Export(module, width, package.complete(files, module, command))


def _module_name(name: str | None, engine: str, bus: str | None = None) -> str:
    return default_module_name(engine, bus) if name is None else check_module_name(name)


def _with_own_ports(
    engine: Engine, module: str, figures: datasheet.Figures
) -> tuple[int, dict[str, str]]:
    """Returns `Export`'s `port_bits`, the fewest that sustain the rate, and `files`."""
    with stable_names():
        core = build_engine(engine, engine.port_bits())
        fields = {**_payload(core.sink), "first": core.sink.first, "last": core.sink.last}
        if engine.pad:
            del fields["first"]
        sink = {"valid": core.sink.valid, "ready": core.sink.ready, **fields}
        source = {"valid": core.source.valid, "ready": core.source.ready, **_payload(core.source)}
        ports = {f"sink_{name}": signal for name, signal in sink.items()}
        ports |= {f"source_{name}": signal for name, signal in source.items()}
        ports["source_last"] = core.source.last
        outputs = {name for name in ports if name.startswith("source") != name.endswith("ready")}
        text = verilog.convert(core, module, ports, outputs)

    shapes = {"clk": ("in", 1), "rst": ("in", 1)}
    shapes |= {name: ("out" if name in outputs else "in", len(s)) for name, s in ports.items()}
    text = package.source(engine.name, module, text)
    files = {
        f"{module}.v": text,
        f"{module}.md": datasheet.describe(engine, module, shapes, figures(engine, text, False)),
        **testbench.files(engine, module, {name: len(s) for name, s in fields.items()}),
    }
    return len(core.sink.data), files


def _payload(endpoint: Value) -> dict[str, Value]:
    return {name: getattr(endpoint, name) for name, _ in endpoint.description.payload_layout}

"""An engine as stand-alone Verilog, with a description and a self-checking test bench."""

import re
from dataclasses import dataclass
from pathlib import Path

from hashsoc.gateware.engine import build_engine
from hashsoc.gateware.family import Engine
from hashsoc.gateware.logic import Value
from hashsoc.soc.export import datasheet, testbench, verilog
from hashsoc.soc.flow.outputs import Kind
from hashsoc.soc.naming import stable_names

EXPORTED = Kind(
    "a file that hashsoc exported",
    rb"// \S+, from hashsoc\.|// A self-checking test bench for |// (run|lane), last, "
    rb"|# [^`]+`[^\n]+ written by `hashsoc export ",
)
"""The pattern matches the start of the core, the test bench, its .hex files and the datasheet."""


@dataclass(frozen=True)
class Export:
    module: str
    port_bits: int
    files: dict[str, str]
    """The text of each file, by its name."""

    @property
    def source(self) -> str:
        """The name of the core's file."""
        return f"{self.module}.v"

    @property
    def bench(self) -> str:
        return f"{self.module}_tb.v"

    def write(self, folder: Path) -> None:
        """Replaces an earlier export. Any other file of one of these names is an `OSError`."""
        EXPORTED.write(folder, {name: text.encode() for name, text in self.files.items()})


def export(engine: Engine) -> Export:
    """Exports the engine with the narrowest input port that sustains its rate, reproducibly."""
    module = re.sub(r"\W", "_", engine.name)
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
    heading = f"// {engine.name}, from hashsoc. {module}.md describes its ports and timing.\n"
    files = {
        f"{module}.v": f"{heading}\n`timescale 1ns / 1ps\n\n{text}",
        f"{module}.md": datasheet.describe(engine, module, shapes),
        **testbench.files(engine, module, {name: len(s) for name, s in fields.items()}),
    }
    return Export(module, len(core.sink.data), files)


def _payload(endpoint: Value) -> dict[str, Value]:
    return {name: getattr(endpoint, name) for name, _ in endpoint.description.payload_layout}

"""A `-pad` engine on a standard bus: AXI4-Stream, AXI4-Lite or Wishbone.

    AxiStream ------------------+
    AxiLite  --+                +-- Hasher: InputQueues, then the engine
    Wishbone --+-- Registers ---+

A `Wiper` erases all of it. With `--xof`, a stream has `SizedOutputs` round its `Hasher`.

This package uses only the ports that `gateware/pad/__init__.py` lists, and knows no family.
"""

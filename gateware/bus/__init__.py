"""A `-pad` engine on a standard bus: AXI4-Stream, AXI4-Lite or Wishbone.

    AxiStream ------------------+
    AxiLite  --+                +-- Hasher: InputQueues, then the engine
    Wishbone --+-- Registers ---+

This package uses only the ports that `gateware/pad/__init__.py` lists, and knows no family.
"""

"""One module a family, each with a tuple `CORES` that the catalogue finds by itself.

These modules do not import Migen, so a host without FPGA tools can read them.
"""

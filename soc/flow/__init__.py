"""Running and caching the tools that turn Verilog into a bitstream."""

"""The C++ that runs the Verilated SoC."""

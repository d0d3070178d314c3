"""The SoC in Verilator: its build, its harness, and the bridge to UDP."""

"""The LiteX SoC, its Verilator simulator and its synthesis flow."""

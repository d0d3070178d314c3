"""The LiteX SoC, its Verilator simulator and its synthesis flow."""

TOP = "hashsoc"
"""The name of the top module, and of the files that are made from it."""
BUILD_ID = "build_id.txt"

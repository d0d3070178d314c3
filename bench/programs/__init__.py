"""What the examples cost on the simulated SoC, and in plain C: `python -m hashsoc.bench.programs`."""

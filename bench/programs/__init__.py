"""What the examples cost with engines, and in plain C: `python -m hashsoc.bench.programs`."""

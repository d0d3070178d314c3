"""The harness of `hashsoc run`."""

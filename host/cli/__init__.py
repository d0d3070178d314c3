"""The `hashsoc` command, and the parts that only it uses."""

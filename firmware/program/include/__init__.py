"""The headers that a program sees, beside those of `hashsoc.firmware.api`."""

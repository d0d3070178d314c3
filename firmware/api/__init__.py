"""The C interface that programs get, on hashsoc and in other LiteX SoCs."""

"""BLAKE3's mode."""

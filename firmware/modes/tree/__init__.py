"""Skein's tree mode."""

"""Framing of the host link: checks, sequence numbers and byte stuffing."""

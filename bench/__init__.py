"""Measurements of the design, the models that they are compared with, and their plots."""

import sys


def say(message: str) -> None:
    """Prints one line of a measuring script's progress on standard error."""
    print(f"hashsoc: {message}", file=sys.stderr, flush=True)

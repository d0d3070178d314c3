"""Algorithm names as standards and other programs spell them."""

import re

from hashsoc.gateware import catalogue


def algorithm_name(spelling: str) -> str:
    """Our name for a known algorithm. Takes `SHA-256`, `SHA2-256`, `SHA512/256`, `SHAKE-128`."""
    name = re.sub(r"^(sha|shake)2?-", r"\1", spelling.lower()).replace("/", "-")
    catalogue.find_algorithm(name)
    return name

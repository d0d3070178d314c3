"""Algorithm names as standards and other programs spell them."""

import re

from hashsoc.gateware import catalogue
from hashsoc.gateware.family import Algorithm


def find_algorithm(spelling: str) -> Algorithm:
    """Looks a name up, taking `SHA-256`, `SHA2-256` and `SHA512/256` as well as our own."""
    return catalogue.find_algorithm(re.sub(r"^sha2?-", "sha", spelling.lower()).replace("/", "-"))

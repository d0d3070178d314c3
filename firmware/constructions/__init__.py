"""How each algorithm makes calls of its core out of a message and its strings."""

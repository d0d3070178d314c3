"""The host's connection and requests, and the console."""

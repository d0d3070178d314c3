"""Hamsi: its expansion `code`, the `function`, and the architectures in `datapath`."""

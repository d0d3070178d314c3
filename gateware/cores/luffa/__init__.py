"""Luffa: the `function`, and the architectures built of it in `datapath`."""

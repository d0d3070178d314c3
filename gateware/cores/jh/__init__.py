"""JH: the round in `rounds`, and the architectures built of it in `datapath`."""

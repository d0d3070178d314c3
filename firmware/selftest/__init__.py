"""Messages made on the chip: the self-test and the benchmark."""

"""Even parity, which guards data and control fields on their way through RAMs and FIFOs."""

from migen import Cat

from hashsoc.gateware.logic import Value, split, xor


def parity(*values: Value) -> Value:
    """One bit for all of `values`. With that bit among them, the result is 0."""
    return xor([value[i] for value in values for i in range(len(value))])


def byte_parities(data: Value) -> Value:
    """One bit for each byte of `data`."""
    bytes_ = range(0, len(data), 8)
    return Cat(parity(*(data[at + i] for i in range(8))) for at in bytes_)


def partial_parities(*values: Value) -> Value:
    """One bit for each 16: the first of two register stages, for a parity of many bits."""
    bits = [value[i] for value in values for i in range(len(value))]
    return Cat(xor(group) for group in split(bits, 16))

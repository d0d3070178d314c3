"""The AES round, on any number of states side by side.

The states are planes (see `aes.py`) with their bytes in order: row r of column c of state s is at
place 16s + 4c + r.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import reduce
from operator import or_

from migen import C, Cat, Signal

from hashsoc.gateware.cores.common.aes import Pipeline, Planes, Step, add, double, to_planes
from hashsoc.gateware.logic import Value, ror, split


def undriven(name: str, size: int) -> Planes:
    """Wires for `size` bytes, which a feedback loop reads first and drives later."""
    return [Signal(size, name=f"{name}{bit}") for bit in range(8)]


def in_order(data: Value) -> Planes:
    return to_planes(data, range(len(data) // 8))


def constant_plane(data: bytes, bit: int) -> int:
    return sum((byte >> bit & 1) << place for place, byte in enumerate(data))


def cut(x: Planes, size: int) -> list[Planes]:
    """Splits `x` into parts of `size` bytes."""
    return [list(part) for part in zip(*(split(plane, size) for plane in x), strict=True)]


def join(parts: Sequence[Planes]) -> Planes:
    return [Cat(*planes) for planes in zip(*parts, strict=True)]


def permute(x: Planes, source: Callable[[int], int]) -> Planes:
    """Place i gets the byte from `source(i)`.

    Bytes that move by the same distance share one rotation and mask, which is fast to simulate.
    """
    size = len(x[0])
    masks: dict[int, int] = defaultdict(int)
    for place in range(size):
        masks[(source(place) - place) % size] |= 1 << place
    return [
        reduce(or_, (ror(plane, n) & C(mask, size) for n, mask in masks.items())) for plane in x
    ]


def shift_rows(x: Planes) -> Planes:
    return permute(x, lambda at: at - at % 16 + (at + 4 * (at % 4)) % 16)


def mix_columns(x: Planes, step: Step, stride: int = 1) -> Planes:
    """y[r] = 2x[r] + 3x[r+1] + x[r+2] + x[r+3], where a column's bytes are `stride` apart."""
    span = 4 * stride

    def down(planes: Planes, rows: int) -> Planes:
        return permute(planes, lambda at: at - at % span + (at + rows * stride) % span)

    below = step("below", down(x, 1))
    sums = step("sums", add(x, below))
    return add(double(sums), below, down(sums, 2))


def aes_round(x: Planes, key: Planes | None, pipeline: Pipeline) -> Planes:
    """SubBytes, ShiftRows, MixColumns, AddRoundKey. `key` is read as bytes leave the S-boxes."""
    step = pipeline.step
    y = mix_columns(step("shifted", shift_rows(pipeline.sub_bytes(x))), step)
    return step("mixed", add(y, key) if key else y)

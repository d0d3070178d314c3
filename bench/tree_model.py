"""The throughput and memory equations of Schorr, "Performance Analysis of a Scalable Hardware FPGA
Skein Implementation", 4.1 to 4.5.

His count of nodes (Table 4.8) doubles a level where it should add it to the total, and leaves out
Ym and the empty message; `levels` fixes that. His equation 4.2 charges every node 2^Yf blocks and
lets no parent wait for its children; `tree_cycles` fixes that, and `even_tree_cycles` keeps it.
"""

from dataclasses import dataclass
from typing import NamedTuple


class Tree(NamedTuple):
    """Skein's tree parameters: Yl and Yf (log2 of leaf size and fan-out), Ym (height limit)."""

    leaf: int
    fanout: int
    height: int = 255


def levels(blocks: int, tree: Tree) -> list[list[int]]:
    """Returns the number of blocks in each node, level by level from the leaves to the root."""
    found = [_cut(max(blocks, 1), 2**tree.leaf)]
    while (children := len(found[-1])) > 1:
        capped = len(found) + 1 == tree.height
        found.append(_cut(children, children if capped else 2**tree.fanout))
    return found


def _cut(blocks: int, most: int) -> list[int]:
    return [min(most, blocks - start) for start in range(0, blocks, most)]


@dataclass(frozen=True)
class Core:
    block_bits: int
    latency: int
    """The cycles per block, including stalls."""
    startup: int = 0
    """The cycles before the message's first block."""
    output: int = 0
    """The cycles after the message's last block."""

    def mbit_s(self, blocks: int, cycles: int, mhz: float) -> float:
        """Equations 4.1 and 4.2, given their denominators."""
        return self.block_bits * blocks * mhz / cycles

    def sequential_cycles(self, blocks: int) -> int:
        """The denominator of equation 4.1."""
        return self._cycles(max(blocks, 1))

    def even_tree_cycles(self, blocks: int, tree: Tree, cores: int) -> int:
        """The denominator of equation 4.2: full nodes, shared out evenly."""
        nodes = sum(map(len, levels(blocks, tree)))
        return self._cycles(2**tree.fanout * -(-nodes // cores))

    def tree_cycles(self, blocks: int, tree: Tree, cores: int) -> int:
        """Returns a tree's cycles under Schorr's schedule: round-robin, level by level.

        A node starts when its core is free, its children are done and the one before has started.
        """
        free, assigned, start = [0] * cores, 0, 0
        below: list[int] = []
        for level in levels(blocks, tree):
            done, first_child = [], 0
            for size in level:
                core = assigned % cores
                start = max(start, free[core], *below[first_child : first_child + size])
                free[core] = start + size
                done.append(free[core])
                assigned, first_child = assigned + 1, first_child + size
            below = done
        return self._cycles(below[0])

    def speedup(self, blocks: int, tree: Tree, cores: int) -> float:
        """Returns a tree's speed-up over one core that hashes the same message sequentially."""
        return self.sequential_cycles(blocks) / self.tree_cycles(blocks, tree, cores)

    def memory_mhz(
        self, mhz: float, width: int, *, cores: int = 1, latency: int = 1, ports: int = 1
    ) -> float:
        """Equations 4.3 and 4.4: the slowest memory of `width` bits that feeds cores at `mhz`."""
        accesses = self.block_bits / width
        return cores * (accesses * latency / ports) / (self.latency / mhz)

    def memory_width(self, *, cores: int = 1, latency: int = 1, ports: int = 1) -> float:
        """Equation 4.5: the narrowest memory, in bits, that feeds the cores on their own clock."""
        return cores * self.block_bits * latency / (ports * self.latency)

    def _cycles(self, block_times: int) -> int:
        return self.startup + self.latency * block_times + self.output

"""What a program needs of each memory, and how it shares the SRAM between stack and heap."""

from collections.abc import Mapping
from dataclasses import dataclass

from hashsoc.soc.plan import Plan

LEAST_STACK_BYTES = 2048
"""The self-test runs on the program's stack."""
MOST_DEFAULT_STACK_BYTES = 2**20
STACK_ALIGNMENT = 16


@dataclass(frozen=True)
class Needs:
    """In bytes."""

    rom: int
    variables: int
    stack: int
    hash_memory: int
    has_heap: bool

    @classmethod
    def read(cls, symbols: Mapping[str, int]) -> "Needs":
        """The symbols are those of firmware/program/program.ld."""
        data = symbols["hash_data_end"] - symbols["hash_data_start"]
        return cls(
            rom=symbols["hash_data_image"] + data,
            variables=symbols["__heap_start"] - symbols["hash_stack_top"],
            stack=symbols["hash_stack_top"] - symbols["hash_stack_bottom"],
            hash_memory=symbols["hash_memory_end"] - symbols["buffer_memory"],
            has_heap="sbrk" in symbols,
        )

    @property
    def sram(self) -> int:
        return self.variables + self.stack

    def shortage(self, plan: Plan) -> str | None:
        """Describes the first memory that is too small, with both sizes."""
        sizes = {
            "ROM for code and constants": (self.rom, plan.rom_bytes),
            "SRAM for variables and a stack": (self.sram, plan.sram_bytes),
            "HASH_MEMORY": (self.hash_memory, plan.ring_bytes),
        }
        for name, (needed, has) in sizes.items():
            if needed > has:
                return f"the program needs {needed:,} bytes of {name}, and this SoC has {has:,}"
        return None

    def default_stack(self, plan: Plan) -> int:
        """The SRAM that variables leave, or half of that if there is a heap."""
        free = (plan.sram_bytes - self.variables) // (2 if self.has_heap else 1)
        return min(max(free - free % 1024, LEAST_STACK_BYTES), MOST_DEFAULT_STACK_BYTES)

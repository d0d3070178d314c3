"""The FPGAs that boards carry, by the name of the variant, and the engines that suit each."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

KIB = 1024

PROFILES: Mapping[str, tuple[str, ...]] = {
    "default": (
        "cubehash:x1-par2",
        "sha256:x1",
        "skein512:x4-ppl5",
        "bmw256:f4h-ppl4",
        "keccak:x1",
    ),
    "bmw": ("bmw256:f4h-ppl4",),
    "skein": ("skein512:x8-ppl10",),
    "standards": ("sha256:x1", "sha512:x1", "keccak:x1"),
    "finalists": ("blake256:f2h", "groestl256:f8v", "jh:x1"),
    "modern": ("blake2s:f2h", "blake3:f2h", "ascon:x1", "keccak:x1"),
    "early": ("lane256:f6v", "hamsi256:x1", "echo256:2x4", "luffa256:x1"),
    "cubehash-max": ("cubehash:x1-ppl2-par10",),
    "bmw-max": ("bmw256:f4h-ppl4-par3",),
    "sha256-max": ("sha256:x64-ppl70",),
    "skein-tree": ("skein512:x8-ppl10-par2",),
    "skein-controller": ("skein512:x8-ppl10-tree",),
}
"""Together the profiles contain every hash family. A small part has its own `default`."""

CUBEHASH_PAR16 = ("cubehash:x1-ppl2-par16",)
"""Faster than the usual `cubehash-max`, but it takes longer to route."""
BMW_PPL18 = ("bmw256:x1-ppl18",)
"""Smaller and faster than the usual `bmw-max`, but it needs more wires."""


@dataclass(frozen=True)
class Part:
    luts: int
    block_rams: int
    """The number of 2 KiB block RAMs."""
    default: tuple[str, ...] | None = None
    """The engines that replace the board's `default` profile, if that is too large."""
    ring_bytes: int = 64 * KIB
    rom_limit: int = 1024 * KIB
    sram_limit: int = 1024 * KIB
    small_cpu: bool = False
    artix7: bool = False
    """False for an ECP5."""
    batches: bool = True
    """Whether there is room for the batch sequencer, its firmware and its share of the buffer."""
    row_limit: int = 1024
    """The most bits that the buffer's banks may give in a cycle."""


PARTS = {
    "12F": Part(
        12_144,
        32,
        ("sha256:x1",),
        8 * KIB,
        24 * KIB,
        14 * KIB,
        small_cpu=True,
        batches=False,
        row_limit=64,
    ),
    "25F": Part(
        24_288,
        56,
        ("cubehash:x1", "sha256:x1"),
        32 * KIB,
        32 * KIB,
        16 * KIB,
        row_limit=64,
    ),
    "45F": Part(43_848, 108, ("cubehash:x1-par2", "sha256:x1", "keccak:x1"), row_limit=256),
    "85F": Part(83_640, 208),
    "A7-35T": Part(20_800, 100, ("cubehash:x1", "sha256:x1"), artix7=True),
    "A7-100T": Part(63_400, 270, artix7=True),
    "A7-200T": Part(134_600, 730, artix7=True),
}


def variants_of(model: str) -> set[str]:
    """Returns the variants that match a model name from openFPGALoader, such as xc7a35."""
    if model == "LFE5UM-25":  # Older versions ignore the bits that tell these apart.
        return {"12F", "25F"}
    ecp5, artix7 = re.findall(r"^LFE5U\w*-(\d+)$", model), re.findall(r"^xc7a(\d+)t?$", model)
    return {f"{size}F" for size in ecp5} | {f"A7-{size}T" for size in artix7}

"""Putting firmware into a routed ECP5 design, with ecpbram."""

import random
import re
import shutil
from pathlib import Path

from hashsoc.soc.flow import tools, yowasp

PLACEHOLDER_RAMS = "placeholder_rams.config"
"""A build leaves the result of `find_rams` in this file."""
RAM = re.compile(r"^\.bram_init (\d+)\n([0-9a-f\s]+)", re.M)


def placeholder(image: Path) -> str:
    """Returns random words, as many as `image` has, so that ecpbram can locate each bit."""
    generator = random.Random(0)
    return "".join(f"{generator.getrandbits(32):08x}\n" for _ in image.read_text().split())


def replace(routed: Path, top: str, image: Path) -> Path:
    """Puts `image` into the ROM of the design in `routed`. Returns the new config file."""
    folder = image.parent
    shutil.copy(routed / f"{top}.config", folder / "placeholder.config")
    shutil.copy(routed / f"{top}_rom.init", folder / "placeholder.hex")
    files = ["-i", "placeholder.config", "-o", f"{top}.config"]
    yowasp.run("ecpbram", [*files, "-f", "placeholder.hex", "-t", image.name], folder, "ecpbram")
    (folder / "placeholder.config").unlink()
    return folder / f"{top}.config"


def replace_in_bitstream(bitstream: bytes, placeholder_rams: str, folder: Path, top: str) -> None:
    """Writes `top`.bit in `folder`: `bitstream`, with the image `top`_rom.init in its ROM."""
    unpacked, image = folder / "unpacked", folder / f"{top}_rom.init"
    unpacked.mkdir()
    (unpacked / f"{top}.bit").write_bytes(bitstream)
    yowasp.run("ecpunpack", [f"{top}.bit", f"{top}.config"], unpacked, "ecpunpack")
    config = unpacked / f"{top}.config"
    text = config.read_text()
    rams = dict(RAM.findall(text)) | dict(RAM.findall(placeholder_rams))
    config.write_text(RAM.sub(lambda ram: _section(ram[1], rams[ram[1]]), text))
    (unpacked / image.name).write_text(placeholder(image))
    replace(unpacked, top, image)
    shutil.rmtree(unpacked)
    pack(folder, top)


def pack(folder: Path, top: str) -> None:
    yowasp.run("ecppack", ["--compress", f"{top}.config", f"{top}.bit"], folder, "ecppack")


def find_rams(routed: Path, top: str, scratch: Path) -> str:
    """Returns the sections of the routed design's config that hold the ROM's placeholder.

    ecpbram silently skips bits that it cannot find. So this has it invert all bits, and raises
    unless as many have changed.
    """
    words = [int(word, 16) for word in (routed / f"{top}_rom.init").read_text().split()]
    inverted = scratch / "inverted.hex"
    scratch.mkdir()
    inverted.write_text("".join(f"{word ^ 0xFFFFFFFF:08x}\n" for word in words))
    configs = (routed / f"{top}.config", replace(routed, top, inverted))
    before, after = (dict(RAM.findall(config.read_text())) for config in configs)
    shutil.rmtree(scratch)
    changes = {ram: (_number(before[ram]) ^ _number(after[ram])).bit_count() for ram in before}
    if (found := sum(changes.values())) != 32 * len(words):
        raise tools.ToolError(f"ecpbram finds {found} of the ROM's {32 * len(words)} bits")
    return "".join(_section(ram, before[ram]) for ram in before if changes[ram])


def _section(ram: str, digits: str) -> str:
    return f".bram_init {ram}\n{digits}"


def _number(digits: str) -> int:
    return int("".join(digits.split()), 16)

"""Putting firmware into a routed ECP5 design, with ecpbram."""

import random
import re
import shutil
from pathlib import Path

from hashsoc.soc.flow import tools, yowasp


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


def check_replaceable(routed: Path, top: str, scratch: Path) -> None:
    """Raises unless ecpbram can replace every bit of the ROM.

    ecpbram silently skips bits that it cannot find, so this inverts all bits and counts the
    changes.
    """
    words = [int(word, 16) for word in (routed / f"{top}_rom.init").read_text().split()]
    inverted = scratch / "inverted.hex"
    scratch.mkdir()
    inverted.write_text("".join(f"{word ^ 0xFFFFFFFF:08x}\n" for word in words))
    before, after = _contents(routed / f"{top}.config"), _contents(replace(routed, top, inverted))
    shutil.rmtree(scratch)
    found = sum((before[ram] ^ after[ram]).bit_count() for ram in before)
    if found != 32 * len(words):
        raise tools.ToolError(f"ecpbram finds {found} of the ROM's {32 * len(words)} bits")


def _contents(config: Path) -> dict[str, int]:
    rams = re.findall(r"^\.bram_init (\d+)\n([0-9a-f\s]+)", config.read_text(), flags=re.M)
    return {ram: int("".join(digits.split()), 16) for ram, digits in rams}

"""Putting firmware into a routed ECP5 design, with ecpbram."""

import random
import re
import shutil
from pathlib import Path

from hashsoc.soc.flow import tools, yowasp


def placeholder(image: Path) -> str:
    """As many words as `image` has. They are random, so that ecpbram can tell where each went."""
    chance = random.Random(0)
    return "".join(f"{chance.getrandbits(32):08x}\n" for _ in image.read_text().split())


def replace(routed: Path, top: str, image: Path) -> Path:
    """Writes beside `image` the configuration from the folder `routed`, with that in its ROM."""
    folder = image.parent
    shutil.copy(routed / f"{top}.config", folder / "placeholder.config")
    shutil.copy(routed / f"{top}_rom.init", folder / "placeholder.hex")
    files = ["-i", "placeholder.config", "-o", f"{top}.config"]
    yowasp.run("ecpbram", [*files, "-f", "placeholder.hex", "-t", image.name], folder, "ecpbram")
    (folder / "placeholder.config").unlink()
    return folder / f"{top}.config"


def check_replaceable(routed: Path, top: str, scratch: Path) -> None:
    """ecpbram says nothing of bits that it cannot find. So invert them all, and count."""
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

"""Reads an ECP5 bitstream back."""

from hashsoc.soc.flow import yowasp
from hashsoc.soc.flow.ecp5 import rom

COLUMN = 512
"""The placeholder is found in the block RAMs by one bit of so many consecutive words."""


def unpack(bitstream, folder):
    """Returns the text of its configuration."""
    (folder / "unpack.bit").write_bytes(bitstream)
    yowasp.run("ecpunpack", ["unpack.bit", "unpack.config"], folder, "unpack")
    return (folder / "unpack.config").read_text()


def ram_columns(digits):
    """Yields the columns of a block RAM, for every width that its ports can have."""
    words = [f"{int(word, 16):09b}"[::-1] for word in digits.split()]
    for width in (1, 2, 4, 9, 18, 36):
        bits = "".join(word[: 8 if width < 9 else 9] for word in words)
        for bit in range(width):
            yield from split(bits[bit::width])


def split(bits):
    return [bits[i : i + COLUMN] for i in range(0, len(bits), COLUMN)]


def read_rom(config, placeholder_rams, placeholder):
    """Returns the ROM's bytes. Each of its bits is where the placeholder had that bit."""
    rams, now = dict(rom.RAM.findall(config)), {}
    for ram, digits in rom.RAM.findall(placeholder_rams):
        now.update(zip(ram_columns(digits), ram_columns(rams[ram]), strict=True))
    words = [f"{int(word, 16):032b}" for word in placeholder.split()]
    columns = ["".join(now[part] for part in split("".join(c))) for c in zip(*words, strict=True)]
    rows = zip(*columns, strict=True)
    return b"".join(int("".join(row), 2).to_bytes(4, "little") for row in rows)

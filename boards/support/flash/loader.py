"""Runs openFPGALoader, and turns its usual failures into messages that say how to fix them."""

import re
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from hashsoc.boards.support.board import Board
from hashsoc.host.errors import DeviceError
from hashsoc.soc.flow import tools

SECONDS = 1800
"""A DAPLink takes minutes to write and verify a flash."""
UDEV_FIX = (
    "put openFPGALoader's 99-openfpgaloader.rules in /etc/udev/rules.d, join the group plugdev "
    "(`sudo usermod -aG plugdev $USER`), log in again and replug the board"
)
WRONG_PART = (
    "the bitstream is for another FPGA than this board's; build it with the right --variant"
)
NO_CABLE = r"ftdi device: -3|No device found|No CMSIS-DAP v1 device"
FIXES = {
    r"ftdi device: -4|Check permissions": f"you may not open the board's USB device; {UDEV_FIX}",
    r"ftdi device: -5|claim interface": "the board's JTAG is busy; close the program that has it",
    NO_CABLE: "no {board} is attached; plug in its programming port, with a data cable",
    r"more than one (CMSIS|device)": "several such boards are attached; unplug the others",
    r"Error: no device found|TDO is stuck": "the cable answers but no FPGA does; is it powered?",
    r"cannot find board": "this openFPGALoader does not know the {board}; install a newer one",
    r"mismatch between target's idcode": WRONG_PART,
    r"block protection is set": (
        "the flash is write-protected; unlock it with `openFPGALoader {cable} --unprotect-flash`"
    ),
    r"Verification failed": "the flash does not hold what was written; try again, or another cable",
}
# A 7-series bitstream's write to the IDCODE register. openFPGALoader checks only an ECP5's.
XILINX_IDCODE = re.compile(rb"\xaa\x99\x55\x66.{0,1000}?\x30\x01\x80\x01(.{4})", re.S)
IDCODE_PART = 0x0FFF_FFFF
"""These bits of an IDCODE identify the part. The others are the die's revision."""


class NoBoardError(DeviceError):
    """No such JTAG cable is attached."""


@dataclass(frozen=True)
class Cable:
    """A board's JTAG cable. `model` and `idcode` describe its FPGA, if JTAG reports them."""

    board: Board
    options: str
    serial_number: str | None
    model: str | None = None
    idcode: int | None = None

    @classmethod
    def find(cls, board: Board, serial_number: str | None = None) -> "Cable":
        """Tries the cable of each revision of the board."""
        missing: DeviceError = DeviceError(f"no cable is known for the {board.name}")
        for options in board.cables:
            try:
                text = cls(board, options, serial_number)._run(board.variants[0], "--detect")
            except NoBoardError as error:
                missing = error
                continue
            model, idcode = (re.search(rf"\b{key} +(\S+)", text) for key in ("model", "idcode"))
            known = model[1] if model else None, int(idcode[1], 16) if idcode else None
            return cls(board, options, serial_number, *known)
        raise missing

    def load(self, bitstream: Path, variant: str, persist: bool) -> None:
        """Configures the FPGA, or with `persist` writes the flash that it starts from."""
        wanted = XILINX_IDCODE.search(bitstream.read_bytes(), endpos=4096)
        if wanted and self.idcode and (int.from_bytes(wanted[1]) ^ self.idcode) & IDCODE_PART:
            raise DeviceError(WRONG_PART)
        target = ["--write-flash", "--verify"] if persist else []
        self._run(variant, *target, str(bitstream.absolute()))

    def _run(self, variant: str, *arguments: str) -> str:
        cable = self.options.format(variant=variant.lower().replace("-", "_"))
        chosen = ["--ftdi-serial", self.serial_number] if self.serial_number else []
        command, failure = [tools.LOADER.path(), *cable.split(), *chosen, *arguments], None
        with TemporaryDirectory() as folder:
            log = Path(folder, "log")
            try:
                tools.run(command, log=log, seconds=SECONDS)
            except tools.ToolError as error:
                failure = str(error).removesuffix(f" (see {log})")
            text = log.read_text(errors="replace")
        # Some failures still end with status 0.
        for symptom, fix in FIXES.items():
            if re.search(symptom, text):
                kind = NoBoardError if symptom == NO_CABLE else DeviceError
                raise kind(fix.format(board=self.board.name, cable=cable))
        if failure:
            raise tools.ToolError(re.sub(r"\x1b\[[\d;]*m", "", failure))
        return text

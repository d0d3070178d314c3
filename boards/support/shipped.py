"""The routed bitstreams that come with the package.

Each is a ZIP file in bench/bitstreams, with the bitstream, its build's report, and what is needed
to change its ROM. The design's row of boards.csv has the bitstream's SHA-256.
"""

import hashlib
import json
import lzma
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from zipfile import ZIP_LZMA, BadZipFile, ZipFile, ZipInfo

from hashsoc.boards.support import records
from hashsoc.boards.support.board import all_boards
from hashsoc.boards.support.design import Design, choose_design
from hashsoc.boards.support.report import BuildReport
from hashsoc.soc import TOP
from hashsoc.soc.flow import outputs, tools
from hashsoc.soc.flow.ecp5.rom import PLACEHOLDER_RAMS

FAST_BOARD = "ecpix5"
FAST_PROFILES = ("cubehash-max", "bmw-max", "sha256-max", "skein-tree")
"""`throughput` has the engine of `sha256-max`, and so finds its bitstream."""
BITSTREAM, REPORT = f"{TOP}.bit", "report.json"


@dataclass(frozen=True)
class Shipped:
    bitstream: bytes
    report: BuildReport
    placeholder_rams: str
    """See `rom.find_rams`."""

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.bitstream).hexdigest()

    def write(self, path: Path) -> None:
        """The file has no dates, so the same build gives the same bytes."""
        members = {
            BITSTREAM: self.bitstream,
            REPORT: json.dumps(asdict(replace(self.report, bitstream=None, shipped=True))).encode(),
            PLACEHOLDER_RAMS: self.placeholder_rams.encode(),
        }
        path.parent.mkdir(exist_ok=True)
        with outputs.replacing(path) as draft, ZipFile(draft, "w") as archive:
            for name, data in members.items():
                archive.writestr(ZipInfo(name), data, ZIP_LZMA)


def is_shipped(design: Design) -> bool:
    """Whether `make boards` puts this design's bitstream into the package."""
    fast = design.board.name == FAST_BOARD and design.profile in FAST_PROFILES
    return not design.part.artix7 and (design.profile == "default" or fast)


def path_of(row: Mapping[str, object], folder: Path) -> Path:
    """Returns the file for a row of the boards.csv in `folder`."""
    return folder / "bitstreams" / f"{row['board']}-{row['variant']}-{row['profile']}.zip"


def find(design: Design) -> Shipped | None:
    """Returns the bitstream with this design's board, FPGA, engines, clocks and memories."""
    if design.board != all_boards().get(design.board.name):
        return None
    for _, row in records.builds().rows():
        if row["board"] == design.board.name and row.get("sha256") and row["stale"] == "false":
            usual = choose_design(row["board"], row["variant"], row["profile"], ip=design.plan.ip)
            if usual == replace(design, profile=usual.profile, program=None):
                return read(row)
    return None


def read(row: Mapping[str, str]) -> Shipped:
    """Refuses a file that is not the one that `row` records."""
    path = path_of(row, records.FOLDER)

    def refusal(fault: object) -> tools.ToolError:
        return tools.ToolError(f"{path} is damaged ({fault}); install again, or give --rebuild")

    try:
        with ZipFile(path) as archive:
            report = BuildReport.from_json(json.loads(archive.read(REPORT)))
            found = Shipped(
                archive.read(BITSTREAM), report, archive.read(PLACEHOLDER_RAMS).decode()
            )
    except (
        OSError,
        EOFError,
        KeyError,
        RuntimeError,
        ValueError,
        BadZipFile,
        lzma.LZMAError,
    ) as error:
        raise refusal(getattr(error, "strerror", None) or error) from error
    if found.sha256 != row["sha256"]:
        raise refusal("its bitstream's SHA-256 is not that in boards.csv")
    return found

"""The `Name = value` syntax that NIST's competition and CAVP files share."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from sys import intern

from hashsoc.host.kat.suites import KatError

_LINE = re.compile(r"^.*", re.MULTILINE)
_FIELD = re.compile(r"([A-Za-z]\w*)\s*=\s*(.*)")
_SETTING = re.compile(r"\[([^=]*)=(.*)\]")
_SETTINGS = {
    "l",
    "outputlen",
    "input length",
    "minimum output length (bits)",
    "maximum output length (bits)",
}
_LAST_FIELDS = {"md", "mac", "output", "squeezed", "seed"}
_INTERMEDIATE_FIELDS = {"i", "m", "mdi"}
"""NIST's Monte Carlo `.txt` files show the first steps after each `COUNT`."""


@dataclass(frozen=True, slots=True)
class Field:
    line: int
    name: str
    text: str

    def __str__(self) -> str:
        return f"{self.name} = {self.text}"

    def error(self, complaint: str) -> KatError:
        return KatError(f"line {self.line}: {self.name} {complaint}")

    def as_number(self) -> int:
        if not re.fullmatch(r"[0-9]{1,19}", self.text):
            raise self.error("is not a whole number of up to 19 digits")
        return int(self.text)

    def as_bytes(self) -> bytes:
        try:
            return bytes.fromhex("".join(self.text.split()))
        except ValueError:
            raise self.error("is not whole bytes in hexadecimal") from None


class Record(dict[str, Field]):
    """The fields of one case, by lower-case name."""

    __slots__ = ("settings",)

    def __init__(self) -> None:
        self.settings: dict[str, Field] = {}
        """The `[Name = value]` lines that hold for this case."""

    def setting(self, name: str) -> int | None:
        found = self.settings.get(name.lower())
        return found.as_number() if found else None

    @property
    def line(self) -> int:
        return next(iter(self.values())).line

    def take(self, *names: str) -> list[Field]:
        """Returns these fields, and refuses any other: an ignored key would change the test."""
        wanted = [name.lower() for name in names]
        for name, found in self.items():
            if name not in wanted:
                raise found.error(f"does not belong in a case of {', '.join(names)}")
        for name in names:
            if name.lower() not in self:
                raise KatError(f"line {self.line}: this case has no {name}")
        return [self[name] for name in wanted]


@dataclass
class Document:
    remarks: list[str] = field(default_factory=list)
    """Comments, `[L = 32]` and the like, and any title above the first case."""
    records: list[Record] = field(default_factory=list)

    def drain(self) -> Iterator[Record]:
        """Yields and removes the records in order, which frees their memory."""
        self.records.reverse()
        while self.records:
            yield self.records.pop()


def split(
    text: str, limit: int | None = None, last_fields: Container[str] = _LAST_FIELDS
) -> Document:
    """Finds the cases by their fields alone, so blank lines and spacing do not matter.

    With `limit` it stops after that many cases, so a reader can tell its format cheaply.
    Any of `last_fields` ends a case.
    """
    document, record = Document(), Record()
    lacking = "MD or Output, nor a Mac" if "md" in last_fields else "answer"
    settings: dict[str, Field] = {}
    for number, raw in enumerate(_LINE.finditer(text), start=1):
        if not (line := raw[0].lstrip("\ufeff").strip()):
            continue
        match = _FIELD.fullmatch(line)
        is_title = not (match or record or document.records)
        if is_title or line.startswith(("#", "[")):
            document.remarks.append(line)
            if setting := _SETTING.fullmatch(line):
                name, value = map(str.strip, setting.groups())
                if name.lower() in _SETTINGS:
                    settings = settings | {name.lower(): Field(number, name, value)}
            continue
        if not match:
            raise KatError(f"line {number} is neither `Name = value` nor a # comment")
        name = intern(match[1].lower())
        if name in _INTERMEDIATE_FIELDS and "count" in record and _has_seed(document):
            continue
        if name in record:
            raise KatError(f"line {record.line}: this case has no {lacking}")
        record[name] = Field(number, intern(match[1]), match[2])
        if name in last_fields:
            record.settings = settings
            document.records.append(record)
            record = Record()
            if len(document.records) == limit:
                break
    if record:
        raise KatError(f"line {record.line}: this case has no {lacking}; is the file cut short?")
    return document


def _has_seed(document: Document) -> bool:
    return bool(document.records) and "seed" in document.records[0]

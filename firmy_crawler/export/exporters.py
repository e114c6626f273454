"""Defines the exporters' base class, and writes JSON and JSON Lines in UTF-8.

Exporters follow Scrapy's protocol without importing Scrapy, which is slow. To append is to add a new output to an
existing file: `new` is the whole new output, and `old` is a copy of the file at `path`, opened at its end.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from operator import attrgetter
from os import SEEK_END
from pathlib import Path
from shutil import copyfileobj
from typing import IO, Any, ClassVar

import orjson

from ..errors import FirmyError
from ..languages import language_of
from ..messages import Message
from ..record import Company
from .cells import without_controls
from .results import FIELDS, ExportRow, credits_of

Rows = Iterable[Sequence[str | float]]

_JSON_KEYS = [*FIELDS, "reason", "reason_values"]
_json_values = attrgetter(*_JSON_KEYS)
_TAIL_BYTES = 4096  # the end of a file, in which the bracket that closes its array is looked for
# How control characters may look in orjson's output. Three patterns are searched several times faster than one.
_CONTROL_HINTS = [re.compile(hint) for hint in (rb"\\[ubf]", rb"\xc2[\x80-\x9f]", rb"\xe2(?:\x80[\xaa-\xae]|\x81)")]


@dataclass
class Exporter(ABC):
    """Writes one output file. The class variables tell the caller what to give it, and what its format allows."""

    is_table: ClassVar[bool] = False  # it takes each row of the user's list, and not each record once
    shows_news: ClassVar[bool] = False  # it shows what has changed since the list's previous run
    most_rows: ClassVar[int | None] = None
    appendable: ClassVar[bool] = True

    file: IO[bytes]
    _: KW_ONLY
    fields_to_export: Iterable[str] | Mapping[str, str] | None = None  # the chosen columns, perhaps with their headers
    encoding: str | None = None
    indent: int | None = None
    export_empty_fields: bool = True  # Scrapy's option has no effect, since every field is always written
    language: str = "en"  # of a table's headers and values
    own_columns: str | None = None  # the text of `--own-columns`

    def __post_init__(self) -> None:
        """Turns the language's name into its code, or raises for an unknown language."""
        self.language = language_of(self.language)

    def start_exporting(self) -> None:  # noqa: B027
        """Prepares the file for the first `export_item`."""

    @abstractmethod
    def export_item(self, row: ExportRow) -> None:
        """Writes one record, or in a table one row, to the file."""

    def finish_exporting(self) -> None:  # noqa: B027
        """Completes the file after the last `export_item`."""

    @abstractmethod
    def write_table(self, header: Sequence[str], rows: Rows) -> None:
        """Writes the whole file as a table of something other than records, such as changes or scores."""

    @classmethod  # noqa: B027
    def check_installed(cls) -> None:
        """Raises if the format needs an optional package that is not installed."""

    @classmethod
    def check_size(cls, rows: int) -> None:
        """Raises if the format cannot hold this many rows."""
        if cls.most_rows and rows > cls.most_rows:
            raise FirmyError(Message("output.too_many_rows", limit=cls.most_rows))

    @classmethod
    def append(cls, old: IO[bytes], new: IO[bytes], path: Path) -> None:
        """Appends the bytes of `new` to `old` as they are."""
        copyfileobj(new, old)


class JsonLinesExporter(Exporter):
    """Writes each record as a line of JSON."""

    def start_exporting(self) -> None:
        """Looks up the functions that read the chosen columns, if any were chosen."""
        self._getters = {}
        if self.fields_to_export:
            from .columns import getter_of, record_keys

            self._getters = {key: getter_of(name) for name, key in record_keys(self.fields_to_export).items()}

    def export_item(self, row: ExportRow) -> None:
        """Writes the row's record as a JSON object: its chosen columns, or else all its fields and licence credits."""
        if self.fields_to_export:
            self._write_object({key: get(row.company) for key, get in self._getters.items()})
        elif row.item is not None:
            self._write_object(row.item)
        else:
            record, credits = json_record(row.company), credits_of(row.company)
            self._write_object(record | {"listing_credit": credits} if credits else record)

    def write_table(self, header: Sequence[str], rows: Rows) -> None:
        """Writes each of the rows as a JSON object, with the header's titles as its keys."""
        self.start_exporting()
        for row in rows:
            self._write_object(dict(zip(header, row, strict=True)))
        self.finish_exporting()

    def _write_object(self, values: dict[str, Any]) -> None:
        """Writes the values as one line of JSON."""
        self.file.write(clean_json(values, orjson.OPT_APPEND_NEWLINE))

    @classmethod
    def append(cls, old: IO[bytes], new: IO[bytes], path: Path) -> None:
        """Appends the lines of `new` to `old`, after ending the last old line if it has no line end."""
        old.seek(-1, SEEK_END)
        if old.read(1) != b"\n":
            old.write(b"\n")
        copyfileobj(new, old)


class JsonExporter(JsonLinesExporter):
    """Writes the records as one JSON array."""

    def start_exporting(self) -> None:
        """Prepares the chosen columns, and opens the JSON array."""
        super().start_exporting()
        self.file.write(b"[")
        self._separator = b"\n"

    def _write_object(self, values: dict[str, Any]) -> None:
        """Writes the values as the next object of the array."""
        self.file.write(self._separator + clean_json(values, orjson.OPT_INDENT_2 if self.indent else 0))
        self._separator = b",\n"

    def finish_exporting(self) -> None:
        """Closes the JSON array."""
        self.file.write(b"\n]\n")

    @classmethod
    def append(cls, old: IO[bytes], new: IO[bytes], path: Path) -> None:
        """Adds the items of the array in `new` to the array in `old`. Raises if `old` does not end as an array."""
        start = old.seek(max(0, old.tell() - _TAIL_BYTES))
        tail = old.read().rstrip()
        if not tail.endswith(b"]"):
            raise FirmyError(f"Cannot add to {path}: it is not a JSON array. Replace it, or name another file.")
        if new.read(3) == b"[\n]":
            return
        tail = tail[:-1].rstrip()
        old.seek(start + len(tail))
        old.truncate()
        old.write(b"" if tail.endswith(b"[") else b",")
        new.seek(1)
        copyfileobj(new, old)


def json_record(company: Company) -> dict[str, Any]:
    """Returns the record as a dict, plus `reason` and `reason_values`: its status message's code and values."""
    return dict(zip(_JSON_KEYS, _json_values(company), strict=True))


def clean_json(value: Any, option: int = 0) -> bytes:
    """Returns the value as JSON, with control characters removed from its texts. `option` has orjson's flags."""
    text = orjson.dumps(value, option=option)
    if b"\x7f" in text or any(hint.search(text) for hint in _CONTROL_HINTS):
        return orjson.dumps(_cleaned(orjson.loads(text)), option=option)
    return text


def _cleaned(value: Any) -> Any:
    """Returns a JSON value with control characters removed from every text in it."""
    if isinstance(value, dict):
        return {name: _cleaned(part) for name, part in value.items()}
    if isinstance(value, list):
        return list(map(_cleaned, value))
    return without_controls(value) if isinstance(value, str) else value

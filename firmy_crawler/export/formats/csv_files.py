"""CSV for scripts, and CSV for Czech Excel."""

import codecs
import csv
import re
from collections.abc import Sequence
from pathlib import Path
from shutil import copyfileobj
from typing import IO, Any

from ...errors import FirmyError
from .exporters import Cell, TableExporter

_FORMULA_START = frozenset("=+-@\t\r\n ＝＋－＠")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_HARMLESS = re.compile(r"\+\d[\d ]*(?:; \+\d+)*|-\d[\d ]*(?:[.,]\d+)?|-")  # phones, a negative number, a dash
# What a spreadsheet would turn into a number and so change: zeros in front, a plus, more digits than it shows.
_CHANGED_AS_NUMBER = re.compile(r"0\d+|\+\d[\d ]*(?:; \+\d+)*|\d{12,}|\d+[eE]\d+")


class CsvExporter(TableExporter):
    """Takes the options of `csv.writer`, as Scrapy's own exporter does."""

    def __init__(self, file: IO[bytes], *, include_headers_line: bool = True, **options: Any) -> None:
        common = {name: options.pop(name, None) for name in ("fields_to_export", "encoding", "indent")}
        super().__init__(file, **common)
        self._headed = include_headers_line
        self._writer = csv.writer(codecs.getwriter(self.encoding or "utf-8")(file, "xmlcharrefreplace"), **options)

    def write_header(self, header: Sequence[str]) -> None:
        if self._headed:
            self.write_row(header)

    def write_row(self, row: Sequence[Cell]) -> None:
        self._writer.writerow(map(self.safe, row))

    @staticmethod
    def safe(cell: Cell) -> Cell:
        """An apostrophe in front keeps a cell from being read as a formula."""
        risky = isinstance(cell, str) and cell[:1] in _FORMULA_START and _FORMULA.match(cell)
        return f"'{cell}" if risky and not _HARMLESS.fullmatch(str(cell)) else cell

    @classmethod
    def append(cls, old: IO[bytes], new: IO[bytes], path: Path) -> None:
        old.seek(0)
        if old.readline().rstrip() != new.readline().rstrip():
            raise FirmyError(f"Cannot add to {path}: it has other columns. Replace it, or name another file.")
        old.seek(-1, 2)
        if old.read(1) not in b"\n\0":
            old.write(b"\r\n")
        copyfileobj(new, old)


class ExcelCsvExporter(CsvExporter):
    """Semicolons, decimal commas and a byte-order mark, so that a double click opens it right."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        # Quoting every cell also protects those who open the file with another separator.
        super().__init__(file, **{"delimiter": ";", "quoting": csv.QUOTE_ALL, **options, "encoding": "utf-8-sig"})

    @staticmethod
    def safe(cell: Cell) -> Cell:
        if not isinstance(cell, str):
            return str(cell).replace(".", ",")
        # Quotes do not stop Excel from making a number. A tab behind the digits does, and is not displayed.
        return f"{cell}\t" if _CHANGED_AS_NUMBER.fullmatch(cell) else CsvExporter.safe(cell)

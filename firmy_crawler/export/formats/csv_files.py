"""Writes CSV for scripts, and CSV for Czech Excel."""

import codecs
import csv
import re
from collections.abc import Sequence
from os import SEEK_END
from pathlib import Path
from shutil import copyfileobj
from typing import IO, Any, ClassVar

from ...errors import FirmyError
from ...languages import field_names
from ...sources.lists.headers import header_key
from ..columns import FIXED_COLUMNS, FOR_PEOPLE
from .exporters import Cell, TableExporter

_FORMULA_START = frozenset("=+-@\t\r\n ＝＋－＠")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_HARMLESS = re.compile(r"\+\d[\d ]*(?:; \+\d+)*|-\d[\d ]*(?:[.,]\d+)?|-")  # phones, a negative number, a dash
# What a spreadsheet would turn into a number and so change: zeros in front, a plus, more digits than it shows.
_CHANGED_AS_NUMBER = re.compile(r"0\d+|\+\d[\d ]*(?:; \+\d+)*|\d{12,}|\d+[eE]\d+")


class CsvExporter(TableExporter):
    """Writes plain CSV. It takes the options of `csv.writer`, as Scrapy's own exporter does."""

    dialect: ClassVar[dict[str, Any]] = {}

    def __init__(self, file: IO[bytes], *, include_headers_line: bool = True, **options: Any) -> None:
        common = ("fields_to_export", "encoding", "indent", "language", "own_columns")
        super().__init__(file, **{name: options.pop(name, None) for name in common})
        self._writes_header = include_headers_line
        text = codecs.getwriter(self.encoding or "utf-8")(file, "xmlcharrefreplace")
        self._writer = csv.writer(text, **self.dialect | options)

    def write_header(self, header: Sequence[str]) -> None:
        if self._writes_header:
            self.write_row(header)

    def write_row(self, row: Sequence[Cell]) -> None:
        self._writer.writerow([cell if cell == "" else self.safe(cell) for cell in row])

    @staticmethod
    def safe(cell: Cell) -> Cell:
        """Returns the cell with an apostrophe in front if a spreadsheet would read it as a formula."""
        risky = isinstance(cell, str) and cell[:1] in _FORMULA_START and _FORMULA.match(cell)
        return f"'{cell}" if risky and not _HARMLESS.fullmatch(str(cell)) else cell

    @classmethod
    def append(cls, old: IO[bytes], new: IO[bytes], path: Path) -> None:
        """Adds the rows of `new` to `old` without a second header. Raises if the columns do not match.

        An old file that only lacks columns which later releases added keeps its columns. `path` names it in the error.
        """
        old.seek(0)
        headers = old.readline().rstrip(), new.readline().rstrip()
        old.seek(-1, SEEK_END)
        if old.read(1) not in b"\n\0":
            old.write(b"\r\n")
        if headers[0] == headers[1]:
            copyfileobj(new, old)
            return
        # A file that was begun when there were fewer columns goes on with those.
        theirs, ours = csv.reader((header.decode("utf-8-sig", "replace") for header in headers), **cls.dialect)
        added = {header_key(title) for title in ours if title not in theirs}
        if not set(FIXED_COLUMNS) <= set(theirs) <= set(ours) or not added <= field_names().keys():
            raise FirmyError(f"Cannot add to {path}: it has other columns. Replace it, or name another file.")
        places = list(map(ours.index, theirs))
        # Latin-1 carries the bytes through, whatever their encoding.
        rows = csv.reader(codecs.iterdecode(new, "latin-1"), **cls.dialect)
        csv.writer(codecs.getwriter("latin-1")(old), **cls.dialect).writerows(
            [row[at] for at in places] for row in rows
        )


class ExcelCsvExporter(CsvExporter):
    """Writes semicolons, decimal commas and a byte-order mark, so that Czech Excel opens the file right."""

    order = FOR_PEOPLE
    # Quoting every cell also protects those who open the file with another separator.
    dialect: ClassVar[dict[str, Any]] = {"delimiter": ";", "quoting": csv.QUOTE_ALL}

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        options["encoding"] = "utf-8-sig"
        super().__init__(file, **options)

    @staticmethod
    def safe(cell: Cell) -> Cell:
        """Returns the cell in a form that Excel reads neither as a formula nor as a different number."""
        if not isinstance(cell, str):
            return str(cell).replace(".", ",")
        # Quotes do not stop Excel from making a number. A tab behind the digits does, and is not displayed.
        return f"{cell}\t" if _CHANGED_AS_NUMBER.fullmatch(cell) else CsvExporter.safe(cell)

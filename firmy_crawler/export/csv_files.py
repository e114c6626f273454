"""Writes CSV for scripts, and CSV for Czech Excel."""

import codecs
import csv
import re
from collections.abc import Sequence
from os import SEEK_END
from pathlib import Path
from shutil import copyfileobj
from typing import IO, Any, ClassVar

from ..errors import FirmyError
from ..languages import field_names
from ..sources.lists.headers import header_key
from .cells import without_controls
from .columns import FIXED_COLUMNS, FOR_PEOPLE, FOR_SCRIPTS
from .exporters import Exporter, Rows
from .results import ExportRow
from .tables import Table

_FORMULA_START = frozenset("=+-@\t\r\n ＝＋－＠")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_HARMLESS = re.compile(r"\+\d[\d ]*(?:; \+\d+)*|-\d[\d ]*(?:[.,]\d+)?|-")  # phones, a negative number, a dash
# What a spreadsheet would turn into a number and so change: zeros in front, a plus, more digits than it shows.
_CHANGED_AS_NUMBER = re.compile(r"0\d+|\+\d[\d ]*(?:; \+\d+)*|\d{12,}|\d+[eE]\d+")


class CsvExporter(Exporter):
    """Writes plain CSV. It takes the options of `csv.writer`, as Scrapy's own exporter does."""

    is_table = True
    default_columns: ClassVar[list[str]] = FOR_SCRIPTS
    dialect: ClassVar[dict[str, Any]] = {}
    required_encoding: ClassVar[str | None] = None

    def __init__(self, file: IO[bytes], *, include_headers_line: bool = True, **options: Any) -> None:
        """Takes the options of `Exporter`, and passes all others to `csv.writer`."""
        common = ("fields_to_export", "encoding", "indent", "export_empty_fields", "language", "own_columns")
        super().__init__(file, **{name: options.pop(name) for name in common if name in options})
        self._writes_header = include_headers_line
        self._table: Table | None = None  # the columns, which the first row determines
        text = codecs.getwriter(self.required_encoding or self.encoding or "utf-8")(file, "xmlcharrefreplace")
        self._writer = csv.writer(text, **self.dialect | options)

    def export_item(self, row: ExportRow) -> None:
        """Writes one line: the cells from the user's input list, and then the record's. The header comes first."""
        table = self._table or self._start_table(row)
        doubts = row.doubts() if row.cells and table.compares else []
        self._write_row([*table.own_cells(row), *table.record_cells(row, doubts)])

    def finish_exporting(self) -> None:
        """Writes the header if no row has done so, so that an empty table has one too."""
        if not self._table:
            self._start_table(None)

    def write_table(self, header: Sequence[str], rows: Rows) -> None:
        """Writes a header and rows that are not records, such as changes or scores."""
        self._write_row(header)
        for row in rows:
            self._write_row([without_controls(cell) if isinstance(cell, str) else cell for cell in row])

    def _start_table(self, first: ExportRow | None) -> Table:
        """Returns the table's columns, as the first row (None if there is none) shows them, and writes the header."""
        self._table = Table(first, self.language, self.fields_to_export, self.own_columns, self.default_columns)
        if self._writes_header:
            self._write_row(self._table.header)
        return self._table

    def _write_row(self, row: Sequence[str | float]) -> None:
        """Writes one line, with each cell escaped so that a spreadsheet cannot run it as a formula."""
        self._writer.writerow([cell if cell == "" else self._escaped(cell) for cell in row])

    @staticmethod
    def _escaped(cell: str | float) -> str | float:
        """Returns the cell with an apostrophe in front if a spreadsheet would read it as a formula."""
        risky = isinstance(cell, str) and cell[:1] in _FORMULA_START and _FORMULA.match(cell)
        return f"'{cell}" if risky and not _HARMLESS.fullmatch(str(cell)) else cell

    @classmethod
    def append(cls, old: IO[bytes], new: IO[bytes], path: Path) -> None:
        """Appends the rows of the new CSV to `old`, a copy of the file at `path`. Raises if their columns differ.

        If the old file only lacks columns that later releases added, the new rows are written without those columns.
        """
        old.seek(0)
        headers = old.readline().rstrip(), new.readline().rstrip()
        old.seek(-1, SEEK_END)
        if old.read(1) not in b"\n\0":
            old.write(b"\r\n")
        if headers[0] == headers[1]:
            copyfileobj(new, old)
            return
        theirs, ours = csv.reader((header.decode("utf-8-sig", "replace") for header in headers), **cls.dialect)
        added = {header_key(title) for title in ours if title not in theirs}
        if not set(FIXED_COLUMNS) <= set(theirs) <= set(ours) or not added <= field_names().keys():
            raise FirmyError(f"Cannot add to {path}: it has other columns. Replace it, or name another file.")
        places = list(map(ours.index, theirs))
        # Latin-1 carries the bytes through, whatever their encoding.
        rows = csv.reader(codecs.iterdecode(new, "latin-1"), **cls.dialect)
        writer = csv.writer(codecs.getwriter("latin-1")(old), **cls.dialect)
        writer.writerows([row[place] for place in places] for row in rows)


class ExcelCsvExporter(CsvExporter):
    """Writes semicolons, decimal commas and a byte-order mark, so that Czech Excel opens the file right."""

    default_columns = FOR_PEOPLE
    # Quoting every cell also protects those who open the file with another separator.
    dialect: ClassVar[dict[str, Any]] = {"delimiter": ";", "quoting": csv.QUOTE_ALL}
    required_encoding = "utf-8-sig"

    @staticmethod
    def _escaped(cell: str | float) -> str | float:
        """Returns the cell in a form that Excel reads neither as a formula nor as a different number."""
        if not isinstance(cell, str):
            return str(cell).replace(".", ",")
        # Excel turns even quoted digits into a number. A trailing tab prevents that, and is not displayed.
        return f"{cell}\t" if _CHANGED_AS_NUMBER.fullmatch(cell) else CsvExporter._escaped(cell)

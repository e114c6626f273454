"""The exporter of XLSX."""

from collections.abc import Sequence
from typing import IO, Any

from ....languages import words_in
from ...results import ExportRow
from ...tables import Table
from ..exporters import Cell, TableExporter
from .layout import Layout, workbook_columns
from .record_sheets import RecordSheets
from .sheets import MOST_ROWS, Book, Sheet
from .summary import Summary


class WorkbookExporter(TableExporter):
    most_rows = MOST_ROWS
    appendable = False
    has_sources = True

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **options)
        self._book = Book()
        self._records: RecordSheets | None = None
        self._plain: Sheet | None = None
        # A workbook of chosen columns must not tell about the others.
        self._summary = None if self.choice else Summary(self._book, self.language)

    def default_columns(self, first: ExportRow | None) -> list[str]:
        return workbook_columns(first)

    def begin_table(self, table: Table, first: ExportRow | None) -> None:
        self._records = RecordSheets(self._book, Layout(table, first), sources=self.has_sources)

    def write_header(self, header: Sequence[str]) -> None:
        self._plain = Sheet(self._book, words_in(self.language)["sheets"]["companies"], header)

    def write_row(self, row: Sequence[Cell]) -> None:
        assert self._plain
        self.check_size(self._plain.rows + 1)
        self._plain.add(row)

    def write_result(self, table: Table, item: ExportRow) -> None:
        assert self._records
        self.check_size(self._records.main.rows + 1)
        self._records.add(item)
        if self._summary:
            self._summary.add(item.shown)

    def finish_exporting(self) -> None:
        super().finish_exporting()
        if self._records:
            if self._summary:
                self._summary.write()
            self._records.finish()
        self._book.save(self.file)


class LeanWorkbookExporter(WorkbookExporter):
    """Without the sheet of sources, which has most of a workbook's cells."""

    has_sources = False

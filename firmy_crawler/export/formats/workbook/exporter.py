"""The exporter of XLSX."""

from collections.abc import Sequence
from typing import IO, Any

from ....enrichment.comparison import are_comparable
from ....languages import words_in
from ...columns import FOR_PEOPLE, NESTED
from ...results import ExportRow
from ...tables import Table
from ..exporters import Cell, TableExporter
from .record_sheets import RecordSheets
from .sheets import MOST_ROWS, Book, Sheet
from .summary import Summary


class WorkbookExporter(TableExporter):
    most_rows = MOST_ROWS
    appendable = False
    order = FOR_PEOPLE
    has_sources = True

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **options)
        self._book = Book()
        self._records: RecordSheets | None = None
        self._plain: Sheet | None = None
        # A workbook of chosen columns must not tell about the others.
        self._summary = None if self.choice else Summary(self._book, self.language)

    def default_columns(self, first: ExportRow | None) -> list[str]:
        """Without those that the run cannot have. The branches and the credit have sheets of their own."""
        optional = {"listings": [*NESTED["listings"]], "register": [*NESTED["register"]], "found_by": ["found_by"]}
        parts = first.parts if first and first.parts is not None else ()
        absent = {"branches", "listing_credit"}
        for part, columns in optional.items():
            if part not in parts and not (first and getattr(first.company, part)):
                absent.update(columns)
        if not (first and are_comparable(tuple(first.cells or ()))):
            absent.add("differs")
        return [name for name in self.order if name not in absent]

    def write_header(self, header: Sequence[str]) -> None:
        if self._table:
            self._records = RecordSheets(
                self._book, self._table, self.language, branches=not self.choice, sources=self.has_sources
            )
        else:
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

"""Defines the exporters' base classes. They follow Scrapy's protocol without importing Scrapy, which is slow.

A table has the columns of the user's input list and then the record's. `first` is its first row, or None if it is
empty.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from shutil import copyfileobj
from typing import IO, Any, ClassVar

from ...errors import FirmyError
from ...languages import language_of
from ...messages import Message
from ..cells import without_controls
from ..columns import FOR_SCRIPTS, Choice, headers_of, table_headers
from ..results import ExportRow
from ..tables import Table, shared_headers

Cell = str | int | float


class Exporter(ABC):
    """Writes one output file. The class variables tell the caller what to give it, and what its format allows."""

    takes_rows: ClassVar[bool] = False  # it takes each row of the user's list, and not each record once
    takes_other_items: ClassVar[bool] = True  # such as a dict that a user's pipeline returns in place of a record
    takes_run: ClassVar[bool] = False  # it takes each record once, but as an `ExportRow`, which knows its run
    shows_news: ClassVar[bool] = False  # it shows what has changed since the list's previous run
    most_rows: ClassVar[int | None] = None
    appendable: ClassVar[bool] = True  # whether rows can be added to an existing file
    concatenable: ClassVar[bool] = False  # whether two files end to end are a valid one

    def __init__(
        self,
        file: IO[bytes],
        *,
        fields_to_export: Choice | None = None,
        encoding: str | None = None,
        indent: int | None = None,
        language: str | None = None,
        own_columns: str | None = None,
    ) -> None:
        """Takes Scrapy's exporter options, the language of headers and values, and the text of `--own-columns`."""
        self.file = file
        self.choice = fields_to_export
        self.own_columns = own_columns
        self.encoding = encoding
        self.indent = indent
        self.language = language_of(language)

    def start_exporting(self) -> None:  # noqa: B027
        pass

    @abstractmethod
    def export_item(self, item: Any) -> None: ...

    def write_table(self, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
        """Writes a table of something other than records. By default each row is exported as a dict by header."""
        for row in rows:
            self.export_item(dict(zip(header, row, strict=True)))

    def finish_exporting(self) -> None:  # noqa: B027
        pass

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
        """Appends `new`, a whole file of this format, to `old`, a copy of the file at `path` opened at its end."""
        copyfileobj(new, old)


class TableExporter(Exporter):
    """Writes a row for each result: the user's own cells, then the record's."""

    takes_rows = True
    order: ClassVar[list[str]] = FOR_SCRIPTS

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **options)
        headers_of(self.choice or ())  # refuses an unknown column before any record is made
        self._table: Table | None = None  # known from the first result
        self._has_header = False

    def export_item(self, item: ExportRow) -> None:
        self.write_result(self._table or self._begin(item), item)

    def write_result(self, table: Table, item: ExportRow) -> None:
        """Writes one row: the cells from the user's list, and then the record's."""
        doubts = item.doubts() if item.cells and table.compares else []
        self.write_row([*table.own_cells(item.cells), *table.record_cells(item.shown, doubts, item.cells)])

    def finish_exporting(self) -> None:
        """Writes the header if no row has done so, so that an empty table has one too."""
        if not self._has_header:
            self._begin(None)

    def default_columns(self, first: ExportRow | None) -> list[str]:
        """Returns the columns to write if the user chose none."""
        return self.order

    def _begin(self, first: ExportRow | None) -> Table:
        """Lays out the table from its first row, which shows the user's columns and questions, and starts it."""
        headers = table_headers(self.choice or self.default_columns(first), first.company.answers if first else ())
        own = shared_headers(first.cells if first else None, self.own_columns or (None if self.choice else "all"))
        self._table, self._has_header = Table(own, headers, self.language, chosen=bool(self.choice)), True
        self.begin_table(self._table, first)
        return self._table

    def begin_table(self, table: Table, first: ExportRow | None) -> None:
        """Writes what comes before the rows, which by default is the header."""
        self.write_header(table.header)

    def write_table(self, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
        self._has_header = True
        self.write_header(header)
        for row in rows:
            self.write_row([without_controls(cell) if isinstance(cell, str) else cell for cell in row])

    @abstractmethod
    def write_header(self, header: Sequence[str]) -> None: ...

    @abstractmethod
    def write_row(self, row: Sequence[Cell]) -> None: ...

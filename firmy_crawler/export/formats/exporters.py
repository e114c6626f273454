"""The base of the exporters. They keep to Scrapy's exporter protocol without importing Scrapy, which is slow."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from shutil import copyfileobj
from typing import IO, Any, ClassVar

from ...errors import FirmyError
from ...sources.lists.headers import BARE_LIST
from ..columns import Choice, cell_text, table_headers, value_of
from ..results import ExportRow

Cell = str | int | float


class Exporter(ABC):
    most_rows: ClassVar[int | None] = None
    appendable: ClassVar[bool] = True
    concatenable: ClassVar[bool] = False  # whether two files end to end are a valid one

    def __init__(
        self,
        file: IO[bytes],
        *,
        fields_to_export: Choice | None = None,
        encoding: str | None = None,
        indent: int | None = None,
    ) -> None:
        self.file = file
        self.choice = fields_to_export
        self.encoding = encoding
        self.indent = indent

    def start_exporting(self) -> None:  # noqa: B027
        pass

    @abstractmethod
    def export_item(self, item: Any) -> None: ...

    def finish_exporting(self) -> None:  # noqa: B027
        pass

    @classmethod
    def check_size(cls, rows: int) -> None:
        if cls.most_rows and rows > cls.most_rows:
            raise FirmyError(f"An Excel sheet holds at most {cls.most_rows:,} rows. Write CSV or JSON Lines instead.")

    @classmethod
    def append(cls, old: IO[bytes], new: IO[bytes], path: Path) -> None:
        """Adds a whole new file of this format to a copy of the one at `path`, which is positioned at its end."""
        copyfileobj(new, old)


class TableExporter(Exporter):
    """Writes a row for each result: the user's own cells, then the record's."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **options)
        self.headers = table_headers(self.choice)
        self.own: list[str] | None = None  # known from the first result

    def export_item(self, item: ExportRow) -> None:
        cells, company = item.cells or {}, item.for_row or item.company
        own = self._begin(list(cells)) if self.own is None else self.own
        row: list[Cell] = [self.own_cell(name, cells.get(name, "")) for name in own]
        row += [cell_text(value_of(company, name)) for name in self.headers]
        self.write_row(row)

    def finish_exporting(self) -> None:
        if self.own is None:
            self._begin([])

    def _begin(self, own: list[str]) -> list[str]:
        self.own = [] if self.choice and own == [BARE_LIST] else own
        # The record's headers never change, so that scripts can rely on them. On a clash the user's gives way.
        header = list(self.headers.values())
        for position, name in enumerate(self.own):
            while name in header:
                name = f"input_{name}"
            header.insert(position, name)
        self.write_header(header)
        return self.own

    def write_table(self, header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
        """Writes a table of something other than records."""
        self.own = []
        self.write_header(header)
        for row in rows:
            self.write_row(row)

    def own_cell(self, column: str, text: str) -> Cell:
        return text

    @abstractmethod
    def write_header(self, header: Sequence[str]) -> None: ...

    @abstractmethod
    def write_row(self, row: Sequence[Cell]) -> None: ...

"""XLSX: the records on one sheet, and where each value came from on a second."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import IO, Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from ...sources.lists.headers import names
from ..columns import cell_text
from ..results import ExportRow
from .exporters import Cell, TableExporter

# Excel's limits.
MOST_ROWS = 1_048_575  # below the header
MOST_LINKS = 65_530  # on a sheet
LONGEST_LINK = 2079

SOURCES_HEADER = ["id", "field", "value", "page", "as printed", "method", "confidence"]
ROWS_FOR_WIDTH = 200

_LINK = re.compile(r"https?://[^\s;\x00-\x1f\ufffe\uffff]+")
_EMAIL = re.compile(r"[\w.+-]+@[\w-]+\.[\w.-]+")
_QUANTITY = re.compile(r"-?(?:0|[1-9]\d{0,7})(?:[.,]\d{0,6}[1-9])?")  # nine digits may be a phone number
_DATE = re.compile(r"(?:19|20)\d\d-\d\d-\d\d")


class _Sheet:
    """Takes rows in order and holds none of them in memory."""

    def __init__(self, workbook: Workbook, styles: dict[str, Any], name: str, header: Sequence[str]) -> None:
        self._sheet = workbook.add_worksheet(name)
        self._styles = styles
        self._widths = [len(title) + 4 for title in header]  # with room for the filter's button
        self._links = 0
        self.rows = 0
        for column, title in enumerate(header):
            self._write_text(column, title, styles["header"])

    def add(self, row: Sequence[Cell | date]) -> None:
        self.rows += 1
        for column, cell in enumerate(row):
            if isinstance(cell, str):
                if cell and not self._write_link(column, cell):
                    self._write_text(column, cell, self._styles["text"])
            elif isinstance(cell, date):
                self._sheet.write_datetime(self.rows, column, cell, self._styles["date"])
            else:
                self._sheet.write_number(self.rows, column, cell)
        if self.rows <= ROWS_FOR_WIDTH:
            self._widths = [max(width, len(str(cell)) + 2) for width, cell in zip(self._widths, row, strict=True)]

    def _write_text(self, column: int, text: str, style: Any) -> None:
        # XlsxWriter would copy text of this shape into the file as markup.
        self._sheet.write_string(self.rows, column, f" {text}" if text.startswith("<r>") else text, style)

    def _write_link(self, column: int, text: str) -> bool:
        if self._links == MOST_LINKS or len(text) > LONGEST_LINK // 3:  # escaping can triple a link's length
            return False
        target = text if _LINK.fullmatch(text) else f"mailto:{text}" if "@" in text and _EMAIL.fullmatch(text) else ""
        if target:
            self._links += 1
            self._sheet.write_url(self.rows, column, target, self._styles["link"], text)
        return bool(target)

    def finish(self) -> None:
        self._sheet.freeze_panes(1, 1)
        self._sheet.autofilter(0, 0, self.rows, len(self._widths) - 1)
        self._sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        for column, width in enumerate(self._widths):
            self._sheet.set_column(column, column, min(width, 45))


class WorkbookExporter(TableExporter):
    most_rows = MOST_ROWS
    appendable = False

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **options)
        self._scratch = TemporaryDirectory(prefix="firmy-")  # removed even when the export fails
        self._path = Path(self._scratch.name, "workbook.xlsx")
        options = {"constant_memory": True, "tmpdir": self._scratch.name, "use_zip64": True}
        self._workbook = Workbook(self._path, options)
        self._styles = {
            "header": self._workbook.add_format({"bold": True, "bg_color": "#DDE6F0", "bottom": 1}),
            "text": self._workbook.add_format({"num_format": "@"}),  # stays text when the cell is edited, too
            "link": self._workbook.add_format({"num_format": "@", "font_color": "#0563C1", "underline": 1}),
            "date": self._workbook.add_format({"num_format": "d.m.yyyy"}),
        }
        self._sheets: list[_Sheet] = []

    def write_header(self, header: Sequence[str]) -> None:
        self._add_sheet("Companies", header)

    def write_row(self, row: Sequence[Cell]) -> None:
        self.check_size(self._sheets[0].rows + 1)
        self._sheets[0].add(row)

    def own_cell(self, column: str, text: str) -> Any:
        """The user's amounts and dates can be summed and sorted again. Codes stay text."""
        if _QUANTITY.fullmatch(text) and not names(column, "code"):
            return float(text.replace(",", "."))
        if _DATE.fullmatch(text):
            with suppress(ValueError):
                return date.fromisoformat(text)
        return text

    def export_item(self, item: ExportRow) -> None:
        super().export_item(item)
        if item.repeated:
            return
        for name, entries in item.company.evidence.items():
            for entry in entries if name in self.headers else ():
                value, confidence = cell_text(entry.value), round(entry.confidence, 2)
                self._sources().add([item.company.id, name, value, entry.page, entry.text, entry.method, confidence])

    def finish_exporting(self) -> None:
        super().finish_exporting()
        for sheet in self._sheets:
            sheet.finish()
        with self._scratch:
            try:
                self._workbook.close()
            except FileCreateError as error:
                raise error.args[0] from None  # the OSError that it wraps
            with self._path.open("rb") as workbook:
                copyfileobj(workbook, self.file)

    def _sources(self) -> _Sheet:
        """A record has many values, so their sources may need several sheets."""
        count = len(self._sheets)
        if count == 1 or self._sheets[-1].rows == self.most_rows:
            self._add_sheet("Sources" if count == 1 else f"Sources {count}", SOURCES_HEADER)
        return self._sheets[-1]

    def _add_sheet(self, name: str, header: Sequence[str]) -> None:
        self._sheets.append(_Sheet(self._workbook, self._styles, name, header))

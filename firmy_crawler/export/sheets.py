"""Writes a workbook's sheets row by row, holding none of them in memory.

Scrapy imports every exporter when a crawl starts, so XlsxWriter is imported only when it is used.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import IO, Any

from .amounts import Formatted, Value

# Excel's limits.
MOST_ROWS = 1_048_575  # below the header
MOST_LINKS = 65_530  # on a sheet
LONGEST_CELL = 32_767  # UTF-16 units, of which a character takes one or two
LONGEST_LINK = 2079 // 3  # since escaping can triple a link's length

ROWS_FOR_WIDTH = 200  # the first rows, which set the columns' widths
WIDEST = 34  # characters
CHARACTERS_PER_LINE = 31  # of a wrapped cell in the widest column
LINE_HEIGHT, MOST_LINES = 15, 8
TEXT = "@"  # the number format that keeps a cell text, also when it is edited
OUR_HEADER, USERS_HEADER = "#BDD7EE", "#E7E6E6"
CUT_MARK = " […]"  # ends a text that was too long for its cell

_LINK = re.compile(r"https?://[^\s;]+|(?P<email>[\w.+-]+@[\w-]+\.[\w.-]+)")


class Book:
    """A workbook that is built in a temporary folder."""

    def __init__(self) -> None:
        """Creates an empty workbook in a new temporary folder."""
        from xlsxwriter import Workbook

        self._scratch = TemporaryDirectory(prefix="firmy-")  # the folder is removed even when the export fails
        self._path = Path(self._scratch.name, "workbook.xlsx")
        self.workbook = Workbook(self._path, {"constant_memory": True, "tmpdir": self._scratch.name, "use_zip64": True})
        self.sheets: list[Sheet] = []

    def save(self, file: IO[bytes]) -> None:
        """Finishes the sheets, and copies the whole workbook to the file."""
        from xlsxwriter.exceptions import FileCreateError

        for sheet in self.sheets:
            sheet.finish_worksheet()
        with self._scratch:
            try:
                self.workbook.close()
            except FileCreateError as error:
                raise error.args[0] from None  # the underlying OSError
            with self._path.open("rb") as workbook:
                copyfileobj(workbook, file)


@dataclass
class Sheet:
    """A table with a frozen, filterable header. When its worksheet is full, it continues on a new worksheet."""

    book: Book
    name: str
    header: Sequence[str]
    links: Collection[int] = ()  # the columns that may hold a hyperlink
    users: Collection[int] = ()  # the columns from the user's input list
    folded: Collection[int] = ()  # the columns that are hidden in groups, which a click opens
    plain: Collection[int] = ()  # the columns that an edit cannot turn into numbers; with no format, they are faster
    wraps: bool = False  # whether the cells have word wrap

    def __post_init__(self) -> None:
        """Prepares the cell formats, and adds the first worksheet with its header to the book."""
        self._style = cache(self._new_style)
        self._formats = [None if column in self.plain else self._style() for column in range(len(self.header))]
        self._worksheets = 0
        self.rows = 0  # the number of rows below the header of the latest worksheet
        self._widths: list[int] = []
        self._start_worksheet()
        self.book.sheets.append(self)

    def add(self, row: Sequence[Value], fills: Mapping[int, str] | None = None) -> None:
        """Writes the next row. `fills` has background colours by column index."""
        if self.rows == MOST_ROWS:
            self.finish_worksheet()
            self._start_worksheet()
        self.rows = number = self.rows + 1
        write, formats, links = self.worksheet.write_string, self._formats, self.links
        if self.wraps:  # LibreOffice does not adjust a row's height to wrapped text by itself
            longest = max(len(str(cell)) for column, cell in enumerate(row) if column not in links)
            if (lines := longest // CHARACTERS_PER_LINE + 1) > 1:
                self.worksheet.set_row(number, LINE_HEIGHT * min(lines, MOST_LINES))
        for column, cell in enumerate(row):
            if fills and column in fills:
                self._write_cell(column, cell, fills[column])
            elif cell == "":
                continue
            elif type(cell) is str and column not in links:
                if write(number, column, cell, formats[column]):  # an error code, since the text is too long
                    self._write_cell(column, cell, None)
            else:
                self._write_cell(column, cell, None)
        if number <= ROWS_FOR_WIDTH:
            shown = (f"{cell.value}     " if isinstance(cell, Formatted) else str(cell) for cell in row)
            self._widths = [max(width, len(cell) + 2) for width, cell in zip(self._widths, shown, strict=True)]

    def finish_worksheet(self) -> None:
        """Sets the frozen panes, the filter, and each column's width, format and folding."""
        self.worksheet.freeze_panes(1, 1)
        self.worksheet.autofilter(0, 0, self.rows, len(self.header) - 1)
        self.worksheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        if self.folded:  # puts each group's unfold button on its left, over the related visible column
            self.worksheet.outline_settings(symbols_right=False)
        for column, width in enumerate(self._widths):
            # The text format keeps the plus and the zeros of a phone or an IČO that is typed into an empty cell.
            style = None if column in self.users else self._formats[column]
            is_folded = column in self.folded
            outline = {"level": 1, "hidden": True} if is_folded else {"collapsed": column + 1 in self.folded}
            self.worksheet.set_column(column, column, min(width, WIDEST), style, outline)

    def _start_worksheet(self) -> None:
        """Adds a worksheet with the header. From the second on, a worksheet has its number in its name."""
        self._worksheets += 1
        name = self.name if self._worksheets == 1 else f"{self.name} {self._worksheets}"
        self.worksheet = self.book.workbook.add_worksheet(name)
        self.rows = 0
        self._links_left = MOST_LINKS
        self._widths = [len(title) + 4 for title in self.header]  # with room for the filter's button
        for column, title in enumerate(self.header):
            style = {"bold": True, "bg_color": USERS_HEADER if column in self.users else OUR_HEADER, "bottom": 1}
            self.worksheet.write_string(0, column, title, self.book.workbook.add_format(style))

    def _write_cell(self, column: int, cell: Value, fill: str | None) -> None:
        """Writes one cell of the current row as a number, date, link or text. A text never becomes a formula."""
        sheet, row = self.worksheet, self.rows
        if isinstance(cell, Formatted):
            write = sheet.write_datetime if isinstance(cell.value, date) else sheet.write_number
            write(row, column, cell.value, self._style(cell.format, fill))
        elif not isinstance(cell, str):
            sheet.write_number(row, column, cell, self._formats[column] and self._style("General", fill))
        elif not cell:
            sheet.write_blank(row, column, None, self._style(TEXT, fill))
        elif column in self.links and self._links_left and (link := _hyperlink(cell)):
            sheet.write_url(row, column, link, self._style(TEXT, fill, True))
            self._links_left -= 1
        else:
            sheet.write_string(row, column, cut_to_fit(cell), self._formats[column] and self._style(TEXT, fill))

    def _new_style(self, number_format: str = TEXT, fill: str | None = None, is_link: bool = False) -> Any:
        """Creates a cell format. Callers use `_style`, which caches the result."""
        link = {"font_color": "#0563C1", "underline": 1} if is_link else {}
        wrapping = {"text_wrap": True, "valign": "top"} if self.wraps else {}
        filled = {"bg_color": fill} if fill else {}
        return self.book.workbook.add_format({"num_format": number_format, **link, **wrapping, **filled})


def cut_to_fit(text: str) -> str:
    """Returns the text or, if it is too long for an Excel cell, its start followed by `CUT_MARK`."""
    if len(text) <= LONGEST_CELL // 2 or len(encoded := text.encode("utf-16-le")) <= 2 * LONGEST_CELL:
        return text
    return encoded[: 2 * (LONGEST_CELL - len(CUT_MARK))].decode("utf-16-le", "ignore") + CUT_MARK


@lru_cache(maxsize=64)  # a record's values come from a few pages
def _hyperlink(text: str) -> Any:
    """Returns the hyperlink for a text that is exactly one web or e-mail address, or None."""
    if len(text) > LONGEST_LINK or not (found := _LINK.fullmatch(text)):
        return None
    from xlsxwriter.url import Url

    link = Url(f"mailto:{text}" if found["email"] else text)
    link.text = text
    return link

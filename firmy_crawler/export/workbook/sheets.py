"""Writes sheets row by row, holding none of them in memory."""

import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from functools import cache, lru_cache, partial
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.url import Url

# Excel's limits.
MOST_ROWS = 1_048_575  # below the header
MOST_LINKS = 65_530  # on a sheet
LONGEST_LINK = 2079

ROWS_FOR_WIDTH = 200  # the first rows, which set the columns' widths
WIDEST = 34  # characters
CHARACTERS_PER_LINE = 31  # of a wrapped cell in the widest column
LINE_HEIGHT, MOST_LINES = 15, 8
TEXT = "@"  # the number format that keeps a cell text, also when it is edited
OUR_HEADER, USERS_HEADER = "#BDD7EE", "#E7E6E6"

_LINK = re.compile(r"https?://[^\s;]+|(?P<email>[\w.+-]+@[\w-]+\.[\w.-]+)")


class Formatted(NamedTuple):
    """A number or a date, with the format that shows it."""

    value: float | date
    format: str


Value = str | int | float | Formatted


@lru_cache(maxsize=64)  # a record's values come from a few pages
def _link(text: str) -> Url | None:
    """Returns the hyperlink for a text that is exactly one web or e-mail address, or None."""
    if not (found := _LINK.fullmatch(text)):
        return None
    link = Url(f"mailto:{text}" if found["email"] else text)
    link.text = text
    return link


class Book:
    """A workbook that is built in a temporary folder, with a cache of its cell styles."""

    def __init__(self) -> None:
        self._scratch = TemporaryDirectory(prefix="firmy-")  # removed even when the export fails
        self._path = Path(self._scratch.name, "workbook.xlsx")
        options = {"constant_memory": True, "tmpdir": self._scratch.name, "use_zip64": True}
        self.workbook = Workbook(self._path, options)
        self.sheets: list[Sheet] = []
        self.style = cache(self._style)

    def _style(
        self, number_format: str = TEXT, fill: str | None = None, is_link: bool = False, *, wraps: bool = False
    ) -> Any:
        """Creates a cell format. Callers use `style`, which caches the result."""
        link = {"font_color": "#0563C1", "underline": 1} if is_link else {}
        wrapping = {"text_wrap": True, "valign": "top"} if wraps else {}
        filled = {"bg_color": fill} if fill else {}
        return self.workbook.add_format({"num_format": number_format, **link, **wrapping, **filled})

    def save(self, file: IO[bytes]) -> None:
        """Finishes the sheets, and copies the whole workbook to the file."""
        for sheet in self.sheets:
            sheet.finish()
        with self._scratch:
            try:
                self.workbook.close()
            except FileCreateError as error:
                raise error.args[0] from None  # the OSError that it wraps
            with self._path.open("rb") as workbook:
                copyfileobj(workbook, file)


class Sheet:
    """One worksheet with a frozen, filterable header, whose column widths fit its first rows."""

    def __init__(
        self,
        book: Book,
        name: str,
        header: Sequence[str],
        *,
        links: Collection[int] = (),
        users: Collection[int] = (),
        folded: Collection[int] = (),
        wraps: bool = False,
        plain: Collection[int] = (),
    ) -> None:
        """Adds the worksheet and writes its header. The collections hold column indexes.

        `links` may hold a hyperlink. `users` come from the user's input list. `folded` are hidden in groups, which a
        click opens. `plain` hold nothing that an edit could turn into a number or a formula, so they get no text format
        and are written faster. `wraps` turns on word wrap in the cells.
        """
        self.worksheet = book.workbook.add_worksheet(name)
        self.rows = 0
        self._style = partial(book.style, wraps=True) if wraps else book.style
        self._text = self._style()
        self._formats = [None if column in plain else self._text for column in range(len(header))]
        self._linked = frozenset(links)
        self._links = 0
        self._users, self._folded, self._wraps = users, folded, wraps
        self._widths = [len(title) + 4 for title in header]  # with room for the filter's button
        for column, title in enumerate(header):
            colour = USERS_HEADER if column in users else OUR_HEADER
            style = book.workbook.add_format({"bold": True, "bg_color": colour, "bottom": 1})
            self.worksheet.write_string(0, column, title, style)
        book.sheets.append(self)

    def add(self, row: Sequence[Value], fills: Mapping[int, str] | None = None) -> None:
        """Writes the next row. `fills` has the colours of cells by their columns."""
        self.rows = number = self.rows + 1
        if self._wraps:  # LibreOffice does not fit the row by itself
            longest = max(len(str(cell)) for column, cell in enumerate(row) if column not in self._linked)
            lines = longest // CHARACTERS_PER_LINE + 1
            if lines > 1:
                self.worksheet.set_row(number, LINE_HEIGHT * min(lines, MOST_LINES))
        write, formats, linked = self.worksheet.write_string, self._formats, self._linked
        for column, cell in enumerate(row):
            if fills and column in fills:
                self._write(column, cell, fills[column])
            elif cell == "":
                continue
            elif type(cell) is str and column not in linked:
                write(number, column, cell, formats[column])
            elif type(cell) is float and formats[column] is None:
                self.worksheet.write_number(number, column, cell)
            else:
                self._write(column, cell, None)
        if number <= ROWS_FOR_WIDTH:
            shown = (f"{cell.value}     " if isinstance(cell, Formatted) else str(cell) for cell in row)
            self._widths = [max(width, len(cell) + 2) for width, cell in zip(self._widths, shown, strict=True)]

    def _write(self, column: int, cell: Value, fill: str | None) -> None:
        """Writes one cell of the current row as a number, date, link or text. A text never becomes a formula."""
        sheet, row = self.worksheet, self.rows
        if isinstance(cell, Formatted):
            write = sheet.write_datetime if isinstance(cell.value, date) else sheet.write_number
            write(row, column, cell.value, self._style(cell.format, fill))
        elif not isinstance(cell, str):
            sheet.write_number(row, column, cell, self._style("General", fill))
        elif not cell:
            sheet.write_blank(row, column, None, self._style(TEXT, fill))
        # Escaping can triple a link's length.
        elif column in self._linked and len(cell) <= LONGEST_LINK // 3 and (link := _link(cell)):
            sheet.write_url(row, column, link, self._style(TEXT, fill, True))
            self._links += 1
            if self._links == MOST_LINKS:
                self._linked = frozenset()
        else:
            sheet.write_string(row, column, cell, self._style(TEXT, fill))

    def finish(self) -> None:
        """Sets the frozen panes, the filter, and each column's width, format and folding."""
        self.worksheet.freeze_panes(1, 1)
        self.worksheet.autofilter(0, 0, self.rows, len(self._widths) - 1)
        self.worksheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        if self._folded:  # a group's button then stands over the column before it, to which the group belongs
            self.worksheet.outline_settings(symbols_right=False)
        for column, width in enumerate(self._widths):
            # So that a phone or an IČO typed into an empty cell keeps its plus and its zeros.
            style = None if column in self._users else self._formats[column]
            is_folded = column in self._folded
            outline = {"level": 1, "hidden": True} if is_folded else {"collapsed": column + 1 in self._folded}
            self.worksheet.set_column(column, column, min(width, WIDEST), style, outline)


class Sheets:
    """A table that goes on to a further sheet when one is full. It has no sheet until `begin` or its first row."""

    def __init__(
        self,
        book: Book,
        name: str,
        header: Sequence[str],
        links: Collection[int] = (),
        *,
        wraps: bool = False,
        plain: Collection[int] = (),
    ) -> None:
        """Keeps the arguments with which each `Sheet` is created."""
        self._name = name
        self._new_sheet = partial(Sheet, book, header=header, links=links, wraps=wraps, plain=plain)
        self._count = 0
        self._last: Sheet | None = None

    def begin(self) -> Sheet:
        """Starts the next sheet, which has a number in its name from the second on."""
        self._count += 1
        name = self._name if self._count == 1 else f"{self._name} {self._count}"
        self._last = self._new_sheet(name)
        return self._last

    def add(self, row: Sequence[Value], fills: Mapping[int, str] | None = None) -> None:
        (self._last if self._last and self._last.rows < MOST_ROWS else self.begin()).add(row, fills)

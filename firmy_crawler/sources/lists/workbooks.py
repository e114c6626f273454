"""Reads the cells of an XLSX workbook as the text that they stand for."""

import re
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from ...errors import FirmyError
from .delimited import Row

# openpyxl sees hyperlinks only when it holds the whole workbook in memory, so larger files are streamed without them.
LARGEST_WITH_LINKS = 1_000_000
MOST_CELLS_HELD = 1_000_000  # one stray cell far away makes it create all the cells in between


class Linked(str):
    """A cell's text, with the hyperlink behind it."""

    target: str


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"\xd0\xcf\x11\xe0":
        raise FirmyError(f"{path} is an old (.xls) or password-protected workbook. Save it as XLSX with no password.")
    return magic == b"PK\x03\x04"


def sheets(path: Path, *, links: bool = True, hidden: str | None = None) -> Iterator[tuple[str, Iterator[Row]]]:
    """The name and filled rows of each visible sheet, and of `hidden`. With `links`, an emptied cell shows its link."""
    streamed = not links or path.stat().st_size > LARGEST_WITH_LINKS
    workbook = _load(path, streamed)
    if not streamed and any(sheet.max_row * sheet.max_column > MOST_CELLS_HELD for sheet in workbook.worksheets):
        streamed, workbook = True, _load(path, True)
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible" or sheet.title == hidden:
            if streamed:
                sheet.reset_dimensions()  # some programs state a wrong size
            yield sheet.title, _rows(sheet)


def _load(path: Path, streamed: bool) -> Any:
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):  # they are about styles
            return load_workbook(BytesIO(path.read_bytes()), read_only=streamed, data_only=True)
    except (BadZipFile, KeyError, OSError, SyntaxError, ValueError) as error:
        raise FirmyError(f"{path} is not an XLSX workbook, or is damaged ({error}). Save it as XLSX or CSV.") from error


def _rows(sheet: Any) -> Iterator[Row]:
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = [_linked_text(cell) for cell in row]
        if any(map(str.strip, cells)):
            yield number, cells


def _linked_text(cell: Any) -> str:
    link = getattr(cell, "hyperlink", None)
    if link is None or not link.target:
        return _text(cell)
    linked = Linked(_text(cell))
    linked.target = link.target
    return linked


def _text(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case bool(value):
            return str(value).upper()
        case int(value) | float(value) if value == int(value):
            # A format such as 00000000 is how a sheet keeps the zeros in front of an IČO.
            zeros = re.fullmatch(r"[0\\ ]+", cell.number_format)
            return str(int(value)).zfill(zeros[0].count("0") if zeros else 0)
        case datetime() as value if value.time() == time.min:
            return value.date().isoformat()
        case value:
            return str(value)

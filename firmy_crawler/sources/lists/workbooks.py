"""Reads the sheets of a workbook as rows of text: XLSX, XLS, ODS, or a web page or XML that is named as a workbook.

A row is its number and its cells. calamine is the library that reads the cells' values, and a sheet's markup is what it
leaves out: links, leading zeros, and formulas with no saved value. The parameter `content` is the file's bytes.
"""

import re
from collections.abc import Iterator
from datetime import datetime, time
from io import BytesIO
from itertools import chain, repeat
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, is_zipfile

from ...decoding import decode_page
from ...errors import FirmyError
from ...messages import Message
from ...text import squeeze
from .cell_markup import Markup, ods_markup, xlsx_markup
from .delimited import Row

Sheets = Iterator[tuple[str, Iterator[Row]]]

UNCALCULATED = "#FORMULA!"  # looks like a spreadsheet's error value, and is treated as one
MAX_SPAN = 1000  # the most columns that HTML lets one cell cover

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_TAG = re.compile(rb"(?i)<(?:[!?]|(?:html|head|meta|style|body|div|table|workbook)\b)")
# What a file is, by its first bytes.
_OTHER_KINDS = {
    rb"%PDF-": Message("kind.pdf"),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftyp(?:heic|avif)|II\*|MM\*": Message("kind.picture"),
    rb"\{\\rtf": Message("kind.text_document"),
    rb"\x1f\x8b|Rar!|7z\xbc\xaf": Message("kind.archive"),
    rb"SQLite format": Message("kind.database"),
    rb"PAR1[^ -~]": Message("kind.parquet"),
    rb"BEGIN:VCARD": Message("kind.vcard"),
    rb'\[\s*\{|\{\s*"|\[\s*"': Message("kind.json"),
}
# What a ZIP file is, by the name of a file in it.
_OTHER_ZIP_KINDS = {
    "word/document.xml": Message("kind.word"),
    "ppt/presentation.xml": Message("kind.presentation"),
    "Index/Document.iwa": Message("kind.apple"),
}


class Linked(str):
    """A cell's text, with the hyperlink behind it."""

    target: str


def is_workbook(path: Path) -> bool:
    """Returns whether `sheets` should read the file. The content decides, since CSV files are often named .xls too."""
    start = first_bytes(path)
    return start.startswith((_ZIP, _COMPOUND_FILE)) or bool(_TAG.match(start))


def refuse_other_kinds(path: Path) -> None:
    """Raises an error that names the file's kind if its first bytes show that it is no table, such as a PDF."""
    start = first_bytes(path)
    for signature, kind in _OTHER_KINDS.items():
        if re.match(signature, start, re.DOTALL):
            raise _wrong_kind_error(path, kind)


def sheets(path: Path, *, links: bool = True, hidden: str | None = None) -> Sheets:
    """Yields the name and the non-empty rows of each visible sheet, and of the sheet named `hidden`.

    With `links`, a cell with a hyperlink is `Linked`, and shows its link if it has no text. Without `links`, a formula
    with no saved value reads as `UNCALCULATED`, so that an empty cell is one that the user left empty.
    """
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    content = path.read_bytes()
    if not content.startswith((_ZIP, _COMPOUND_FILE)):
        yield from _html_or_xml_sheets(path, content)
        return
    try:
        workbook = CalamineWorkbook.from_filelike(BytesIO(content))
    except PasswordError as error:
        raise FirmyError(Message("list.password", path=path)) from error
    except CalamineError as error:
        raise _unreadable_error(path, content) from error
    for sheet in workbook.sheets_metadata:
        if sheet.typ == SheetTypeEnum.WorkSheet and (sheet.visible == SheetVisibleEnum.Visible or sheet.name == hidden):
            yield sheet.name, _sheet_rows(path, content, workbook, sheet.name, links)


def first_bytes(path: Path) -> bytes:
    """Returns the start of a file without its byte-order mark, leading white space, and the zero bytes of UTF-16."""
    with path.open("rb") as file:
        start = file.read(1000).replace(b"\0", b"")
    return re.sub(rb"\A(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*", b"", start)


def _wrong_kind_error(path: Path, kind: str) -> FirmyError:
    return FirmyError(Message("list.wrong_kind", path=path, kind=kind))


def _unreadable_error(path: Path, content: bytes) -> FirmyError:
    """Returns the error for a file that calamine cannot open: another kind of document, or a locked or damaged one."""
    if content.startswith(_COMPOUND_FILE):
        for stream, kind in {"WordDocument": Message("kind.word"), "__substg1.0": Message("kind.outlook")}.items():
            if stream.encode("utf-16-le") in content:
                return _wrong_kind_error(path, kind)
        if "EncryptedPackage".encode("utf-16-le") in content:
            return FirmyError(Message("list.password", path=path))
    elif is_zipfile(path):
        with ZipFile(path) as archive:
            names = archive.namelist()
        if b"opendocument.text" in content[:100]:
            return _wrong_kind_error(path, Message("kind.text_document"))
        if not any(name.startswith("xl/") or name == "content.xml" for name in names):
            return _wrong_kind_error(path, next(filter(None, map(_OTHER_ZIP_KINDS.get, names)), Message("kind.zip")))
    return FirmyError(Message("list.damaged", path=path))


def _sheet_rows(path: Path, content: bytes, workbook: Any, name: str, links: bool) -> Iterator[Row]:
    """Yields the non-empty rows of the sheet `name`, with its markup applied. `links` is as in `sheets`."""
    from python_calamine import CalamineError

    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        markup = _markup(content, name, links)
    except (CalamineError, BadZipFile, KeyError, SyntaxError, ValueError) as error:
        raise FirmyError(Message("list.damaged_sheet", path=path, sheet=name, error=error)) from error
    # calamine leaves out the empty columns on the left, and does not count a formula with no saved value as a cell.
    left = [""] * sheet.start[1] if sheet.start else []
    last = sheet.end[0] if sheet.end else -1
    rows = chain(sheet.iter_rows(preserve_errors=True) if sheet.end else (), repeat((), max(markup, default=0) - last))
    for index, values in enumerate(rows):
        cells = left + [value if type(value) is str else _cell_text(value) for value in values]
        for column, (target, width, is_uncalculated) in markup.get(index, {}).items():
            cells += [""] * (column + 1 - len(cells))
            if cells[column].isdigit():
                cells[column] = cells[column].zfill(width)
            if target and links:
                cells[column] = _linked(cells[column], target)
            elif is_uncalculated and not links:
                cells[column] = UNCALCULATED
        if any(map(str.strip, cells)):
            yield index + 1, cells


def _markup(content: bytes, sheet: str, links: bool) -> Markup:
    """Returns the markup of a sheet in an XLSX or ODS file, and none for a binary format. `links` is as in `sheets`."""
    if not content.startswith(_ZIP):
        return {}
    with ZipFile(BytesIO(content)) as archive:
        if "xl/workbook.xml" in archive.namelist():
            return xlsx_markup(archive, sheet, links)
        return ods_markup(archive, sheet) if "content.xml" in archive.namelist() else {}


def _linked(text: str, target: str) -> Linked:
    """Returns a cell with a hyperlink. One with no text shows the link itself."""
    # A program that does not calculate saves 0 as the value of a HYPERLINK formula.
    linked = Linked(target if text in ("", "0") else text)
    linked.target = target
    return linked


def _cell_text(value: Any) -> str:
    """Returns a cell's value as text, without the `.0` of a whole number or the midnight of a date."""
    match value:
        case bool():
            return str(value).upper()
        case float() if value.is_integer():
            return str(int(value))
        case datetime() if value.time() == time.min:
            return value.date().isoformat()
    return str(getattr(value, "value", value))  # an error, such as #N/A, has its text in `value`


def _html_or_xml_sheets(path: Path, content: bytes) -> Sheets:
    """Yields each table of a web page, or each sheet of Excel 2003's XML, which differs only in its tags."""
    from parsel import Selector

    page = Selector(decode_page(content), type="html").root
    tables = page.xpath("//table[not(.//table)]")
    if not tables:
        raise _wrong_kind_error(path, Message("kind.markup"))
    for line_break in page.iter("br"):
        line_break.tail = f", {line_break.tail or ''}" if (line_break.tail or "").strip() else line_break.tail
    for number, table in enumerate(tables, 1):
        yield table.getparent().get("ss:name") or f"table {number}", _html_or_xml_rows(table)


def _html_or_xml_rows(table: Any) -> Iterator[Row]:
    """Yields a table's non-empty rows. A merged cell fills its first position, and leaves the others empty."""

    def number_in(cell: Any, attribute: str) -> int:
        return min(int(text), MAX_SPAN) if (text := cell.get(attribute, "")[:9]).isdecimal() else 0

    covered: dict[int, int] = {}  # by column, the last row that a cell from above reaches down to
    for number, row in enumerate(table.iter("tr", "row"), 1):
        cells: list[str] = []
        for cell in row.iter("td", "th", "cell"):
            while covered.get(len(cells), 0) >= number or len(cells) + 1 < number_in(cell, "ss:index"):
                cells.append("")
            text, targets = squeeze("".join(cell.itertext())), cell.xpath(".//a/@href | @*[name()='ss:href']")
            span = max(number_in(cell, "colspan"), number_in(cell, "ss:mergeacross") + 1)
            columns = range(len(cells), len(cells) + span)
            covered |= dict.fromkeys(columns, number + number_in(cell, "rowspan") - 1)
            cells += [_linked(text, str(targets[0])) if targets else text, *[""] * (span - 1)]
        if any(cells):
            yield number, cells

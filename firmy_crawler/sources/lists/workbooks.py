"""Reads the sheets of a workbook as rows of text: XLSX, XLS, ODS, or a web page or XML that is named as a workbook.

A row is its number and its cells. The library calamine reads the cells' values. A cell's markup is what its value
leaves out: a link, leading zeros, or a formula with no saved value. The parameter `content` is the file's bytes.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime, time
from io import BytesIO
from itertools import chain, repeat
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize
from zipfile import BadZipFile, ZipFile, is_zipfile

from lxml import etree

from ...decoding import decode_page
from ...errors import FirmyError
from ...messages import Message
from ...text import squeeze
from ...vocabulary import vocabulary
from .delimited import Row

Sheets = Iterator[tuple[str, Iterator[Row]]]

HYPERLINK_FORMULA = re.compile(r'(?:HYPERLINK|HYPERTEXTOVÝ\.ODKAZ)\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)
UNCALCULATED = "#FORMULA!"  # looks like a spreadsheet's error value, and is treated as one
MAX_SPAN = 1000  # the most rows or columns that one cell may cover; ODS ends a sheet with a million empty rows

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_TAG = re.compile(rb"(?i)<(?:[!?]|(?:html|head|meta|style|body|div|table|workbook)\b)")
_ZEROS_FORMAT = re.compile(r"0[0\\ ]+")  # 00000000 is how a sheet keeps the zeros in front of an IČO
_CELL_NAME = re.compile(r"([A-Z]{1,3})([0-9]{1,7})")
# A formula whose result is an empty text has the type "str", and has been calculated.
_NO_SAVED_VALUE = re.compile(
    rb'<c r="(\w+)"(?: s="\d+"| t="[ne]")*><f[^>]*>(?!HYPERLINK)[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)


class Linked(str):
    """A cell's text, with the hyperlink behind it."""

    target: str


class CellMarkup(NamedTuple):
    """What a cell has besides its value."""

    link: str | None = None
    width: int = 0  # the number of digits that a whole number is padded to
    is_uncalculated: bool = False  # a formula with no saved value


Markup = dict[int, dict[int, CellMarkup]]  # by row and column, both from 0


def is_workbook(path: Path) -> bool:
    """Returns whether `sheets` should read the file. The content decides, since CSV files are often named .xls too."""
    start = first_bytes(path)
    return start.startswith((_ZIP, _COMPOUND_FILE)) or bool(_TAG.match(start))


def refuse_other_kinds(path: Path) -> None:
    """Raises an error that names the file's kind if its first bytes show that it is no table, such as a PDF."""
    start = first_bytes(path).decode("latin-1")
    for kind, signature in vocabulary("file_kinds", __package__)["first_bytes"].items():
        if re.match(signature, start, re.DOTALL):
            raise _wrong_kind_error(path, kind)


def first_bytes(path: Path) -> bytes:
    """Returns the start of a file without its byte-order mark, leading white space, and the zero bytes of UTF-16."""
    with path.open("rb") as file:
        start = file.read(1000).replace(b"\0", b"")
    return re.sub(rb"\A(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*", b"", start)


def column_index(letters: str) -> int:
    """Returns 0 for the column A, 25 for Z and 26 for AA."""
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1])) - 1


def sheets(
    path: Path, *, links: bool = True, hidden: str | None = None, warn: Callable[[Message], None] = lambda warning: None
) -> Sheets:
    """Yields the name and the non-empty rows of each visible sheet, and of the sheet named `hidden`.

    With `links`, a cell with a hyperlink is `Linked`, and shows its link if it has no text. Without `links`, a formula
    with no saved value reads as `UNCALCULATED`, so that an empty cell is one that the user left empty. `warn` gets a
    warning when a sheet with such formulas is read.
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

    def rows_of(name: str) -> Iterator[Row]:
        """Yields the rows of the sheet `name`, which is loaded only when the first row is wanted."""
        try:
            archive = ZipFile(BytesIO(content)) if content.startswith(_ZIP) else None
            is_xlsx = archive is not None and "xl/workbook.xml" in archive.namelist()
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False, load_hyperlinks=is_xlsx and links)
            markup = _xlsx_markup(archive, sheet, links, warn) if archive and is_xlsx else _ods_markup(archive, name)
        except (CalamineError, BadZipFile, KeyError, SyntaxError, ValueError) as error:
            raise FirmyError(Message("list.damaged_sheet", path=path, sheet=name, error=error)) from error
        yield from _marked_up_rows(sheet, markup, links)

    for sheet in workbook.sheets_metadata:
        if sheet.typ == SheetTypeEnum.WorkSheet and (sheet.visible == SheetVisibleEnum.Visible or sheet.name == hidden):
            yield sheet.name, rows_of(sheet.name)


def _wrong_kind_error(path: Path, kind: str) -> FirmyError:
    """Returns the error for a file that is no table. `kind` is the code of what it is instead, such as "pdf"."""
    return FirmyError(Message("list.wrong_kind", path=path, kind=Message(f"kind.{kind}")))


def _unreadable_error(path: Path, content: bytes) -> FirmyError:
    """Returns the error for a file that calamine cannot open: another kind of document, or a locked or damaged one."""
    if "EncryptedPackage".encode("utf-16-le") in content:
        return FirmyError(Message("list.password", path=path))
    for name, kind in vocabulary("file_kinds", __package__)["inner_names"].items():
        if name.encode() in content or name.encode("utf-16-le") in content:
            return _wrong_kind_error(path, kind)
    is_other_archive = is_zipfile(path) and not re.search(rb"xl/work|content\.xml", content)
    return _wrong_kind_error(path, "zip") if is_other_archive else FirmyError(Message("list.damaged", path=path))


def _marked_up_rows(sheet: Any, markup: Markup, links: bool) -> Iterator[Row]:
    """Yields the non-empty rows of a calamine sheet as text, with the leading zeros that their formats show.

    With `links`, a cell also gives the address that it links to. Without it, a formula with no saved value is marked.
    """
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


def _linked(text: str, target: str) -> Linked:
    """Returns a cell with a hyperlink. A cell with no text shows the link itself."""
    # A program that does not calculate saves 0 as the value of a HYPERLINK formula.
    linked = Linked(target if text in ("", "0") else normalize("NFC", text))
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


def _xlsx_markup(archive: ZipFile, sheet: Any, links: bool, warn: Callable[[Message], None]) -> Markup:
    """Returns the markup of a calamine sheet from its XLSX archive. `links` and `warn` are as in `sheets`."""
    ids = {entry.get("name"): _attribute(entry, "id") for entry in _elements(archive, "xl/workbook.xml", "sheet")}
    references = _elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")
    target = {entry.get("Id"): entry.get("Target") for entry in references}[ids[sheet.name]]
    part = target[1:] if target.startswith("/") else f"xl/{target}"
    widths, xml = _padded_styles(archive), archive.read(part)
    if formula := _NO_SAVED_VALUE.search(xml):
        warn(Message("list.uncalculated", sheet=sheet.name, cell=formula[1].decode()))
    markup: Markup = defaultdict(dict)
    # Parsing the sheet takes several times as long as calamine did, so it is skipped if it has nothing of use.
    if widths or re.search(rb"HYPERLINK\(" if links else rb"[<:]f[ >/]", xml):
        for cell in chain.from_iterable(_elements(archive, part, "row")):
            if any(found := _xlsx_cell_markup(cell, widths)) and (name := _CELL_NAME.match(cell.get("r", ""))):
                markup[int(name[2]) - 1][column_index(name[1])] = found
    for link in sheet.hyperlinks if links else ():
        row, column = link.range[0]
        markup[row][column] = markup[row].get(column, CellMarkup())._replace(link=link.target)
    return markup


def _xlsx_cell_markup(cell: Any, widths: dict[str, int]) -> CellMarkup:
    """Returns the markup of one `<c>` element of an XLSX sheet. `widths` is the result of `_padded_styles`."""
    width = widths.get(cell.get("s"), 0) if cell.get("t", "n") == "n" else 0
    if len(cell) == 0 or not cell[0].tag.endswith("}f"):
        return CellMarkup(width=width)
    link = HYPERLINK_FORMULA.search(cell[0].text or "")
    # A program that does not calculate saves nothing, or 0, as a formula's value.
    is_uncalculated = (cell.findtext("{*}v") or "0") == "0" and cell.find("{*}is") is None
    return CellMarkup(link[1] if link else None, width, is_uncalculated)


def _padded_styles(archive: ZipFile) -> dict[str, int]:
    """Returns a mapping from the index of each cell style that pads numbers with zeros to its number of digits."""
    part = "xl/styles.xml"
    codes = {entry.get("numFmtId"): entry.get("formatCode", "") for entry in _elements(archive, part, "numFmt")}
    return {
        str(number): code.count("0")
        for styles in _elements(archive, part, "cellXfs")
        for number, style in enumerate(styles)
        if _ZEROS_FORMAT.fullmatch(code := codes.get(style.get("numFmtId"), ""))
    }


def _ods_markup(archive: ZipFile | None, sheet: str) -> Markup:
    """Returns the markup of an ODS sheet's cells, or none if there is no archive or it is not ODS."""
    markup: Markup = {}
    index = 0
    for row in _elements(archive, "content.xml", "table-row") if archive else ():
        if _attribute(next(row.iterancestors("{*}table")), "name") != sheet:
            continue
        cells: dict[int, CellMarkup] = {}
        column = 0
        for cell in row:
            repeats = int(_attribute(cell, "number-columns-repeated") or 1)
            formula, anchor = HYPERLINK_FORMULA.search(_attribute(cell, "formula")), cell.find(".//{*}a")
            link = _attribute(anchor, "href") if anchor is not None else formula[1] if formula else None
            shown = cell.findtext("{*}p") or ""
            width = len(shown) if shown.startswith("0") and shown.isdigit() else 0
            if any(found := CellMarkup(link, width, bool(_attribute(cell, "formula")) and not shown)):
                cells |= dict.fromkeys(range(column, column + min(repeats, MAX_SPAN)), found)
            column += repeats
        repeats = int(_attribute(row, "number-rows-repeated") or 1)
        if cells:
            markup |= dict.fromkeys(range(index, index + min(repeats, MAX_SPAN)), cells)
        index += repeats
    return markup


def _elements(archive: ZipFile, part: str, tag: str) -> Iterator[Any]:
    """Yields the elements with this tag, in any namespace, from the archive's XML file `part` if it has that file."""
    if part in archive.namelist():
        with archive.open(part) as file:
            for _, element in etree.iterparse(file, tag=f"{{*}}{tag}", resolve_entities=False):
                yield element
                element.clear()


def _attribute(element: Any, name: str) -> str:
    """Returns the value of the attribute with this name in any namespace, or an empty string."""
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), "")


def _html_or_xml_sheets(path: Path, content: bytes) -> Sheets:
    """Yields each table of a web page, or each sheet of Excel 2003's XML, which differs only in its tags."""
    from parsel import Selector

    page = Selector(decode_page(content), type="html").root
    tables = page.xpath("//table[not(.//table)]")
    if not tables:
        raise _wrong_kind_error(path, "markup")
    for line_break in page.iter("br"):
        line_break.tail = f", {line_break.tail or ''}" if (line_break.tail or "").strip() else line_break.tail
    for number, table in enumerate(tables, 1):
        yield table.getparent().get("ss:name") or f"table {number}", _html_or_xml_rows(table)


def _html_or_xml_rows(table: Any) -> Iterator[Row]:
    """Yields a table's non-empty rows. A merged cell fills its first position, and leaves the others empty."""

    def number_in(cell: Any, attribute: str) -> int:
        """Returns the cell's numeric attribute, such as `colspan`, or 0 if it has none."""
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

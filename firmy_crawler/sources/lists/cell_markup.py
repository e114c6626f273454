"""Reads from a workbook's XML what calamine does not give: links, leading zeros, and formulas with no saved value.

calamine is the library that reads the cells' values. A cell's markup is these three things, as a `CellMarkup`.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from zipfile import ZipFile

from lxml import etree

logger = logging.getLogger(__name__)

HYPERLINK_FORMULA = re.compile(r'(?:HYPERLINK|HYPERTEXTOVÝ\.ODKAZ)\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)
MAX_REPEATS = 1000  # ODS writes equal cells or rows once with a count, and ends a sheet with a million empty rows

_ZEROS_FORMAT = re.compile(r"0[0\\ ]+")  # 00000000 is how a sheet keeps the zeros in front of an IČO
_CELL_NAME = re.compile(r"([A-Z]{1,3})([0-9]{1,7})")
_HAS_LINKS = re.compile(rb"hyperlink |HYPERLINK\(")
_HAS_FORMULAS = re.compile(rb"[<:]f[ >/]")
# A formula whose result is an empty text has the type "str", and has been calculated.
_NO_SAVED_VALUE = re.compile(rb'<c r="(\w+)"(?: s="\d+")?><f>(?!HYPERLINK)[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


class CellMarkup(NamedTuple):
    """What a cell has besides its value."""

    link: str | None = None
    width: int = 0  # the number of digits that a whole number is padded to
    is_uncalculated: bool = False  # a formula with no saved value


Markup = dict[int, dict[int, CellMarkup]]  # by row and column, both from 0


def xlsx_markup(archive: ZipFile, sheet: str, links: bool) -> Markup:
    """Returns the markup of an XLSX sheet's cells. XML namespaces are ignored, so Strict Open XML is read too.

    `links` says what the caller needs: the links if true, and the formulas with no saved value if false. A sheet that
    has none of those is not parsed, unless a style pads numbers. With `links`, such formulas log a warning.
    """
    book = "xl/workbook.xml"
    ids = {entry.get("name"): _attribute(entry, "id") for entry in _elements(archive, book, "sheet")}
    target = _relationships(archive, book)[ids[sheet]]
    part = target[1:] if target.startswith("/") else f"xl/{target}"
    widths, xml = _padded_styles(archive), archive.read(part)
    if links and (formula := _NO_SAVED_VALUE.search(xml)):
        logger.warning(
            "Sheet “%s” has formulas with no saved value, first in %s. They are read as empty cells until the "
            "workbook is opened and saved in a spreadsheet.",
            sheet,
            formula[1].decode(),
        )
    # Parsing the sheet takes several times as long as calamine did, so it is skipped if it has nothing of use.
    if not widths and not (_HAS_LINKS if links else _HAS_FORMULAS).search(xml):
        return {}
    targets = _relationships(archive, part)
    markup: Markup = defaultdict(dict)
    for element in _elements(archive, part, "row", "hyperlink"):
        is_link = element.tag.endswith("hyperlink")
        for cell in [element] if is_link else element:
            found = CellMarkup(targets.get(_attribute(cell, "id"))) if is_link else _xlsx_cell_markup(cell, widths)
            if any(found) and (name := _CELL_NAME.match(cell.get("ref") or cell.get("r", ""))):
                row, column = markup[int(name[2]) - 1], column_index(name[1])
                # The list of links comes after the rows, so a linked cell may have markup already.
                row[column] = row.get(column, found)._replace(link=found.link)
    return markup


def ods_markup(archive: ZipFile, sheet: str) -> Markup:
    """Returns the markup of an ODS sheet's cells."""
    markup: Markup = {}
    index = 0
    for row in _elements(archive, "content.xml", "table-row"):
        if _attribute(next(row.iterancestors("{*}table")), "name") != sheet:
            continue
        cells: dict[int, CellMarkup] = {}
        column = 0
        for cell in row:
            repeats = int(_attribute(cell, "number-columns-repeated") or 1)
            formula, anchor = HYPERLINK_FORMULA.search(_attribute(cell, "formula")), cell.find(".//{*}a")
            link = _attribute(anchor, "href") if anchor is not None else formula[1] if formula else None
            shown = cell.findtext("{*}p") or ""
            is_uncalculated = bool(_attribute(cell, "formula")) and not shown
            if link or shown.startswith("0") or is_uncalculated:
                found = CellMarkup(link, len(shown) * shown.isdigit(), is_uncalculated)
                cells |= dict.fromkeys(range(column, column + min(repeats, MAX_REPEATS)), found)
            column += repeats
        repeats = int(_attribute(row, "number-rows-repeated") or 1)
        if cells:
            markup |= dict.fromkeys(range(index, index + min(repeats, MAX_REPEATS)), cells)
        index += repeats
    return markup


def column_index(letters: str) -> int:
    """Returns 0 for the column A, 25 for Z and 26 for AA."""
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1])) - 1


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


def _relationships(archive: ZipFile, part: str) -> dict[str, str]:
    """Returns the files and URLs that the archive's file `part` refers to, by the id of each reference."""
    path = PurePosixPath(part)
    entries = _elements(archive, f"{path.parent}/_rels/{path.name}.rels", "Relationship")
    return {entry.get("Id"): entry.get("Target") for entry in entries}


def _elements(archive: ZipFile, part: str, *tags: str) -> Iterator[Any]:
    """Yields the elements with these tags from the archive's XML file `part`, or none if it is missing."""
    if part in archive.namelist():
        with archive.open(part) as file:
            for _, element in etree.iterparse(file, tag=[f"{{*}}{tag}" for tag in tags], resolve_entities=False):
                yield element
                element.clear()


def _attribute(element: Any, name: str) -> str:
    """Returns the value of the attribute with this name in any namespace, or an empty string."""
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), "")


def _xlsx_cell_markup(cell: Any, widths: dict[str, int]) -> CellMarkup:
    """Returns the markup of one `<c>` element. `widths` is the result of `_padded_styles`."""
    width = widths.get(cell.get("s"), 0) if cell.get("t", "n") == "n" else 0
    if len(cell) == 0 or not cell[0].tag.endswith("}f"):
        return CellMarkup(width=width)
    link = HYPERLINK_FORMULA.search(cell[0].text or "")
    # A program that does not calculate saves nothing, or 0, as a formula's value.
    is_uncalculated = (cell.findtext("{*}v") or "0") == "0" and cell.find("{*}is") is None
    return CellMarkup(link[1] if link else None, width, is_uncalculated)

"""Reads from a workbook's XML what calamine does not give: links, the zeros of a format, formulas with no value."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from zipfile import ZipFile

from lxml import etree

HYPERLINK_FORMULA = re.compile(r'(?:HYPERLINK|HYPERTEXTOVÝ\.ODKAZ)\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)
MOST_REPEATS = 1000  # ODS writes equal neighbours once, and ends each sheet with a million empty rows

_ZEROS_FORMAT = re.compile(r"0[0\\ ]+")  # 00000000 is how a sheet keeps the zeros in front of an IČO
_CELL_NAME = re.compile(r"([A-Z]{1,3})([0-9]{1,7})")


class CellMarkup(NamedTuple):
    link: str | None = None
    width: int = 0  # the number of digits that a whole number is padded to
    is_uncalculated: bool = False  # a formula with no saved value


Markup = dict[int, dict[int, CellMarkup]]  # by row and column, both from 0


def xlsx_markup(archive: ZipFile, sheet: str, links: bool) -> Markup:
    """Ignores namespaces, which are all that sets Strict Open XML apart here."""
    book = "xl/workbook.xml"
    ids = {entry.get("name"): _attribute(entry, "id") for entry in _elements(archive, book, "sheet")}
    target = _relationships(archive, book)[ids[sheet]]
    part = target[1:] if target.startswith("/") else f"xl/{target}"
    widths = _padded_styles(archive)
    # Parsing a sheet again takes several times longer than calamine did, so it is searched first.
    if not widths and not re.search(rb"hyperlink |HYPERLINK\(" if links else rb"[<:]f[ >/]", archive.read(part)):
        return {}
    targets = _relationships(archive, part)
    markup: Markup = defaultdict(dict)
    for element in _elements(archive, part, "row", "hyperlink"):
        is_link = element.tag.endswith("hyperlink")
        for cell in [element] if is_link else element:
            formula = len(cell) and HYPERLINK_FORMULA.search(cell[0].text or "")
            link = targets.get(_attribute(cell, "id")) if is_link else formula[1] if formula else None
            width = widths.get(cell.get("s"), 0) if cell.get("t", "n") == "n" else 0
            # A program that does not calculate saves nothing, or 0, as a formula's value.
            is_formula = len(cell) > 0 and cell[0].tag.endswith("}f")
            is_uncalculated = is_formula and (cell.findtext("{*}v") or "0") == "0" and cell.find("{*}is") is None
            if (link or width or is_uncalculated) and (name := _CELL_NAME.match(cell.get("ref") or cell.get("r", ""))):
                column = sum((ord(letter) - ord("@")) * 26**power for power, letter in enumerate(name[1][::-1])) - 1
                row = markup[int(name[2]) - 1]
                earlier = row.get(column, CellMarkup())
                row[column] = CellMarkup(link, width or earlier.width, is_uncalculated or earlier.is_uncalculated)
    return markup


def ods_markup(archive: ZipFile, sheet: str) -> Markup:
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
                cells |= dict.fromkeys(range(column, column + min(repeats, MOST_REPEATS)), found)
            column += repeats
        repeats = int(_attribute(row, "number-rows-repeated") or 1)
        if cells:
            markup |= dict.fromkeys(range(index, index + min(repeats, MOST_REPEATS)), cells)
        index += repeats
    return markup


def _padded_styles(archive: ZipFile) -> dict[str, int]:
    """The width of each cell style that pads numbers with zeros, by the style's number."""
    part = "xl/styles.xml"
    codes = {entry.get("numFmtId"): entry.get("formatCode", "") for entry in _elements(archive, part, "numFmt")}
    return {
        str(number): code.count("0")
        for styles in _elements(archive, part, "cellXfs")
        for number, style in enumerate(styles)
        if _ZEROS_FORMAT.fullmatch(code := codes.get(style.get("numFmtId"), ""))
    }


def _relationships(archive: ZipFile, part: str) -> dict[str, str]:
    path = PurePosixPath(part)
    entries = _elements(archive, f"{path.parent}/_rels/{path.name}.rels", "Relationship")
    return {entry.get("Id"): entry.get("Target") for entry in entries}


def _elements(archive: ZipFile, part: str, *tags: str) -> Iterator[Any]:
    """Streams the elements of a file in the archive. A missing file has none."""
    if part in archive.namelist():
        with archive.open(part) as file:
            for _, element in etree.iterparse(file, tag=[f"{{*}}{tag}" for tag in tags], resolve_entities=False):
                yield element
                element.clear()


def _attribute(element: Any, name: str) -> str:
    """The value of an attribute with this name in any namespace."""
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), "")

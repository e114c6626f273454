"""Reads a table that we wrote and the user has edited: its rows of records, and those of the sheet to check."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from ...errors import FirmyError
from ...languages import LANGUAGES, field_names, words_in
from ...sources.lists.delimited import Row, delimited_rows
from ...sources.lists.headers import header_key
from ...sources.lists.workbooks import is_workbook, sheets
from ...sources.saved.mappings import LINES_ABOVE_HEADER
from ...sources.saved.pages import record_id
from ...sources.saved.records import unguarded
from ..formats.workbook.fingerprints import SHEET, Fingerprints
from ..tables import our_columns
from .records import EDITABLE

_NO = {"", "0", "no", "ne", "n", "false", "nepravda"}


@dataclass(slots=True)
class EditedRow:
    where: str
    id: str
    cells: dict[str, str]  # by our columns' names
    confirmed: list[str] = field(default_factory=list)  # the columns that are marked as right


class EditedFile:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise FirmyError(f"There is no file {path}.")
        # Without links, from which a cell that the user has emptied would be filled again.
        tables = dict(sheets(path, links=False, hidden=SHEET)) if is_workbook(path) else {"": delimited_rows(path)}
        self.prints = Fingerprints(tables.pop(SHEET, iter(())))
        self.rows = _edited_rows(path, tables, self.prints.titles)


def _edited_rows(path: Path, tables: dict[str, Iterator[Row]], titles: dict[str, str]) -> Iterator[EditedRow]:
    is_ours = False
    for name, rows in tables.items():
        for _, header in islice(rows, LINES_ABOVE_HEADER):
            side, main = _side_columns(header), _main_columns(header, titles)
            if {"id", "company", "address"} <= set(side.values()) or {"field", "method"} <= set(side.values()):
                break  # the branches or the sources, which only repeat the records
            is_checklist = {"id", "field", "value"} <= set(side.values())
            if is_checklist or ("id" in main.values() and not set(EDITABLE).isdisjoint(main.values())):
                is_ours = True
                found = _rows(rows, side if is_checklist else main, f"{name or path.name}, row")
                yield from filter(None, map(_checked_cell, found)) if is_checklist else found
                break
    if not is_ours:
        raise FirmyError(f"{path} has no table with the column `id` and a field to correct. Edit one that firmy wrote.")


def _main_columns(header: list[str], titles: dict[str, str]) -> dict[int, str]:
    """A workbook remembers the headers that we wrote, which finds them wherever they were moved."""
    places = {name: place for place, name in our_columns(header).items()}
    if titles:
        places = {name: at for name, at in places.items() if header_key(titles.get(name, "")) == header_key(header[at])}
        places |= {name: header.index(title) for name, title in titles.items() if title in header}
    return {place: name for name, place in places.items()}


def _side_columns(header: list[str]) -> dict[int, str]:
    known = {header_key(title): name for one in LANGUAGES for name, title in words_in(one)["columns"].items()}
    return {place: known[key] for place, key in enumerate(map(header_key, header)) if key in known}


def _rows(rows: Iterator[Row], columns: dict[int, str], sheet: str) -> Iterator[EditedRow]:
    for number, row in rows:
        cells = {name: unguarded(row[place]).strip() if place < len(row) else "" for place, name in columns.items()}
        if site := cells.pop("id"):
            yield EditedRow(f"{sheet} {number}", record_id(site), cells)


def _checked_cell(row: EditedRow) -> EditedRow | None:
    if not (column := field_names().get(header_key(row.cells["field"]))):
        return None
    mark = row.cells.get("confirmed", "")
    return EditedRow(row.where, row.id, {column: row.cells["value"]}, [column] * (mark.lower() not in _NO))

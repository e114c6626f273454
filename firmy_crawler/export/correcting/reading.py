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
from ..tables import our_columns
from .records import EDITABLE

_NO = {"", "0", "no", "ne", "n", "false", "nepravda"}


@dataclass(slots=True)
class EditedRow:
    where: str
    id: str
    cells: dict[str, str]  # by our columns' names
    confirmed: list[str] = field(default_factory=list)  # the columns that are marked as right


def edited_rows(path: Path) -> Iterator[EditedRow]:
    if not path.is_file():
        raise FirmyError(f"There is no file {path}.")
    is_ours = False
    for name, rows in sheets(path) if is_workbook(path) else [("", delimited_rows(path))]:
        for _, header in islice(rows, LINES_ABOVE_HEADER):
            side, main = _side_columns(header), our_columns(header)
            if {"id", "company", "address"} <= set(side.values()) or {"field", "method"} <= set(side.values()):
                break  # the branches or the sources, which only repeat the records
            is_checklist = {"id", "field", "value"} <= set(side.values())
            if is_checklist or not set(EDITABLE).isdisjoint(main.values()):
                is_ours = True
                found = _rows(rows, side if is_checklist else main, f"{name or path.name}, row")
                yield from filter(None, map(_checked_cell, found)) if is_checklist else found
                break
    if not is_ours:
        raise FirmyError(f"{path} has no table with the column `id` and a field to correct. Edit one that firmy wrote.")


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

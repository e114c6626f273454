"""Reads a table that we exported and the user has edited: its rows of records, and those of the sheet to check.

The sheet to check has a row for each doubtful value, with a cell for a mark: the x by which the user confirms it. A
fingerprint is the checksum that a workbook keeps of each exported cell. A place is a column's index, and "our" columns
are those of the record, as opposed to those copied from the user's input list.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from ...enrichment.corrections import is_allowed
from ...errors import FirmyError
from ...languages import LANGUAGES, field_names, titles_of, words_in
from ...messages import Message
from ...record import ANSWER_PREFIX
from ...sources.lists.delimited import Row, delimited_rows
from ...sources.lists.headers import header_key
from ...sources.lists.workbooks import is_workbook, refuse_other_kinds, sheets
from ...sources.saved.mappings import LINES_ABOVE_HEADER
from ...sources.saved.pages import record_id
from ...sources.saved.records import unguarded
from ...text import digits, fold
from ..columns import answer_column
from ..fingerprints import SHEET, Fingerprints
from ..tables import our_columns
from .records import EDITABLE

_NOT_A_MARK = {"", "0", "no", "ne", "n", "false", "nepravda"}

# What a spreadsheet may make of a cell by itself, which must never become a correction.
_ERROR = re.compile(r"#[^\W\d][\w/]*[!?]|#N/A|#NENÍ_K_DISPOZICI|#NEDOSTUPNÝ|#{3,}|(?:Err|Chyba): ?\d{3}", re.IGNORECASE)
_MONTH = r"(?:led|uno|bre|dub|kve|cer|cvn|cvc|srp|zar|rij|lis|pro|jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)"
_TIME = r"\d{1,2}:\d\d(?::\d\d)?(?: [ap]m)?"
_DATE = rf"\d{{4}}-\d\d-\d\d|\d\d?[./-] ?\d\d?[./-] ?\d{{2,4}}|\d\d?[.-](?:{_MONTH}|[ivx]+)(?:[.-]\d+)?|{_MONTH}[.-]\d+"
_MOMENT = re.compile(rf"(?:{_DATE})(?: {_TIME})?|{_TIME}")
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?e\+\d+")
_NUMBER = re.compile(r"[-+]?[\d .,/]+(?: ?(?:%|kc))?|true|false|pravda|nepravda")
_MOST_DIGITS_SHOWN, _ROUNDED_DIGITS = 11, 6  # a longer number is shown, and saved, in the form 4.20604E+11
# Columns in which a bare number or a truth value is a value like any other.
_NUMERIC = {"company_in", "vat_id", "postcode", "phone", "phones", "bank_accounts", "is_shop"}


class Cell(NamedTuple):
    """One cell of an edited table: a value, or the mark that confirms a value."""

    where: str
    column: str  # our column whose value it holds or, if it is a mark, confirms
    text: str
    is_as_written: bool | None  # None where no fingerprint tells
    sheet: str = ""  # empty on the main sheet; on the sheet to check, "check" for a value and "mark" for its x

    @property
    def key(self) -> str:
        """A text that tells this cell from the other cells about the same field of the record."""
        return f"{self.sheet}:{self.column}"

    @property
    def is_mark(self) -> bool:
        return self.sheet == "mark"


@dataclass(slots=True)
class EditedRow:
    """One row of an edited table, with the texts of our columns."""

    where: str
    id: str
    texts: dict[str, str]  # by our columns' names
    is_marked: bool | None = None  # on the sheet to check: whether its one value is marked as right

    def cells(self, written: Mapping[str, bool]) -> Iterator[Cell]:
        """Yields a cell for each of the row's texts and, on the sheet to check, another for its mark.

        `written` says, by column, whether the text is unchanged since the export.
        """
        sheet = "" if self.is_marked is None else "check"
        for column, text in self.texts.items():
            yield Cell(self.where, column, text, written.get(column), sheet)
            if sheet:
                yield Cell(self.where, column, "x" if self.is_marked else "", not self.is_marked, "mark")


class EditedFile:
    """An edited workbook or CSV, opened to read its rows and fingerprints."""

    def __init__(self, path: Path, asked: Collection[str] = ()) -> None:
        """Opens the file, or raises if it is missing or of another kind.

        `asked` has the names of the questions whose answers the table may show.
        """
        if not path.is_file():
            raise FirmyError(Message("general.missing_file", path=path))
        refuse_other_kinds(path)
        is_book = is_workbook(path)
        # Without links, from which a cell that the user has emptied would be filled again.
        tables = dict(sheets(path, links=False, hidden=SHEET)) if is_book else {"": delimited_rows(path)}
        self.name = path.name
        self.saved_at = _saved_at(path) if is_book else None
        self.prints = Fingerprints(tables.pop(SHEET, iter(())))
        self.key = self.prints.key or f"file {path.name}"  # by which its earlier edits are remembered
        self.rows = _edited_rows(path, tables, self.prints.titles, asked)


def typed_texts(edits: Mapping[str, str]) -> dict[str, str]:
    """Returns the edited texts by column name, without the marks. `edits` has them by `Cell.key`."""
    return {key.partition(":")[2]: text for key, text in edits.items() if not key.startswith("mark:")}


def damage_in(column: str, text: str, written: str | None) -> str | None:
    """Returns why the text may have been changed by a spreadsheet and not by the user, or None.

    `written` is the cell's earlier text if the file is a CSV, all of whose cells a spreadsheet converts on opening.
    """
    folded = fold(text)
    if _ERROR.fullmatch(text):
        return Message("edit.error_value")
    if _MOMENT.fullmatch(folded):
        return Message("edit.date")
    if _ROUNDED.fullmatch(folded) or (written and _lost_digits(text, written)):
        return Message("edit.rounded")
    if written and column not in _NUMERIC and not column.startswith(ANSWER_PREFIX) and _NUMBER.fullmatch(folded):
        return Message("edit.number")
    if written and _lost_letters(text, written):
        return Message("edit.lost_letters")
    return None


def _saved_at(path: Path) -> datetime | None:
    """Returns when the workbook was last saved by its own metadata, which survives copying and uploading, or None."""
    with suppress(BadZipFile, KeyError, ValueError), ZipFile(path) as archive:
        if found := re.search(rb"<dcterms:modified[^>]*>([^<]+)", archive.read("docProps/core.xml")):
            return datetime.fromisoformat(found[1].decode()).astimezone(UTC)
    return None


def _edited_rows(
    path: Path, tables: dict[str, Iterator[Row]], titles: dict[str, str], asked: Collection[str]
) -> Iterator[EditedRow]:
    """Yields the rows of the sheets of companies and of those to check. Raises if the file has neither.

    `tables` has each sheet's rows by its name, and `titles` the header that each of our columns was exported with.
    """
    is_ours = False
    sources = {words_in(language)["sheets"]["sources"] for language in LANGUAGES}
    for name, rows in tables.items():
        if name.rstrip(" 0123456789") in sources:
            continue  # a sheet is loaded whole, and this one has most of a workbook's cells
        for _, header in islice(rows, LINES_ABOVE_HEADER):
            if _is_change_table(header):
                break  # its further columns are the user's own, whatever they are called
            side, main = _side_sheet_columns(header), _main_columns(header, titles, asked)
            if {"id", "company", "address"} <= set(side.values()) or {"field", "method"} <= set(side.values()):
                break  # the branches or the sources, which only repeat the records
            is_checklist = {"id", "field", "value"} <= set(side.values())
            if is_checklist or ("id" in main.values() and any(is_allowed(name, EDITABLE) for name in main.values())):
                is_ours = True
                found = _read_rows(rows, side if is_checklist else main, name or path.name)
                yield from filter(None, (_checklist_row(row, asked) for row in found)) if is_checklist else found
                break
    if not is_ours:
        raise FirmyError(Message("edit.not_our_table", path=path))


def _is_change_table(header: list[str]) -> bool:
    """Returns whether the header is that of a table of changes, in either language."""
    titles = (words_in(language)["changes"] for language in LANGUAGES)
    return any({words[name] for name in ("change", "field", "old", "new")} <= set(header) for words in titles)


def _main_columns(header: list[str], titles: dict[str, str], asked: Collection[str]) -> dict[int, str]:
    """Returns the names of our columns in a sheet of companies, by their places.

    `titles` has the header that each column was exported with, by which it is found wherever the user has moved it.
    """
    places = {name: place for place, name in our_columns(header).items()}
    for column in [ANSWER_PREFIX + name for name in asked if "id" in places]:
        ours = {title for language in LANGUAGES for title in titles_of(column, language)}
        if found := [at for at, title in enumerate(header) if title in ours and at > places["id"]]:
            places[column] = found[-1]
    if titles:
        places = {name: at for name, at in places.items() if header_key(titles.get(name, "")) == header_key(header[at])}
        places |= {name: header.index(title) for name, title in titles.items() if title in header}
    return {place: name for name, place in places.items()}


def _side_sheet_columns(header: list[str]) -> dict[int, str]:
    """Returns, by place, the names of the columns whose headers we use on the side sheets, in either language.

    The side sheets are those of values to check, of branches and of sources.
    """
    known = {header_key(title): name for one in LANGUAGES for name, title in words_in(one)["columns"].items()}
    return {place: known[key] for place, key in enumerate(map(header_key, header)) if key in known}


def _read_rows(rows: Iterator[Row], columns: dict[int, str], sheet: str) -> Iterator[EditedRow]:
    """Yields each row that has an id, with the texts of these columns."""
    for number, row in rows:
        cells = {name: unguarded(row[place]).strip() if place < len(row) else "" for place, name in columns.items()}
        if site := cells.pop("id"):
            yield EditedRow(Message("edit.row", sheet=sheet, row=number), record_id(site), cells)


def _checklist_row(row: EditedRow, asked: Collection[str]) -> EditedRow | None:
    """Turns a row of the sheet to check into one with its field's value and mark, or None for an unknown field."""
    if not (column := field_names().get(header_key(row.texts["field"])) or answer_column(row.texts["field"], asked)):
        return None
    mark = row.texts.get("confirmed", "")  # an error value, such as #N/A, confirms nothing
    return EditedRow(
        row.where, row.id, {column: row.texts["value"]}, mark.lower() not in _NOT_A_MARK and mark[0] != "#"
    )


def _lost_digits(text: str, written: str) -> bool:
    """Returns whether the text is the written number as a spreadsheet rounds it."""
    number, earlier = digits(text), digits(written)
    is_rounded = len(number) == len(earlier) > _MOST_DIGITS_SHOWN and not number[_ROUNDED_DIGITS:].strip("0")
    return is_rounded and abs(int(number[:_ROUNDED_DIGITS]) - int(earlier[:_ROUNDED_DIGITS])) <= 1


def _lost_letters(text: str, written: str) -> bool:
    """Returns whether the text is the written one with its accented letters garbled by a wrong encoding."""
    same_skeleton = re.sub(r"[^ -~]|\?", "", text) == re.sub(r"[^ -~]|\?", "", written)
    return same_skeleton and any(mark in text and mark not in written for mark in "?\ufffdĂĹÄÃÅ")

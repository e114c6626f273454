"""Reads an exported table that the user has edited: its sheet of companies, and its sheet "To check".

"To check" has a row for each doubtful value, with a cell for a mark: the x by which the user confirms the value. A
fingerprint is the checksum that a workbook keeps of each exported cell. "Our" columns show the record, and the others
are copied from the user's input list. `asked` has the names of the user's questions, whose answers are columns too.
`site` is a record's id.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import blake2b
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

import orjson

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
from ..sheets import CUT_MARK, LONGEST_CELL
from ..tables import our_columns
from ..workbook import FINGERPRINT_SHEET, fingerprint
from .records import CONFIRMABLE, EDITABLE

QUOTED_CHARACTERS = 100  # of a cell, in a message

_NOT_A_MARK = {"", "0", "no", "ne", "n", "false", "nepravda"}
_OF_CHANGES = ("change", "field", "old", "new")  # the columns that tell a table of changes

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
        """The cell's sheet and column as one text, such as `check:phones`, under which its edit is stored."""
        return f"{self.sheet}:{self.column}"

    @property
    def is_mark(self) -> bool:
        """Whether this is the cell in which the user confirms a value with an x."""
        return self.sheet == "mark"


class EditedFile:
    """An edited workbook or CSV, and what the user is to be told about its cells."""

    def __init__(self, path: Path) -> None:
        """Opens the file and reads its fingerprints, if it has any. Raises if it is missing or is no table."""
        if not path.is_file():
            raise FirmyError(Message("general.missing_file", path=path))
        refuse_other_kinds(path)
        is_book = is_workbook(path)
        # Hyperlinks are not read, since they would refill a cell that the user has emptied.
        tables = sheets(path, links=False, hidden=FINGERPRINT_SHEET) if is_book else [(path.name, delimited_rows(path))]
        self._sheets = dict(tables)
        self.path, self.saved_at = path, _saved_at(path) if is_book else None
        self.key = f"file {path.name}"  # identifies the file in the store, which keeps its earlier edits
        self.run_label = ""  # empty if the file does not name its run
        self._titles: dict[str, str] = {}  # the header that each of our columns was exported with
        self._fingerprints: defaultdict[str, list[str]] = defaultdict(list)  # by record id, one text for each row
        with suppress(KeyError, StopIteration, IndexError, ValueError, TypeError):  # the sheet is missing or invalid
            self._read_fingerprints(self._sheets.pop(FINGERPRINT_SHEET))
        self._places = {name: place for place, name in enumerate(self._titles)}
        self.cells: defaultdict[str, list[Cell]] = defaultdict(list)  # filled by `read_cells`
        self.times: dict[str, str] = {}  # when each record was crawled, as the file says
        self.notes: list[str] = []  # why single edits are skipped
        self.problems: list[str] = []  # why the whole file is refused

    def read_cells(self, asked: Collection[str], edited_before: Collection[str]) -> None:
        """Reads the table, and keeps in `cells`, by record id, the cells of each row that may hold an edit.

        The rows whose ids are in `edited_before` are kept too, since the user may have restored their cells.
        """
        ignored: Counter[str] = Counter()
        for where, site, texts, is_marked in self._rows(asked):
            if texts.get("crawled_at"):
                self.times[site] = texts["crawled_at"]
            written = self.as_written(site, texts)
            changed = [column for column in texts if not written.get(column)]
            ignored.update(column for column in changed if column in written and not is_allowed(column, EDITABLE))
            if not (is_marked or site in edited_before or any(is_allowed(column, EDITABLE) for column in changed)):
                continue
            cells, sheet = self.cells[site], "" if is_marked is None else "check"
            for column in (column for column in texts if is_allowed(column, CONFIRMABLE)):
                cells.append(Cell(where, column, texts[column], written.get(column), sheet))
                if sheet:
                    cells.append(Cell(where, column, "x" if is_marked else "", not is_marked, "mark"))
        if ignored:
            self.notes.append(Message("edit.ignored_columns", columns=ignored))

    def as_written(self, site: str, texts: Mapping[str, str]) -> dict[str, bool]:
        """Returns, by column, whether each of the `texts` matches a fingerprint of the record, and so is unedited.

        Columns that have no fingerprint are left out.
        """
        written = list(zip_longest(*(row.split(",") for row in self._fingerprints.get(site, ()))))
        return {
            column: place < len(written) and (text and fingerprint(text)) in written[place]
            for column, text in texts.items()
            if written and (place := self._places.get(column)) is not None
        }

    def note(self, cell: Cell, reason: str) -> None:
        """Adds a note that tells the user why this cell's edit was skipped."""
        value = cell.text[:QUOTED_CHARACTERS]
        self.notes.append(Message("edit.note", where=cell.where, column=cell.column, value=value, note=reason))

    def _read_fingerprints(self, rows: Iterator[Row]) -> None:
        """Loads the exported headers, the fingerprints, the run's label and the file's key from the hidden sheet."""
        _, titles, *key = next(rows)[1]
        self._titles = dict(orjson.loads(titles))
        for _, cells in rows:
            site, fingerprints, label, *_ = *cells, "", ""
            self._fingerprints[site].append(fingerprints)
            self.run_label = self.run_label or label
        # Older workbooks store no key, so a hash of the fingerprints identifies their copies.
        self.key = "".join(key[:1]) or blake2b(orjson.dumps(self._fingerprints), digest_size=8).hexdigest()

    def _rows(self, asked: Collection[str]) -> Iterator[tuple[str, str, dict[str, str], bool | None]]:
        """Yields (location for messages, record id, texts by column, is marked) for each row of the table.

        The last item is None outside "To check". Raises if the file has neither that sheet nor one of companies.
        """
        tables = {name: _find_header(name, rows, self._titles, asked) for name, rows in self._sheets.items()}
        if not any(tables.values()):
            raise FirmyError(Message("edit.not_our_table", path=self.path))
        for name, columns in tables.items():
            for number, row in self._sheets[name] if columns else ():
                texts = {column: unguarded(row[at]).strip() if at < len(row) else "" for column, at in columns.items()}
                site, where = texts.pop("id"), Message("edit.row", sheet=name, row=number)
                if site and "field" not in texts:
                    yield where, record_id(site), texts, None
                elif site and (column := _checked_column(texts["field"], asked)):
                    mark = texts.get("confirmed", "")  # an error value, such as #N/A, confirms nothing
                    is_marked = mark.lower() not in _NOT_A_MARK and not mark.startswith("#")
                    yield where, record_id(site), {column: texts["value"]}, is_marked


def damage_in(column: str, text: str, written: str | None) -> str | None:
    """Returns a message if a spreadsheet seems to have mangled the cell's text, as into a date, and otherwise None.

    `written` is the text that was exported. It is given only for a CSV, whose cells a spreadsheet converts on opening.
    """
    folded = fold(text)
    if _ERROR.fullmatch(text):
        return Message("edit.error_value")
    if text.endswith(CUT_MARK) and len(text) > LONGEST_CELL // 4:
        return Message("edit.cut")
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
    """Returns the time of the workbook's last saving from its metadata, which copying does not change, or None."""
    with suppress(BadZipFile, KeyError, ValueError), ZipFile(path) as archive:
        if found := re.search(rb"<dcterms:modified[^>]*>([^<]+)", archive.read("docProps/core.xml")):
            return datetime.fromisoformat(found[1].decode()).astimezone(UTC)
    return None


def _find_header(sheet: str, rows: Iterator[Row], titles: dict[str, str], asked: Collection[str]) -> dict[str, int]:
    """Consumes a sheet's `rows` up to its header, and returns the index of each of our columns by name.

    The result is empty for a sheet that can hold no edits. `titles` has the header that each column was exported with.
    """
    languages = list(map(words_in, LANGUAGES))
    if any(sheet.rstrip(" 0123456789") == words["sheets"]["sources"] for words in languages):
        return {}  # the sheet of sources is large, and reading its header would load all of it
    side_names = {header_key(title): name for words in languages for name, title in words["columns"].items()}
    for _, header in islice(rows, LINES_ABOVE_HEADER):
        if any({words["changes"][name] for name in _OF_CHANGES} <= set(header) for words in languages):
            break  # a table of changes
        side = {side_names[key]: place for place, key in enumerate(map(header_key, header)) if key in side_names}
        if {"id", "company", "address"} <= side.keys() or {"field", "method"} <= side.keys():
            break  # a sheet of branches or of sources
        if {"id", "field", "value"} <= side.keys():
            return side
        main = _company_columns(header, titles, asked)
        if "id" in main and any(is_allowed(name, EDITABLE) for name in main):
            return main
    return {}


def _company_columns(header: list[str], titles: dict[str, str], asked: Collection[str]) -> dict[str, int]:
    """Returns the index of each of our columns, by name, in the header of a sheet of companies.

    `titles` has the header that each column was exported with, so that a column is found wherever the user has moved
    it.
    """
    places = {name: place for place, name in our_columns(header).items()}
    for column in [ANSWER_PREFIX + name for name in asked if "id" in places]:
        ours = {title for language in LANGUAGES for title in titles_of(column, language)}
        if found := [at for at, title in enumerate(header) if title in ours and at > places["id"]]:
            places[column] = found[-1]
    if titles:
        places = {name: at for name, at in places.items() if header_key(titles.get(name, "")) == header_key(header[at])}
    return places | {name: header.index(title) for name, title in titles.items() if title in header}


def _checked_column(title: str, asked: Collection[str]) -> str | None:
    """Returns the name of the column that has this Czech or English title on the sheet "To check", or None."""
    return field_names().get(header_key(title)) or answer_column(title, asked)


def _lost_digits(text: str, written: str) -> bool:
    """Returns whether `text` is the exported long number, `written`, as a spreadsheet rounds it to six digits."""
    number, earlier = digits(text), digits(written)
    is_rounded = len(number) == len(earlier) > _MOST_DIGITS_SHOWN and not number[_ROUNDED_DIGITS:].strip("0")
    return is_rounded and abs(int(number[:_ROUNDED_DIGITS]) - int(earlier[:_ROUNDED_DIGITS])) <= 1


def _lost_letters(text: str, written: str) -> bool:
    """Returns whether `text` is the exported text, `written`, with its accented letters garbled by a wrong encoding."""
    same_skeleton = re.sub(r"[^ -~]|\?", "", text) == re.sub(r"[^ -~]|\?", "", written)
    return same_skeleton and any(mark in text and mark not in written for mark in "?\ufffdĂĹÄÃÅ")

"""Writes the two sheets that give an overview of a run: its changes since the list's previous run, and its summary."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...languages import words_in
from ...messages import worded
from ...record import Company
from ...sources.register.codes import nace_name, staff_limits
from ..changes import Cells, Change, ChangeTable
from ..columns import FOUND_FIELDS
from ..results import ExportRow
from .amounts import OwnCells
from .sheets import Book, Formatted, Sheet, Sheets

CHANGED = "#C6E0B4"  # green

_CHANGE_COLUMNS = len(Change._fields)
# The other columns that show a field's value, or a part of it.
_SHOWN_IN = {"company_address": ["street", "postcode", "city"], "id": ["url"]}


class ChangeSheet:
    """The sheet of changes, in the order of the list, with the companies that are gone at its end."""

    def __init__(self, book: Book, own: Sequence[str], language: str) -> None:
        """Starts the sheet. `own` has the headers of the user's input list, whose cells follow each change."""
        self._table = ChangeTable(own, language)
        self._own_cells = OwnCells(self._table.own)
        self._sheets = Sheets(book, words_in(language)["sheets"]["changes"], self._table.header)
        self._sheets.begin()
        self._gone: list[tuple[Change, Cells]] = []

    def add(self, item: ExportRow) -> None:
        """Writes the changes of one row, and holds back the companies that are gone until `finish`."""
        if item.news:
            self._gone += item.news.gone
            for change in item.news.changes:
                self._write(change, item.cells)

    def finish(self) -> None:
        """Writes the companies that are gone, which `add` held back."""
        for change, cells in self._gone:
            self._write(change, cells)

    def _write(self, change: Change, cells: Cells) -> None:
        texts = self._table.row(change, cells)
        self._sheets.add([*texts[:_CHANGE_COLUMNS], *self._own_cells.typed(texts[_CHANGE_COLUMNS:])])


class Summary:
    """The sheet that counts the rows by status, region, trade, size and what was found."""

    def __init__(self, book: Book, language: str) -> None:
        self._book, self._words = book, words_in(language)
        self.notes: Sequence[str] = ()  # about the run that the changes are compared with
        self._language = language
        self._rows = 0
        self._found: Counter[str] = Counter()
        self._counts: dict[str, Counter[str | None]] = {
            name: Counter() for name in ("status", "region", "trade", "industry", "staff")
        }

    def add(self, company: Company) -> None:
        """Counts one row."""
        self._rows += 1
        self._found.update(name for name in FOUND_FIELDS if getattr(company, name))
        values = {
            "status": company.status,
            "region": company.region,
            "trade": company.register.get("main_nace"),
            "industry": company.industry,
            "staff": company.register.get("staff"),
        }
        for name, value in values.items():
            self._counts[name][str(value) if value else None] += 1

    def write(self) -> None:
        """Writes the sheet: each count with its share of all rows, and then the notes."""
        words = self._words["summary"]
        sheet = Sheet(self._book, self._words["sheets"]["summary"], words["header"], wraps=True)
        for group, label, count in self._lines():
            sheet.add([words[group], label, count, Formatted(count / max(self._rows, 1), "0 %")])
        for note in self.notes:
            sheet.add([self._words["sheets"]["changes"], worded(note, self._language), "", ""])

    def _lines(self) -> Iterator[tuple[str, str, int]]:
        """Yields each line's group, label and number of rows."""
        yield "all", "", self._rows
        for group, counts in self._counts.items():
            stated = [value for value, _ in counts.most_common() if value]
            for value in sorted(stated, key=staff_limits) if group == "staff" else stated:
                yield group, self._label(group, value), counts[value]
            if stated and counts[None]:
                yield group, self._words["summary"]["unstated"], counts[None]
        for name, count in self._found.most_common():
            yield "found", self._words["fields"].get(name, name), count

    def _label(self, group: str, value: str) -> str:
        """Returns the words for a counted value, such as a status or a CZ-NACE code."""
        if group == "trade":
            return f"{value} {nace_name(value) or ''}".strip()
        return str(self._words["values"].get(group, {}).get(value, value))


def changed_columns(item: ExportRow) -> list[str]:
    """Returns our columns whose values in this row have changed since the previous run.

    A field that the user has corrected or confirmed is left out, since its cell shows the user's value.
    """
    columns = []
    for change in item.news.changes if item.news else ():
        if change.field not in (item.decided or ()):
            columns += [change.field, *_SHOWN_IN.get(change.field, ())]
            if change.field in ("phones", "emails") and change.old.split(";")[0] != change.new.split(";")[0]:
                columns.append(change.field.removesuffix("s"))  # the best one
    return columns

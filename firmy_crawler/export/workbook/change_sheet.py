"""The sheet of what has changed since the list's previous run."""

from collections.abc import Sequence

from ...languages import words_in
from ..changes import Cells, Change, ChangeTable
from ..results import ExportRow
from .amounts import OwnCells
from .sheets import Book, Sheets

CHANGED = "#C6E0B4"

_OURS = len(Change._fields)
# The other columns that show a field's value, or a part of it.
_SHOWN_IN = {"company_address": ["street", "postcode", "city"], "id": ["url"]}


class ChangeSheet:
    def __init__(self, book: Book, own: Sequence[str], language: str) -> None:
        self._table = ChangeTable(own, language)
        self._own_cells = OwnCells(self._table.own)
        self._sheets = Sheets(book, words_in(language)["sheets"]["changes"], self._table.header, links=())
        self._sheets.begin()
        self._gone: list[tuple[Change, Cells]] = []

    def add(self, item: ExportRow) -> None:
        if item.news:
            self._gone += item.news.gone
            for change in item.news.changes:
                self._write(change, item.cells)

    def finish(self) -> None:
        for change, cells in self._gone:
            self._write(change, cells)

    def _write(self, change: Change, cells: Cells) -> None:
        texts = self._table.row(change, cells)
        self._sheets.add([*texts[:_OURS], *self._own_cells.typed(texts[_OURS:])])


def changed_columns(item: ExportRow) -> list[str]:
    """Returns the columns of ours whose cells in this row have changed. A corrected cell has not."""
    columns = []
    for change in item.news.changes if item.news else ():
        if change.field not in (item.decided or ()):
            columns += [change.field, *_SHOWN_IN.get(change.field, ())]
            if change.field in ("phones", "emails") and change.old.split(";")[0] != change.new.split(";")[0]:
                columns.append(change.field.removesuffix("s"))  # the best one
    return columns

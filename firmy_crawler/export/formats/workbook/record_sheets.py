"""Shares a run's rows out among the sheets of a workbook."""

from collections.abc import Sequence
from dataclasses import astuple, fields

from ....enrichment.comparison import read_row
from ....enrichment.doubts import SURE, UNCERTAIN, Doubt
from ....languages import titles_of, words_in
from ....record import ANSWER_PREFIX, Branch, Company
from ....sources.places.credit import GEOGRAPHY
from ...cells import cell_text, one_line, writer_of
from ...columns import credits_of
from ...results import ExportRow
from ...tables import Table
from .amounts import OwnCells, moment_in
from .checklist import UNSURE, Checklist, colour_of
from .fingerprints import FingerprintSheet
from .sheets import Book, Sheet, Sheets, Value

SOURCES_HEADER = ["id", "field", "value", "page", "text", "method", "confidence"]
BRANCHES_HEADER = ["id", "company", *(field.name for field in fields(Branch))]

_LINKED = {"url", "email", "emails", "facebook", "instagram", "twitter", "linkedin", "youtube", "listing_urls"}
# The other columns that show a field's value, or a part of it.
_SHOWN_IN = {"phones": "phone", "emails": "email"}


class RecordSheets:
    def __init__(self, book: Book, table: Table, language: str, *, branches: bool, sources: bool) -> None:
        self._book, self._credits = book, set[str]()
        self._table, self._language, self._words = table, language, words_in(language)
        own = len(table.own)
        self._own_places = {name: place for place, name in enumerate(table.own)}
        self._places = {name: place for place, name in enumerate(table.columns, own)}
        self._fields = {*table.columns, *(field for field, column in _SHOWN_IN.items() if column in self._places)}
        self._founded_at = self._places.get("register_founded_on")
        self._own_cells = OwnCells(table.own)

        def sheets(name: str, header: list[str], linked: str, plain: Sequence[str] = ()) -> Sheets:
            titles = [self._words["columns"][column] for column in header]
            return Sheets(
                book, self._words["sheets"][name], titles, [header.index(linked)], plain=[*map(header.index, plain)]
            )

        links = [*range(own), *(self._places[name] for name in _LINKED & self._places.keys())]
        self.main = Sheet(book, self._words["sheets"]["companies"], table.header, links=links, users=own)
        self._checklist = Checklist(book, language)
        self._branches = sheets("branches", BRANCHES_HEADER, "emails")
        self._has_branches = branches or "branches" in self._places
        if self._has_branches:
            self._branches.begin()
        self._sources = sheets("sources", SOURCES_HEADER, "page", ["id", "field", "page", "method", "confidence"])
        self._has_sources = sources
        if sources:
            self._sources.begin()
        self._fingerprints = FingerprintSheet(book, dict(zip(table.columns, table.header[own:], strict=True)))

    def add(self, item: ExportRow) -> None:
        company, doubts = item.shown, item.doubts()
        texts = self._table.record_cells(company, doubts)
        row: list[Value] = [*self._own_cells.typed(self._table.own_cells(item.cells)), *texts]
        if self._founded_at is not None:
            row[self._founded_at] = moment_in(str(row[self._founded_at])) or row[self._founded_at]
        doubts = [doubt for doubt in doubts if doubt.field in self._fields or (self._table.compares and doubt.columns)]
        self.main.add(row, self._fills(company, doubts))
        self._fingerprints.add(one_line(company.id), texts, item.run)
        if doubts:
            name = company.company_name or company.trade_name or read_row(item.cells or {}).name or ""
            for doubt in _one_a_cell(doubts):
                is_withheld = not self._own_places.keys() >= set(doubt.columns)  # a column that was not asked for
                self._checklist.add(company, name, doubt._replace(theirs="") if is_withheld else doubt)
        if not item.repeated:
            self._credits.update(credits_of(company))
            if self._has_sources:
                self._add_sources(company)
            for branch in company.branches if self._has_branches else ():
                values = company.id, company.company_name or company.trade_name, *astuple(branch)
                self._branches.add([one_line(cell_text(value, self._language)) for value in values])

    def finish(self) -> None:
        self._checklist.write()
        credits = [*sorted(self._credits), GEOGRAPHY]
        self._book.workbook.set_properties({"comments": " ".join(credits)})
        if self._credits:
            title = self._words["sheets"]["credit"]
            sheet = Sheet(self._book, title, [title], links=())
            for credit in credits:
                sheet.add([credit])

    def _fills(self, company: Company, doubts: list[Doubt]) -> dict[int, str]:
        """Where a cell has several doubts, the weightiest gives its colour."""
        is_partial = company.status in ("partial", "pending") and "status" in self._places
        fills = {self._places["status"]: UNSURE} if is_partial else {}
        for doubt in reversed(doubts):
            columns = [doubt.field]
            if best := _SHOWN_IN.get(doubt.field):
                firsts = getattr(company, doubt.field)[:1]
                doubtful = [entry.value for entry in company.evidence.get(doubt.field, ()) if entry.confidence < SURE]
                columns += [best] * (
                    doubt.kind not in UNCERTAIN or not firsts or any(first in doubtful for first in firsts)
                )
            places = [self._places.get(column) for column in columns] + list(map(self._own_places.get, doubt.columns))
            fills |= {place: colour_of(doubt) for place in places if place is not None}
        return fills

    def _add_sources(self, company: Company) -> None:
        language = self._language
        for field, entries in company.evidence.items():
            for entry in entries if field in self._fields and field != "to_check" else ():
                title = titles_of(field, language)[0]
                value, method = writer_of(field, language)(entry.value), writer_of("method", language)(entry.method)
                printed = entry.sentence if field.startswith(ANSWER_PREFIX) else entry.text
                texts = [company.id, title, value, entry.page, printed, method]
                if not "".join(texts).isprintable():
                    texts = list(map(one_line, texts))
                self._sources.add([*texts, round(entry.confidence, 2)])


def _one_a_cell(doubts: list[Doubt]) -> list[Doubt]:
    """That a value is not certain goes without saying, once it differs from something."""
    contradicted = {doubt.field for doubt in doubts if doubt.kind not in UNCERTAIN}
    return [doubt for doubt in doubts if doubt.kind not in UNCERTAIN or doubt.field not in contradicted]

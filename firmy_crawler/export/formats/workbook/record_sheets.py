"""Shares a run's rows out among the sheets of a workbook."""

from collections.abc import Sequence
from dataclasses import astuple, fields

from ....languages import titles_of, words_in
from ....messages import worded
from ....record import ANSWER_PREFIX, Branch, Company
from ....sources.places.credit import GEOGRAPHY
from ...cells import cell_text, one_line, writer_of
from ...columns import credits_of, name_of
from ...results import ExportRow
from .amounts import OwnCells, moment_in
from .checklist import Checklist
from .fingerprints import FingerprintSheet
from .layout import Layout
from .sheets import Book, Sheet, Sheets, Value

SOURCES_HEADER = ["id", "field", "value", "page", "text", "method", "confidence"]
BRANCHES_HEADER = ["id", "company", *(field.name for field in fields(Branch))]

_LINKED = {"url", "email", "emails", "facebook", "instagram", "twitter", "linkedin", "youtube", "listing_urls"}


class RecordSheets:
    def __init__(self, book: Book, layout: Layout, *, sources: bool) -> None:
        table, places = layout.table, layout.places
        self._book, self._credits = book, set[str]()
        self._layout, self._language, self._words = layout, table.language, words_in(table.language)
        self._founded_at = places.get("register_founded_on")
        self._own_cells = OwnCells(table.own)

        def sheets(name: str, header: list[str], linked: str, plain: Sequence[str] = ()) -> Sheets:
            titles = [self._words["columns"][column] for column in header]
            return Sheets(
                book, self._words["sheets"][name], titles, [header.index(linked)], plain=[*map(header.index, plain)]
            )

        users = set(layout.own_places.values())
        links = [*users, *(places[name] for name in _LINKED & places.keys())]
        title = self._words["sheets"]["companies"]
        self.main = Sheet(book, title, layout.header, links=links, users=users, folded=layout.folded)
        self._checklist = Checklist(book, table.language)
        self._branches = sheets("branches", BRANCHES_HEADER, "emails")
        self._has_branches = not table.is_chosen or "branches" in places
        if self._has_branches:
            self._branches.begin()
        self._sources = sheets("sources", SOURCES_HEADER, "page", ["id", "field", "page", "method", "confidence"])
        self._has_sources = sources
        if sources:
            self._sources.begin()
        self._fingerprints = FingerprintSheet(book, {name: layout.header[at] for name, at in places.items()})

    def add(self, item: ExportRow) -> None:
        company, doubts, layout = item.shown, item.doubts(), self._layout
        texts = layout.table.record_cells(company, doubts, item.cells)
        row: list[Value] = layout.arranged([*self._own_cells.typed(layout.table.own_cells(item.cells)), *texts])
        if self._founded_at is not None:
            row[self._founded_at] = moment_in(str(row[self._founded_at])) or row[self._founded_at]
        doubts, name = layout.shown_doubts(doubts), name_of(company, item.cells)
        self.main.add(row, layout.fills(company, doubts))
        self._fingerprints.add(one_line(company.id), texts, item.run)
        self._checklist.add(company, name, doubts)
        if not item.repeated:
            self._credits.update(credits_of(company))
            if self._has_sources:
                self._add_sources(company)
            for branch in company.branches if self._has_branches else ():
                values = company.id, name, *astuple(branch)
                self._branches.add([one_line(cell_text(value, self._language)) for value in values])

    def finish(self) -> None:
        self._checklist.write()
        credits = [worded(credit, self._language) for credit in (*sorted(self._credits), GEOGRAPHY)]
        self._book.workbook.set_properties({"comments": " ".join(credits)})
        if self._credits:
            title = self._words["sheets"]["credit"]
            sheet = Sheet(self._book, title, [title], links=())
            for credit in credits:
                sheet.add([credit])

    def _add_sources(self, company: Company) -> None:
        language = self._language
        for field, entries in company.evidence.items():
            for entry in entries if field in self._layout.fields and field != "to_check" else ():
                title = titles_of(field, language)[0]
                value, method = writer_of(field, language)(entry.value), writer_of("method", language)(entry.method)
                printed = entry.sentence if field.startswith(ANSWER_PREFIX) else entry.text
                texts = [company.id, title, value, entry.page, printed, method]
                if not "".join(texts).isprintable():
                    texts = list(map(one_line, texts))
                self._sources.add([*texts, round(entry.confidence, 2)])

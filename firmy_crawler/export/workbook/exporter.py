"""Writes the XLSX workbook, sharing a run's rows out among its sheets."""

from collections.abc import Sequence
from dataclasses import astuple, fields
from typing import IO, Any

from ...languages import titles_of, words_in
from ...messages import worded
from ...record import ANSWER_PREFIX, Branch, Company
from ...sources.places.place import GEOGRAPHY
from ..cells import cell_text, one_line, writer_of
from ..columns import credits_of, name_of
from ..formats.exporters import Cell, TableExporter
from ..results import ExportRow
from ..tables import Table
from .amounts import OwnCells, moment_in
from .checklist import Checklist
from .fingerprints import FingerprintSheet
from .layout import Layout, workbook_columns
from .overviews import CHANGED, ChangeSheet, Summary, changed_columns
from .sheets import MOST_ROWS, Book, Sheet, Sheets, Value

SOURCES_HEADER = ["id", "field", "value", "page", "text", "method", "confidence"]
BRANCHES_HEADER = ["id", "company", *(field.name for field in fields(Branch))]

_LINKED = {"url", "email", "emails", "facebook", "instagram", "twitter", "linkedin", "youtube", "listing_urls"}


class WorkbookExporter(TableExporter):
    """Writes records to a workbook of several sheets, or any other table to a single plain sheet."""

    most_rows = MOST_ROWS
    appendable = False
    shows_news = True
    has_sources = True

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **options)
        self._book = Book()
        self._records: RecordSheets | None = None
        self._plain: Sheet | None = None
        # A workbook of chosen columns must not tell about the others.
        self._summary = None if self.choice else Summary(self._book, self.language)

    def default_columns(self, first: ExportRow | None) -> list[str]:
        return workbook_columns(first)

    def begin_table(self, table: Table, first: ExportRow | None) -> None:
        """Creates the sheets for records, and one of changes if the first row was compared with a previous run."""
        # A workbook of chosen columns must not tell of changes in the others.
        news = first.news if first and not self.choice else None
        self._records = RecordSheets(self._book, Layout(table, first), sources=self.has_sources, has_news=bool(news))
        if news and self._summary:
            self._summary.notes = news.notes

    def write_header(self, header: Sequence[str]) -> None:
        """Starts the single sheet of a table that is not of records."""
        self._plain = Sheet(self._book, words_in(self.language)["sheets"]["companies"], header)

    def write_row(self, row: Sequence[Cell]) -> None:
        """Adds a row to the single sheet of a table that is not of records. Raises if the sheet is full."""
        assert self._plain
        self.check_size(self._plain.rows + 1)
        self._plain.add(row)

    def write_result(self, table: Table, item: ExportRow) -> None:
        """Writes one company's row to the sheets of records, and counts it for the summary sheet."""
        assert self._records
        self.check_size(self._records.main.rows + 1)
        self._records.add(item)
        if self._summary:
            self._summary.add(item.shown)

    def finish_exporting(self) -> None:
        super().finish_exporting()
        if self._records:
            if self._summary:
                self._summary.write()
            self._records.finish()
        self._book.save(self.file)


class LeanWorkbookExporter(WorkbookExporter):
    """Leaves out the sheet of sources, which has most of a workbook's cells."""

    has_sources = False


class RecordSheets:
    """The sheets that get rows for each record: companies, changes, to check, branches, sources, fingerprints."""

    def __init__(self, book: Book, layout: Layout, *, sources: bool, has_news: bool) -> None:
        """Creates the sheets. `sources` asks for the sheet of evidence, and `has_news` for the sheet of changes."""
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
        self.main.worksheet.write_comment(0, 0, self._words["colours"], {"x_scale": 2.5, "y_scale": 1.5})
        self._changes = ChangeSheet(book, table.own, table.language) if has_news else None
        self._checklist = Checklist(book, table.language, marks_new=has_news)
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
        """Writes one row of the list to every sheet. A record's branches and sources are written only once."""
        company, doubts, layout = item.shown, item.doubts(), self._layout
        texts = layout.table.record_cells(company, doubts, item.cells)
        row: list[Value] = layout.arranged([*self._own_cells.typed(layout.table.own_cells(item.cells)), *texts])
        if self._founded_at is not None:
            row[self._founded_at] = moment_in(str(row[self._founded_at])) or row[self._founded_at]
        doubts, name = layout.shown_doubts(doubts), name_of(company, item.cells)
        changed = {layout.places[column]: CHANGED for column in changed_columns(item) if column in layout.places}
        self.main.add(row, layout.fills(company, doubts) | changed)
        if self._changes:
            self._changes.add(item)
        self._fingerprints.add(one_line(company.id), texts, item.run)
        self._checklist.add(company, name, doubts, item.news.old_doubts if item.news else ())
        if not item.repeated:
            self._credits.update(credits_of(company))
            if self._has_sources:
                self._add_sources(company)
            for branch in company.branches if self._has_branches else ():
                values = company.id, name, *astuple(branch)
                self._branches.add([one_line(cell_text(value, self._language)) for value in values])

    def finish(self) -> None:
        """Writes what had to wait for the last row.

        That is the companies that are gone since the previous run, the values to check, and the data's attributions.
        """
        if self._changes:
            self._changes.finish()
        self._checklist.write()
        credits = [worded(credit, self._language) for credit in (*sorted(self._credits), GEOGRAPHY)]
        self._book.workbook.set_properties({"comments": " ".join(credits)})
        if self._credits:
            title = self._words["sheets"]["credit"]
            sheet = Sheet(self._book, title, [title])
            for credit in credits:
                sheet.add([credit])

    def _add_sources(self, company: Company) -> None:
        """Writes a row of evidence for each value in the workbook's columns."""
        language = self._language
        for field, entries in company.evidence.items():
            if field not in self._layout.fields or field == "to_check":
                continue
            for entry in entries:
                title = titles_of(field, language)[0]
                value, method = writer_of(field, language)(entry.value), writer_of("method", language)(entry.method)
                printed = entry.sentence if field.startswith(ANSWER_PREFIX) else entry.text
                texts = [company.id, title, value, entry.page, printed, method]
                self._sources.add([*map(one_line, texts), round(entry.confidence, 2)])

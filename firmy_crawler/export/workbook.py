"""Writes the XLSX workbook, with sheets of companies, changes, values to check, branches and sources, and a summary.

A doubt is one reason to check one field. A row's news is what has changed since the previous run of its input list.

A hidden sheet has a fingerprint, or checksum, of each cell of a record, by which `firmy correct` finds the edited
cells. Comparing with the store would not do: it may have changed since, and a user's pipeline may have changed the
record.
"""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import astuple, fields
from itertools import compress
from secrets import token_hex
from typing import Any
from zlib import crc32

import orjson

from ..enrichment.doubts import Doubt
from ..languages import titles_of, words_in
from ..messages import worded
from ..record import ANSWER_PREFIX, Branch, Company
from ..sources.places.place import GEOGRAPHY
from ..sources.register.codes import nace_name, staff_limits
from ..store.runs import Run
from .amounts import CellParser, Formatted, Value, date_in
from .cells import cell_text, one_line, without_controls, writer_of
from .columns import name_of
from .exporters import Exporter, Rows
from .layout import CHANGED, CHECK_HEADER, Layout, colour_of
from .results import FOUND_FIELDS, Cells, Change, ExportRow, credits_of, found_values
from .sheets import MOST_ROWS, Book, Sheet, cut_to_fit
from .tables import ChangeTable

FINGERPRINT_SHEET = "Fingerprints"
SOURCES_HEADER = ["id", "field", "value", "page", "text", "method", "confidence"]
BRANCHES_HEADER = ["id", "company", *(field.name for field in fields(Branch))]

_LINKED = {"url", "email", "emails", "facebook", "instagram", "twitter", "linkedin", "youtube", "listing_urls"}
_PLAIN_SOURCES = {place for place, name in enumerate(SOURCES_HEADER) if name not in ("value", "text")}
_COUNTED = ("status", "region", "trade", "industry", "staff")  # what the summary counts the rows by


class WorkbookExporter(Exporter):
    """Writes records to a workbook of several sheets, or any other table to a single plain sheet."""

    is_table = True
    most_rows = MOST_ROWS
    appendable = False
    shows_news = True
    has_sources = True

    def start_exporting(self) -> None:
        """Creates an empty workbook. Its sheets are added at the first row, which determines their columns."""
        self._book, self._words = Book(), words_in(self.language)
        self._rows = 0
        self._credits: set[str] = set()
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)  # for the summary, by group and value

    def export_item(self, row: ExportRow) -> None:
        """Writes one row of the list to every sheet. A record's branches and sources are written only once."""
        if not self._rows:
            self._start_sheets(row)
        self._rows += 1
        self.check_size(self._rows)
        company, doubts, layout = row.shown, row.doubts(), self._layout
        texts = layout.record_cells(row, doubts)
        cells: list[Value] = layout.arranged([*self._parser.parse_row(layout.own_cells(row)), *texts])
        if (founded := layout.places.get("register_founded_on")) is not None:
            cells[founded] = date_in(str(cells[founded])) or cells[founded]
        self._companies.add(cells, layout.fills(row, doubts))
        label = run_label(row.run) if row.run and self._rows == 1 else ""
        self._fingerprints.add([one_line(company.id), ",".join([text and fingerprint(text) for text in texts]), label])
        for doubt, line in layout.rows_to_check(row, doubts):
            self._queue_doubt(row, doubt, line)
        if row.news and self._changes:
            for change in row.news.changes:
                self._add_change(self._changes, change, row.cells)
        self._count(company)
        if not row.repeated:
            self._credits.update(credits_of(company))
            self._add_sources_and_branches(company, row.cells)

    def finish_exporting(self) -> None:
        """Writes the summary, the gone companies, the values to check and the credits, and saves the workbook."""
        if not self._rows:
            self._start_sheets(None)
        if not self.fields_to_export:  # the summary would reveal columns that the user left out
            self._write_summary()
        if self._changes and self._news:
            for change, cells in self._news.gone:
                self._add_change(self._changes, change, cells)
        self._write_checklist()
        credits = [worded(credit, self.language) for credit in (*sorted(self._credits), GEOGRAPHY)]
        self._book.workbook.set_properties({"comments": " ".join(credits)})
        if self._credits:
            sheet = self._new_sheet("credit", [self._words["sheets"]["credit"]])
            for credit in credits:
                sheet.add([credit])
        self._book.save(self.file)

    def write_table(self, header: Sequence[str], rows: Rows) -> None:
        """Writes the whole workbook as one plain sheet. Raises if the rows do not fit on it."""
        self.start_exporting()
        sheet = self._new_sheet("companies", header)
        for row in rows:
            self.check_size(sheet.rows + 1)
            sheet.add([without_controls(cell) if isinstance(cell, str) else cell for cell in row])
        self._book.save(self.file)

    def _new_sheet(self, name: str, header: Sequence[str], **options: Any) -> Sheet:
        """Adds and returns a sheet whose title is the translation of `name`. The `options` go to `Sheet`."""
        return Sheet(self._book, self._words["sheets"][name], header, **options)

    def _translated_sheet(self, name: str, columns: list[str], linked: str, **options: Any) -> Sheet:
        """Adds and returns a sheet with `name` and `columns` translated, and with hyperlinks in the column `linked`."""
        header = [self._words["columns"][column] for column in columns]
        return self._new_sheet(name, header, links={columns.index(linked)}, **options)

    def _start_sheets(self, first: ExportRow | None) -> None:
        """Creates the sheets. The first row, if any, determines their columns and whether there is one of changes."""
        self._layout = layout = Layout(first, self.language, self.fields_to_export, self.own_columns)
        self._news = first.news if first and not layout.is_chosen else None
        self._parser, self._change_parser = CellParser(layout.own), CellParser(layout.own)
        self._change_table = ChangeTable(layout.own, self.language)
        users = set(layout.own_places.values())
        links = users | {layout.places[name] for name in _LINKED & layout.places.keys()}
        self._companies = self._new_sheet("companies", layout.header, links=links, users=users, folded=layout.folded)
        self._companies.worksheet.write_comment(0, 0, self._words["colours"], {"x_scale": 2.5, "y_scale": 1.5})
        self._changes = self._new_sheet("changes", self._change_table.header) if self._news else None
        checked = [*CHECK_HEADER, "is_new"] if self._news else CHECK_HEADER
        self._checklist = self._translated_sheet("check", checked, "page", wraps=True)
        self._branches = self._sources = None
        if not layout.is_chosen or "branches" in layout.places:
            self._branches = self._translated_sheet("branches", BRANCHES_HEADER, "emails")
        if self.has_sources:
            self._sources = self._translated_sheet("sources", SOURCES_HEADER, "page", plain=_PLAIN_SOURCES)
        titles = orjson.dumps({name: layout.header[place] for name, place in layout.places.items()}).decode()
        self._fingerprints = Sheet(self._book, FINGERPRINT_SHEET, ["id", titles, f"key {token_hex(8)}"])
        self._fingerprints.worksheet.hide()
        # SQLite keeps an unnamed database in a temporary file, so any number of doubts can be sorted.
        self._doubts = sqlite3.connect("", check_same_thread=False)
        self._doubts.execute("CREATE TABLE doubts (is_old, kind, weight, confidence, colour, cells)")

    def _add_change(self, sheet: Sheet, change: Change, cells: Cells) -> None:
        """Writes one line to the sheet of changes, followed by the user's `cells` about that company."""
        texts = self._change_table.row(change, cells)
        sheet.add([*texts[: len(change)], *self._change_parser.parse_row(texts[len(change) :])])

    def _add_sources_and_branches(self, company: Company, cells: Cells) -> None:
        """Writes a row for each piece of evidence about the workbook's columns, and a row for each branch."""
        language, write_method = self.language, writer_of("method", self.language)
        for field, entries in company.evidence.items():
            if self._sources and field in self._layout.fields and field != "to_check":
                title, write = titles_of(field, language)[0], writer_of(field, language)
                for entry in entries:
                    printed = entry.sentence if field.startswith(ANSWER_PREFIX) else entry.text
                    texts = [company.id, title, write(entry.value), entry.page, printed, write_method(entry.method)]
                    self._sources.add([*map(one_line, texts), round(entry.confidence, 2)])
        if self._branches:
            for branch in company.branches:
                values = company.id, name_of(company, cells), *astuple(branch)
                self._branches.add([one_line(cell_text(value, language)) for value in values])

    def _queue_doubt(self, row: ExportRow, doubt: Doubt, line: list[str | float]) -> None:
        """Saves a doubt's `line` for the sheet "To check" in a temporary table, to be sorted after the last row."""
        is_old = bool(row.news and (doubt.field, doubt.kind) in row.news.old_doubts)
        entry = is_old, *doubt.rank, colour_of(doubt), orjson.dumps(line)
        self._doubts.execute("INSERT INTO doubts VALUES (?, ?, ?, ?, ?, ?)", entry)

    def _write_checklist(self) -> None:
        """Fills the sheet "To check" with the queued doubts: the new doubts first, and then by importance."""
        query = """
            SELECT min(is_old), colour, cells FROM doubts GROUP BY cells
            ORDER BY min(is_old), kind, weight, confidence, min(rowid)
        """
        with closing(self._doubts):
            for is_old, colour, cells in self._doubts.execute(query):
                line, fills = orjson.loads(cells), {CHECK_HEADER.index("value"): colour}
                if self._news:
                    line.append("" if is_old else self._words["values"]["answers"]["true"])
                    fills |= {} if is_old else {CHECK_HEADER.index("id"): CHANGED}
                self._checklist.add(line, fills)

    def _count(self, company: Company) -> None:
        """Adds a row's status, region, trade, size and filled fields to the counts for the summary sheet."""
        register = company.register
        values = company.status, company.region, register.get("main_nace"), company.industry, register.get("staff")
        for group, value in zip(_COUNTED, values, strict=True):
            if value:
                self._counts[group][str(value)] += 1
        self._counts["found"].update(compress(FOUND_FIELDS, found_values(company)))

    def _write_summary(self) -> None:
        """Writes the sheet that counts the rows by status, region, trade, size and what was found."""
        words, lines = self._words["summary"], [("all", "", self._rows)]
        for group in _COUNTED:
            counts, labels = self._counts[group], self._words["values"].get(group, {})
            values = [value for value, _ in counts.most_common()]
            for value in sorted(values, key=staff_limits) if group == "staff" else values:
                label = f"{value} {nace_name(value) or ''}".strip() if group == "trade" else labels.get(value, value)
                lines.append((group, label, counts[value]))
            if 0 < counts.total() < self._rows:
                lines.append((group, words["unstated"], self._rows - counts.total()))
        lines += [("found", self._words["fields"][name], count) for name, count in self._counts["found"].most_common()]
        sheet = self._new_sheet("summary", words["header"], wraps=True)
        for group, label, count in lines:
            sheet.add([words[group], label, count, Formatted(count / max(self._rows, 1), "0 %")])
        for note in self._news.notes if self._news else ():
            sheet.add([self._words["sheets"]["changes"], worded(note, self.language), "", ""])


class LeanWorkbookExporter(WorkbookExporter):
    """Leaves out the sheet of sources, which has most of a workbook's cells."""

    has_sources = False


def fingerprint(text: str) -> str:
    """Returns the CRC-32 of the text as its cell holds it, without surrounding spaces, in hexadecimal."""
    return format(crc32(cut_to_fit(text).strip().encode()), "x")


def run_label(run: Run) -> str:
    """Returns the text by which a workbook names its run: the number, and the start time to tell stores apart."""
    return f"run {run.id} of {run.started_at.isoformat()}"

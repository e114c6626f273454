"""Turns the edited cells of a table into corrections: all of them, or none."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from ...errors import FirmyError
from ...languages import LANGUAGES
from ...record import Company
from ...store.corrections import Correction, keep_corrections
from ...store.database import Store
from ...store.reading.results import BATCH, ROW_PREFIX, crawl_times
from ...store.runs import Run, get_run, list_runs
from ...text import digits, squeeze
from ..cells import SEPARATOR, cell_text, one_line, writer_of
from ..columns import GETTERS
from ..joining import RunExport
from .reading import EditedFile, EditedRow
from .records import EDITABLE, PARTS, Correctable, records_of

MOST_PROBLEMS_SHOWN = 20
ROWS_FOR_RUN = 50


@dataclass(slots=True)
class Taken:
    corrected: list[Correction] = field(default_factory=list)
    confirmed: list[Correction] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # on edits that could not be taken


def take_edits(store: Store, run: Run | None, path: Path) -> Taken:
    """`run` is the one that the table shows. By default its crawl times tell."""
    edits = _Edits(path)
    shown = run or _run_shown(store, edits, path)
    ids = list(edits.rows)
    for start in range(0, len(ids), BATCH):
        some = ids[start : start + BATCH]
        records = records_of(store, shown, some)
        corrected = [site for site, record in records.items() if record.earlier]
        rows = RunExport(store, shown, corrected=False).results(only=corrected)
        uncorrected = {row.company.id: row.company for row in rows if not row.repeated}
        for site in some:
            if record := records.get(site):
                edits.take(site, record, uncorrected.get(record.company.id, record.company), trusted=bool(run))
            else:
                edits.taken.notes.append(f"{edits.rows[site][0].where}: run {shown.id} has no record of {site}.")
    if problems := edits.problems:
        more = [f"and {len(problems) - MOST_PROBLEMS_SHOWN:,} more"] * (len(problems) > MOST_PROBLEMS_SHOWN)
        raise FirmyError("\n".join([f"nothing was taken from {path}.", *problems[:MOST_PROBLEMS_SHOWN], *more]))
    keep_corrections(store, [*edits.taken.corrected, *edits.taken.confirmed])
    return edits.taken


class _Edits:
    """A workbook's fingerprints tell its edited cells. In a file without them, those that differ from the run are."""

    def __init__(self, path: Path) -> None:
        self.taken = Taken()
        self.problems: list[str] = []
        self.rows: defaultdict[str, list[EditedRow]] = defaultdict(list)  # those that may hold an edit
        self.times: dict[str, str] = {}
        self.is_certain = True
        file = EditedFile(path)
        self._prints = file.prints
        ignored: Counter[str] = Counter()
        for row in file.rows:
            if row.cells.get("crawled_at") and len(self.times) < ROWS_FOR_RUN:
                self.times[row.id] = row.cells["crawled_at"]
            written = self._prints.as_written(row.id, row.cells)
            ignored.update(name for name, same in written.items() if same is False and name not in EDITABLE)
            if row.confirmed or not all(written.get(name) for name in row.cells if name in EDITABLE):
                self.rows[row.id].append(row)
                self.is_certain &= bool(written)
        if ignored:
            self.taken.notes.append(f"Edits in {', '.join(ignored)} were not taken, as these cannot be corrected.")

    def take(self, site: str, record: Correctable, uncorrected: Company, *, trusted: bool) -> None:
        texts: dict[str, str] = {}
        for row in self.rows[site]:
            for column, text in self._edited(row, record, uncorrected, trusted):
                if PARTS.get(column) == "company_address":  # its parts make sense only together
                    texts[column] = text
                    continue
                try:
                    values = record.values({column: text})
                except FirmyError as error:
                    self.problems.append(f"{row.where}, {column}: {error}")
                    continue
                if column in texts and record.values({column: texts[column]}) != values:
                    self.problems.append(f"{row.where}, {column}: another row of {site} says “{texts[column][:100]}”.")
                elif all(value != getattr(record.company, name) for name, value in values.items()):
                    texts[column] = text
        where = self.rows[site][0].where
        try:
            values = {name: new for name, new in record.values(texts).items() if new != getattr(record.company, name)}
            self.taken.corrected += [record.correction(name, value) for name, value in values.items()]
            marked = {PARTS.get(column, column): column for column in self._confirmed(site, record)}
            self.taken.confirmed += [record.confirmation(marked[name]) for name in marked if name not in values]
        except FirmyError as error:
            self.problems.append(f"{where}: {error}")

    def _edited(
        self, row: EditedRow, record: Correctable, uncorrected: Company, trusted: bool
    ) -> Iterator[tuple[str, str]]:
        written = self._prints.as_written(row.id, row.cells)
        time = row.cells.get("crawled_at")
        for column, text in row.cells.items():
            if column not in EDITABLE or written.get(column) or _shows(text, column, record.company):
                continue
            if column not in written:
                # In a table that somebody typed, an empty cell says nothing.
                if (not text and time is None) or _is_a_spelling_of(text, column, record, uncorrected):
                    continue
                if time is not None and not trusted and not _same_time(time, record.company.crawled_at):
                    self.problems.append(f"{row.where}: {row.id} was crawled again since. Export it anew.")
                    return
            if column in ("phone", "email") and not self._still_best(row, column, record.company):
                # The value that the user struck out is gone already, so no other may go in its place.
                column, text = PARTS[column], SEPARATOR.join([text, *getattr(record.company, PARTS[column])])
            yield column, text

    def _still_best(self, row: EditedRow, column: str, company: Company) -> bool:
        best = GETTERS[column](company) or ""
        listed = row.cells.get(PARTS[column], best).partition(";")[0]
        return self._prints.as_written(row.id, {column: best}).get(column, listed.lstrip("+") == best.lstrip("+"))

    def _confirmed(self, site: str, record: Correctable) -> Iterator[str]:
        """A mark holds for the value that stands beside it."""
        for row in self.rows[site]:
            yield from (column for column in row.confirmed if _shows(row.cells[column], column, record.company))


def _shows(text: str, column: str, company: Company) -> bool:
    value = GETTERS[column](company) if column in GETTERS else None
    if text == cell_text(value):
        return True
    if column in ("postcode", "company_in"):  # which a spreadsheet may have made numbers of
        return bool(value) == bool(text) and digits(text).lstrip("0") == digits(value or "").lstrip("0")
    return any(squeeze(text) == squeeze(one_line(writer_of(column, language)(value))) for language in LANGUAGES)


def _is_a_spelling_of(text: str, column: str, record: Correctable, uncorrected: Company) -> bool:
    """Of the value before any correction, which a table from before that correction still shows."""
    if _shows(text, column, uncorrected):
        return True
    name = PARTS.get(column, column)
    try:
        return bool(record.values({column: text}, uncorrected)[name] == getattr(uncorrected, name))
    except FirmyError:
        return False


def _same_time(text: str, crawled_at: str | None) -> bool:
    """Also where a spreadsheet has dropped the zone, or a script has changed it."""
    with suppress(ValueError):
        if datetime.fromisoformat(text) == datetime.fromisoformat(crawled_at or ""):
            return True
    return digits(text)[:14] == digits(crawled_at or "")[:14]


def _run_shown(store: Store, edits: _Edits, path: Path) -> Run:
    """Last week's table must not be compared with this week's run, or each change of a site would pass for an edit."""
    votes = Counter(run for run, site, time in crawl_times(store, edits.times) if _same_time(edits.times[site], time))
    if votes:
        return get_run(store, max(votes, key=lambda run: (votes[run], run)))
    by_position = any(site.startswith(ROW_PREFIX) for site in edits.rows)
    if (edits.is_certain and not by_position) or (len(list_runs(store)) <= 1 and not edits.times):
        return get_run(store)
    raise FirmyError(f"Cannot tell which run of {store.name} {path} shows. Name it with --run; see `firmy status`.")

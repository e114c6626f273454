"""Takes decisions from a table that the user gives back.

Each field is merged three ways: as it was written, as it was last taken from this file, and as it is now. So only what
the user has changed since the last time counts, and it never replaces a decision that the file does not know of.
"""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from ...enrichment.corrections import apply_corrections, is_among, outcomes
from ...enrichment.listings import fill_from_listings
from ...errors import FirmyError
from ...languages import LANGUAGES
from ...messages import Message
from ...record import ANSWER_PREFIX, Company, value_of
from ...store.database import Store
from ...store.decisions import LOCK, Action, Decision, FileEdit, edits_of_file, keep_file_edits, withdraw
from ...store.results import BATCH, crawl_times
from ...store.runs import Run, get_run, list_runs
from ...store.schema import ROW_PREFIX, now
from ...text import digits, fold, squeeze
from ..cells import cell_text, one_line, writer_of
from ..joining import RunExport
from .reading import Cell, EditedFile, typed_texts
from .records import CONFIRMABLE, EDITABLE, Correctable, column_value, edited_values, field_of, records_of

# Recognises what a spreadsheet does to cells by itself, which must never become a correction.


_ERROR = re.compile(r"#[^\W\d][\w/]*[!?]|#N/A|#NENÍ_K_DISPOZICI|#NEDOSTUPNÝ|#{3,}|(?:Err|Chyba): ?\d{3}", re.IGNORECASE)
_MONTH = r"(?:led|uno|bre|dub|kve|cer|cvn|cvc|srp|zar|rij|lis|pro|jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)"
_TIME = r"\d{1,2}:\d\d(?::\d\d)?(?: [ap]m)?"
_DATE = rf"\d{{4}}-\d\d-\d\d|\d\d?[./-] ?\d\d?[./-] ?\d{{2,4}}|\d\d?[.-](?:{_MONTH}|[ivx]+)(?:[.-]\d+)?|{_MONTH}[.-]\d+"
_MOMENT = re.compile(rf"(?:{_DATE})(?: {_TIME})?|{_TIME}")
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?e\+\d+")
_NUMBER = re.compile(r"[-+]?[\d .,/]+(?: ?(?:%|kc))?|true|false|pravda|nepravda")
# Columns in which a bare number or a truth value is a value like any other.
_NUMERIC = {"company_in", "vat_id", "postcode", "phone", "phones", "bank_accounts", "is_shop"}


def damage_in(column: str, text: str, written: str | None) -> str | None:
    """Says why the text may be a spreadsheet's doing, or returns None.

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


def _lost_digits(text: str, written: str) -> bool:
    """Whether the text is the written number to six digits, as a spreadsheet saves what it shows as 4.20604E+11."""
    number, earlier = digits(text), digits(written)
    is_rounded = len(number) == len(earlier) > 11 and not number[6:].strip("0")
    return is_rounded and abs(int(number[:6]) - int(earlier[:6])) <= 1


def _lost_letters(text: str, written: str) -> bool:
    """Whether the two differ only in characters beyond ASCII, and the text has marks in their place."""
    same_skeleton = re.sub(r"[^ -~]|\?", "", text) == re.sub(r"[^ -~]|\?", "", written)
    return same_skeleton and any(mark in text and mark not in written for mark in "?\ufffdĂĹÄÃÅ")


MOST_PROBLEMS_SHOWN = 20
ROWS_FOR_RUN = 50


@dataclass(slots=True)
class Taken:
    corrected: list[Decision] = field(default_factory=list)
    confirmed: list[Decision] = field(default_factory=list)
    withdrawn: list[Decision] = field(default_factory=list)  # because their cells were put back as they were
    notes: list[str] = field(default_factory=list)  # why other edits were not taken


@dataclass(slots=True)
class _Step:
    """What is to be done about one field of one record."""

    site: str  # the record's id in the file
    record: Correctable
    field: str
    edits: dict[str, str]  # the texts of the edited cells, by their keys
    own: Decision | None  # the standing decision that this file gave earlier
    withdraws: bool = False  # whether that one is withdrawn
    draft: Decision | None = None  # the new decision


def take_edits(store: Store, run: Run | None, path: Path) -> Taken:
    """Takes all that can be taken or, if a value is refused, nothing. By default the file tells which run it shows."""
    file = EditedFile(path, {name for one in list_runs(store) for name in one.questions})
    with store.lock(LOCK):
        merge = _Merge(store, file)
        shown = run or _run_shown(store, file, merge)
        export, ids = RunExport(store, shown), list(merge.cells)
        for start in range(0, len(ids), BATCH):
            some = ids[start : start + BATCH]
            records = records_of(store, shown, some, export)
            for site in some:
                if record := records.get(site):
                    merge.add(site, record, trusted=bool(run))
                else:
                    merge.taken.notes.append(
                        Message("edit.row_without_record", where=merge.cells[site][0].where, run=shown.id, site=site)
                    )
        if problems := merge.problems:
            more = [Message("edit.more_problems", count=len(problems) - MOST_PROBLEMS_SHOWN)] * (
                len(problems) > MOST_PROBLEMS_SHOWN
            )
            raise FirmyError(
                Message("edit.nothing_taken", path=path, problems=[*problems[:MOST_PROBLEMS_SHOWN], *more])
            )
        return merge.save()


class _Merge:
    def __init__(self, store: Store, file: EditedFile) -> None:
        self._store, self._file = store, file
        self._last = {(edit.record_id, edit.field): edit for edit in edits_of_file(store, file.key)}
        self._steps: list[_Step] = []
        self._put_back: list[tuple[_Step, Cell]] = []
        self._files_continued: set[str] = set()  # the names of earlier copies whose edits this one has too
        self.taken = Taken()
        self.problems: list[str] = []
        self.cells: defaultdict[str, list[Cell]] = defaultdict(list)  # of the fields that may hold an edit, by record
        self.times: dict[str, str] = {}  # when each record was crawled, as the file says
        ignored: Counter[str] = Counter()
        taken_before = {site for site, _ in self._last}
        for row in file.rows:
            if row.texts.get("crawled_at"):
                self.times[row.id] = row.texts["crawled_at"]
            written = file.prints.as_written(row.id, row.texts)
            ignored.update(name for name, same in written.items() if same is False and not is_among(name, EDITABLE))
            is_edited = row.is_marked or not all(written.get(name) for name in row.texts if is_among(name, EDITABLE))
            if is_edited or row.id in taken_before:
                self.cells[row.id] += [cell for cell in row.cells(written) if is_among(cell.column, CONFIRMABLE)]
        if ignored:
            self.taken.notes.append(Message("edit.ignored_columns", columns=ignored))

    def add(self, site: str, record: Correctable, *, trusted: bool) -> None:
        by_field = defaultdict(list)
        for cell in self.cells[site]:
            question = cell.column.removeprefix(ANSWER_PREFIX)
            if question != cell.column and question not in record.company.answers:
                if cell.is_as_written is False:
                    self._note(cell, Message("edit.pipeline_answer"))
            elif cell.is_mark or is_among(cell.column, EDITABLE):
                by_field[field_of(cell.column)].append(cell)
        time, log = self.times.get(site), record.log
        is_outdated = time is not None and not trusted and not _same_time(time, record.company.crawled_at)
        for name, cells in by_field.items():
            last = self._last.get((site, name))
            decisions = [one for one in log if one.field == name]
            versions = _versions(record, decisions)
            edited = [cell for cell in cells if self._is_edited(cell, versions, last, is_typed=time is None)]
            if is_outdated and any(cell.is_as_written is None for cell in edited):
                self.problems.append(Message("edit.crawled_again", where=edited[0].where, site=site))
            elif edited or last:
                own = next((one for one in decisions if last and one.id == last.decision_id), None)
                step = _Step(site, record, name, {}, own if own and not own.withdrawn_at else None)
                self._merge_field(step, cells, edited, versions, decisions)
            elif decisions and (old := [cell for cell in cells if _shows_older_value(cell, record.company)]):
                self._note(old[0], Message("edit.earlier_value"))

    def save(self) -> Taken:
        self._settle_put_back()
        remembered = []
        with self._store.transaction() as connection:
            for step in self._steps:
                record, decision = step.record, step.own
                if step.withdraws and step.own:
                    decision, withdrawn = None, withdraw(connection, [step.own.id], now())
                    self.taken.withdrawn += [] if step.draft else withdrawn
                if step.draft:
                    decision = record.save(self._store, connection, step.draft)
                    getattr(self.taken, decision.action).append(decision)
                if record.identities:
                    latest = max((one.id for one in record.log if one.field == step.field), default=0)
                    key = self._file.key, step.site, step.field, record.identities[0].id
                    copy = self._file.name, self._file.saved_at
                    remembered.append(FileEdit(*key, step.edits, decision and decision.id, latest, *copy))
            keep_file_edits(self._store, connection, remembered)
        return self.taken

    def _is_edited(self, cell: Cell, versions: list[Company], last: FileEdit | None, *, is_typed: bool) -> bool:
        """A workbook's fingerprints tell. In another file, a cell is edited if the record has never read like it."""
        if cell.is_mark:
            return bool(cell.text)
        if cell.is_as_written is not None:
            return not cell.is_as_written
        if last and last.cells.get(cell.key) == cell.text:
            return True
        if is_typed and not cell.text:  # in a table that somebody typed, an empty cell says nothing
            return False
        return not any(_means(cell, version) for version in ([versions[0], versions[-1]] if is_typed else versions))

    def _merge_field(
        self, step: _Step, cells: list[Cell], edited: list[Cell], versions: list[Company], decisions: list[Decision]
    ) -> None:
        last = self._last.get((step.site, step.field))
        before = last.cells if last else {}
        written = self._as_written(step.site, [cell for cell in cells if cell not in edited], edited, versions)
        damaged = [cell for cell in edited if self._is_damaged(cell, written)]
        edited = [cell for cell in edited if cell not in damaged]
        # A deleted row or column and a damaged cell say nothing, so what was last taken from them stands.
        present = {cell.key for cell in cells} - {cell.key for cell in damaged}
        step.edits = {key: text for key, text in before.items() if key not in present}
        step.edits |= {cell.key: cell.text for cell in edited}
        standing = [one for one in decisions if not one.withdrawn_at]
        unknown = [one for one in standing if one != step.own and one.id > (last.latest_known if last else 0)]
        current, first = step.record.value(step.field), (edited or cells)[0]
        if step.edits == before and not self._disagree(edited, written):
            if last and edited:
                self._files_continued.add(last.file_name)
                self._note_if_overtaken(step, first, standing)
                self._steps.append(step)  # to remember that the user has been told
            return
        if last and last.saved_at and self._file.saved_at and self._file.saved_at < last.saved_at:
            self._note(first, Message("edit.older_copy", file=last.file_name))
        elif not step.edits:
            # A CSV that was exported again under the same name shows the correction, and has put nothing back.
            if first.is_as_written is not None or not step.own or column_value(written, step.field) != step.own.value:
                self._put_back.append((step, first))
        elif choice := self._choice(step, edited, written):
            action, value = choice.action, choice.value
            if unknown and current not in (value, column_value(written, step.field)):
                self._note(first, Message("edit.newer_decision", decision=_described(unknown[-1])))
            elif action == "confirmed" and current != value and not step.own:
                self._note(first, Message("edit.value_changed"))
            elif value != current or (action == "confirmed" and not step.own):
                step.withdraws, step.draft = True, choice
            self._steps.append(step)

    def _as_written(self, site: str, untouched: list[Cell], edited: list[Cell], versions: list[Company]) -> Company:
        """Returns the version of the record that the file showed: the newest of those that fit it best."""
        columns = {cell.column for cell in (*untouched, *edited)}

        def fit(version: Company) -> int:
            fitting = sum(_means(cell, version) for cell in untouched if not cell.is_mark)
            for language in LANGUAGES:
                texts = {name: one_line(writer_of(name, language)(column_value(version, name))) for name in columns}
                fitting += sum(self._file.prints.as_written(site, texts).values())
            return fitting

        return max(versions, key=fit) if len(versions) > 1 else versions[0]

    def _is_damaged(self, cell: Cell, written: Company) -> bool:
        earlier = cell_text(column_value(written, cell.column)) if cell.is_as_written is None else None
        if damage := not cell.is_mark and damage_in(cell.column, cell.text, earlier):
            self._note(cell, damage)
        return bool(damage)

    def _disagree(self, edited: list[Cell], written: Company) -> bool:
        """Whether two cells of one column give different values, which is a problem."""
        first: dict[str, Cell] = {}
        for cell in (cell for cell in edited if not cell.is_mark):
            other = first.setdefault(cell.column, cell)
            if other.text != cell.text and _value_of(other, written) != _value_of(cell, written):
                self.problems.append(
                    Message(
                        "edit.rows_disagree",
                        where=cell.where,
                        column=cell.column,
                        record=written.id,
                        text=other.text[:100],
                    )
                )
                return True
        return False

    def _choice(self, step: _Step, edited: list[Cell], written: Company) -> Decision | None:
        """Returns what the edits ask for. Returns None, and adds a problem, if they cannot be read."""
        texts = typed_texts(step.edits)
        if self._disagree(edited, written):
            return None
        seen = column_value(written, step.field)
        action: Action = "corrected" if texts else "confirmed"
        try:
            value = edited_values(written, texts)[step.field] if texts else seen
            return step.record.draft(step.field, action, value, self._file.name)._replace(seen=seen)
        except FirmyError as error:
            refused = next(
                (cell for cell in edited if cell.text[:100] in str(error)), (edited or self.cells[step.site])[0]
            )
            self.problems.append(Message("edit.refused", where=refused.where, column=refused.column, cause=error))
            return None

    def _note_if_overtaken(self, step: _Step, cell: Cell, standing: list[Decision]) -> None:
        if standing and standing[-1] == step.own:
            return
        with suppress(FirmyError):
            if not cell.is_mark and _value_of(cell, step.record.company) == step.record.value(step.field):
                return
        since = Message("edit.is_newer", decision=_described(standing[-1])) if standing else Message("edit.undone")
        self._note(cell, Message("edit.given_before", since=since))

    def _settle_put_back(self) -> None:
        """A colleague's copy of the same workbook has other edits and none of these, but has put nothing back."""
        has_new_edits = any(step.draft for step in self._steps)
        for step, cell in self._put_back:
            name = self._last[step.site, step.field].file_name
            if name == self._file.name or name in self._files_continued or not has_new_edits:
                step.withdraws = True
                self._steps.append(step)
            elif step.own:
                self._note(cell, Message("edit.other_copy", file=name))

    def _note(self, cell: Cell, text: str) -> None:
        self.taken.notes.append(
            Message("edit.note", where=cell.where, column=cell.column, value=cell.text[:100], note=text)
        )


def _versions(record: Correctable, decisions: list[Decision]) -> list[Company]:
    """Returns the record with each value that one of its fields has had, from the present one to the site's own."""
    if not decisions:
        return [record.company]
    # What a later decision saw can be a value that none chose, after an undo in the middle of the log.
    values = [value for one in reversed(decisions) for value in (one.value, one.seen)]
    versions = [record.company]
    for log in [*([decisions[0]._replace(value=value, withdrawn_at=None)] for value in values), []]:
        versions.append(version := deepcopy(record.stated))
        apply_corrections(version, outcomes(log), record.run)
        fill_from_listings(version)
    return versions


def _described(decision: Decision) -> str:
    codes = {"app": "edit.decision_in_app", "command": "edit.decision_in_terminal", "": "edit.decision"}
    code = codes.get(decision.source, "edit.decision_in_file")
    return Message(code, file=decision.source, value=cell_text(decision.value)[:100])


def _value_of(cell: Cell, company: Company) -> Any:
    try:
        return edited_values(company, {cell.column: cell.text})[field_of(cell.column)]
    except FirmyError:
        return cell.text


def _shows_older_value(cell: Cell, company: Company) -> bool:
    return cell.is_as_written is None and not cell.is_mark and bool(cell.text) and not _means(cell, company)


def _means(cell: Cell, company: Company) -> bool:
    """Whether the cell shows the record's value, in either language or in another spelling."""
    column, text = cell.column, cell.text
    value = column_value(company, column)
    if text == cell_text(value):
        return True
    if column in ("postcode", "company_in") and text.replace(" ", "").isdecimal():  # a number has no zeros in front
        return digits(text).lstrip("0") == digits(value or "").lstrip("0")
    if any(squeeze(text) == squeeze(one_line(writer_of(column, language)(value))) for language in LANGUAGES):
        return True
    return bool(_value_of(cell, company) == value_of(company, field_of(column)))


def _same_time(text: str, crawled_at: str | None) -> bool:
    """Compares two times, also where a spreadsheet has dropped the zone or a script has changed it."""
    with suppress(ValueError):
        if datetime.fromisoformat(text) == datetime.fromisoformat(crawled_at or ""):
            return True
    return digits(text)[:14] == digits(crawled_at or "")[:14]


def _run_shown(store: Store, file: EditedFile, merge: _Merge) -> Run:
    """Last week's table must not be compared with this week's run, or each change of a site would pass for an edit."""
    runs = list_runs(store)
    if named := next((run for run in runs if file.prints.is_of(run)), None):
        return named
    times = dict(list(merge.times.items())[:ROWS_FOR_RUN])
    votes = Counter(run for run, site, time in crawl_times(store, times) if _same_time(times[site], time))
    if votes:
        return get_run(store, max(votes, key=lambda run: (votes[run], run)))
    is_certain = all(cell.is_mark or cell.is_as_written is not None for cells in merge.cells.values() for cell in cells)
    by_position = any(site.startswith(ROW_PREFIX) for site in merge.cells)
    if (is_certain and not by_position) or (len(runs) <= 1 and not times and not file.prints.run_label):
        return get_run(store)
    raise FirmyError(Message("edit.unknown_run", store=store.name, file=file.name))

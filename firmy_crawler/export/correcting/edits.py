"""Turns the user's edits in an exported table into stored decisions: corrections and confirmations of fields.

To take a file is to import its edits. Each field is merged three ways: as it was exported (`written`), as it was last
taken from this file, and as it is now. So only what the user has changed since the last time counts, and it never
replaces a decision that the file does not know of.

A fingerprint is the checksum that a workbook keeps of each exported cell. A mark is the x by which the user confirms a
value on the sheet to check. Notes tell the user of skipped edits, while any problem refuses the whole file.
"""

from collections import Counter, defaultdict
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from ...enrichment.corrections import apply_corrections, is_allowed, outcomes
from ...enrichment.listings import fill_from_listings
from ...errors import FirmyError
from ...languages import LANGUAGES
from ...messages import Message
from ...record import ANSWER_PREFIX, Company, value_of
from ...store.database import Store, batches
from ...store.decisions import LOCK, Action, Decision, FileEdit, edits_of_file, keep_file_edits, withdraw
from ...store.results import BATCH, crawl_times
from ...store.runs import Run, get_run, list_runs
from ...store.schema import ROW_PREFIX, now
from ...text import digits, squeeze
from ..cells import cell_text, one_line, writer_of
from ..joining import RunExport
from .reading import Cell, EditedFile, damage_in, typed_texts
from .records import CONFIRMABLE, EDITABLE, Correctable, column_value, edited_values, field_of, records_of

MOST_PROBLEMS_SHOWN = 20
ROWS_FOR_RUN = 50  # the rows whose crawl times are looked up to tell which run a file shows
QUOTED_CHARACTERS = 100  # of a cell, in a message
_TIMESTAMP_DIGITS = 14  # YYYYMMDDhhmmss


@dataclass(slots=True)
class Taken:
    """The outcome of reading one edited file."""

    corrected: list[Decision] = field(default_factory=list)
    confirmed: list[Decision] = field(default_factory=list)
    withdrawn: list[Decision] = field(default_factory=list)  # because their cells were put back as they were
    notes: list[str] = field(default_factory=list)  # why other edits were not taken


@dataclass(slots=True)
class _FieldStep:
    """What is to be done about one field of one record."""

    site: str  # the record's id in the file
    record: Correctable
    field: str
    edits: dict[str, str]  # the texts of the edited cells, by their keys
    own: Decision | None  # the standing decision that this file gave earlier
    withdraws: bool = False  # whether that one is withdrawn
    draft: Decision | None = None  # the new decision


def take_edits(store: Store, run: Run | None, path: Path) -> Taken:
    """Stores the edits in a table as decisions.

    If any value is refused, it raises and stores nothing. Without `run`, the file itself tells which run it shows.
    """
    file = EditedFile(path, {name for one in list_runs(store) for name in one.questions})
    with store.lock(LOCK):
        merge = _ThreeWayMerge(store, file)
        shown = run or _run_shown(store, file, merge)
        export = RunExport(store, shown)
        for some in batches(list(merge.cells), BATCH):
            records = records_of(store, shown, some, export)
            for site in some:
                if record := records.get(site):
                    merge.add(site, record, is_run_given=bool(run))
                else:
                    where = merge.cells[site][0].where
                    merge.taken.notes.append(Message("edit.row_without_record", where=where, run=shown.id, site=site))
        if problems := merge.problems[:MOST_PROBLEMS_SHOWN]:
            if more := len(merge.problems) - len(problems):
                problems.append(Message("edit.more_problems", count=more))
            raise FirmyError(Message("edit.nothing_taken", path=path, problems=problems))
        return merge.save()


class _ThreeWayMerge:
    """Plans the decisions that one file's edits amount to, record by record, and then saves them all at once."""

    def __init__(self, store: Store, file: EditedFile) -> None:
        """Reads the file's rows, and keeps the cells of those that may hold an edit now or held one last time."""
        self._store, self._file = store, file
        self._last_edits = {(edit.record_id, edit.field): edit for edit in edits_of_file(store, file.key)}
        self._steps: list[_FieldStep] = []
        self._reverted: list[tuple[_FieldStep, Cell]] = []  # fields whose cells are back to what was written
        self._files_continued: set[str] = set()  # the names of earlier copies whose edits this one has too
        self.taken = Taken()
        self.problems: list[str] = []
        self.cells: defaultdict[str, list[Cell]] = defaultdict(list)  # of the fields that may hold an edit, by record
        self.times: dict[str, str] = {}  # when each record was crawled, as the file says
        ignored: Counter[str] = Counter()
        taken_before = {site for site, _ in self._last_edits}
        for row in file.rows:
            if row.texts.get("crawled_at"):
                self.times[row.id] = row.texts["crawled_at"]
            written = file.prints.as_written(row.id, row.texts)
            ignored.update(name for name, same in written.items() if same is False and not is_allowed(name, EDITABLE))
            is_edited = row.is_marked or not all(written.get(name) for name in row.texts if is_allowed(name, EDITABLE))
            if is_edited or row.id in taken_before:
                self.cells[row.id] += [cell for cell in row.cells(written) if is_allowed(cell.column, CONFIRMABLE)]
        if ignored:
            self.taken.notes.append(Message("edit.ignored_columns", columns=ignored))

    def add(self, site: str, record: Correctable, *, is_run_given: bool) -> None:
        """Plans the decisions and withdrawals that the file's cells ask for in the record with the id `site`.

        Unless the user named the run, an edit with no fingerprint in a row of another crawl time is a problem.
        """
        by_field = defaultdict(list)
        for cell in self.cells[site]:
            question = cell.column.removeprefix(ANSWER_PREFIX)
            if question != cell.column and question not in record.company.answers:
                if cell.is_as_written is False:
                    self._note(cell, Message("edit.pipeline_answer"))
            elif cell.is_mark or is_allowed(cell.column, EDITABLE):
                by_field[field_of(cell.column)].append(cell)
        time, log = self.times.get(site), record.log
        is_outdated = time is not None and not is_run_given and not _same_time(time, record.company.crawled_at)
        for name, cells in by_field.items():
            last = self._last_edits.get((site, name))
            decisions = [one for one in log if one.field == name]
            versions = _past_versions(record, decisions)
            edited = [cell for cell in cells if self._is_edited(cell, versions, last, is_typed=time is None)]
            if is_outdated and any(cell.is_as_written is None for cell in edited):
                self.problems.append(Message("edit.crawled_again", where=edited[0].where, site=site))
            elif edited or last:
                own = next((one for one in decisions if last and one.id == last.decision_id), None)
                step = _FieldStep(site, record, name, {}, own if own and not own.withdrawn_at else None)
                self._merge_field(step, cells, edited, versions, decisions)
            elif decisions and (old := [cell for cell in cells if _shows_older_value(cell, record.company)]):
                self._note(old[0], Message("edit.earlier_value"))

    def save(self) -> Taken:
        """Stores the planned decisions and withdrawals, and remembers the file's edits for the next time."""
        self._withdraw_reverted()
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
        """Returns whether the user has edited the cell.

        A workbook's fingerprints tell. In any other file, a cell is edited if none of the record's `versions` has its
        value, or if it repeats the edit that was `last` taken from the file. `is_typed` means that the user wrote the
        table from scratch. Then an empty cell is no edit, and only the present version and the site's own count.
        """
        if cell.is_mark:
            return bool(cell.text)
        if cell.is_as_written is not None:
            return not cell.is_as_written
        if last and last.cells.get(cell.key) == cell.text:
            return True
        if is_typed and not cell.text:  # in a table that somebody typed, an empty cell says nothing
            return False
        return not any(
            _shows_value(cell, version) for version in ([versions[0], versions[-1]] if is_typed else versions)
        )

    def _merge_field(
        self,
        step: _FieldStep,
        cells: list[Cell],
        edited: list[Cell],
        versions: list[Company],
        decisions: list[Decision],
    ) -> None:
        """Plans what one field's cells ask for: a new decision, a withdrawal, or a note on why neither is made.

        `edited` are those of the `cells` that the user changed. `versions` has the record with each value that the
        field has had, and `decisions` is the field's log. The plan is written into `step`.
        """
        last = self._last_edits.get((step.site, step.field))
        before = last.cells if last else {}
        written = self._version_in_file(step.site, [cell for cell in cells if cell not in edited], edited, versions)
        damaged = [cell for cell in edited if self._is_damaged(cell, written)]
        edited = [cell for cell in edited if cell not in damaged]
        # A deleted row or column and a damaged cell say nothing, so what was last taken from them stands.
        present = {cell.key for cell in cells} - {cell.key for cell in damaged}
        step.edits = {key: text for key, text in before.items() if key not in present}
        step.edits |= {cell.key: cell.text for cell in edited}
        standing = [one for one in decisions if not one.withdrawn_at]
        # These decisions were made elsewhere since this file was last taken, so the file must not overrule them.
        newer = [one for one in standing if one != step.own and one.id > (last.latest_known if last else 0)]
        current, first = step.record.value(step.field), (edited or cells)[0]
        # If the edits are those that were taken last time, there is nothing new to decide.
        if step.edits == before and not self._disagree(edited, written):
            if last and edited:
                self._files_continued.add(last.file_name)
                self._note_if_superseded(step, first, standing)
                self._steps.append(step)  # to remember that the user has been told
            return
        if last and last.saved_at and self._file.saved_at and self._file.saved_at < last.saved_at:
            self._note(first, Message("edit.older_copy", file=last.file_name))
        elif not step.edits:
            # A CSV that was exported again under the same name shows the correction, and has put nothing back.
            if first.is_as_written is not None or not step.own or column_value(written, step.field) != step.own.value:
                self._reverted.append((step, first))
        elif choice := self._draft_decision(step, edited, written):
            action, value = choice.action, choice.value
            if newer and current not in (value, column_value(written, step.field)):
                self._note(first, Message("edit.newer_decision", decision=_described(newer[-1])))
            elif action == "confirmed" and current != value and not step.own:
                self._note(first, Message("edit.value_changed"))
            elif value != current or (action == "confirmed" and not step.own):
                step.withdraws, step.draft = True, choice
            self._steps.append(step)

    def _version_in_file(
        self, site: str, untouched: list[Cell], edited: list[Cell], versions: list[Company]
    ) -> Company:
        """Returns the version of the record that the file was exported from.

        That is the newest of those that match the most untouched cells and fingerprints.
        """
        columns = {cell.column for cell in (*untouched, *edited)}

        def matching_cells(version: Company) -> int:
            fitting = sum(_shows_value(cell, version) for cell in untouched if not cell.is_mark)
            for language in LANGUAGES:
                texts = {name: one_line(writer_of(name, language)(column_value(version, name))) for name in columns}
                fitting += sum(self._file.prints.as_written(site, texts).values())
            return fitting

        return max(versions, key=matching_cells) if len(versions) > 1 else versions[0]

    def _is_damaged(self, cell: Cell, written: Company) -> bool:
        """Returns whether the cell was changed by a spreadsheet and not by the user, and adds a note if so."""
        earlier = cell_text(column_value(written, cell.column)) if cell.is_as_written is None else None
        if damage := not cell.is_mark and damage_in(cell.column, cell.text, earlier):
            self._note(cell, damage)
        return bool(damage)

    def _disagree(self, edited: list[Cell], written: Company) -> bool:
        """Returns whether two edited cells of one column give different values, and adds a problem if so."""
        first: dict[str, Cell] = {}
        for cell in (cell for cell in edited if not cell.is_mark):
            other = first.setdefault(cell.column, cell)
            if other.text != cell.text and _parsed_value(other, written) != _parsed_value(cell, written):
                values = {"where": cell.where, "column": cell.column, "text": other.text[:QUOTED_CHARACTERS]}
                self.problems.append(Message("edit.rows_disagree", record=written.id, **values))
                return True
        return False

    def _draft_decision(self, step: _FieldStep, edited: list[Cell], written: Company) -> Decision | None:
        """Returns the decision that the edits ask for, or adds a problem and returns None if they are invalid."""
        texts = typed_texts(step.edits)
        if self._disagree(edited, written):
            return None
        seen = column_value(written, step.field)
        action: Action = "corrected" if texts else "confirmed"
        try:
            value = edited_values(written, texts)[step.field] if texts else seen
            return step.record.draft(step.field, action, value, self._file.name)._replace(seen=seen)
        except FirmyError as error:
            quoted = [cell for cell in edited if cell.text[:QUOTED_CHARACTERS] in str(error)]
            refused = (quoted or edited or self.cells[step.site])[0]
            self.problems.append(Message("edit.refused", where=refused.where, column=refused.column, cause=error))
            return None

    def _note_if_superseded(self, step: _FieldStep, cell: Cell, standing: list[Decision]) -> None:
        """Adds a note if an edit that was taken earlier has since been undone or replaced by another decision."""
        if standing and standing[-1] == step.own:
            return
        with suppress(FirmyError):
            if not cell.is_mark and _parsed_value(cell, step.record.company) == step.record.value(step.field):
                return
        since = Message("edit.is_newer", decision=_described(standing[-1])) if standing else Message("edit.undone")
        self._note(cell, Message("edit.given_before", since=since))

    def _withdraw_reverted(self) -> None:
        """Plans to withdraw the decisions whose cells the user has put back as they were exported.

        A colleague's copy of the workbook never had those edits, and must not undo them. So a file withdraws nothing if
        it has another name, brings new edits, and repeats none of the edits that were taken under the earlier name.
        """
        has_new_edits = any(step.draft for step in self._steps)
        for step, cell in self._reverted:
            name = self._last_edits[step.site, step.field].file_name
            if name == self._file.name or name in self._files_continued or not has_new_edits:
                step.withdraws = True
                self._steps.append(step)
            elif step.own:
                self._note(cell, Message("edit.other_copy", file=name))

    def _note(self, cell: Cell, text: str) -> None:
        """Adds a note for the user on why this cell was not taken."""
        value = cell.text[:QUOTED_CHARACTERS]
        self.taken.notes.append(Message("edit.note", where=cell.where, column=cell.column, value=value, note=text))


def _past_versions(record: Correctable, decisions: list[Decision]) -> list[Company]:
    """Returns a version of the record for each value that one field has had, by that field's `decisions`.

    The present version is first, and the uncorrected one last.
    """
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
    """Returns a message that gives a decision's value, and where it was made."""
    codes = {"app": "edit.decision_in_app", "command": "edit.decision_in_terminal", "": "edit.decision"}
    code = codes.get(decision.source, "edit.decision_in_file")
    return Message(code, file=decision.source, value=cell_text(decision.value)[:QUOTED_CHARACTERS])


def _parsed_value(cell: Cell, company: Company) -> Any:
    """Returns the value that the cell would give its field, or the cell's text if that is not valid."""
    try:
        return edited_values(company, {cell.column: cell.text})[field_of(cell.column)]
    except FirmyError:
        return cell.text


def _shows_older_value(cell: Cell, company: Company) -> bool:
    """Returns whether a filled cell with no fingerprint shows something other than the record's present value."""
    return cell.is_as_written is None and not cell.is_mark and bool(cell.text) and not _shows_value(cell, company)


def _shows_value(cell: Cell, company: Company) -> bool:
    """Returns whether the cell shows the record's value, in either language or in another spelling."""
    column, text = cell.column, cell.text
    value = column_value(company, column)
    if text == cell_text(value):
        return True
    if column in ("postcode", "company_in") and text.replace(" ", "").isdecimal():  # a number has no zeros in front
        return digits(text).lstrip("0") == digits(value or "").lstrip("0")
    if any(squeeze(text) == squeeze(one_line(writer_of(column, language)(value))) for language in LANGUAGES):
        return True
    return bool(_parsed_value(cell, company) == value_of(company, field_of(column)))


def _same_time(text: str, crawled_at: str | None) -> bool:
    """Returns whether two times are equal, also if a spreadsheet has dropped the zone or a script has changed it."""
    with suppress(ValueError):
        if datetime.fromisoformat(text) == datetime.fromisoformat(crawled_at or ""):
            return True
    return digits(text)[:_TIMESTAMP_DIGITS] == digits(crawled_at or "")[:_TIMESTAMP_DIGITS]


def _run_shown(store: Store, file: EditedFile, merge: _ThreeWayMerge) -> Run:
    """Returns the run that the file was exported from, by its label or its crawl times.

    Raises if it cannot tell. If last week's table were compared with this week's run, each change of a site would pass
    for an edit.
    """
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

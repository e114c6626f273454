"""Imports the user's edits of an exported table, and stores them as decisions: corrections and confirmations of fields.

A file may be imported many times. Each field is merged three ways: as it was exported, as it was at the file's last
import, and as it is now. So only new edits count, and they never replace a decision that was made elsewhere meanwhile.

A fingerprint is the checksum that a workbook keeps of each exported cell. A mark is the x by which the user confirms a
value. A note tells the user of a skipped edit, and a problem is an error that refuses the whole file. `site` is a
record's id in the file. `written` is the record as it was exported.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from ...enrichment.corrections import apply_corrections, is_allowed, outcomes
from ...enrichment.listings import fill_from_listings
from ...errors import FirmyError
from ...languages import LANGUAGES
from ...messages import Message
from ...record import ANSWER_PREFIX, Company, value_of
from ...store.database import Store, batches
from ...store.decisions import LOCK, Decision, FileEdit, edits_of_file, keep_file_edits, withdraw
from ...store.history import crawl_times
from ...store.results import BATCH
from ...store.runs import Run, get_run, list_runs
from ...store.schema import ROW_PREFIX, now
from ...text import digits, squeeze
from ..cells import cell_text, one_line, writer_of
from ..columns import column_value
from ..joining import RunExport
from ..workbook import run_label
from .reading import QUOTED_CHARACTERS, Cell, EditedFile, damage_in
from .records import EDITABLE, Correctable, edited_values, field_of, records_of

MOST_PROBLEMS_SHOWN = 20
ROWS_FOR_RUN = 50  # the rows whose crawl times are looked up to tell which run a file shows
_TIMESTAMP_DIGITS = 14  # YYYYMMDDhhmmss


class Taken(NamedTuple):
    """The outcome of reading one edited file."""

    corrected: list[Decision]
    confirmed: list[Decision]
    withdrawn: list[Decision]  # because their cells were put back as they were
    notes: list[str]  # why other edits were not taken


def take_edits(store: Store, run: Run | None, path: Path) -> Taken:
    """Imports the edits in the table at `path` as decisions. If any value is invalid, it raises and stores nothing.

    `run` is the run that the table was exported from. If that is None, it is worked out from the file.
    """
    file = EditedFile(path)
    asked = {name for one in list_runs(store) for name in one.questions}
    with store.lock(LOCK):
        last_edits = {(edit.record_id, edit.field): edit for edit in edits_of_file(store, file.key)}
        file.read_cells(asked, {site for site, _ in last_edits})
        merges = []
        for site, record in _records_in(file, RunExport(store, run or _source_run(store, file))):
            for field, cells in _cells_by_field(file, site, record.company).items():
                last = last_edits.get((site, field))
                if not last and all(_is_untouched(cell, record.company) for cell in cells):
                    continue  # most fields of a CSV end here, which saves much time
                merge = _FieldMerge(file, site, record, field, cells, last)
                if merge.plan(is_run_given=bool(run)):
                    merges.append(merge)
        if problems := file.problems[:MOST_PROBLEMS_SHOWN]:
            if more := len(file.problems) - len(problems):
                problems.append(Message("edit.more_problems", count=more))
            raise FirmyError(Message("edit.nothing_taken", path=path, problems=problems))
        return _save(store, file, list(_without_false_withdrawals(file, merges)))


class _FieldMerge:
    """The three-way merge of one field of one record, which works out the decision that the file's cells ask for."""

    def __init__(
        self, file: EditedFile, site: str, record: Correctable, field: str, cells: list[Cell], last: FileEdit | None
    ) -> None:
        """Loads the record's decisions about the field. `last` is its edit at the file's last import, if any."""
        self.file, self.site, self.record, self.field, self.cells, self.last = file, site, record, field, cells, last
        self.log = [one for one in record.log if one.field == field]
        self.standing = [one for one in self.log if not one.withdrawn_at]
        # The decision in force that came from this file's last import.
        self.own = next((one for one in self.standing if last and one.id == last.decision_id), None)
        self.versions = _past_versions(record, self.log)
        self.edits: dict[str, str] = {}  # the text of each edited cell, by `Cell.key`
        self.draft: Decision | None = None  # the new decision to store, if any

    def plan(self, *, is_run_given: bool) -> bool:
        """Merges the field, and returns whether there is anything to store. Each skipped edit gets a note.

        It sets `edits` to the edited texts, and `draft` to any new decision. Empty `edits` mean that the user has
        restored the cells, so the file's earlier decision is to be withdrawn. Unless the user named the run
        (`is_run_given`), an edit with no fingerprint is refused if its row has another crawl time than the record.
        """
        file, last, company, time = self.file, self.last, self.record.company, self.file.times.get(self.site)
        edited = [cell for cell in self.cells if self._is_edited(cell)]
        is_unproven = not is_run_given and any(cell.is_as_written is None for cell in edited)
        if time and is_unproven and not _same_time(time, company.crawled_at):
            file.problems.append(Message("edit.crawled_again", where=edited[0].where, site=self.site))
            return False
        if not (edited or last):
            if self.log and (older := [cell for cell in self.cells if _shows_older_value(cell, company)]):
                file.note(older[0], Message("edit.earlier_value"))
            return False
        written = self._version_in_file(edited)
        damaged = [cell for cell in edited if self._is_damaged(cell, written)]
        edited = [cell for cell in edited if cell not in damaged]
        # If a cell was deleted, or damaged by a spreadsheet, its edit from the last import stays in force.
        before, present = last.cells if last else {}, {cell.key for cell in self.cells} - {cell.key for cell in damaged}
        self.edits = {key: text for key, text in before.items() if key not in present}
        self.edits |= {cell.key: cell.text for cell in edited}
        first = (edited or self.cells)[0]
        if self.edits != before and last and last.saved_at and file.saved_at and file.saved_at < last.saved_at:
            file.note(first, Message("edit.older_copy", file=last.file_name))
            return False
        if self._cells_disagree(edited, written):
            return False
        if self.edits == before:
            if edited:
                self._note_if_superseded(first)
            return bool(edited)  # stored again, so that the next import knows of the newer decisions
        if self.edits:
            self._draft_decision(edited or self.cells, written)
            return True
        # A CSV that was exported again under the same name shows the corrected value, which is no withdrawal.
        return first.is_as_written is not None or not self.own or column_value(written, self.field) != self.own.value

    def _is_edited(self, cell: Cell) -> bool:
        """Returns whether the user has edited the cell.

        In a workbook, the cell is compared with its fingerprint. In any other file, a cell is edited if the record
        never had its value, or if it repeats the edit from the file's last import.
        """
        if cell.is_as_written is not None:
            return not cell.is_as_written
        if self.last and self.last.cells.get(cell.key) == cell.text:
            return True
        if self.site in self.file.times:
            return not any(_shows_value(cell, version) for version in self.versions)
        # A table with no crawl times was typed by hand. There an empty cell is no edit, and a past correction is one.
        return bool(cell.text) and not any(_shows_value(cell, one) for one in (self.versions[0], self.versions[-1]))

    def _version_in_file(self, edited: list[Cell]) -> Company:
        """Returns the record as it was exported: the past version that best fits fingerprints and unedited cells."""
        untouched = [cell for cell in self.cells if cell not in edited and not cell.is_mark]

        def count_matches(version: Company) -> int:
            """Returns how many untouched cells and fingerprints agree with this version of the record."""
            count = sum(_shows_value(cell, version) for cell in untouched)
            for language in LANGUAGES:
                texts = {cell.column: _exported_text(version, cell.column, language) for cell in self.cells}
                count += sum(self.file.as_written(self.site, texts).values())
            return count

        return max(self.versions, key=count_matches)

    def _is_damaged(self, cell: Cell, written: Company) -> bool:
        """Returns whether the cell was changed by a spreadsheet and not by the user, and adds a note if so."""
        earlier = cell_text(column_value(written, cell.column)) if cell.is_as_written is None else None
        if damage := damage_in(cell.column, cell.text, earlier):
            self.file.note(cell, damage)
        return bool(damage)

    def _cells_disagree(self, edited: list[Cell], written: Company) -> bool:
        """Returns whether two edited cells of one column give different values, and adds a problem if so."""
        first: dict[str, Cell] = {}
        for cell in (cell for cell in edited if not cell.is_mark):
            other = first.setdefault(cell.column, cell)
            if other.text != cell.text and _parsed_value(other, written) != _parsed_value(cell, written):
                values = {"where": cell.where, "column": cell.column, "text": other.text[:QUOTED_CHARACTERS]}
                self.file.problems.append(Message("edit.rows_disagree", record=written.id, **values))
                return True
        return False

    def _draft_decision(self, cells: list[Cell], written: Company) -> None:
        """Sets `draft` to the correction or confirmation that the edited cells ask for.

        An invalid value adds a problem instead, and a conflict with a newer decision adds a note. An edit that changes
        nothing is ignored.
        """
        texts = {key.partition(":")[2]: text for key, text in self.edits.items() if not key.startswith("mark:")}
        seen, current = column_value(written, self.field), self.record.value(self.field)
        try:
            value = edited_values(written, texts)[self.field] if texts else seen
            draft = self.record.draft(self.field, "corrected" if texts else "confirmed", value, self.file.path.name)
        except FirmyError as error:
            refused = next((cell for cell in cells if cell.text[:QUOTED_CHARACTERS] in str(error)), cells[0])
            self.file.problems.append(Message("edit.refused", where=refused.where, column=refused.column, cause=error))
            return
        # These decisions were made elsewhere since the file's last import, so the file must not overrule them.
        latest_known = self.last.latest_known if self.last else 0
        newer = [one for one in self.standing if one != self.own and one.id > latest_known]
        is_first_confirmation = not texts and not self.own
        if newer and current not in (value, seen):
            self.file.note(cells[0], Message("edit.newer_decision", decision=_described(newer[-1])))
        elif is_first_confirmation and current != value:
            self.file.note(cells[0], Message("edit.value_changed"))
        elif is_first_confirmation or current != value:
            self.draft = draft._replace(seen=seen)

    def _note_if_superseded(self, cell: Cell) -> None:
        """Adds a note if the cell's edit was imported earlier, and has since been undone or replaced."""
        latest = self.standing[-1] if self.standing else None
        is_current = not cell.is_mark and _parsed_value(cell, self.record.company) == self.record.value(self.field)
        if not (is_current or (latest and latest == self.own)):
            since = Message("edit.is_newer", decision=_described(latest)) if latest else Message("edit.undone")
            self.file.note(cell, Message("edit.given_before", since=since))


def _records_in(file: EditedFile, export: RunExport) -> Iterator[tuple[str, Correctable]]:
    """Yields (id, stored record) for each row of the file that may hold an edit. An unknown id gets a note instead."""
    for some in batches(list(file.cells), BATCH):
        records = records_of(export.store, export.run, some, export)
        for site in some:
            if site in records:
                yield site, records[site]
            else:
                where = file.cells[site][0].where
                file.notes.append(Message("edit.row_without_record", where=where, run=export.run.id, site=site))


def _cells_by_field(file: EditedFile, site: str, company: Company) -> dict[str, list[Cell]]:
    """Groups the file's cells about one record by field, without those that cannot correct or confirm anything."""
    by_field = defaultdict(list)
    for cell in file.cells[site]:
        if cell.column.startswith(ANSWER_PREFIX) and cell.column.removeprefix(ANSWER_PREFIX) not in company.answers:
            if cell.is_as_written is False:
                file.note(cell, Message("edit.pipeline_answer"))
        elif cell.is_mark or is_allowed(cell.column, EDITABLE):
            by_field[field_of(cell.column)].append(cell)
    return by_field


def _without_false_withdrawals(file: EditedFile, merges: list[_FieldMerge]) -> Iterator[_FieldMerge]:
    """Yields the planned merges, except withdrawals that come from a colleague's copy of the workbook.

    Such a copy never had the earlier edits, and must not undo them. It is recognised by having another file name, new
    edits, and none of the edits that were imported under the earlier name.
    """
    has_new_edits = any(merge.draft for merge in merges)
    continued = {merge.last.file_name for merge in merges if merge.last and merge.edits == merge.last.cells}
    for merge in merges:
        if merge.edits or not has_new_edits or not merge.last or merge.last.file_name in {file.path.name, *continued}:
            yield merge
        elif merge.own:
            file.note(merge.cells[0], Message("edit.other_copy", file=merge.last.file_name))


def _save(store: Store, file: EditedFile, merges: list[_FieldMerge]) -> Taken:
    """Stores the planned decisions and withdrawals, and remembers the file's edits for the next time."""
    taken, remembered = Taken([], [], [], file.notes), []
    with store.transaction() as transaction:
        for merge in merges:
            decision = merge.own
            if decision and (merge.draft or not merge.edits):
                withdrawn, decision = withdraw(transaction, [decision.id], now()), None
                taken.withdrawn.extend([] if merge.draft else withdrawn)
            if merge.draft:
                decision = merge.record.save(transaction, merge.draft)
                getattr(taken, decision.action).append(decision)
            if merge.record.identities:
                key = file.key, merge.site, merge.field, merge.record.identities[0].id
                decision_ids = decision and decision.id, merge.log[-1].id if merge.log else 0
                remembered.append(FileEdit(*key, merge.edits, *decision_ids, file.path.name, file.saved_at))
        keep_file_edits(transaction, remembered)
    return taken


def _past_versions(record: Correctable, decisions: list[Decision]) -> list[Company]:
    """Returns a copy of the record for each value that a field has had, given all the `decisions` about that field.

    The present version is first, and the uncorrected version last.
    """
    if not decisions:
        return [record.company]
    # After an undo, a field may have had a value that no decision chose. The next decision has it as `seen`.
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


def _exported_text(company: Company, column: str, language: str) -> str:
    """Returns the text that a table in this language has in the record's cell."""
    return one_line(writer_of(column, language)(column_value(company, column)))


def _is_untouched(cell: Cell, company: Company) -> bool:
    """Returns whether the cell matches its fingerprint or, if it has none, is exactly the record's value."""
    if cell.is_as_written is None:
        return cell.text == cell_text(column_value(company, cell.column))
    return cell.is_as_written


def _shows_older_value(cell: Cell, company: Company) -> bool:
    """Returns whether a filled cell with no fingerprint shows something other than the record's present value."""
    return cell.is_as_written is None and bool(cell.text) and not _shows_value(cell, company)


def _shows_value(cell: Cell, company: Company) -> bool:
    """Returns whether the cell shows the record's value, in either language or in another spelling."""
    column, text = cell.column, cell.text
    value = column_value(company, column)
    if text == cell_text(value):
        return True
    if column in ("postcode", "company_in") and text.replace(" ", "").isdecimal():  # numbers lose leading zeros
        return digits(text).lstrip("0") == digits(value or "").lstrip("0")
    if any(squeeze(text) == squeeze(_exported_text(company, column, language)) for language in LANGUAGES):
        return True
    return bool(_parsed_value(cell, company) == value_of(company, field_of(column)))


def _same_time(text: str, crawled_at: str | None) -> bool:
    """Returns whether a cell's `text` gives the time `crawled_at`, even in another time zone or with none."""
    with suppress(ValueError):
        if datetime.fromisoformat(text) == datetime.fromisoformat(crawled_at or ""):
            return True
    return digits(text)[:_TIMESTAMP_DIGITS] == digits(crawled_at or "")[:_TIMESTAMP_DIGITS]


def _source_run(store: Store, file: EditedFile) -> Run:
    """Returns the run that the file was exported from, which its hidden sheet names or its crawl times show.

    Raises if the run is not certain. If last week's table were compared with this week's run, each change of a site
    would pass for an edit.
    """
    runs = list_runs(store)
    if named := next((run for run in runs if run_label(run) == file.run_label), None):
        return named
    times = dict(list(file.times.items())[:ROWS_FOR_RUN])
    votes = Counter(run for run, site, time in crawl_times(store, times) if _same_time(times[site], time))
    if votes:
        return get_run(store, max(votes, key=lambda run: (votes[run], run)))
    is_certain = all(cell.is_as_written is not None for cells in file.cells.values() for cell in cells)
    by_position = any(site.startswith(ROW_PREFIX) for site in file.cells)
    if (is_certain and not by_position) or (len(runs) <= 1 and not times and not file.run_label):
        return get_run(store)
    raise FirmyError(Message("edit.unknown_run", store=store.name, file=file.path.name))

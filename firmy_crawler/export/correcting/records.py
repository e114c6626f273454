"""Makes, withdraws and lists decisions about a stored record. The command line and the app both use this module.

A decision corrects or confirms one field. It belongs to an identity, which is the company as it is recognised from run
to run by its links: its sites, IČO and names. A doubt is a reason to check a field, and a dismissed doubt is no longer
shown. `site` is a record's id or a URL. If `run` is None, the latest run that has the site is used.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import orjson

from ...domains import site_id
from ...enrichment.comparison import place_of
from ...enrichment.corrections import CORRECTABLE, is_allowed, log_of, outcomes, parse_value
from ...enrichment.identities import Clues, clues_of, links_of
from ...errors import FirmyError
from ...languages import field_names
from ...messages import Message
from ...record import ANSWER_PREFIX, Company, value_of
from ...store.database import Store
from ...store.decisions import (
    LOCK,
    Action,
    Decision,
    Identity,
    add_decision,
    add_identity,
    list_decisions,
    load_identities,
    save_identity,
    set_dismissed,
    split_off_sites,
    withdraw,
)
from ...store.runs import Run, list_runs
from ...store.schema import ROW_PREFIX, now
from ...text import compact
from ..cells import cell_text
from ..columns import answer_column, column_value, did_you_mean
from ..files import StagedFile, staged
from ..joining import RunExport
from ..results import ExportRow

# Columns that show a part of a field.
PARTS = {"phone": "phones", "email": "emails", **dict.fromkeys(["street", "postcode", "city"], "company_address")}
EDITABLE = (*CORRECTABLE, *PARTS)
# What the register or a directory says cannot be corrected, but a doubt about it can be overruled.
CONFIRMABLE = (*EDITABLE, "register_name", "register_seat", "register_state", "listing_urls", "closure")
# The headers of the tables of decisions, each with the attribute that it shows.
_LIST_COLUMNS = {"id": "record_id", "field": "field", "value": "value", "site_said": "stated", "made_at": "made_at"}
_LOG_COLUMNS = {"decision": "id", "id": "record_id", "field": "field", "action": "action", "seen": "seen"}
_LOG_COLUMNS |= {"chosen": "value", "source": "source", "made_at": "made_at", "withdrawn_at": "withdrawn_at"}


class StaleView(FirmyError):
    """The value is no longer the one that the user was looking at."""


@dataclass(slots=True)
class Correctable:
    """A record of a run, as the site gave it and as it is exported now."""

    run: Run
    stated: Company  # before any correction
    clues: Clues
    identities: list[Identity]
    rows: list[ExportRow]

    @property
    def company(self) -> Company:
        """The record as it is exported now, with its corrections."""
        return self.rows[0].company

    @property
    def log(self) -> list[Decision]:
        """All the decisions about the record, oldest first."""
        return log_of(self.identities)

    def value(self, field: str) -> Any:
        """Returns the field's present value, after corrections."""
        return column_value(self.company, field)

    def doubt_keys(self, field: str) -> list[str]:
        """Returns the keys that identify the present doubts about the field, so that a decision can dismiss them.

        Doubts of the kinds `unsure` and `changed` are left out, since any decision on the field removes those anyway.
        """
        doubts = (doubt for row in self.rows for doubt in row.doubts() if field_of(doubt.field) == field)
        return sorted({doubt.key for doubt in doubts if doubt.kind not in ("unsure", "changed")})

    def draft(self, field: str, action: Action, value: Any, source: str) -> Decision:
        """Returns an unsaved decision that corrects or confirms the field. Raises if nothing identifies the company.

        `source` says where the decision was made: `app`, `command`, or the name of an edited file.
        """
        if not (self.clues.site or self.clues.rows):
            raise FirmyError(Message("edit.nameless", record=self.company.id))
        return Decision(
            id=0,
            company_id=0,
            record_id=self.company.id,
            field=field,
            action=action,
            seen=self.value(field),
            value=value,
            stated=column_value(self.stated, field),
            dismissed=self.doubt_keys(field) if action == "confirmed" else [],
            since_run=self.run.crawl,
            source=source,
            made_at=now(),
        )

    def save(self, transaction: Store, draft: Decision) -> Decision:
        """Stores the decision `draft` and returns it with its ids. The company gets an identity if it has none."""
        clues, corrects_ico = self.clues, draft.field == "company_in"
        if not self.identities:
            listed_ico = next((row.company_in for row in clues.own_rows if row.company_in), None)
            self.identities.append(add_identity(transaction, clues.company_in or listed_ico, clues.company_name))
        identity = self.identities[0]
        is_other_ico = corrects_ico and identity.true_ico not in (None, draft.value)
        if is_other_ico and clues.site and identity.is_decided_on_a_row:
            # The new IČO shows that the site is another company's, so the site gets an identity of its own.
            identity = self.identities[0] = split_off_sites(transaction, identity)
        links = links_of(clues, draft.value if corrects_ico else identity.true_ico)
        links |= dict.fromkeys([clues.site] if clues.site else clues.rows[0].exact, "decided")
        unsettled = {key: reason for key, reason in links.items() if identity.links.get(key) != "decided"}
        save_identity(transaction, identity, unsettled)
        return add_decision(transaction, draft._replace(company_id=identity.id, made_at=now()))


def field_of(column: str) -> str:
    """Returns the field that a column shows, in whole or in part: `phones` for `phone`."""
    return PARTS.get(column, column)


def edited_values(company: Company, texts: Mapping[str, str]) -> dict[str, Any]:
    """Parses the edited `texts`, given by column, and returns each field's new value. Raises for an invalid text.

    A column that shows part of a field, such as `phone` or `city`, is applied on top of an edit of the whole field.
    """
    values = {
        field: parse_value(field, text, value_of(company, field))
        for field, text in texts.items()
        if is_allowed(field, CORRECTABLE)
    }
    for column in texts.keys() & {"phone", "email"}:
        field, held = PARTS[column], getattr(company, PARTS[column])
        best = parse_value(field, texts[column], held)
        # A contact that the record already has moves to the front. A new contact replaces the first.
        replaced = [] if best and set(best) <= set(held) else held[:1]
        values[field] = list(dict.fromkeys([*best, *(one for one in values.get(field, held) if one not in replaced)]))
    if parts := {name: text.strip() for name, text in texts.items() if PARTS.get(name) == "company_address"}:
        seat = place_of(values.get("company_address", company.company_address) or "")
        street, postcode, city = (parts.get(name, getattr(seat, name)) or "" for name in ("street", "postcode", "city"))
        values["company_address"] = parse_value("company_address", f"{street}, {postcode} {city}".strip(", "))
    return values


def correct(store: Store, run: Run | None, site: str, texts: Mapping[str, str]) -> list[Decision]:
    """Sets a site's fields to the `texts`, given by column, and returns the stored decisions. An empty text clears."""
    with store.lock(LOCK):
        record = find_record(store, run, site)
        by_column = {column_named(name, EDITABLE, record.company.answers): text for name, text in texts.items()}
        values = edited_values(record.company, by_column)
        return _decide_all(store, record, "corrected", values, "command")


def confirm(store: Store, run: Run | None, site: str, columns: Iterable[str]) -> list[Decision]:
    """Stores that the present values of these columns are right, and returns the decisions.

    The fields are then left out of `to_check` and `differs`, until the site or the source that disagreed changes.
    """
    with store.lock(LOCK):
        record = find_record(store, run, site)
        fields = [field_of(column_named(name, CONFIRMABLE, record.company.answers)) for name in columns]
        return _decide_all(store, record, "confirmed", {field: record.value(field) for field in fields}, "command")


def decide_in_app(store: Store, run: Run, site: str, field: str, seen: str, text: str | None) -> Decision:
    """Corrects the field to `text`, or confirms it if `text` is None, and dismisses the doubts about the field.

    `seen` is the value that the app showed the user. Raises `StaleView` if the field has changed since.
    """
    field = field_of(column_named(field, CONFIRMABLE if text is None else CORRECTABLE, run.questions))
    with store.lock(LOCK):
        record = records_of(store, run, [site]).get(site)
        if not record or cell_text(record.value(field)) != seen:
            raise StaleView(Message("edit.stale"))
        if text is None:
            return _decide_all(store, record, "confirmed", {field: record.value(field)}, "app")[0]
        decision = _decide_all(store, record, "corrected", edited_values(record.company, {field: text}), "app")[0]
        if corrected := records_of(store, run, [site]).get(site):
            with store.transaction() as transaction:
                set_dismissed(transaction, decision.id, corrected.doubt_keys(field))
        return decision


def undo_decision(store: Store, decision_id: int) -> list[Decision]:
    """Withdraws one decision and returns it in a list, which is empty if it was withdrawn already."""
    with store.lock(LOCK), store.transaction() as transaction:
        return withdraw(transaction, [decision_id], now())


def undo(store: Store, run: Run | None, site: str, columns: Iterable[str] = ()) -> list[Decision]:
    """Withdraws the site's decisions about these columns, or all its decisions if no column is given.

    Returns the decisions that were in force, and raises if there were none. The site need not be in any run.
    """
    with store.lock(LOCK):
        log = decisions_about(store, run, site)
        asked = [one.field.removeprefix(ANSWER_PREFIX) for one in log if one.field.startswith(ANSWER_PREFIX)]
        fields = {field_of(column_named(name, CONFIRMABLE, asked)) for name in columns}
        chosen = [one for one in log if not fields or one.field in fields]
        with store.transaction() as transaction:
            withdraw(transaction, [one.id for one in chosen], now())
    if undone := list(outcomes(chosen).values()):
        return undone
    raise FirmyError(Message("edit.no_such_correction", site=site))


def decisions_about(store: Store, run: Run | None, site: str) -> list[Decision]:
    """Returns all decisions about the site's company, withdrawn ones too, even if no run has the site any more."""
    record, ids = _in_latest_run(store, run, site), _ids_for(site)
    if record and (record.log or record.company.id.startswith(ROW_PREFIX)):
        return record.log
    linked = log_of(one for one in load_identities(store) if not one.links.keys().isdisjoint(ids))
    return linked or [one for one in list_decisions(store) if one.record_id in ids]


def list_corrections(store: Store, site: str | None = None) -> list[Decision]:
    """Returns the decision in force for each company and field, oldest first. `site` limits them to one site."""
    by_company = defaultdict(list)
    for decision in decisions_about(store, None, site) if site else list_decisions(store):
        by_company[decision.company_id].append(decision)
    return sorted((one for log in by_company.values() for one in outcomes(log).values()), key=lambda one: one.id)


def decisions_table(store: Store, site: str | None, *, log: bool) -> tuple[list[str], list[list[str]]]:
    """Returns the header and rows of the corrections in force or, with `log`, of all decisions, withdrawn ones too."""
    if log:
        columns, listed = _LOG_COLUMNS, decisions_about(store, None, site) if site else list_decisions(store)
    else:
        columns, listed = _LIST_COLUMNS, list_corrections(store, site)

    def text_of(value: Any) -> str:
        return value.isoformat(timespec="seconds") if isinstance(value, datetime) else cell_text(value)

    return list(columns), [[text_of(getattr(one, name)) for name in columns.values()] for one in listed]


def write_labels(store: Store, path: Path, site: str | None = None) -> int:
    """Writes the user's decisions as training labels in JSON Lines, one a site, and returns the number of labels.

    `site` limits them to one site. Raises if there is nothing to write.
    """
    if path.suffix.lower() not in (".jsonl", ".jl", ".ndjson"):
        raise FirmyError("Labels are JSON Lines, which can tell an unlabelled field from an empty one. Name a .jsonl.")
    StagedFile(path).check(filter(None, [store.path]))
    labels: dict[str, dict[str, Any]] = {}
    for one in list_corrections(store, site):
        if one.field in CORRECTABLE and not one.record_id.startswith(ROW_PREFIX):
            labels.setdefault(one.record_id, {"id": one.record_id})[one.field] = one.value
    if not labels:
        raise FirmyError(f"There are no corrections to make labels of, so {path} was not written.")
    with staged(path) as file:
        file.writelines(orjson.dumps(label, option=orjson.OPT_APPEND_NEWLINE) for label in labels.values())
    return len(labels)


def find_record(store: Store, run: Run | None, site: str) -> Correctable:
    """Returns the site's record in this run, or in the latest run that has it. Raises if there is none."""
    if record := _in_latest_run(store, run, site):
        return record
    raise FirmyError(Message("edit.no_record", where=f"Run {run.id}" if run else f"The store {store.name}", site=site))


def records_of(store: Store, run: Run, ids: Collection[str], export: RunExport | None = None) -> dict[str, Correctable]:
    """Loads the run's records with these ids for correcting, and returns them by id and by each alias.

    `export` is a reader of the run, which a caller with many batches of ids can pass to have it reused.
    """
    export = export or RunExport(store, run)
    found: dict[str, Correctable] = {}
    for stored in export.uncorrected(ids):
        company = stored.company
        if company.id not in found:
            record = Correctable(run, company, clues_of(stored), list(export.identities.of(stored)), [])
            found |= dict.fromkeys([company.id, *company.aliases], record)
    for row in export.results(only=ids):
        if row.company.id in found:  # a running crawl may have added a record since the loop above
            found[row.company.id].rows.append(row)
    return {id_: record for id_, record in found.items() if record.rows}


def column_named(name: str, allowed: Collection[str], asked: Collection[str] = ()) -> str:
    """Returns the column that the user means by its name, its Czech header or a question that was `asked`.

    Raises if it is neither an answer nor one of the `allowed` columns.
    """
    if answer := answer_column(name, asked):
        return answer
    if (column := field_names().get(compact(name))) and column in allowed:
        return column
    guess = "" if column else did_you_mean(name.lower(), allowed)
    raise FirmyError(Message("edit.not_correctable", name=name, guess=guess, fields=[*EDITABLE, *asked]))


def _decide_all(
    store: Store, record: Correctable, action: Action, values: dict[str, Any], source: str
) -> list[Decision]:
    """Stores a decision for each field in `values`, all in one transaction, and returns the decisions."""
    drafts = [record.draft(field, action, value, source) for field, value in values.items()]
    with store.transaction() as transaction:
        return [record.save(transaction, draft) for draft in drafts]


def _in_latest_run(store: Store, run: Run | None, site: str) -> Correctable | None:
    """Returns the site's record in `run` or, if `run` is None, in the latest run that has crawled the site.

    If the site is only waiting to be crawled, its pending record is returned. If no run has it, the result is None.
    """
    waiting = None
    runs = [run] if run else list_runs(store)[::-1]
    for one in runs[:1] if site.startswith(ROW_PREFIX) else runs:  # in an older run, `row/3` may be another company
        for id_ in _ids_for(site):
            record = records_of(store, one, [id_]).get(id_)
            if record and record.company.status != "pending":
                return record
            waiting = waiting or record
    return waiting


def _ids_for(site: str) -> list[str]:
    """Returns the record ids that the user may mean by `site`: the text itself, and its domain if it is a URL.

    The text itself is tried because a directory entry's id looks like a URL.
    """
    return list(dict.fromkeys(filter(None, [site.strip(), site_id(site)])))

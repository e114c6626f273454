"""Finds what is new, gone and changed from one run to another.

The list is a run's input, and a row is one line of it. A whole record comes from a visit that read all the site's
pages. A listing is a directory or register entry that led to a company. An identity is a company that the user has made
decisions about, as it is recognised from run to run. A snapshot is the part of a record that is compared.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import orjson

from ..enrichment.comparison import read_row
from ..enrichment.identities import clues_of
from ..enrichment.listings import fill_from_listings
from ..enrichment.same_list import ListedCompanies, ListMatcher, previous_run
from ..errors import FirmyError
from ..export.cells import cell_text
from ..export.columns import column_value
from ..export.joining import RunExport
from ..export.results import FOUND_FIELDS, Cells, Change, found_values
from ..export.tables import shared_headers
from ..extraction.candidates.addresses.postal import same_address
from ..messages import Message
from ..record import ANSWER_PREFIX, Answer, Company
from ..store.database import Store, batches
from ..store.history import last_read, sites_that_may_differ, users_rows
from ..store.results import BATCH
from ..store.runs import Run, get_run, list_runs
from ..store.schema import ROW_PREFIX
from .agreement import items

# These statuses say nothing about the company, only that its site could not be read this time.
NOT_READ = {"unreachable", "blocked", "robots", "refused", "pending"}
REGISTER_FIELDS = ("state", "name", "seat", "legal_form", "directors")

# A change with the id of its record in the later run, or in the earlier one if the company is gone.
RecordChange = tuple[str, Change]

_ADDED_AFTER_FIRST_RELEASE = {"description", "cms", "is_shop"}
_FROM_ALL_PAGES = {"industry", "org_type", "description", "trade_name"}  # a partly read site cannot update these


class _Snapshot(NamedTuple):
    """The part of a record that is compared. It is small, because a whole run's snapshots may be held in memory."""

    id: str
    status: str
    name: str
    values: bytes  # the values of FOUND_FIELDS as JSON; empty if they are not known
    registered: tuple[str, ...]  # the IČO and REGISTER_FIELDS; empty if the register did not answer
    company_in: str | None  # as the site last stated it
    sites: tuple[str, ...]  # the record's id and aliases; empty for a row with no site
    is_found: bool = False  # a search found its site
    answers: dict[str, Answer] | None = None  # to the user's questions
    has_listed_addresses: bool = False  # its other addresses come from a directory, since the site names none
    # These two are loaded only if the site alone did not match the record with one in the other run.
    cells: Cells = None  # the user's row
    keys: Sequence[str] = ()  # its identity, the IČO and name in its rows, and its listing's id


def runs_to_compare(store: Store, old: int | None, new: int | None) -> tuple[Run, Run]:
    """Returns the runs with the ids `old` and `new`. Raises if there is no earlier run to compare with.

    `new` defaults to the latest finished run, and `old` to the run of the same list before `new`.
    """
    finished = [run for run in list_runs(store) if run.finished_at]
    later = get_run(store, new or (finished[-1].id if finished else None))
    if earlier := get_run(store, old) if old else previous_run(store, later):
        return earlier, later
    raise FirmyError(Message("week.no_previous_run", spider=later.spider, run=later.id))


def record_changes(store: Store, old: Run, new: Run) -> Iterator[RecordChange]:
    """Yields each change between two runs. A company that moved, lost its site or got one is neither gone nor new."""
    # An answer that differs because its question was reworded is no news about the company.
    reworded = {ANSWER_PREFIX + name for name, table in new.questions.items() if old.questions.get(name) != table}
    for was, now in _matched_records(RunExport(store, old), RunExport(store, new)):
        if was and now:
            changes = [*_site_changes(was, now), *_register_changes(was, now)]
            yield from ((now.id, change) for change in changes if change.field not in reworded)
        elif now:
            yield now.id, Change("new", now.id, now.name, "status", "", now.status)
        elif was:
            yield was.id, Change("gone", was.id, was.name)


def with_rows(store: Store, old: Run, new: Run, found: Sequence[RecordChange]) -> list[tuple[Change, Cells]]:
    """Pairs each change in `found` with each of the user's rows about its company, or with None if it has no row."""
    gone = RunExport(store, old).users_rows({id_ for id_, change in found if change.change == "gone"})
    present = RunExport(store, new).users_rows({id_ for id_, change in found if change.change != "gone"})
    pairs = ((change, gone[id_] if change.change == "gone" else present[id_]) for id_, change in found)
    return [(change, cells or None) for change, rows in pairs for cells in rows or [{}]]


def own_headers(store: Store, run: Run, asked: str | None = None) -> list[str]:
    """Returns the headers of the run's input list: all, or those that `asked`, the text of `--own-columns`, keeps."""
    with closing(users_rows(store, run.id)) as rows:
        return shared_headers(next(rows, None), asked or "all")


def cautions(old: Run, new: Run) -> list[str]:
    """Returns a note for each reason why the changes between these runs may be incomplete."""
    unfinished = [Message("week.unfinished", run=run.id) for run in (old, new) if not run.finished_at]
    return [*cut_short_notes(old, new), *unfinished]


def cut_short_notes(old: Run, new: Run) -> list[str]:
    """Returns a note for each of the two runs whose list of companies was cut short."""
    codes = [(old, "week.incomplete_before"), (new, "week.incomplete_now")]
    return [Message(code, run=run.id, cause=cause) for run, code in codes if (cause := _why_cut_short(run))]


def updated_by(whole: Company, partly_read: Company) -> Company:
    """Returns a site's last whole record, updated from a later visit that could not read all its pages.

    A value is removed or replaced only if the page that held it was read again.
    """
    pages_read = {partly_read.url, *(entry.page for entries in partly_read.evidence.values() for entry in entries)}
    values: dict[str, Any] = {}
    for field in set(FOUND_FIELDS) - _FROM_ALL_PAGES:
        was, now, evidence = getattr(whole, field), getattr(partly_read, field), whole.evidence.get(field, [])
        on_unread_pages = [entry.value for entry in evidence if entry.page not in pages_read] if evidence else was
        if isinstance(was, list):
            values[field] = [*now, *(value for value in on_unread_pages if value not in now)]
        elif not on_unread_pages:
            values[field] = now
    # If the seat's page was not read, extraction has taken another address for the seat, so `addresses` is wrong.
    if "company_address" not in values:
        del values["addresses"]
    return replace(whole, **values)


def _why_cut_short(run: Run) -> str | None:
    """Returns why the run may lack some companies of its list, or None if it has them all."""
    return run.incomplete if run.discovered_at else Message("week.not_read_to_the_end")


def _matched_records(old: RunExport, new: RunExport) -> Iterator[tuple[_Snapshot | None, _Snapshot | None]]:
    """Yields the pair (old snapshot, new snapshot) for each company, with None for a run that surely lacks it.

    Records are matched by their sites, and failing that by identity, IČO, name or listing. Companies whose records
    cannot differ are skipped.
    """
    store = old.store
    only = sites_that_may_differ(store, old.run.id, new.run.id)
    before = list(_snapshots(old, only))
    by_site = {site: was for was in before for site in was.sites}
    matched: set[str] = set()
    unmatched = []
    for now in _snapshots(new, only):
        earlier = [by_site[site] for site in now.sites if site in by_site and _may_be_same(by_site[site], now)]
        matched.update(one.id for one in earlier)
        if earlier:
            yield next((one for one in earlier if one.values), earlier[0]), now
        else:
            unmatched.append(now)

    left_over = _with_keys(old, [one for one in before if one.id not in matched])
    by_key = defaultdict(list)
    for one in left_over:
        for key in one.keys:
            by_key[key].append(one)
    # The old run may only have missed a site: its list was cut short, or its search did not reach the site.
    maybe_missed = [now.id for now in unmatched if now.sites and (now.is_found or _why_cut_short(old.run))]
    last_seen = _last_seen_before(store, old.run, maybe_missed)
    # An unmatched row with no site may still be in the other run's list, as one of several rows of one record.
    listed_in = cache(partial(ListedCompanies, store))

    def is_absent_from(run: Run, record: _Snapshot) -> bool:
        """Returns whether an unmatched record is surely not in the run's list."""
        return bool(record.sites or (record.keys and record.cells and record.cells not in listed_in(run.id)))

    for now in _with_keys(new, unmatched):
        linked = (one for key in now.keys for one in by_key[key])
        if was := next((one for one in linked if one.id not in matched and _may_be_same(one, now)), None):
            matched.add(was.id)
        if seen := last_seen.get(now.id):
            was = seen._replace(registered=was.registered if was else ())
        if was or is_absent_from(old.run, now):
            yield was, now
    if not _why_cut_short(new.run):
        yield from ((one, None) for one in left_over if one.id not in matched and is_absent_from(new.run, one))


def _snapshots(export: RunExport, only: Collection[str] | None) -> Iterator[_Snapshot]:
    """Yields a snapshot of each record of the run, or of those whose ids are in `only`.

    A site that was not read, or only in part, gets its last whole record, updated by the pages that were read.
    """
    store, run = export.store, export.run
    earlier = [other.id for other in list_runs(store) if other.crawl < run.crawl]
    for companies in export.registered(only):
        unread = {one.id for one in companies if one.status in NOT_READ or one.status == "partial"}
        last_known = last_read(store, unread, earlier)
        for id_, partly_read in last_read(store, last_known, [run.id], "partial").items():
            last_known[id_] = updated_by(last_known[id_], partly_read)
        for company in companies:
            if (known := last_known.get(company.id)) and company.listings:
                known.listings = company.listings
                fill_from_listings(known)
            yield _snapshot(company, known if company.id in unread else company)


def _with_keys(export: RunExport, records: list[_Snapshot]) -> Collection[_Snapshot]:
    """Returns the snapshots with the user's row in `cells`, and with `keys` that can match them without a site.

    The keys are the identity, the IČO and name in the user's rows, and the listing's id. A missing IČO or name is
    filled from the row.
    """
    found = {record.id: record for record in records}
    for stored in export.uncorrected(set(found)):
        if not stored.repeated and (record := found.get(stored.company.id)):
            clues = clues_of(stored)
            keys = [f"identity {identity.id}" for identity in export.identities.of(stored)]
            keys += [*(key for row in clues.own_rows for key in row.exact), *filter(None, [clues.entry])]
            ico = record.company_in or next((row.company_in for row in clues.own_rows), None)
            name = record.name or (stored.cells and read_row(stored.cells).name) or ""
            found[record.id] = record._replace(company_in=ico, name=name, cells=stored.cells, keys=keys)
    return found.values()


def _last_seen_before(store: Store, old: Run, ids: list[str]) -> dict[str, _Snapshot]:
    """Returns, by id, a snapshot of each site's last whole record in the runs of the same list before `old`."""
    lists = ListMatcher(store)
    past = [run.id for run in list_runs(store) if ids and run.crawl < old.crawl and lists.are_same(old, run)]
    found = (last_read(store, some, past) for some in batches(ids, BATCH))
    return {site: _snapshot(company, company) for batch in found for site, company in batch.items()}


def _snapshot(company: Company, known: Company | None) -> _Snapshot:
    """Returns a record's snapshot, with the status and register data of `company` and the field values of `known`.

    `known` is the last record with the site's values: `company` itself, an earlier record if the site was not read, or
    None.
    """
    latest, register, is_row = known or company, company.register, company.id.startswith(ROW_PREFIX)
    is_answered = register.get("company_in") and register["state"] != "unchecked"
    address_evidence = latest.evidence.get("addresses")
    has_listed_addresses = bool(address_evidence and address_evidence[0].method == "directory")
    if known and has_listed_addresses and known.company_address and len(known.listings) == 1:
        known = replace(known, addresses=[])  # a sole listing with another address is outdated, not a branch
    # The JSON is copied to save memory, because orjson allocates more than it needs.
    values = bytes(memoryview(orjson.dumps(found_values(known)))) if known and not is_row else b""
    return _Snapshot(
        company.id,
        company.status,
        latest.company_name or latest.trade_name or (is_row and register.get("name")) or "",
        values,
        tuple(_registered_text(company, key) for key in ("company_in", *REGISTER_FIELDS)) if is_answered else (),
        latest.company_in,
        () if is_row else (company.id, *company.aliases),
        is_found=bool(company.found_by),
        answers=(known and known.answers) or None,
        has_listed_addresses=has_listed_addresses,
    )


def _registered_text(company: Company, key: str) -> str:
    """Returns one of the register's values as text, or "" if it is not known. An empty list of directors is `none`."""
    if key == "directors" and key in company.register:
        return cell_text(sorted(column_value(company, "register_directors"))) or "none"
    return company.register.get(key) or ""


def _may_be_same(old: _Snapshot, new: _Snapshot) -> bool:
    """Returns whether two records that share a site or a key may be one company.

    A new IČO on the same site is a change. Behind a redirect or in the same row, it means another company.
    """
    is_same_site = old.id == new.id and bool(new.sites)
    return is_same_site or not (old.company_in and new.company_in) or old.company_in == new.company_in


def _site_changes(old: _Snapshot, new: _Snapshot) -> Iterator[Change]:
    """Yields the changes of a company's website between two runs: its gain or loss, its domain, status and values."""
    name, statuses = new.name or old.name, ("status", old.status, new.status)
    if new.status == "pending":
        return
    if new.sites and not old.sites:
        yield Change("changed", new.id, name, *statuses)
    elif new.status in NOT_READ or not new.sites:
        if old.sites and old.status not in NOT_READ:
            yield Change("unreachable", *((new.id, name) if new.sites else (old.id, old.name)), *statuses)
    else:
        if old.id != new.id:
            yield Change("changed", new.id, name, "id", old.id, new.id)
        if old.status not in (new.status, "pending"):
            yield Change("unreachable" if new.status == "partial" else "changed", new.id, name, *statuses)
        # A site that is now parked or empty is one change, and not the loss of each value.
        is_emptied = old.status != new.status and new.status not in ("ok", "partial")
        for field, was, now in _changed_values(old, new):
            if not is_emptied or (field == "closure" and now):
                yield Change("changed", new.id, name, field, cell_text(was), cell_text(now))


def _changed_values(old: _Snapshot, new: _Snapshot) -> Iterator[tuple[str, Any, Any]]:
    """Yields each field or answer that differs by more than order or spelling, with its old and new value."""
    if old.values and new.values and old.values != new.values:
        was, now = (dict(zip(FOUND_FIELDS, orjson.loads(record.values), strict=True)) for record in (old, new))
        if new.has_listed_addresses:  # after a move, a directory still gives the former seat
            stale = {one for one in now["addresses"] if same_address(one, was["company_address"] or "")}
            now["addresses"] = [one for one in now["addresses"] if one in was["addresses"] or one not in stale]
        # Only a record of the first release has no `is_shop`.
        skipped = set(_ADDED_AFTER_FIRST_RELEASE if None in (was["is_shop"], now["is_shop"]) else ())
        if not (was["industry"] and now["industry"]):
            skipped.add("industry")  # this prediction comes and goes with small changes of the site's text
        differing = (field for field in FOUND_FIELDS if field not in skipped and was[field] != now[field])
        for field in differing:
            if items(field, was[field]) != items(field, now[field]):
                yield field, was[field], now[field]
    for question, answer in (new.answers or {}).items():
        earlier = (old.answers or {}).get(question)
        if None not in (earlier, answer) and earlier != answer:
            yield ANSWER_PREFIX + question, earlier, answer


def _register_changes(old: _Snapshot, new: _Snapshot) -> Iterator[Change]:
    """Yields a change for each value that the register now gives differently for the same IČO.

    For a company with no site, the change has that IČO as its id.
    """
    id_ = new.id if new.sites or not new.registered else new.registered[0]
    if old.registered and old.registered[:1] == new.registered[:1]:
        for field, was, now in zip(REGISTER_FIELDS, old.registered[1:], new.registered[1:], strict=True):
            if was and now and was != now:
                yield Change("changed", id_, new.name or old.name, f"register_{field}", was, now)

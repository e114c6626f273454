"""What is new, gone and changed from one run to another."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from operator import attrgetter
from typing import Any, NamedTuple

import orjson

from ..enrichment.comparison import read_row
from ..enrichment.identity.linking import signs_of
from ..enrichment.identity.lists import ListedCompanies, Lists, previous_run
from ..enrichment.listings import fill_from_listings
from ..errors import FirmyError
from ..export.cells import cell_text
from ..export.changes import Cells, Change
from ..export.columns import FOUND_FIELDS, GETTERS
from ..export.joining import RunExport
from ..export.tables import shared_headers
from ..extraction.candidates.addresses.postal import same_address
from ..messages import Message
from ..record import ANSWER_PREFIX, Answer, Company
from ..store.database import Store
from ..store.history import last_read, sites_that_may_differ, users_rows
from ..store.results import BATCH
from ..store.runs import Run, get_run, list_runs
from ..store.schema import ROW_PREFIX
from .agreement import items

# What is known of a site in a run that could not read all of it.


# These say nothing about the company, only that its site could not be read this time.
NOT_READ = {"unreachable", "blocked", "robots", "refused", "pending"}


def known_values(store: Store, companies: list[Company], run_id: int, earlier: Sequence[int]) -> dict[str, Company]:
    """For each of these, its last whole record, with what this run's pages have surely changed since."""
    known = last_read(store, [company.id for company in companies], earlier)
    for id_, partly_read in last_read(store, known, [run_id], "partial").items():
        known[id_] = updated_by(known[id_], partly_read)
    for company in companies:
        if company.listings and company.id in known:
            known[company.id].listings = company.listings
            fill_from_listings(known[company.id])
    return known


def updated_by(whole: Company, partial: Company) -> Company:
    """A value is gone, or replaced, only if the page that held it was read."""
    read = {partial.url, *(evidence.page for found in partial.evidence.values() for evidence in found)}
    values: dict[str, Any] = {}
    for field in FOUND_FIELDS:
        was, now, evidence = getattr(whole, field), getattr(partial, field), whole.evidence.get(field, [])
        unseen = [found.value for found in evidence if found.page not in read] if evidence else was
        if isinstance(was, list):
            values[field] = [*now, *(value for value in unseen if value not in now)]
        elif not unseen:
            values[field] = now
    # With the seat's page unread, one of the other addresses passes for the seat, and the rest cannot be told.
    if "company_address" not in values:
        del values["addresses"]
    for guess in ("industry", "org_type", "description", "trade_name"):  # each rests on all the pages together
        values.pop(guess, None)
    return replace(whole, **values)


REGISTER_FIELDS = ("state", "name", "seat", "legal_form", "directors")

# A change with the id of its record in the later run, or in the earlier one if the company is gone.
RecordChange = tuple[str, Change]

_PROFILE = {"description", "cms", "is_shop"}
_values_of = attrgetter(*FOUND_FIELDS)


class _Known(NamedTuple):
    """What is compared of a record. A whole run of these may be held in memory."""

    id: str
    status: str
    name: str
    values: bytes  # of FOUND_FIELDS as JSON, which is small and quick to compare; empty where they are not known
    registered: tuple[str, ...]  # the IČO and REGISTER_FIELDS; empty where the register did not answer
    company_in: str | None  # as the site last stated it
    sites: tuple[str, ...]  # its id and its aliases; empty for a row with no site
    is_found: bool = False  # a search found its site
    answers: dict[str, Answer] | None = None  # to the user's questions
    cells: Cells = None  # the user's row, of a record that its site alone did not match
    has_listed_addresses: bool = False  # its other addresses are a directory's, since the site names none


def runs_to_compare(store: Store, old: int | None, new: int | None) -> tuple[Run, Run]:
    """By default the latest finished run, and the run of the same list before it."""
    finished = [run for run in list_runs(store) if run.finished_at]
    later = get_run(store, new or (finished[-1].id if finished else None))
    if earlier := get_run(store, old) if old else previous_run(store, later):
        return earlier, later
    raise FirmyError(Message("week.no_previous_run", spider=later.spider, run=later.id))


def changes_between(store: Store, old: Run, new: Run) -> Iterator[Change]:
    """Compares each company with itself, so one that moved, lost its site or got one is neither gone nor new."""
    return (change for _, change in record_changes(store, old, new))


def record_changes(store: Store, old: Run, new: Run) -> Iterator[RecordChange]:
    # An answer that differs because its question was reworded is no news about the company.
    reworded = {ANSWER_PREFIX + name for name, table in new.questions.items() if old.questions.get(name) != table}
    found = _all_changes(store, RunExport(store, old), RunExport(store, new))
    return ((record_id, change) for record_id, change in found if change.field not in reworded)


def with_rows(store: Store, old: Run, new: Run, found: Sequence[RecordChange]) -> list[tuple[Change, Cells]]:
    """Gives each change once for each of the user's rows that it is about, or once with None if there is no row."""
    rows: defaultdict[tuple[bool, str], list[Cells]] = defaultdict(list)
    for is_gone, run in ((True, old), (False, new)):
        ids = {record_id for record_id, change in found if (change.change == "gone") == is_gone}
        for batch in RunExport(store, run).uncorrected(ids) if ids else ():
            for stored in batch:
                rows[is_gone, stored.company.id] += [stored.cells] if stored.cells else []
    return [(change, cells) for id_, change in found for cells in rows[change.change == "gone", id_] or [None]]


def own_headers(store: Store, run: Run, asked: str | None = None) -> list[str]:
    """Returns the headers of the user's columns in this run: all, or those that `--own-columns` asks for."""
    with closing(users_rows(store, run.id)) as rows:
        return shared_headers(next(rows, None), asked or "all")


def _all_changes(store: Store, old_export: RunExport, new_export: RunExport) -> Iterator[RecordChange]:
    old, new = old_export.run, new_export.run
    only = sites_that_may_differ(store, old.id, new.id)
    before = list(_records(old_export, only))
    by_site = {site: known for known in before for site in known.sites}
    matched: set[str] = set()
    unmatched = []
    for now in _records(new_export, only):
        earlier = [by_site[site] for site in now.sites if site in by_site and _may_be_same(by_site[site], now)]
        matched.update(known.id for known in earlier)
        if earlier:
            first = next((known for known in earlier if known.values), earlier[0])
            yield from ((now.id, change) for change in _changes(first, now))
        else:
            unmatched.append(now)

    by_key = defaultdict(list)
    left = list(_with_keys(old_export, [known for known in before if known.id not in matched]))
    for known, keys in left:
        for key in keys:
            by_key[key].append(known)
    # The old run may only have missed a site: its list was cut short, or its search did not reach the site.
    last_seen = _last_seen(store, old, [now.id for now in unmatched if now.sites and (now.is_found or _gap(old))])
    # A row without a site may stand in the other list beside other rows of a site, and then has no record to match.
    listed_in = cache(partial(ListedCompanies, store))
    for now, keys in _with_keys(new_export, unmatched):
        linked = (known for key in keys for known in by_key.get(key, ()))
        was = next((known for known in linked if known.id not in matched and _may_be_same(known, now)), None)
        if was:
            matched.add(was.id)
        if seen := last_seen.get(now.id):
            was = seen._replace(registered=was.registered if was else ())
        if was:
            yield from ((now.id, change) for change in _changes(was, now))
        elif now.sites or (keys and now.cells and now.cells not in listed_in(old.id)):
            yield now.id, Change("new", now.id, now.name, "status", "", now.status)
    for known, keys in () if _gap(new) else left:
        if known.id not in matched and (known.sites or (keys and known.cells and known.cells not in listed_in(new.id))):
            yield known.id, Change("gone", known.id, known.name)


def cautions(old: Run, new: Run) -> list[str]:
    """Returns a note for each reason why the changes between these runs may be incomplete."""
    return gaps(old, new) + [Message("week.unfinished", run=run.id) for run in (old, new) if not run.finished_at]


def gaps(old: Run, new: Run) -> list[str]:
    """Returns a note for each of the two runs whose list of companies was cut short."""
    codes = [(old, "week.incomplete_before"), (new, "week.incomplete_now")]
    return [Message(code, run=run.id, cause=gap) for run, code in codes if (gap := _gap(run))]


def _gap(run: Run) -> str | None:
    return run.incomplete if run.discovered_at else Message("week.not_read_to_the_end")


def _records(export: RunExport, only: Collection[str] | None) -> Iterator[_Known]:
    store, run = export.store, export.run
    earlier = [other.id for other in list_runs(store) if other.crawl < run.crawl]
    for batch in export.registered(only):
        companies = [stored.company for stored in batch if not stored.repeated]
        unread = [company for company in companies if company.status in NOT_READ or company.status == "partial"]
        sources: dict[str, Company | None] = {company.id: None for company in unread}
        sources |= known_values(store, unread, run.id, earlier)
        yield from (_known(company, sources.get(company.id, company)) for company in companies)


def _with_keys(export: RunExport, records: list[_Known]) -> Iterable[tuple[_Known, list[str]]]:
    """Gives each record what links it to its company besides its site: its identity, rows and directory entry."""
    found: dict[str, tuple[_Known, list[str]]] = {known.id: (known, []) for known in records}
    for stored in (stored for batch in export.uncorrected(set(found)) for stored in batch):
        if not stored.repeated and stored.company.id in found:
            known, signs = found[stored.company.id][0], signs_of(stored)
            keys = [f"identity {identity.id}" for identity in export.identities.of(stored)]
            keys += [*(key for row in signs.own_rows for key in row.exact), *filter(None, [signs.entry])]
            listed_ico = next((row.company_in for row in signs.own_rows), None)
            name = known.name or (stored.cells and read_row(stored.cells).name) or ""
            found[known.id] = (
                known._replace(company_in=known.company_in or listed_ico, name=name, cells=stored.cells),
                keys,
            )
    return found.values()


def _last_seen(store: Store, old: Run, ids: list[str]) -> dict[str, _Known]:
    """Returns these sites as the same list last read them before the old run."""
    lists = Lists(store)
    past = [run.id for run in list_runs(store) if ids and run.crawl < old.crawl and lists.are_same(old, run)]
    batches = (last_read(store, ids[start : start + BATCH], past) for start in range(0, len(ids), BATCH))
    return {site: _known(company, company) for batch in batches for site, company in batch.items()}


def _known(company: Company, source: Company | None) -> _Known:
    """`source` holds the last known values of a site that was not read in full, or is None if there are none."""
    named, register, is_row = source or company, company.register, company.id.startswith(ROW_PREFIX)
    is_answered = register.get("company_in") and register["state"] != "unchecked"
    cited = named.evidence.get("addresses")
    has_listed_addresses = bool(cited and cited[0].method == "directory")
    if source and has_listed_addresses and source.company_address and len(source.listings) == 1:
        source = replace(source, addresses=[])  # a company's only entry that differs from its site is out of date
    # The JSON is copied, because orjson leaves spare room in it.
    values = bytes(memoryview(orjson.dumps(_values_of(source)))) if source and not is_row else b""
    return _Known(
        company.id,
        company.status,
        named.company_name or named.trade_name or (is_row and register.get("name")) or "",
        values,
        tuple(_registered_text(company, key) for key in ("company_in", *REGISTER_FIELDS)) if is_answered else (),
        named.company_in,
        () if is_row else (company.id, *company.aliases),
        is_found=bool(company.found_by),
        answers=(source and source.answers) or None,
        has_listed_addresses=has_listed_addresses,
    )


def _may_be_same(old: _Known, new: _Known) -> bool:
    """A new IČO on the same site is a change. Behind a redirect or in the same row, it means another company."""
    is_same_site = old.id == new.id and bool(new.sites)
    return is_same_site or not (old.company_in and new.company_in) or old.company_in == new.company_in


def _changes(old: _Known, new: _Known) -> Iterator[Change]:
    if old.sites and new.sites:
        yield from _site_changes(old, new)
    elif new.sites and new.status != "pending":
        yield Change("changed", new.id, new.name or old.name, "status", old.status, new.status)
    elif old.sites and new.status != "pending" and old.status not in NOT_READ:
        yield Change("unreachable", old.id, old.name, "status", old.status, new.status)
    yield from _register_changes(old, new)


def _site_changes(old: _Known, new: _Known) -> Iterator[Change]:
    name = new.name or old.name
    if new.status in NOT_READ:
        if old.status not in NOT_READ and new.status != "pending":
            yield Change("unreachable", new.id, name, "status", old.status, new.status)
        return
    if old.id != new.id:
        yield Change("changed", new.id, name, "id", old.id, new.id)
    if old.status not in (new.status, "pending"):
        yield Change(
            "unreachable" if new.status == "partial" else "changed", new.id, name, "status", old.status, new.status
        )
    # A parked or empty site is one piece of news, not the loss of each value.
    is_emptied = old.status != new.status and new.status not in ("ok", "partial")
    if old.values and new.values and old.values != new.values:
        was, now = (dict(zip(FOUND_FIELDS, orjson.loads(known.values), strict=True)) for known in (old, new))
        has_profiles = None not in (was["is_shop"], now["is_shop"])  # runs of release 0.1 have none
        if new.has_listed_addresses:  # after a move, a directory still gives the former seat
            now["addresses"] = [
                one
                for one in now["addresses"]
                if one in was["addresses"] or not same_address(one, was["company_address"] or "")
            ]
        for field in ["closure"] * bool(now["closure"]) if is_emptied else FOUND_FIELDS:
            is_compared = was[field] != now[field] and (has_profiles or field not in _PROFILE)
            if field == "industry" and not (was[field] and now[field]):
                continue  # the guess has crossed its threshold, which any new sentence on the site may cause
            if is_compared and items(field, was[field]) != items(field, now[field]):  # not for order or spelling
                yield Change("changed", new.id, name, field, cell_text(was[field]), cell_text(now[field]))
    for question, answer in () if is_emptied else (new.answers or {}).items():
        earlier = (old.answers or {}).get(question)
        if None not in (earlier, answer) and earlier != answer:
            yield Change("changed", new.id, name, ANSWER_PREFIX + question, cell_text(earlier), cell_text(answer))


def _registered_text(company: Company, key: str) -> str:
    """Empty where the register was not asked for this value."""
    if key == "directors" and key in company.register:
        return cell_text(sorted(GETTERS["register_directors"](company))) or "none"
    return company.register.get(key) or ""


def _register_changes(old: _Known, new: _Known) -> Iterator[Change]:
    """Compares the answers about one IČO. A row with no site is listed under that IČO."""
    id_ = new.id if new.sites or not new.registered else new.registered[0]
    if old.registered and old.registered[:1] == new.registered[:1]:
        for field, was, now in zip(REGISTER_FIELDS, old.registered[1:], new.registered[1:], strict=True):
            if was and now and was != now:
                yield Change("changed", id_, new.name or old.name, f"register_{field}", was, now)

"""What is new, gone and changed from one run to another."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from operator import attrgetter
from typing import Literal, NamedTuple

import orjson

from ..enrichment.identity.linking import signs_of
from ..errors import FirmyError
from ..export.cells import cell_text
from ..export.columns import FOUND_FIELDS, GETTERS
from ..export.joining import RunExport
from ..messages import Message
from ..record import ANSWER_PREFIX, Answer, Company
from ..store.database import Store
from ..store.reading.history import last_read, sites_that_may_differ
from ..store.reading.results import BATCH
from ..store.runs import Run, get_run, list_runs
from ..store.schema import ROW_PREFIX
from .agreement import items
from .known_values import NOT_READ, known_values

REGISTER_FIELDS = ("state", "name", "seat", "legal_form", "directors")

_PROFILE = {"description", "cms", "is_shop"}
_values_of = attrgetter(*FOUND_FIELDS)


class Change(NamedTuple):
    change: Literal["new", "gone", "changed", "unreachable"]
    id: str
    name: str
    field: str = ""
    old: str = ""
    new: str = ""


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


def runs_to_compare(store: Store, old: int | None, new: int | None) -> tuple[Run, Run]:
    """By default the latest finished run, and the crawl before it of the same command or else of the same spider."""
    finished = [run for run in list_runs(store) if run.finished_at]
    later = get_run(store, new or (finished[-1].id if finished else None))
    if old:
        return get_run(store, old), later
    earlier = [run for run in finished if run.crawl < later.crawl and run.spider == later.spider]
    if not earlier:
        raise FirmyError(Message("changes.no_earlier_run", spider=later.spider, run=later.id))
    return ([run for run in earlier if run.arguments == later.arguments] or earlier)[-1], later


def changes_between(store: Store, old: Run, new: Run) -> Iterator[Change]:
    """Compares each company with itself, so one that moved, lost its site or got one is neither gone nor new."""
    # An answer that differs because its question was reworded is no news about the company.
    reworded = {ANSWER_PREFIX + name for name, table in new.questions.items() if old.questions.get(name) != table}
    return (change for change in _all_changes(store, old, new) if change.field not in reworded)


def _all_changes(store: Store, old: Run, new: Run) -> Iterator[Change]:
    only = sites_that_may_differ(store, old.id, new.id)
    before = list(_records(store, old, only))
    by_site = {site: known for known in before for site in known.sites}
    matched: set[str] = set()
    unmatched = []
    for now in _records(store, new, only):
        earlier = [by_site[site] for site in now.sites if site in by_site and _may_be_same(by_site[site], now)]
        matched.update(known.id for known in earlier)
        if earlier:
            yield from _changes(next((known for known in earlier if known.values), earlier[0]), now)
        else:
            unmatched.append(now)

    by_key = defaultdict(list)
    for known, keys in _with_keys(store, old, [known for known in before if known.id not in matched]):
        for key in keys:
            by_key[key].append(known)
    # The old run may only have missed a site: its list was cut short, or its search did not reach the site.
    last_seen = _last_seen(store, old, [now.id for now in unmatched if now.sites and (now.is_found or _gap(old))])
    for now, keys in _with_keys(store, new, unmatched):
        linked = (known for key in keys for known in by_key.get(key, ()))
        was = next((known for known in linked if known.id not in matched and _may_be_same(known, now)), None)
        if was:
            matched.add(was.id)
        if seen := last_seen.get(now.id):
            was = seen._replace(registered=was.registered if was else ())
        if was:
            yield from _changes(was, now)
        elif now.sites:
            yield Change("new", now.id, now.name, "status", "", now.status)
    for known in before:
        if known.id not in matched and known.sites and not _gap(new):
            yield Change("gone", known.id, known.name)


def cautions(old: Run, new: Run) -> list[str]:
    """Why the changes between these runs are not the whole answer."""
    effects = [(old, Message("changes.new_may_be_old")), (new, Message("changes.nothing_gone"))]
    notes: list[str] = [
        Message("changes.incomplete", run=run.id, gap=gap, effect=effect)
        for run, effect in effects
        if (gap := _gap(run))
    ]
    return notes + [Message("changes.unfinished", run=run.id) for run in (old, new) if not run.finished_at]


def _gap(run: Run) -> str | None:
    return run.incomplete if run.discovered_at else Message("changes.list_unread")


def _records(store: Store, run: Run, only: Collection[str] | None) -> Iterator[_Known]:
    earlier = [other.id for other in list_runs(store) if other.crawl < run.crawl]
    for batch in RunExport(store, run).registered(only):
        companies = [stored.company for stored in batch if not stored.repeated]
        unread = [company for company in companies if company.status in NOT_READ or company.status == "partial"]
        sources: dict[str, Company | None] = {company.id: None for company in unread}
        sources |= known_values(store, unread, run.id, earlier)
        yield from (_known(company, sources.get(company.id, company)) for company in companies)


def _with_keys(store: Store, run: Run, records: list[_Known]) -> Iterable[tuple[_Known, list[str]]]:
    """Gives each record what links it to its company besides its site: its identity, rows and directory entry."""
    export = RunExport(store, run)
    found: dict[str, tuple[_Known, list[str]]] = {known.id: (known, []) for known in records}
    for stored in (stored for batch in export.uncorrected(set(found)) for stored in batch):
        if not stored.repeated and stored.company.id in found:
            known, signs = found[stored.company.id][0], signs_of(stored)
            keys = [f"identity {identity.id}" for identity in export.identities.of(stored)]
            keys += [*(key for row in signs.own_rows for key in row.exact), *filter(None, [signs.entry])]
            listed_ico = next((row.company_in for row in signs.own_rows), None)
            found[known.id] = known._replace(company_in=known.company_in or listed_ico), keys
    return found.values()


def _last_seen(store: Store, old: Run, ids: list[str]) -> dict[str, _Known]:
    """Returns these sites as the same command last read them before the old run."""
    past = [run.id for run in list_runs(store) if run.crawl < old.crawl and run.arguments == old.arguments]
    batches = (last_read(store, ids[start : start + BATCH], past) for start in range(0, len(ids), BATCH))
    return {site: _known(company, company) for batch in batches for site, company in batch.items()}


def _known(company: Company, source: Company | None) -> _Known:
    """`source` holds the last known values of a site that was not read in full, or is None if there are none."""
    named, register, is_row = source or company, company.register, company.id.startswith(ROW_PREFIX)
    is_answered = register.get("company_in") and register["state"] != "unchecked"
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
    if old.status != new.status and new.status not in ("ok", "partial"):
        return  # a parked or empty site is one piece of news, not the loss of each value
    if old.values and new.values and old.values != new.values:
        was, now = (dict(zip(FOUND_FIELDS, orjson.loads(known.values), strict=True)) for known in (old, new))
        has_profiles = None not in (was["is_shop"], now["is_shop"])  # runs of release 0.1 have none
        for field in FOUND_FIELDS:
            is_compared = was[field] != now[field] and (has_profiles or field not in _PROFILE)
            if is_compared and items(field, was[field]) != items(field, now[field]):  # not for order or spelling
                yield Change("changed", new.id, name, field, cell_text(was[field]), cell_text(now[field]))
    for question, answer in (new.answers or {}).items():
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

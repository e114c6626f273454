"""What is new, gone and changed from one run to another."""

from collections.abc import Collection, Iterator
from operator import attrgetter
from typing import Literal, NamedTuple

import orjson

from ..errors import FirmyError
from ..export.cells import cell_text
from ..export.columns import FOUND_FIELDS
from ..export.joining import registered_batches
from ..record import Company
from ..store.database import Store
from ..store.reading.history import last_read, not_found_again, sites_that_may_differ
from ..store.reading.results import ROW_PREFIX
from ..store.runs import Run, get_run, list_runs
from .agreement import items
from .known_values import NOT_READ, known_values

REGISTER_FIELDS = ("state", "name", "seat", "legal_form")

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
    is_site: bool = True  # a row with no site is followed in the register alone, with its IČO for an id


def runs_to_compare(store: Store, old: int | None, new: int | None) -> tuple[Run, Run]:
    """By default the latest finished run, and the one before it of the same command or else of the same spider."""
    finished = [run for run in list_runs(store) if run.finished_at]
    later = get_run(store, new or (finished[-1].id if finished else None))
    if old:
        return get_run(store, old), later
    earlier = [run for run in finished if run.id < later.id and run.spider == later.spider]
    if not earlier:
        raise FirmyError(f"There is no finished {later.spider} run before run {later.id} to compare it with.")
    return ([run for run in earlier if run.arguments == later.arguments] or earlier)[-1], later


def changes_between(store: Store, old: Run, new: Run) -> Iterator[Change]:
    """Records are matched by id or alias, so a site that moved to another domain is neither gone nor new."""
    only = sites_that_may_differ(store, old.id, new.id)
    before: dict[str, _Known] = {}
    for company, known in _records(store, old, only):
        before |= dict.fromkeys([known.id, *company.aliases], known)
    past = [run.id for run in list_runs(store) if run.id < old.id and run.arguments == old.arguments]
    matched: set[str] = set()
    for company, now in _records(store, new, only):
        earlier = [before[site] for site in (now.id, *company.aliases) if site in before]
        if not earlier and (_gap(old) or company.found_by):  # the old run may only have missed it
            earlier = [_known(last, last) for last in last_read(store, [now.id], past).values()]
        matched.update(known.id for known in earlier)
        if earlier:
            was = next((known for known in earlier if known.values), earlier[0])
            yield from _site_changes(was, now)
            yield from _register_changes(was, now)
        elif now.is_site:
            yield Change("new", now.id, now.name, "status", "", now.status)
    missed = not_found_again(store, old.id, new.id)
    for known in dict.fromkeys(known for known in before.values() if known.id not in matched):
        if known.id in missed and new.finished_at:
            yield Change("unreachable", known.id, known.name, "status", known.status, "no_website")
        elif known.id not in missed and known.is_site and not _gap(new):
            yield Change("gone", known.id, known.name)


def cautions(old: Run, new: Run) -> list[str]:
    """Why the changes between these runs are not the whole answer."""
    effects = [(old, "some of the new may have been there before"), (new, "nothing is called gone")]
    notes = [f"Run {run.id} is incomplete ({gap}), so {effect}." for run, effect in effects if (gap := _gap(run))]
    return notes + [
        f"Run {run.id} is unfinished: sites not yet crawled are left out." for run in (old, new) if not run.finished_at
    ]


def _gap(run: Run) -> str | None:
    return run.incomplete if run.discovered_at else "its list was not read to the end"


def _records(store: Store, run: Run, only: Collection[str] | None) -> Iterator[tuple[Company, _Known]]:
    earlier = [other.id for other in list_runs(store) if other.id < run.id]
    for batch in registered_batches(store, run, only=only):
        companies = [stored.company for stored in batch if not stored.repeated]
        unread = [company for company in companies if company.status in NOT_READ or company.status == "partial"]
        sources: dict[str, Company | None] = {company.id: None for company in unread}
        sources |= known_values(store, unread, run.id, earlier)
        for company in companies:
            known = _known(company, sources.get(company.id, company))
            if not company.id.startswith(ROW_PREFIX):
                yield company, known
            elif known.registered:
                name = company.register.get("name") or ""
                yield company, known._replace(id=known.registered[0], name=name, values=b"", is_site=False)


def _known(company: Company, source: Company | None) -> _Known:
    named, register = source or company, company.register
    is_answered = register.get("company_in") and register["state"] != "unchecked"
    return _Known(
        company.id,
        company.status,
        named.company_name or named.trade_name or "",
        bytes(memoryview(orjson.dumps(_values_of(source)))) if source else b"",  # a copy, without orjson's spare room
        tuple(register.get(key) or "" for key in ("company_in", *REGISTER_FIELDS)) if is_answered else (),
    )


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


def _register_changes(old: _Known, new: _Known) -> Iterator[Change]:
    """Of one IČO. A subject that the register has dropped is one piece of news."""
    if old.registered and old.registered[:1] == new.registered[:1]:
        for field, was, now in zip(REGISTER_FIELDS, old.registered[1:], new.registered[1:], strict=True):
            if was and now and was != now:
                yield Change("changed", new.id, new.name or old.name, f"register_{field}", was, now)

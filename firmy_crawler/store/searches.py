"""The searches for websites that wait in the queue, and what the store already knows for them.

A search looks for the website of one company, which `Wanted` describes. A miss is a search that found nothing.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from hashlib import blake2b
from typing import Any

import orjson
from sqlalchemy import and_, bindparam, func, or_, select, update

from ..items import Wanted
from ..record import Company
from .database import Store
from .forms import company_from, with_reasons
from .runs import Run
from .schema import IN_ANY_RUN, IS_SEARCH, RECORD_FROM_VISIT, SEARCH_PREFIX, now, records, runs, sites

READ = ("ok", "partial")
MISS_LIFETIME = timedelta(weeks=4)
# Stores hold ids that were made from these fields of Wanted, in this order.
_IDENTIFYING = ("names", "company_in", "town", "postcode", "address", "phones", "has_namesake")


def search_id(wanted: Wanted) -> str:
    """Returns the id of a search in the queue: a hash of the company's details, and so the same in every run."""
    described = {name: getattr(wanted, name) for name in _IDENTIFYING}
    return SEARCH_PREFIX + blake2b(orjson.dumps(described), digest_size=10).hexdigest()


def wanted_from(data: dict[str, Any]) -> Wanted:
    """Builds a wanted company from its stored JSON."""
    values: dict[str, Any] = {name: tuple(value) if isinstance(value, list) else value for name, value in data.items()}
    return Wanted(**values)


def searches(store: Store, run: Run, *, waiting: bool) -> Iterator[tuple[str, Wanted]]:
    """Yields the id and the wanted company of each search: the shard's waiting ones, or else all of the run's."""
    query = select(sites.c.id, sites.c.wanted).where(sites.c.run_id == run.id, IS_SEARCH)
    if waiting:
        query = query.where(sites.c.status.is_(None), run.shard.holds(sites.c.bucket))
    return ((id_, wanted_from(data)) for id_, data in store.stream(query))


def rewrite_searches(store: Store, run: Run, changed: Mapping[str, Wanted]) -> None:
    """Replaces the wanted companies of the searches with these ids."""
    row = update(sites).where(sites.c.run_id == run.id, sites.c.id == bindparam("search"))
    if changed:
        store.execute(row, [{"search": id_, "wanted": wanted} for id_, wanted in changed.items()])


def note_recent_misses(store: Store, run: Run, *, search_again: bool) -> None:
    """Sets `missed_on` to the day of the last miss, for each waiting search that another run missed recently.

    With `search_again`, it clears `missed_on` instead.
    """
    waiting = dict(searches(store, run, waiting=True))
    missed = {} if search_again or not waiting else _recent_misses(store, run, waiting)
    changed = {
        id_: replace(wanted, missed_on=missed.get(id_))
        for id_, wanted in waiting.items()
        if wanted.missed_on != missed.get(id_)
    }
    rewrite_searches(store, run, changed)


def skip_searches(store: Store, run: Run, problem: str) -> None:
    """Ends all the shard's waiting searches without making them. `problem` says why."""
    waiting = sites.c.run_id == run.id, IS_SEARCH, sites.c.status.is_(None), run.shard.holds(sites.c.bucket)
    ending = {"status": "no_website", "record_id": None, "problem": problem, "doubt": "unasked", "finished_at": now()}
    store.execute(update(sites).where(*waiting).values(with_reasons(ending)))


def operators(store: Store) -> Iterator[tuple[str, str | None, str | None]]:
    """Yields each site that any run has read, with the IČO and name of the company that operates it."""
    query = select(*records.c["id", "company_in", "company_name"]).where(records.c.status.in_(READ))
    return store.stream(query.distinct())


def last_address(store: Store, record_id: str) -> tuple[str, bool] | None:
    """Returns the URL at which the site was last read, and whether that is a private address that the user named."""
    query = (
        select(records.c.data["url"].as_string(), sites.c.is_local & (sites.c.id == record_id))
        .join(sites, RECORD_FROM_VISIT)
        .where(IN_ANY_RUN, records.c.id == record_id, records.c.status.in_(READ))
        .order_by(records.c.run_id.desc())
    )
    return next(((url, bool(is_local)) for url, is_local in store.rows(query.limit(1)) if url), None)


def record_in_run(store: Store, run: Run, site_id: str) -> Company | None:
    """Returns the record that this run has stored for the site, or for the site that it redirects to."""
    target = select(sites.c.record_id).where(sites.c.run_id == run.id, sites.c.id == site_id).scalar_subquery()
    query = select(records.c.data).where(records.c.run_id == run.id, records.c.id == func.coalesce(target, site_id))
    return company_from(data) if (data := store.scalar(query)) else None


def _recent_misses(store: Store, run: Run, waiting: Mapping[str, Wanted]) -> dict[str, str]:
    """Returns the last day on which each waiting search was made in vain, with the same facts about the company."""
    other = sites.alias()
    # A search whose guessed domains never answered counts only if its run had a working network.
    online = select(other.c.id).where(other.c.run_id == runs.c.id, other.c.status.is_not(None), other.c.doubt.is_(None))
    is_certain = or_(
        sites.c.doubt.is_(None),
        and_(sites.c.doubt == "silent", sites.c.run_id.in_(select(runs.c.id).where(online.exists()))),
    )
    query = select(*sites.c["id", "wanted", "finished_at"]).where(
        sites.c.run_id.in_(select(runs.c.id).where(runs.c.id != run.id)),
        IS_SEARCH,
        sites.c.status == "no_website",
        sites.c.finished_at > now() - MISS_LIFETIME,
        is_certain,
    )
    return {
        id_: finished_at.date().isoformat()
        for id_, data, finished_at in store.stream(query.order_by(sites.c.finished_at))
        if id_ in waiting and wanted_from(data) == replace(waiting[id_], missed_on=None)
    }

"""The searches for websites that wait in the queue, and what the store already knows for them."""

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
from .schema import IS_SEARCH, SEARCH_PREFIX, now, records, runs, sites

READ = ("ok", "partial")
MISS_REMEMBERED = timedelta(weeks=4)
# Stores hold ids that were made from these fields of Wanted, in this order.
_IDENTIFYING = ("names", "company_in", "town", "postcode", "address", "phones", "has_namesake")


def search_id(wanted: Wanted) -> str:
    """The same in every run, and for rows that say the same."""
    described = {name: getattr(wanted, name) for name in _IDENTIFYING}
    return SEARCH_PREFIX + blake2b(orjson.dumps(described), digest_size=10).hexdigest()


def wanted_from(data: dict[str, Any]) -> Wanted:
    values: dict[str, Any] = {name: tuple(value) if isinstance(value, list) else value for name, value in data.items()}
    return Wanted(**values)


def searches(store: Store, run: Run, *, waiting: bool) -> Iterator[tuple[str, Wanted]]:
    """The shard's waiting ones, or else all of the whole run's."""
    query = select(sites.c.id, sites.c.wanted).where(sites.c.run_id == run.id, IS_SEARCH)
    if waiting:
        query = query.where(sites.c.status.is_(None), run.shard.holds(sites.c.bucket))
    with store.reading() as connection:
        for id_, data in connection.execute(query.execution_options(yield_per=1000)):
            yield id_, wanted_from(data)


def rewrite_searches(store: Store, run: Run, changed: Mapping[str, Wanted]) -> None:
    row = update(sites).where(sites.c.run_id == run.id, sites.c.id == bindparam("search"))
    if changed:
        with store.transaction() as connection:
            connection.execute(row, [{"search": id_, "wanted": wanted} for id_, wanted in changed.items()])


def note_recent_misses(store: Store, run: Run, *, search_again: bool) -> None:
    """Sets `missed_on` for each waiting search that an earlier run made in vain, or clears it with `search_again`."""
    waiting = dict(searches(store, run, waiting=True))
    missed = {} if search_again or not waiting else _recent_misses(store, run, waiting)
    changed = {
        id_: replace(wanted, missed_on=missed.get(id_))
        for id_, wanted in waiting.items()
        if wanted.missed_on != missed.get(id_)
    }
    rewrite_searches(store, run, changed)


def _recent_misses(store: Store, run: Run, waiting: Mapping[str, Wanted]) -> dict[str, str]:
    """Returns the day of each miss. It counts only if the search knew as much of the company as it knows now."""
    other = sites.alias()
    # That no guess answered means something only in a run that had a working network.
    online = select(other.c.id).where(other.c.run_id == runs.c.id, other.c.status.is_not(None), other.c.doubt.is_(None))
    is_certain = or_(
        sites.c.doubt.is_(None),
        and_(sites.c.doubt == "silent", sites.c.run_id.in_(select(runs.c.id).where(online.exists()))),
    )
    query = select(*sites.c["id", "wanted", "finished_at"]).where(
        sites.c.run_id.in_(select(runs.c.id).where(runs.c.id != run.id)),
        IS_SEARCH,
        sites.c.status == "no_website",
        sites.c.finished_at > now() - MISS_REMEMBERED,
        is_certain,
    )
    with store.reading() as connection:
        return {
            id_: finished_at.date().isoformat()
            for id_, data, finished_at in connection.execute(query.order_by(sites.c.finished_at))
            if id_ in waiting and wanted_from(data) == replace(waiting[id_], missed_on=None)
        }


def skip_searches(store: Store, run: Run, problem: str) -> None:
    waiting = sites.c.run_id == run.id, IS_SEARCH, sites.c.status.is_(None), run.shard.holds(sites.c.bucket)
    ending = {"status": "no_website", "record_id": None, "problem": problem, "doubt": "unasked", "finished_at": now()}
    with store.transaction() as connection:
        connection.execute(update(sites).where(*waiting).values(with_reasons(ending)))


def operators(store: Store) -> Iterator[tuple[str, str | None, str | None]]:
    """Each site that any run has read, with its operator's IČO and name."""
    query = select(*records.c["id", "company_in", "company_name"]).where(records.c.status.in_(READ)).distinct()
    with store.reading() as connection:
        yield from connection.execute(query.execution_options(yield_per=1000))


def last_address(store: Store, record_id: str) -> tuple[str, bool] | None:
    """Where the site was last read, and whether that is a private address that the user named."""
    visit = and_(sites.c.run_id == records.c.run_id, sites.c.id == records.c.site_id)
    query = (
        select(records.c.data["url"].as_string(), sites.c.is_local & (sites.c.id == record_id))
        .join(sites, visit)
        .where(records.c.run_id.in_(select(runs.c.id)), records.c.id == record_id, records.c.status.in_(READ))
        .order_by(records.c.run_id.desc())
    )
    with store.reading() as connection:
        row = connection.execute(query.limit(1)).first()
    return (row[0], bool(row[1])) if row and row[0] else None


def record_in_run(store: Store, run: Run, site_id: str) -> Company | None:
    """What this run has found at that address, or where it redirects."""
    target = select(sites.c.record_id).where(sites.c.run_id == run.id, sites.c.id == site_id).scalar_subquery()
    query = select(records.c.data).where(records.c.run_id == run.id, records.c.id == func.coalesce(target, site_id))
    with store.reading() as connection:
        data = connection.scalar(query)
    return company_from(data) if data else None

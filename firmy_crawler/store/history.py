"""Looks at a site across runs."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, FromClause, Text, cast, func, select

from ..record import Company
from .database import Store
from .forms import company_from
from .register_cache import is_checked
from .schema import IS_SEARCH, leads, records, sites


def last_read(store: Store, ids: Collection[str], run_ids: Collection[int], status: str = "ok") -> dict[str, Company]:
    """What the latest of these runs in which each site had that status found on it, with the evidence."""
    if not ids or not run_ids:
        return {}
    query = select(records.c.id, records.c.data, records.c.evidence).where(
        records.c.run_id.in_(run_ids), records.c.id.in_(ids), records.c.status == status
    )
    with store.reading() as connection:
        latest = {id_: stored for id_, *stored in connection.execute(query.order_by(records.c.run_id))}
    return {id_: company_from(*stored) for id_, stored in latest.items()}


def not_found_again(store: Store, old_id: int, new_id: int) -> set[str]:
    """The sites that the old run found for a row, and that the new one looked for in vain or not yet."""
    in_vain = select(sites.c.id).where(sites.c.run_id == new_id, IS_SEARCH, sites.c.record_id.is_(None))
    found = select(sites.c.record_id).where(sites.c.run_id == old_id, sites.c.id.in_(in_vain.correlate(None)))
    with store.reading() as connection:
        return set(filter(None, connection.scalars(found)))


def sites_that_may_differ(store: Store, old_id: int, new_id: int) -> set[str] | None:
    """All but those that both runs stored alike. None where a directory or the register may tell any two apart."""
    listed = select(leads.c.position).where(leads.c.run_id.in_([old_id, new_id]), leads.c.listing.is_not(None))
    old, new = records.alias(), records.alias()
    alike = select(new.c.id).where(
        old.c.run_id == old_id, new.c.run_id == new_id, old.c.id == new.c.id, _timeless(old) == _timeless(new)
    )
    is_registered = is_checked(store, old_id) and is_checked(store, new_id)
    with store.reading() as connection:
        if is_registered or connection.scalar(listed.limit(1)):
            return None
        same = set(connection.scalars(alike.where(new.c.status != "partial")))
        before, after = (
            set(map(tuple, connection.execute(select(sites.c.id, sites.c.record_id).where(sites.c.run_id == run_id))))
            for run_id in (old_id, new_id)
        )
    unsettled = (before ^ after) | {(site, record) for site, record in after if record not in same}
    return {name for pair in unsettled for name in pair if name}


def _timeless(table: FromClause) -> ColumnElement[str]:
    return func.replace(cast(table.c.data, Text), func.coalesce(table.c.data["crawled_at"].as_string(), ""), "")
